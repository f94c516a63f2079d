"""Why a move of Golf is good or bad: plain facts of the position, as the seat to act knows it."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from golf_env.games import engine_for
from golf_env.games.golf.core.state import DISCARD, DRAW, KNOCK, REPLACE, TAKE
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.rules import GolfRules
from golf_env.games.golf.score import Showing, showing
from golf_env.games.kernels import HOLE_ENDED
from golf_env.play.presenters.base import Chooser
from golf_env.play.presenters.card_words import a_card, cell_name, counted, listed, spoken

_CANCELLING = {"full-column": "column", "full-line": "line", "full-line-diagonal": "line"}  # else a pair


class _Swap(NamedTuple):
    """What one card in the place of another does to the known part of a grid."""

    makes: str | None  # a block, a set, a pair, a column or a line
    breaks: str | None
    saves: int  # points, with an unknown card counted as none
    old: str | None
    cell: int

    @property
    def helps(self) -> bool:
        """It makes something, and is sure not to cost points: a pair of jokers can."""
        return self.makes is not None and (self.saves > 0 or (self.saves == 0 and self.old is None))


class GolfReasons:
    def __init__(
        self,
        rules: GolfRules,
        view: GolfView,
        names: Sequence[str],
        ranked: Sequence[int],
        choose: Chooser | None,
    ) -> None:
        self.rules, self.view, self.names = rules, view, names
        self._engine = engine_for(rules)
        self._state, self._grid = self._engine.imagine(view), view.grids[view.player]
        self._best: dict[tuple[int, str], _Swap | None] = {}
        self._use = self._coachs_use(ranked, choose)

    def of(self, action: int) -> str:
        """Words that follow "This move"."""
        if action in (DRAW, TAKE):
            return self._draw() if action == DRAW else self._take()
        view = self.view
        flips, cell = divmod(action - REPLACE, self.rules.cells)
        given = view.held
        if action == KNOCK:
            points, unknown = showing(self.rules, self._grid).points, self._grid.count(None)
            facts = [f"stops at {counted(points, 'known point')}"]
            facts[0] += f" with {counted(unknown, 'card')} unknown" * bool(unknown)
        elif action == DISCARD:
            facts = [self._discard()]
        elif flips:
            facts = [*([self._discard()] if view.held else []), self._flip(cell)]
        else:
            facts, given = self._place(cell), self._grid[cell]
        return listed([*facts, *self._aftermath(action, given)])

    def _coachs_use(self, ranked: Sequence[int], choose: Chooser | None) -> _Swap | None:
        """Where the coach would put the card in hand or on offer, if it kept it."""
        view, engine = self.view, self._engine
        if choose and TAKE in ranked:
            engine.kernels.play_one(engine.packed, state := self._state.copy(), TAKE)
            view = engine.view(state, view.player)
            ranked = [choose(view)]
        cells = [action - REPLACE for action in ranked if 0 <= action - REPLACE < self.rules.cells]
        return self._swap(view.player, cells[0], view.held) if cells and view.held else None

    def _draw(self) -> str:
        view, points = self.view, self.rules.card_points
        top = view.discards[-1]
        if (use := self._use) and use.helps:
            return f"passes up {a_card(top)} that completes a {use.makes}"
        unseen = self._unseen_points()
        lower = sum(worth < points[top] for worth in unseen)
        return f"passes up the {spoken(top)}, with {lower} of {len(unseen)} unseen cards lower"

    def _unseen_points(self) -> list[int]:
        unseen = Counter(self.rules.pack)
        unseen.subtract(filter(None, [*sum(self.view.grids, ()), *self.view.discards]))
        return [self.rules.card_points[rank] for rank in unseen.elements()]

    def _take(self) -> str:
        top, use = self.view.discards[-1], self._use
        if use and use.helps:
            return f"can complete a {use.makes} of {spoken(top)}s"
        if use and use.old is not None and use.saves > 0:
            return f"can save {counted(use.saves, 'point')}, in place of the {spoken(use.old)}"
        mean = fmean(self._unseen_points())
        place = f" for {cell_name(self.rules, use.cell)}" if use else ""
        return f"gets a card worth {self.rules.card_points[top]}{place}, where unseen ones average {mean:.1f}"

    def _place(self, cell: int) -> list[str]:
        held = self.view.held
        assert held is not None
        swap = self._swap(self.view.player, cell, held)
        if swap.old == held:
            return ["keeps the same cards"]
        facts = [f"completes a {swap.makes} of {spoken(held)}s"] * bool(swap.makes)
        facts += [f"breaks up a {swap.breaks} of {spoken(swap.old)}s"] * bool(swap.breaks)
        if swap.old is None:
            return facts or [f"swaps an unknown card for one worth {-swap.saves}"]
        change = f"{'saves' if swap.saves > 0 else 'adds'} {counted(abs(swap.saves), 'point')}"
        return [*facts, change if swap.saves else "saves no points"]

    def _discard(self) -> str:
        held, use = self.view.held, self._use
        assert held is not None
        if use and use.helps:
            return f"passes up a {use.makes} of {spoken(held)}s"
        if use and use.old is not None and use.saves > 0:
            return f"passes up {counted(use.saves, 'point')} in place of the {spoken(use.old)}"
        return f"throws away a card worth {self.rules.card_points[held]}"

    def _flip(self, cell: int) -> str:
        if (card := self._grid[cell]) is not None:
            return f"turns up {a_card(card)} that is no news"
        columns = self.rules.columns
        if known := [rank for rank in self._grid[cell % columns :: columns] if rank]:
            return f"turns up a card in the column with {listed([a_card(rank) for rank in known])}"
        return "turns up a card in an unknown column"

    def _aftermath(self, action: int, given: str | None) -> list[str]:
        """The engine is asked, since whether a move goes out or ends the hole rests on no hidden card."""
        view, engine, state = self.view, self._engine, self._state.copy()
        if engine.kernels.play_one(engine.packed, state, action) & HOLE_ENDED:
            return ["ends the hole"]
        after = engine.fields(state)
        facts = ["goes out"] * bool(view.went_out is None and after["went_out"] == view.player)
        if given is not None:
            seat = int(after["player"])
            if (use := self._best_swap(seat, given)) and use.helps:
                facts.append(f"gives {self.names[seat]} {a_card(given)} for a {use.makes}")
            elif (points := self.rules.card_points[given]) <= 0:
                facts.append(f"gives {self.names[seat]} {a_card(given)}, worth {points}")
        return facts

    def _best_swap(self, seat: int, card: str) -> _Swap | None:
        if (seat, card) not in self._best:
            any_cell, face_up = self.rules.replace == "any", self.view.face_up[seat]
            swaps = [self._swap(seat, cell, card) for cell, up in enumerate(face_up) if any_cell or not up]
            self._best[seat, card] = max(
                swaps, key=lambda swap: (swap.helps, swap.old is not None, swap.saves), default=None
            )
        return self._best[seat, card]

    def _swap(self, seat: int, cell: int, card: str) -> _Swap:
        rules, grid = self.rules, self.view.grids[seat]
        before, without, after = (
            showing(rules, (*grid[:cell], rank, *grid[cell + 1 :])) for rank in (grid[cell], None, card)
        )
        makes, breaks = (None if card == grid[cell] else self._formed(without, it) for it in (after, before))
        return _Swap(makes, breaks, before.points - after.points, grid[cell], cell)

    def _formed(self, without: Showing, whole: Showing) -> str | None:
        """The largest thing that a grid has with a card, and lacks without it."""
        if whole.blocks > without.blocks and (self.rules.block_bonus or self.rules.block_penalty):
            return "block"
        if whole.set_bonus != without.set_bonus:
            return "set"
        if sum(whole.cancelled) > sum(without.cancelled):
            return _CANCELLING.get(self.rules.cancel, "pair")
        return None
