"""A position of Golf that somebody sets up on the page, put to the coach."""

import contextlib
import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from golf_env.games.base import Rules
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.rules import GolfRules
from golf_env.play.advice import OnProgress, advise
from golf_env.play.coach import Coach
from golf_env.play.history import History
from golf_env.play.presenters.card_words import counted
from golf_env.play.typed_position import as_typed, typed_view
from golf_env.play.units import flags
from golf_env.play.web.drawings.base import Json
from golf_env.play.web.table.frames import Frames
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import Whole
from golf_env.record import Record, Seat

ROLLOUTS = 200  # of each move


@dataclass(frozen=True)
class Position:
    """The first grid is the mover's. Cells run row by row, as `typed_view` reads them."""

    grids: list[list[str | None]]
    discard: str | None
    drawn: str | None
    seen: list[str]  # the discards under the top one
    went_out: Whole | None
    taken: str | None = None
    turn: Whole | None = None  # raised to the fewest that the cards allow, so that any of them may be changed


class PlayOuts:
    """How far each play-out has got, by the ticket that its page gave it."""

    def __init__(self) -> None:
        self._done: dict[str, int] = {}
        self._cancelled: set[str] = set()

    @contextlib.contextmanager
    def following(self, ticket: str) -> Iterator[OnProgress]:
        def note(done: int) -> None:
            if ticket in self._cancelled:
                raise InputError("It was cancelled.")
            self._done[ticket] = done

        try:
            note(0)
            yield note
        finally:
            self._done.pop(ticket, None)
            self._cancelled.discard(ticket)

    def progress(self, ticket: str) -> Json:
        return {"done": self._done.get(ticket, 0), "of": ROLLOUTS}

    def cancel(self, ticket: str) -> Json:
        self._cancelled.add(ticket)
        return {}


def empty_table(rules: Rules) -> Json:
    """A frame with no card known, for the page to fill in."""
    rules = _golf(rules)
    seats = [Seat(name) for name in _names(rules)]
    frame = Frames(History(Record(rules, seats, seed=0))).at(0, 0, public=True)
    choices = {"ranks": rules.ranks, "private": rules.has_private_cards, "place_face_up": rules.place_face_up}
    return frame | {"totals": None, "table": frame["table"] | choices | {"showing": None}}


def position_of(view: Any) -> Json | None:
    """The mover's view as a position to change, in a game that has such."""
    return as_typed(view) if isinstance(view, GolfView) else None


def advise_on(position: Position, coach: Coach, original: Any, play_out: bool, progress: OnProgress) -> Json:
    """While no card differs from a reviewed game's `original` view, the coach is shown that very view."""
    rules, told = _golf(coach.rules), dataclasses.asdict(position)
    if not (position.discard or position.drawn or position.taken):
        raise InputError("Tap the discard pile, and say which card lies on top.")
    if len(position.grids) != rules.players:
        raise InputError(f"These rules need {rules.players} grids.")
    asked: Json = {
        "coach": coach,
        "names": _names(rules),
        "rollouts": ROLLOUTS * play_out,
        "progress": progress,
    }
    try:
        if told == position_of(original):
            asked["names"] = [asked["names"][seat - original.seat] for seat in range(rules.players)]
            advice = advise(original, **asked)
        else:
            grids, turn = told.pop("grids"), told.pop("turn") or 0
            advice = advise(grids, turn=max(turn, typed_view(rules, grids, **told).turn), **told, **asked)
    except InputError as error:
        raise InputError(_in_pages_words(str(error))) from None
    raised = position.turn not in (None, advice.view.turn)
    source = advice.description + f" These cards take at least {counted(advice.view.turn, 'turn')}." * raised
    moves = [dataclasses.asdict(move) | {"points": move.margin} for move in advice.moves]
    return {"moves": moves, "source": source} | flags(advice.unit)


def _in_pages_words(message: str) -> str:
    """A typed position counts seats from 0 and grids from 1. On the page, each has its player's name."""
    message = re.sub(r"[Ss]eat (\d)", lambda seat: f"Player {int(seat[1]) + 1}", message)
    message = re.sub(r"[Gg]rid ([2-9])", r"Player \1's grid", message)
    message = re.sub("^turn ", "“Turns played” ", message)
    return message.replace("Grid 1", "Your grid").replace("grid 1", "your grid")


def _golf(rules: Rules) -> GolfRules:
    if not isinstance(rules, GolfRules):
        raise InputError("Only a position of Golf can be set up.")
    return rules


def _names(rules: Rules) -> list[str]:
    return ["You", *(f"Player {seat + 1}" for seat in range(1, rules.players))]
