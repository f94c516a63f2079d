"""A grid described without naming ranks, so that grids that play alike look alike.

Its columns are sorted, and each is turned the same way up.
"""

from typing import Any, NamedTuple

import numpy as np

from golf_env.compiled import Struct, inline, local, subroutine
from golf_env.compiled.bits import count_bits
from golf_env.compiled.lanes import WIDTH, Lanes, bits_at, counting, equal, equal_bits, larger, pick, total
from golf_env.compiled.transfers import load, store
from golf_env.games.encoding import offsets, put
from golf_env.games.golf.core.card_gains import Gains, find_gains
from golf_env.games.golf.core.grid import blocks, column_of, first_column, points_in_column, survey
from golf_env.games.golf.core.knowledge import rank_points
from golf_env.games.golf.core.state import MAX_CELLS, UNKNOWN, Grid
from golf_env.games.golf.rules import MAX_COLUMNS
from golf_env.plumbing.arrays import Floats

PER_POINT = np.float32(0.1)
_CELL = offsets("unknown face_down points cancelled chance matches_beside gift")
_GRID = offsets(
    "cost blocks gain_on_unknown gain_on_known best_gain large_gain face_down none_down at_most_1 "
    "at_most_2 at_most_3 at_most_4"
)
_PER_CELL, _PER_COLUMN, _PER_GRID = len(_CELL), 2, len(_GRID)

_SORTED = np.dtype(
    [("keys", "i8", MAX_COLUMNS), ("cells", "i1", MAX_CELLS), ("cards", "i1", MAX_CELLS)], align=True
)


class Odds(NamedTuple):
    """What a seat expects of a card that it has not seen."""

    chance: Lanes  # by rank
    mean: Any  # points
    scale: Any  # what a point counts as, in the mean and in all that is worked out from these odds


@inline
def sketch_size(rules: Struct) -> int:
    return int(rules.cells * _PER_CELL + rules.columns * _PER_COLUMN + _PER_GRID)


@inline
def _rank_key(rules: Struct, card: int, cancelled: int) -> int:
    """Unknown cards first, then cancelled ones, then by points."""
    return (card != UNKNOWN) * (1 if cancelled else 2048 + rules.points[card])


@inline
def _sort_columns(rules: Struct, grid: Grid, face_up: int, keys: Any) -> None:
    """Each key ends in four bits: whether its column is upside down, and which it is."""
    rows, width = rules.rows, rules.columns & 7
    for column in range(width):
        cards = column_of(rules, grid, column)
        cancelled = rules.cancelled[cards]
        top = _rank_key(rules, cards[0], cancelled & 1)
        middle = _rank_key(rules, cards[1], cancelled & 1 << width)
        bottom = _rank_key(rules, cards[2], cancelled >> 2 * width)
        bottom = bottom if rows == 3 else middle if rows == 2 else top
        down = count_bits(~face_up >> column & first_column(rules))
        key = down << 40 | middle * (rows == 3) << 28 | max(top, bottom) << 16 | min(top, bottom) << 4
        key |= (top < bottom) << 3 | column
        for earlier in range(column):
            keys[earlier], key = min(keys[earlier], key), max(keys[earlier], key)
        keys[column] = key


@subroutine
def write_sketch(
    rules: Struct, grid: Grid, face_up: int, secret: int, odds: Odds, gift: Lanes, out: Floats, at: int
) -> tuple[Any, Gains]:
    """Describe a grid from `out[at]` on, and return its cost and gains.

    `secret` has a bit for each card placed unseen. `gift` is each rank's worth to the next player.
    """
    rows, width, cells, order = rules.rows & 3, rules.columns & 7, rules.cells, local(_SORTED)
    _sort_columns(rules, grid, face_up, order.keys)
    at_columns = at + cells * _PER_CELL
    for index in range(width):
        column, upside_down = order.keys[index] & 7, order.keys[index] >> 3 & 1
        unknown = 0
        for step in range(3):
            if step < rows:
                cell = ((rows - 1 - step if upside_down else step) * width + column) & 31
                order.cells[index * rows + step], order.cards[index * rows + step] = cell, grid[cell]
                unknown += grid[cell] == UNKNOWN
        points = np.float32(points_in_column(rules, grid, column))
        put(out, at_columns + index, (points + np.float32(unknown) * odds.mean) * PER_POINT)
        put(out, at_columns + width + index, (column > 0) & (column < width - 1))

    known_cost, cancelled, in_column, in_row = survey(rules, grid)
    gains = find_gains(rules, grid, face_up, odds.mean, in_column & in_row)
    unknown = 0
    for first in range(0, cells, WIDTH):
        count, start = cells - first, at + first
        where, cards = load(order.cells, first, count), load(order.cards, first, count)
        gone = bits_at(cancelled, where)
        points_left = pick(rank_points(rules), cards) * (1 - gone)
        store(out, start + _CELL.unknown * cells, count, equal(cards, UNKNOWN) + bits_at(secret, where))
        store(out, start + _CELL.face_down * cells, count, bits_at(~face_up, where))
        store(out, start + _CELL.points * cells, count, points_left * PER_POINT)
        store(out, start + _CELL.cancelled * cells, count, gone)
        store(out, start + _CELL.chance * cells, count, pick(odds.chance, cards) * 3)
        store(out, start + _CELL.matches_beside * cells, count, bits_at(in_row, where))
        store(out, start + _CELL.gift * cells, count, pick(gift, cards) * PER_POINT)
        unknown += count_bits(equal_bits(cards, UNKNOWN))

    cost = np.float32(known_cost) + np.float32(unknown) * odds.mean
    at, down, weight = at_columns + width * _PER_COLUMN, cells - count_bits(face_up), odds.chance * 0.3
    put(out, at + _GRID.cost, cost * PER_POINT)
    put(out, at + _GRID.blocks, blocks(rules, grid) if in_column & in_row else 0)
    put(out, at + _GRID.gain_on_unknown, total(weight * gains.on_unknown))
    put(out, at + _GRID.gain_on_known, total(weight * gains.on_known))
    put(out, at + _GRID.best_gain, total(weight * gains.best))
    put(out, at + _GRID.large_gain, total(weight * larger(gains.best - 8, 0)))
    put(out, at + _GRID.face_down, down * (1 / 6))
    store(out, at + _GRID.none_down, 5, bits_at(-1 << down, counting()))
    return cost, gains
