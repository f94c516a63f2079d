"""What each rank would be worth to a grid: the heart of the afterstate features."""

from typing import NamedTuple

import numpy as np

from golf_env.compiled import Struct, inline
from golf_env.compiled.lanes import Lanes, counting, equal, lanes_of, larger
from golf_env.compiled.transfers import load
from golf_env.games.golf.core.grid import block_cost, blocks, blocks_with, column_of, survey
from golf_env.games.golf.core.state import SYMBOLS, UNKNOWN, Grid


class Gains(NamedTuple):
    """By rank, the most that a card would lower a grid's cost. Never below 0: a card can be passed up."""

    on_unknown: Lanes  # in place of an unknown card
    on_known: Lanes
    best: Lanes


@inline
def cost_changes(rules: Struct, grid: Grid, column: int, row: int, near_block: bool) -> Lanes:
    """`cost_change` for every rank at once. Blocks are counted only if `near_block`."""
    top, middle, bottom = column_of(rules, grid, column)
    after = rules.points_with[row, middle if row == 0 else top, middle if row == 2 else bottom]
    changes = load(after, 0, SYMBOLS) - rules.column_points[top, middle, bottom]
    if near_block and block_cost(rules):
        return changes + _blocks_gained(rules, grid, column, row) * block_cost(rules)
    return changes


@inline
def find_gains(rules: Struct, grid: Grid, mean: float, corners: int) -> Gains:
    """`corners` has a bit for each cell that matches in both its row and its column. Blocks need one."""
    on_unknown = on_known = lanes_of(0)
    for column in range(rules.columns):
        cards = column_of(rules, grid, column)
        for row in range(3):
            if row < rules.rows:
                gain = 0 - cost_changes(rules, grid, column, row, corners != 0)
                hidden = np.float32(cards[row] == UNKNOWN)
                on_unknown = larger(on_unknown, (gain + mean) * hidden)
                on_known = larger(on_known, gain * (np.float32(1) - hidden))
    real = 1 - equal(counting(), UNKNOWN)
    return Gains(on_unknown * real, on_known * real, larger(on_unknown, on_known) * real)


@inline
def _blocks_gained(rules: Struct, grid: Grid, column: int, row: int) -> Lanes:
    """By rank, the change in the number of blocks. Only a card that pairs in the column can make one."""
    cards = column_of(rules, grid, column)
    without = blocks_with(rules, grid, column, row, UNKNOWN)
    gained = lanes_of(without)
    for other in range(1 - (row & 1), 3, 2):
        made = blocks_with(rules, grid, column, row, cards[other]) - without
        gained = larger(gained, equal(counting(), cards[other]) * made + without)
    return gained - blocks(rules, grid)


@inline
def gains_of(rules: Struct, grid: Grid, mean: float) -> Gains:
    _, _, in_column, in_row = survey(rules, grid)
    return find_gains(rules, grid, mean, in_column & in_row)
