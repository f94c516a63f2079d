"""Keeps other sites, and the computer's other users, away from the table.

The secret is part of every address. A cookie would be sent to the other ports of localhost too.
"""

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")

_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
_RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _refusal(scope: Scope, secret: str) -> JSONResponse | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "").lower()
    if not _LOOPBACK_HOST.fullmatch(host):  # another name that resolves here is DNS rebinding
        return JSONResponse({"error": "Open the table at 127.0.0.1 or localhost."}, 403)
    given, _, page = scope["path"].removeprefix("/").partition("/")
    if not secrets.compare_digest(given.encode(errors="replace"), secret.encode()):
        return JSONResponse({"error": "Open the whole address that `golf play --web` printed."}, 403)
    # A link may lead to the page itself, which holds no game.
    from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site") and page != ""
    if from_elsewhere or headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        return JSONResponse({"error": "The table answers only its own page."}, 403)
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    if scope["method"] == "POST" and media_type != "application/json":  # which no form can send
        return JSONResponse({"error": "Send JSON."}, 415)
    return None


class OwnPageOnly:
    """Middleware that refuses other host names, origins and secrets, and confines the page to its server."""

    def __init__(self, app: ASGIApp, secret: str) -> None:
        self.app, self.secret = app, secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        refusal = _refusal(scope, self.secret) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send_with_headers)
