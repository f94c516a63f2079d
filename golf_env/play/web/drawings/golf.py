"""Golf, as the browser's table needs it."""

import dataclasses

from golf_env.games.golf.core.state import REPLACE
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.rules import GolfRules
from golf_env.play.presenters.base import HoleResult
from golf_env.play.presenters.golf import GolfPresenter
from golf_env.play.web.drawings.base import Drawing, Json
from golf_env.play.web.drawings.golf_options import OPTIONS

_LEGEND = {"X": "X is a joker, which shows a star.", "S": "S is a Skip-Bo card, which shows a star."}


class GolfDrawing(Drawing):
    options = OPTIONS
    has_positions = True

    def __init__(self, rules: GolfRules) -> None:
        self.rules, self.rounds, self.miniature = rules, rules.holes, (rules.rows, rules.columns)
        self.legend = [sentence for rank, sentence in _LEGEND.items() if rank in rules.pack]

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
            "showing": GolfPresenter(self.rules).running_scores(view, public=public),
            "face_up": view.face_up,
            "discards": view.discards[-2:],
            "held": None if public and view.phase == "drawn" else view.held,
            "phase": view.phase,
            "stock_size": view.stock_size,
            "went_out": view.went_out,
            "scoring": None,
        }

    def changes_nothing(self, view: GolfView, action: int) -> bool:
        cell = action - REPLACE
        if cell not in range(self.rules.cells):
            return False
        return view.grids[view.player][cell] == view.held and view.face_up[view.player][cell]

    def scored_table(self, hole: HoleResult, before: GolfView, action: int) -> Json:
        return self.table(before, public=True) | {
            "grids": [grid.cards for grid in hole.details],
            "face_up": [[True] * self.rules.cells] * self.rules.players,
            "showing": None,
            "held": None,
            "phase": "over",
            "scoring": [dataclasses.asdict(grid) for grid in hole.details],
        }
