"""A position of Golf that somebody sets up on the page, put to the coach."""

import dataclasses
import re
from dataclasses import dataclass
from typing import Any

from golf_env.games.base import Rules
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.rules import GolfRules
from golf_env.play.advice import advise
from golf_env.play.coach import Coach
from golf_env.play.history import History
from golf_env.play.web.drawings.base import Json
from golf_env.play.web.table.frames import Frames
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import Whole
from golf_env.record import Record, Seat

ROLLOUTS = 200  # of each move


@dataclass(frozen=True)
class Position:
    """The first grid is the mover's. Cells run row by row, as `advise` reads them: `K`, `(K)` or None."""

    grids: list[list[str | None]]
    discard: str | None
    drawn: str | None
    seen: list[str]  # the discards under the top one
    went_out: Whole | None


def empty_table(rules: Rules) -> Json:
    """A frame with no card known, for the page to fill in."""
    rules = _golf(rules)
    seats = [Seat(name) for name in _names(rules)]
    frame = Frames(History(Record(rules, seats, seed=0))).at(0, 0, public=True)
    choices = {"ranks": rules.ranks, "private": rules.has_private_cards, "place_face_up": rules.place_face_up}
    return frame | {"totals": None, "table": frame["table"] | choices | {"showing": None}}


def position_of(view: Any) -> Json | None:
    """The mover's view as a position to change, if it is one that the coach can be asked about."""
    if not isinstance(view, GolfView) or view.phase not in ("choose", "drawn"):
        return None
    mover = view.player
    grids = [
        [rank if up or rank is None else f"({rank})" for rank, up in zip(*cells, strict=True)]
        for cells in zip(view.grids, view.face_up, strict=True)
    ]
    went_out = None if view.went_out is None else (view.went_out - mover) % len(grids)
    *seen, discard = view.discards
    return vars(Position(grids[mover:] + grids[:mover], discard, view.held, seen, went_out))


def advise_on(position: Position, coach: Coach, play_out: bool) -> Json:
    rules, names, told = _golf(coach.rules), _names(coach.rules), dataclasses.asdict(position)
    if told["discard"] is None and told["drawn"] is None:
        raise InputError("Tap the discard pile, and say which card lies on top.")
    if len(grids := told.pop("grids")) != rules.players:
        raise InputError(f"These rules need {rules.players} grids.")
    try:
        advice = advise(grids, rules, **told, coach=coach, names=names, rollouts=ROLLOUTS * play_out)
    except InputError as error:  # it counts seats from 0, and the page counts players from 1
        message = re.sub(r"[Ss]eat (\d)", lambda seat: f"Player {int(seat[1]) + 1}", str(error))
        raise InputError(message) from None
    return {"moves": [dataclasses.asdict(move) for move in advice.moves], "source": advice.description}


def _golf(rules: Rules) -> GolfRules:
    if not isinstance(rules, GolfRules):
        raise InputError("Only a position of Golf can be set up.")
    return rules


def _names(rules: Rules) -> list[str]:
    return ["You", *(f"Player {seat + 1}" for seat in range(1, rules.players))]
