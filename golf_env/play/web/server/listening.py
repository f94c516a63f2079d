"""Listening on loopback, and running the app there."""

import contextlib
import html
import re
import secrets
import socket
import tempfile
import threading
import warnings
import webbrowser
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from golf_env.play.folders import locked, private_folder
from golf_env.play.web.server.guards import LOOPBACK_NAMES
from golf_env.plumbing.errors import InputError, brief
from golf_env.plumbing.files import read_text, write_atomically
from golf_env.plumbing.settings import check_whole

USUAL_PORT = 8018


def listen(host: str, port: int | None) -> socket.socket:
    """Without a port: the usual one, or any free one if that is taken."""
    if (host := host.strip().lower()) not in LOOPBACK_NAMES:
        names = ", ".join(LOOPBACK_NAMES)
        raise InputError(f"The table is not encrypted, so it is served only on {names}, not {brief(host)}.")
    if port is None:
        with contextlib.suppress(OSError):
            return _bind(host, USUAL_PORT)
    try:
        return _bind(host, check_whole("port", port or 0, 0, 65535))
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port or 0}: {error.strerror}.") from None


def _bind(host: str, port: int) -> socket.socket:
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    # Connections inherit this. Without it each response's body waits 40 ms for its headers' ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def own_secret() -> str:
    """This user's. It is kept, so that an address stays good over a restart."""
    file, secret = private_folder() / "web-secret", secrets.token_hex(16)
    with locked(file):
        with contextlib.suppress(InputError):
            if re.fullmatch("[0-9a-f]{32}", kept := read_text(file, 100).strip()):
                return kept
        try:
            write_atomically(file, secret, private=True)
        except InputError as error:
            warnings.warn(f"The address will change at the next start. {error}", stacklevel=2)
    return secret


def address(listener: socket.socket, secret: str) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/{secret}/"


def build_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(app, log_level="warning", ws="none", proxy_headers=False, server_header=False)
    return uvicorn.Server(config)


def run(app: ASGIApp, listener: socket.socket, url: str, open_browser: bool) -> None:
    print(f"The table is at {url}\nPress Ctrl-C to close it.", flush=True)
    with tempfile.TemporaryDirectory(prefix="golf-") as folder, contextlib.suppress(KeyboardInterrupt):
        if open_browser:
            _open_browser(url, Path(folder) / "table.html")
        build_server(app).run([listener])


def _open_browser(url: str, file: Path) -> None:
    """Through a private file, since other users can read the browser's command line."""
    link = html.escape(url)
    page = f'<!doctype html><meta http-equiv="refresh" content="0; url={link}"><a href="{link}">The table</a>'
    write_atomically(file, page, durable=False, private=True)
    # A text browser would not return until it had its answer.
    threading.Thread(target=webbrowser.open, args=(file.as_uri(),), daemon=True).start()
