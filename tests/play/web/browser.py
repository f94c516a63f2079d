"""A real server on loopback, and headless Chromium to look at it."""

import contextlib
import os
import shutil
import threading

import pytest
from playwright.sync_api import sync_playwright

from golf_env.play.web.app import build_app
from golf_env.play.web.server import address, build_server, listen

DESKTOP, PHONE = {"width": 960, "height": 600}, {"width": 390, "height": 760}
NO_CHROMIUM = "No Chromium: run 'sudo apt-get install chromium', or set GOLF_CHROMIUM to its path."
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextlib.contextmanager
def serving(lobby):
    with listen("127.0.0.1", 0) as listener:
        server = build_server(build_app(lobby))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield address(listener)
        finally:
            server.should_exit = True
            thread.join()


@contextlib.contextmanager
def chromium():
    path = os.environ.get("GOLF_CHROMIUM") or shutil.which("chromium")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_CHROMIUM)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*OFFLINE, "--disable-sync"])
        yield browser
        browser.close()
