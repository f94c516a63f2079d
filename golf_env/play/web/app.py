"""The routes: JSON in, JSON out."""

import json
import mimetypes
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from golf_env.errors import InputError
from golf_env.files import parse_table
from golf_env.play.web.guards import OwnPageOnly
from golf_env.play.web.lobby import Lobby, NoSuchGame
from golf_env.play.web.menu import RulesChoice, Setup
from golf_env.play.web.room import Untimely
from golf_env.settings import Whole, validate

STATIC = Path(__file__).parent / "static"
MAX_BODY_BYTES = 8192

_STATUSES = {NoSuchGame: 404, Untimely: 409}


@dataclass(frozen=True)
class Step:
    step: Whole  # of the frame that the page was showing


@dataclass(frozen=True)
class Move(Step):
    action: Whole


def _route(path: str, answer: Callable[..., Any], body: type | None = None) -> Route:
    """A GET, or with `body` a POST of that dataclass. `answer` gets the path's parts, then the body."""

    async def endpoint(request: Request) -> Response:
        try:
            arguments = list(request.path_params.values())
            if body is not None:
                text = (await request.body()).decode(errors="replace")
                arguments.append(validate(body, parse_table(text, json.loads, "Not valid JSON"), "field"))
            result = await run_in_threadpool(answer, *arguments)  # so one game's review stalls no other
        except InputError as error:
            message = str(error).encode(errors="replace").decode()  # JSON may carry lone surrogates
            return JSONResponse({"error": message}, _STATUSES.get(type(error), 400))
        return result if isinstance(result, Response) else JSONResponse(result)

    return Route(path, endpoint, methods=["GET" if body is None else "POST"])


def build_app(lobby: Lobby) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers will not run

    def download(game: str) -> Response:
        headers = {"Content-Disposition": 'attachment; filename="golf-game.json"'}
        return Response(lobby.replay(game).record.to_json(), media_type="application/json", headers=headers)

    table, replay = lobby.table, lobby.replay
    api = [
        _route("/lobby", lobby.describe),
        _route("/preview", lobby.menu.preview, RulesChoice),
        _route("/games", lambda setup: {"id": lobby.start(setup)}, Setup),
        _route("/games/{game}", lambda game: table(game).frame()),
        _route("/games/{game}/move", lambda game, move: table(game).move(move.step, move.action), Move),
        _route("/games/{game}/continue", lambda game, seen: table(game).proceed(seen.step), Step),
        _route("/games/{game}/hint", lambda game: table(game).hint()),
        _route("/games/{game}/review", lambda game: replay(game).summary()),
        _route("/games/{game}/review/{step}", lambda game, step: replay(game).frame(step)),
        _route("/games/{game}/record", download),
    ]
    routes = [
        _route("/", lambda: FileResponse(STATIC / "index.html")),
        Mount("/api", routes=api),
        Mount("/static", StaticFiles(directory=STATIC)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(OwnPageOnly)], max_body_size=MAX_BODY_BYTES)
