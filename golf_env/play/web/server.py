"""Listening on loopback, and running the app there."""

import contextlib
import socket
import threading
import webbrowser

import uvicorn
from starlette.types import ASGIApp

from golf_env.errors import InputError, brief
from golf_env.play.web.guards import LOOPBACK_NAMES
from golf_env.settings import check_whole

USUAL_PORT = 8018


def listen(host: str, port: int | None) -> socket.socket:
    """Without a port: the usual one, or any free one if that is taken."""
    if (host := host.strip().lower()) not in LOOPBACK_NAMES:
        raise InputError(
            f"The table has no passwords, so it is served only on {', '.join(LOOPBACK_NAMES)}, "
            f"not {brief(host)}."
        )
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


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def build_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(app, log_level="warning", ws="none", proxy_headers=False, server_header=False)
    return uvicorn.Server(config)


def run(app: ASGIApp, listener: socket.socket, page: str, open_browser: bool) -> None:
    url = address(listener) + page
    print(f"The table is at {url}\nPress Ctrl-C to close it.", flush=True)
    if open_browser:  # a text browser would not return until it had its answer
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    with contextlib.suppress(KeyboardInterrupt):
        build_server(app).run([listener])
