"""Which shortcuts the payoff allows. It is asked, so that a new scoring rule cannot be overlooked."""

import numpy as np

from golf_env.compiled import Struct, inline, kernel, local, struct_in
from golf_env.games.golf.core.payoff import write_scores
from golf_env.games.golf.core.state import MAX_CELLS, NOBODY, RULES, UNKNOWN, Grid
from golf_env.games.golf.luck.column_means import mean_cost
from golf_env.games.golf.luck.showdown import SHOWDOWN, add_mean_scores, lay_showdown
from golf_env.games.golf.luck.unseen import POOL
from golf_env.games.golf.rules import GolfRules
from golf_env.plumbing.arrays import Bytes, Doubles, Indices

# What the margin is a sum over, from the quickest to average to the one that assumes nothing.
COLUMNS, GRIDS, WHOLE_TABLE = range(3)

_MOST_ENDINGS = 2**17


@inline
def final_margin(rules: Struct, grids: Grid, went_out: int) -> float:
    """The leader's, once every card is known."""
    scores = local(SHOWDOWN).scores
    write_scores(rules, grids, went_out, scores)
    return float(scores[1] - scores[0])


@inline
def _column_margin(rules: Struct, grids: Grid, pool: Struct) -> float:
    return mean_cost(rules, grids[1], pool) - mean_cost(rules, grids[0], pool)


@inline
def mean_margin(rules: Struct, game: Struct, action: int, pool: Struct, sum_over: int) -> float:
    """The leader's, when `action` ends the hole."""
    end = local(SHOWDOWN)
    lay_showdown(rules, game, action, end)
    if sum_over == COLUMNS:
        return _column_margin(rules, end.grids, pool)
    split = 0  # the hidden cards on either side of it are averaged apart, with the others held still
    for index in range(end.hidden):
        end.grids[end.seats[index], end.cells[index]] = 0
        split += sum_over == GRIDS and end.seats[index] == 0
    add_mean_scores(rules, end, 0, split, pool)
    counted_twice = final_margin(rules, end.grids, end.went_out)
    add_mean_scores(rules, end, split, end.hidden, pool)
    return float(end.means[1] - end.means[0] - counted_twice)


@kernel
def _write_margins(packed: Bytes, grids: Grid, went_out: Indices, by_column: bool, out: Doubles) -> None:
    rules, pool = struct_in(packed, RULES), local(POOL)  # no card is unknown, so none is drawn from it
    for index in range(len(out)):
        if by_column:
            out[index] = _column_margin(rules, grids[index], pool)
        else:
            out[index] = final_margin(rules, grids[index], went_out[index])


def final_margins(packed: Bytes, grids: Grid, went_out: Indices, by_column: bool = False) -> Doubles:
    margins = np.empty(len(grids))
    _write_margins(packed, grids, went_out, by_column, margins)
    return margins


class Endings:
    """Finished holes to try shortcuts on: all if they are few, or else each grid with random others."""

    def __init__(self, rules: GolfRules, packed: Bytes) -> None:
        ranks, self._packed = len(rules.ranks), packed
        grids = ranks**rules.cells
        if 3 * grids**2 <= _MOST_ENDINGS:
            first, second, who = np.indices((grids, grids, 3)).reshape(3, -1)
        else:
            random, first = np.random.default_rng(0), np.arange(_MOST_ENDINGS) % grids
            second, who = random.permutation(first), random.integers(3, size=_MOST_ENDINGS)
        cards = np.full((grids, MAX_CELLS), UNKNOWN, np.int8)
        cards[:, : rules.cells] = np.arange(grids)[:, None] // ranks ** np.arange(rules.cells) % ranks
        self._grids, self._went_out = cards[np.stack([first, second], axis=1)], who + NOBODY
        self._true = self._margins(self._grids)

    def sum_over(self) -> int:
        if (self._margins(self._grids, by_column=True) == self._true).all():
            return COLUMNS
        first_only, second_only, neither = (
            self._margins(self._fixing(seats)) for seats in ([1], [0], [0, 1])
        )
        return GRIDS if (first_only + second_only - neither == self._true).all() else WHOLE_TABLE

    def allow(self, cells: Indices) -> bool:
        """Whether putting either grid's cards in this order leaves every margin as it was."""
        for seat in range(2):
            moved = self._grids.copy()
            moved[:, seat, : len(cells)] = self._grids[:, seat, cells]
            if (self._margins(moved) != self._true).any():
                return False
        return True

    def _fixing(self, seats: list[int]) -> Grid:
        grids = self._grids.copy()
        grids[:, seats] = self._grids[0, seats]
        return grids

    def _margins(self, grids: Grid, by_column: bool = False) -> Doubles:
        return final_margins(self._packed, grids, self._went_out, by_column)
