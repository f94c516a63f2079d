"""A real server on loopback, and headless Chromium to look at it."""

import contextlib
import os
import shutil
import threading
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from golf_env.play.web.server.app import build_app
from golf_env.play.web.server.listening import address, build_server, listen
from tests.play.web.client import SECRET, open_lobby

DESKTOP = {"width": 960, "height": 600}
PHONE, ON_ITS_SIDE = {"width": 390, "height": 664}, {"width": 844, "height": 390}
PATIENCE = 30_000  # milliseconds, for a busy machine
NO_CHROMIUM = "No Chromium: run 'sudo apt-get install chromium', or set GOLF_CHROMIUM to its path."
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

# The page tells a double tap from two taps by its clock. This one makes a test's presses leisurely, or with
# `hurried` instant, however busy the machine is. `madeAt` backdates them, as if the page lagged.
# Clicks are counted, so a test can wait for an ignored one.
PREPARATION = """
if (location.host) localStorage.pace ??= "Instant";
let [now, clicks] = [0, 0];
performance.now = () => (now += window.hurried ? 1 : 10_000);
Object.defineProperty(Event.prototype, "timeStamp", { get: () => window.madeAt ?? performance.now() });
addEventListener("click", () => (document.documentElement.dataset.clicks = ++clicks), { capture: true });
"""


@contextlib.contextmanager
def serving(lobby, port=0):
    with listen("127.0.0.1", port) as listener:
        server = build_server(build_app(lobby, SECRET))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield address(listener, SECRET)
        finally:
            server.should_exit = True
            thread.join()


@contextlib.contextmanager
def chromium():
    path = os.environ.get("GOLF_CHROMIUM") or shutil.which("chromium")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_CHROMIUM)
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*OFFLINE, "--disable-sync"])
        context = browser.new_context(has_touch=True)  # one for all, since each port has its own storage
        context.set_default_timeout(PATIENCE)
        context.add_init_script(PREPARATION)
        context.new_page()  # it keeps the window open, which is slow to make
        yield context
        browser.close()


class Site:
    """A server and its tabs. A script error, or anything that the page's policy blocks, goes to `errors`."""

    def __init__(self, context):
        self.context, self.errors, self._running = context, [], contextlib.ExitStack()
        self.url = self._running.enter_context(serving(open_lobby()))

    def stop(self):
        self._running.close()

    def restart(self, agents=()):
        self.stop()
        self._running.enter_context(serving(open_lobby(agents), urlsplit(self.url).port))

    def open(self, size=DESKTOP, address="", motion="reduce"):
        page = self.context.new_page()
        page.on("pageerror", lambda error: self.errors.append(error))
        page.on("console", lambda line: "Policy" in line.text and self.errors.append(line.text))
        page.set_viewport_size(size)
        page.emulate_media(reduced_motion=motion)
        page.goto(self.url + address)
        return page

    def close(self):
        for page in self.context.pages[1:]:
            page.evaluate("localStorage.clear()")  # a later server may get this port
            page.close()
        self.stop()
