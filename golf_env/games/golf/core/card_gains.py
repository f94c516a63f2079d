"""What each rank would be worth to a grid: the heart of `greedy` and of the afterstate features."""

from typing import Any, NamedTuple

import numpy as np

from golf_env.compiled import Struct, inline, seldom, subroutine
from golf_env.compiled.lanes import Lanes, counting, equal, lanes_of, larger
from golf_env.games.golf.core.grid import column_of, cost_changes, survey
from golf_env.games.golf.core.moves import replaceable
from golf_env.games.golf.core.state import UNKNOWN, Grid


class Gains(NamedTuple):
    """By rank, the most that a card would lower a grid's cost. Never below 0: a card can be passed up."""

    on_unknown: Lanes  # in place of an unknown card
    on_known: Lanes
    best: Lanes


@inline
def _with_cell(most: tuple[Lanes, Lanes], changes: Lanes, card: int, mean: float) -> tuple[Lanes, Lanes]:
    """The largest gains on unknown and on known cards, with one more cell, which holds `card`, counted."""
    gain, hidden = 0 - changes, np.float32(card == UNKNOWN)
    return larger(most[0], (gain + mean) * hidden), larger(most[1], gain * (np.float32(1) - hidden))


@subroutine
def find_gains(rules: Struct, grid: Grid, face_up: int, mean: float, corners: int) -> Gains:
    """`corners` has a bit for each cell that matches in both its row and its column. Blocks need one."""
    most = lanes_of(0), lanes_of(0)
    if rules.across_columns or rules.keeps_face_up:  # otherwise the loop below is compiled without either
        seldom()
        for place in range(rules.cells):
            column, row = divmod(place, rules.rows)
            cell = row * rules.columns + column
            if replaceable(rules, face_up) >> cell & 1:
                changes = cost_changes(rules, grid, column, row, corners != 0)
                most = _with_cell(most, changes, grid[cell] & 15, mean)
    else:
        for column in range(rules.columns):
            cards = column_of(rules, grid, column)
            for row in range(3):
                if row < rules.rows:
                    changes = cost_changes(rules, grid, column, row, corners != 0)
                    most = _with_cell(most, changes, cards[row], mean)
    on_unknown, on_known = most
    real = 1 - equal(counting(), UNKNOWN)
    return Gains(on_unknown * real, on_known * real, larger(on_unknown, on_known) * real)


@inline
def gains_of(rules: Struct, grid: Grid, face_up: int, mean: Any) -> Gains:
    _, _, in_column, in_row = survey(rules, grid)
    return find_gains(rules, grid, face_up, mean, in_column & in_row)
