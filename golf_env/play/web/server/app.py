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

from golf_env.games.base import Rules
from golf_env.play.web.lobby.fields import BadField
from golf_env.play.web.lobby.menu import NamedRules, RulesChoice, Setup
from golf_env.play.web.lobby.open_games import Lobby, NoSuchGame
from golf_env.play.web.server.guards import OwnPageOnly
from golf_env.play.web.table.live import Untimely
from golf_env.play.web.table.position import PlayOuts, Position, advise_on, empty_table
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.files import parse_table
from golf_env.plumbing.settings import Flag, Whole, validate

STATIC = Path(__file__).parents[1] / "static"
MAX_BODY_BYTES = 8192
MAX_UPLOAD_BYTES = 2 * 2**20  # for a record. The longest game that the start screen deals takes far less

_STATUSES = {NoSuchGame: 404, Untimely: 409}
# Windows' registry can say otherwise, and a browser then drops the file.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@dataclass(frozen=True)
class Nothing:
    """The body of a POST whose path says it all."""


@dataclass(frozen=True)
class Step:
    step: str  # of the frame that the page was showing


@dataclass(frozen=True)
class Move(Step):
    action: Whole


@dataclass(frozen=True, kw_only=True)
class RulesSource:
    """The rules that the start screen chose, or else those of a reviewed game."""

    choice: RulesChoice | None = None
    game: str = ""


@dataclass(frozen=True, kw_only=True)
class Question(RulesSource):
    position: Position
    step: Whole = 0  # of the review that the position was taken from
    play_out: Flag = False
    ticket: str = ""  # of the page's choosing, to follow or cancel a play-out by


def _route(path: str, answer: Callable[..., Any], body: type | None = None) -> Route:
    """A GET, or with `body` a POST of that dataclass, or of a file's text if it is `str`.

    `answer` gets the path's parts, then the body.
    """

    async def endpoint(request: Request) -> Response:
        try:
            arguments = list(request.path_params.values())
            if body is not None:
                text = (await request.body()).decode(errors="replace")
                arguments.append(text if body is str else _read(body, text))
            result = await run_in_threadpool(answer, *arguments)  # so one game's review stalls no other
        except InputError as error:
            message = str(error).encode(errors="replace").decode()  # JSON may carry lone surrogates
            field = {"field": error.field} if isinstance(error, BadField) else {}
            return JSONResponse({"error": message} | field, _STATUSES.get(type(error), 400))
        return result if isinstance(result, Response) else JSONResponse(result)

    method, limit = "GET" if body is None else "POST", MAX_UPLOAD_BYTES if body is str else None
    return Route(path, endpoint, methods=[method], max_body_size=limit)


def _read(body: type, text: str) -> Any:
    return validate(body, parse_table(text, json.loads, "Not valid JSON"), "field")


def build_app(lobby: Lobby, secret: str) -> Starlette:
    """Every address lies under /`secret`/."""
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)

    def download(game: str) -> Response:
        headers = {"Content-Disposition": 'attachment; filename="golf-game.json"'}
        return Response(lobby.finished_record(game).to_json(), media_type="application/json", headers=headers)

    def rules_of(source: RulesSource) -> Rules:
        return menu.read_rules(source.choice) if source.choice else replay(source.game).record.rules

    def advice(asked: Question) -> Any:
        reviewed = None if asked.choice else replay(asked.game)
        coach = reviewed.coach if reviewed else lobby.coach_for(rules_of(asked))
        original = reviewed and reviewed.view_at(asked.step)
        with play_outs.following(asked.ticket) as progress:
            return advise_on(asked.position, coach, original, asked.play_out, progress)

    play_outs = PlayOuts()
    table, replay, menu = lobby.table, lobby.replay, lobby.menu
    api = [
        _route("/lobby", lobby.describe),
        _route("/preview", menu.preview, RulesChoice),
        _route("/house-rules", menu.keep, NamedRules),
        _route("/house-rules/{id}/forget", lambda id, _: menu.forget(id), Nothing),
        _route("/position", lambda source: empty_table(rules_of(source)), RulesSource),
        _route("/advice", advice, Question),
        _route("/advice/{ticket}", play_outs.progress),
        _route("/advice/{ticket}/cancel", lambda ticket, _: play_outs.cancel(ticket), Nothing),
        _route("/shelf/{game}/bring-back", lambda game, _: lobby.bring_back(game), Nothing),
        _route("/records", lobby.take_in, str),
        _route("/games", lambda setup: {"id": lobby.start(setup)}, Setup),
        _route("/games/{game}", lambda game: table(game).frame()),
        _route("/games/{game}/move", lambda game, move: table(game).move(move.step, move.action), Move),
        _route("/games/{game}/continue", lambda game, seen: table(game).proceed(seen.step), Step),
        _route("/games/{game}/skip", lambda game, seen: table(game).skip(seen.step), Step),
        _route("/games/{game}/take-back", lambda game, seen: table(game).take_back(seen.step), Step),
        _route("/games/{game}/put-away", lambda game, _: lobby.put_away(game), Nothing),
        _route("/games/{game}/hint", lambda game, seen: table(game).hint(seen.step), Step),
        _route("/games/{game}/review", lambda game: replay(game).summary()),
        _route("/games/{game}/review/{step}", lambda game, step: replay(game).frame(step)),
        _route("/games/{game}/record", download),
    ]
    routes = [
        _route("/", lambda: FileResponse(STATIC / "index.html")),
        Mount("/api", routes=api),
        Mount("/static", StaticFiles(directory=STATIC)),
    ]
    guards = [Middleware(OwnPageOnly, secret=secret)]
    return Starlette(
        routes=[Mount(f"/{secret}", routes=routes)], middleware=guards, max_body_size=MAX_BODY_BYTES
    )
