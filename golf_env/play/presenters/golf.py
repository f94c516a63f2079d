"""Golf's moves and scores in words. A cell is named by its column's letter and its row's number: b2."""

import dataclasses
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np

from golf_env.games import engine_for
from golf_env.games.golf.bots import write_greedy_scores
from golf_env.games.golf.core.state import DISCARD, DRAW, KNOCK, REPLACE, TAKE
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.rules import GolfRules
from golf_env.games.golf.score import ScoredGrid, score_grids, scores_showing
from golf_env.play.presenters.base import Chooser, HoleResult, Presenter
from golf_env.play.presenters.card_words import a_card, cell_name, listed, spoken
from golf_env.play.presenters.golf_reasons import GolfReasons
from golf_env.plumbing.arrays import Floats

_TIE_BREAK = 1e-4  # puts greedy's own move first among those that cost the same


def _plurals(ranks: Iterable[str]) -> str:
    return listed(f"{spoken(rank)}s" for rank in ranks)


class GolfPresenter(Presenter):
    greedy_basis = "They count each unknown card as an average one, and look no further than this turn."
    rules: GolfRules

    def describe(self, view: GolfView, action: int) -> str:
        held = f"the {spoken(view.held)}"
        if action < REPLACE:
            top = spoken(view.discards[-1] if view.discards else None)
            return ("draw", f"take the {top}", f"discard {held}", "knock")[action]
        flips, cell = divmod(action - REPLACE, self.rules.cells)
        place, old = cell_name(self.rules, cell), view.grids[view.player][cell]
        if flips:
            return f"discard {held} and flip {place}" if view.phase == "drawn" else f"flip {place}"
        return f"put {held} on {place}" + f", for the {spoken(old)}" * (old is not None)

    def reasons(
        self, view: GolfView, actions: Sequence[int], names: Sequence[str], choose: Chooser | None = None
    ) -> list[str]:
        return list(map(GolfReasons(self.rules, view, names, actions, choose).of, actions))

    def progress(self, view: GolfView) -> str:
        return f"hole {view.hole + 1} of {self.rules.holes}, turn {view.turn // self.rules.players + 1}"

    def running_scores(self, view: GolfView, *, public: bool = False) -> list[int]:
        """By seat, the score of the cards that the viewer knows or, if `public`, of those face up."""
        grids = [
            [rank if up or not public else None for rank, up in zip(grid, face_up, strict=True)]
            for grid, face_up in zip(view.grids, view.face_up, strict=True)
        ]
        return scores_showing(self.rules, grids)

    def narrate(
        self, before: GolfView, action: int, after: GolfView, hole: HoleResult | None, name: str
    ) -> str:
        if action == DRAW:
            return f"{name} drew {a_card(after.held)}."
        if action == TAKE:
            return f"{name} took the {spoken(after.held)}."
        text = f"{name} {'knocked' if action == KNOCK else self._card_play(before, action, after, hole)}."
        if hole is not None:
            return f"{text} That ended the hole."
        if before.went_out is None and after.went_out is not None:
            text += f" {name} went out!" * (action != KNOCK) + " Everyone else has one more turn."
        return text + " The discards were shuffled into a new stock." * (after.stock_size > before.stock_size)

    def _card_play(self, before: GolfView, action: int, after: GolfView, hole: HoleResult | None) -> str:
        # Once a hole ends, `after` shows the next deal.
        grid = hole.details[before.player].cards if hole else after.grids[before.player]
        top = None if hole else after.discards[-1]
        discarded = f"discarded the {spoken(top or before.held)}"
        if action == DISCARD:
            return discarded
        flips, cell = divmod(action - REPLACE, self.rules.cells)
        place = cell_name(self.rules, cell)
        if flips:
            flipped = f"flipped {place}: {a_card(grid[cell])}"
            return f"{discarded} and {flipped}" if before.phase == "drawn" else flipped
        old = top or before.grids[before.player][cell]
        new = "it face down" if grid[cell] is None else f"the {spoken(grid[cell])}"
        return f"put {new} on {place}" + f", discarding {a_card(old)}" * (old is not None)

    def in_hindsight(self, before: GolfView, movers: GolfView, cards: list[list[str]]) -> GolfView:
        return dataclasses.replace(before, held=movers.held, grids=tuple(map(tuple, cards)))

    def shows_card(self, before: GolfView, action: int, after: GolfView) -> bool:
        if action in (DRAW, TAKE, KNOCK):
            return action == DRAW and after.held is not None
        secret = before.phase == "drawn" and before.held is None
        if action == DISCARD:
            return secret
        flips, cell = divmod(action - REPLACE, self.rules.cells)
        return before.grids[before.player][cell] is None or (
            secret and (bool(flips) or self.rules.place_face_up)
        )

    def explain_hole(
        self, scores: Sequence[int], revealed: list[list[str]], before: Any = None
    ) -> tuple[list[str], list[Any]]:
        width = self.rules.columns
        rows = [[cards[at : at + width] for at in range(0, len(cards), width)] for cards in revealed]
        grids = score_grids(self.rules, rows)
        if self.rules.scores_going_out and [grid.score for grid in grids] != list(scores):
            # So somebody went out, at the latest by the last move.
            went_out = before.player if before.went_out is None else before.went_out
            grids = score_grids(self.rules, rows, went_out)
        return [self._reason(grid) for grid in grids], grids

    def _reason(self, grid: ScoredGrid) -> str:
        terms = [str(grid.columns[0]), *(f"{'-' if n < 0 else '+'} {abs(n)}" for n in grid.columns[1:])]
        text = f"columns {' '.join(terms)}"
        if cancelled := dict.fromkeys(compress(grid.cards, grid.cancelled)):
            text += f" ({_plurals(cancelled)} cancel)"
        if grid.bonus:
            ranks = _plurals(grid.cards[block[0]] for block in grid.blocks)
            text += f", {grid.bonus:+} for the block{'s' * (len(grid.blocks) > 1)} of {ranks}"
        if grid.sets:
            ranks = _plurals(grid.cards[cells[0]] for cells in grid.sets)
            text += f", {grid.set_bonus:+} for the set{'s' * (len(grid.sets) > 1)} of {ranks}"
        text += f", {grid.penalty:+} for other players' blocks" * bool(grid.penalty)
        text += f", {grid.out_penalty:+} for going out and being beaten" * bool(grid.out_penalty)
        return text + f", {grid.out_bonus:+} for going out" * bool(grid.out_bonus)

    def greedy_scores(self, view: GolfView) -> Floats:
        engine = engine_for(self.rules)
        state, scores = engine.imagine(view), np.empty(self.rules.num_actions, np.float32)
        write_greedy_scores(engine.packed, state, scores)
        choice = np.empty(1, np.int64)
        engine.greedy(engine.packed, state[None], np.zeros(1, np.int64), choice)
        scores[choice] += _TIE_BREAK
        return scores
