"""Golf, as the browser's table needs it."""

import dataclasses
import re
from typing import Any

from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.rules import GolfRules
from golf_env.play.presenters.base import HoleResult
from golf_env.play.web.drawing import Drawing, Json, Option
from golf_env.settings import parse_assignments


def _parse_points(text: str) -> dict[str, Any]:
    return parse_assignments(re.findall(r"[^\s,;]+", re.sub(r"\s*[=:]\s*", "=", text)))


class GolfDrawing(Drawing):
    rules: GolfRules
    options = (
        Option("holes", "Holes", most=36),
        Option("rows", "Rows"),
        Option("columns", "Columns"),
        Option(
            "deck",
            "Deck",
            {"52": "52 cards", "54": "52 cards and 2 jokers", "skip-bo": "Skip-Bo", "play-nine": "Play Nine"},
        ),
        Option("players_per_deck", "Players per deck", most=8),
        Option("points", "Card values, such as K=0, 2=-2", parse=_parse_points),
        Option("opening_flips", "Cards turned up to start"),
        Option(
            "cancel",
            "What cancels",
            {
                "adjacent-pair": "A pair in a column",
                "full-column": "A whole column",
                "any-pair": "A pair anywhere",
                "full-line": "A whole row or column",
                "full-line-diagonal": "A whole row, column or diagonal",
                "none": "Nothing",
            },
        ),
        Option("never_cancel", "Ranks that never cancel", parse=str),
        Option("block_bonus", "Points for your own block"),
        Option("block_penalty", "Points for another's block"),
        Option("set_bonus", "Points for 2, 3, 4 columns of one rank", parse=str),
        Option("replace", "Cards that can be replaced", {"any": "Any", "face-down": "Only face-down ones"}),
        Option(
            "flip_after_discard",
            "Flip after discarding",
            {"always": "Always", "except-last": "Except the last", "optional": "Optional", "never": "Never"},
        ),
        Option("lead", "Who leads the next hole", {"loser": "The loser", "rotate": "The next player"}),
        Option("empty_stock", "An empty stock", {"reshuffle": "Is reshuffled", "end-hole": "Ends the hole"}),
        Option("max_turns", "Most turns each in a hole", most=100),
        Option("peek", "Peek at your bottom row"),
        Option("place_face_up", "New cards lie face up"),
        Option("knock", "Knock to go out"),
        Option("final_turn", "One more turn after going out"),
        Option("flip_turn", "A flip may be a whole turn"),
        Option("out_bonus", "Points for going out"),
        Option("out_penalty", "Points for going out and being beaten"),
        Option("out_tie", "A tie after going out", {"safe": "Is safe", "loses": "Counts as beaten"}),
        Option("out_penalty_each", "Those points for each who beats you"),
        Option("out_double", "Going out and being beaten doubles a score"),
    )

    @property
    def has_secrets(self) -> bool:
        return self.rules.has_private_cards

    @property
    def rounds(self) -> int:
        return self.rules.holes

    @property
    def miniature(self) -> tuple[int, int]:
        return self.rules.rows, self.rules.columns

    def table(self, view: GolfView, *, public: bool) -> Json:
        knowers_needed = self.rules.players if public else 1
        grids = [
            [rank if len(knowers) >= knowers_needed else None for rank, knowers in zip(*cells, strict=True)]
            for cells in zip(view.grids, view.known_by, strict=True)
        ]
        return {
            "rows": self.rules.rows,
            "columns": self.rules.columns,
            "points": dict(self.rules.card_points),
            "grids": grids,
            "face_up": view.face_up,
            "discards": view.discards[-2:],
            "held": None if public and view.phase == "drawn" else view.held,
            "phase": view.phase,
            "stock_size": view.stock_size,
            "went_out": view.went_out,
            "scoring": None,
        }

    def scored_table(self, hole: HoleResult, before: GolfView, action: int) -> Json:
        return self.table(before, public=True) | {
            "grids": [grid.cards for grid in hole.details],
            "face_up": [[True] * self.rules.cells] * self.rules.players,
            "held": None,
            "phase": "over",
            "scoring": [dataclasses.asdict(grid) for grid in hole.details],
        }
