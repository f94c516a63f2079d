"""What each rank would be worth to a grid: the heart of the afterstate features."""

from typing import NamedTuple

import numpy as np

from golf_env.compiled import Struct, inline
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
def find_gains(rules: Struct, grid: Grid, face_up: int, mean: float, corners: int) -> Gains:
    """`corners` has a bit for each cell that matches in both its row and its column. Blocks need one."""
    on_unknown = on_known = lanes_of(0)
    allowed = replaceable(rules, face_up)
    for column in range(rules.columns):
        cards = column_of(rules, grid, column)
        for row in range(3):
            if allowed >> row * rules.columns + column & 1:
                gain = 0 - cost_changes(rules, grid, column, row, corners != 0)
                hidden = np.float32(cards[row] == UNKNOWN)
                on_unknown = larger(on_unknown, (gain + mean) * hidden)
                on_known = larger(on_known, gain * (np.float32(1) - hidden))
    real = 1 - equal(counting(), UNKNOWN)
    return Gains(on_unknown * real, on_known * real, larger(on_unknown, on_known) * real)


@inline
def gains_of(rules: Struct, grid: Grid, face_up: int, mean: float) -> Gains:
    _, _, in_column, in_row = survey(rules, grid)
    return find_gains(rules, grid, face_up, mean, in_column & in_row)
