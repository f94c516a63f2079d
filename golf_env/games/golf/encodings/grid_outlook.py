"""Any grid in the same few numbers: what it costs, and how each card that may come would lower that.

No rank, place or kind of cancelling is named. The rules show only through `cost_changes`.
"""

from typing import Any, NamedTuple

import numpy as np

from golf_env.compiled import Struct, inline, subroutine
from golf_env.compiled.bits import count_bits, nth_bit
from golf_env.compiled.lanes import WIDTH, Lanes, bits_at, counting, equal, lane, lanes_of, larger, total
from golf_env.compiled.transfers import store
from golf_env.games.encoding import offsets, put
from golf_env.games.golf.core.card_gains import Gains
from golf_env.games.golf.core.grid import block_cost, cost_changes, first_column, survey
from golf_env.games.golf.core.knowledge import rank_points
from golf_env.games.golf.core.moves import replaceable
from golf_env.games.golf.core.state import CANCELS, MAX_CELLS, MAX_LINES, UNKNOWN, Grid
from golf_env.games.golf.encodings.grid_summary import PER_POINT, Odds
from golf_env.plumbing.arrays import Floats

_BRIEF = offsets(
    "cost unknown face_down secret cancelled gain_on_unknown gain_on_known best_gain second_gain net_gain "
    "forced_gain gain_over_3 gain_over_8 gain_over_15 useful none_down at_most_1 at_most_2 at_most_3 "
    "at_most_4 at_most_5"
)
_SUMS = offsets(
    "known_down hope_of_known hope_of_known_down hope_of_hidden matches_of_known matches_of_hidden "
    "over_minus_2 over_0 over_2 over_4 over_6 over_8 one_hidden two_hidden three_hidden "
    "idle_in_column alike_in_row alike_anywhere copies_to_come copies_of_cancelled pairs_of_cancelled",
    after=_BRIEF,
)
_SHAPES = offsets("line_1 line_2 line_3 square_1 square_2 square_3", after=_BRIEF + _SUMS)
_LISTED_KNOWN, _LISTED_HIDDEN = 5, 3
_AT_NEIGHBOURS = len(_BRIEF + _SUMS + _SHAPES)
_AT_KNOWN = _AT_NEIGHBOURS + WIDTH
_AT_HIDDEN = _AT_KNOWN + 4 * _LISTED_KNOWN
BRIEF_SIZE, OUTLOOK_SIZE = len(_BRIEF), _AT_HIDDEN + 2 * _LISTED_HIDDEN

_ZERO, _ONE, _LOST = np.float32(0), np.float32(1), np.float32(-12)
_PER_GAIN = np.float32(0.3)
_FULL_COLUMN = CANCELS.index("full-column")
_NO_CELL = 31  # pads the lists
CELLS = np.dtype(
    [
        ("hope", "f4", _NO_CELL + 1),  # the mean gain from one card offered to this cell alone
        ("burden", "f4", _NO_CELL + 1),  # what a card of no points that matches nothing would gain
        ("matches", "f4", _NO_CELL + 1),  # what a card is expected to save here by matching
        ("gift", "f4", _NO_CELL + 1),  # what its card, discarded, would cost its owner
        ("points", "f4", MAX_CELLS),  # those that count now
        ("known", "i8", _LISTED_KNOWN),
        ("hidden", "i8", _LISTED_HIDDEN),
    ],
    align=True,
)


class Outlook(NamedTuple):
    cost: Any  # expected, if the hole ended now
    unknown: Any  # how many cards
    gains: Gains
    draw_gain: Any  # the mean of `gains.best`


@inline
def _enlist(keys: Any, length: int, key: int) -> None:
    """Keep the largest keys, in order."""
    for place in range(length):
        keys[place], key = max(keys[place], key), min(keys[place], key)


@subroutine
def _add_shape(
    grid: Grid, shape: int, fixed: int, bonus: Any, cells: Struct, sums: tuple[Lanes, Lanes, Lanes]
) -> tuple[Lanes, Lanes, Lanes]:
    """By rank, add what filling `shape` would save to the sum for one, two or three cards still needed."""
    alike, barred, worth, size = lanes_of(0), lanes_of(0), bonus, count_bits(shape)
    while shape:
        cell = nth_bit(shape, 0)
        shape &= shape - 1
        same = equal(counting(), grid[cell])
        alike, barred = alike + same, barred + (1 - same) * (fixed >> cell & 1)
        worth += cells.points[cell]
    saving, needed = equal(barred + equal(alike, 0), 0) * max(worth, _ZERO), size - alike
    return (
        sums[0] + equal(needed, 1) * saving,
        sums[1] + equal(needed, 2) * saving,
        sums[2] + equal(needed, 3) * saving,
    )


@inline
def _write_shapes(chance: Lanes, sums: tuple[Lanes, Lanes, Lanes], out: Floats, at: int) -> None:
    """As roots, since a pack of few ranks makes these a hundred times larger."""
    put(out, at, np.sqrt(total(chance * sums[0])) * 0.5)
    put(out, at + 1, np.sqrt(total(chance * chance * sums[1])))
    put(out, at + 2, np.sqrt(total(chance * chance * chance * sums[2])))


@inline
def _write_prospects(
    rules: Struct, grid: Grid, fixed: int, odds: Odds, cells: Struct, out: Floats, at: int
) -> None:
    """Lines and blocks take several cards, and the gain from one card shows only the last step."""
    lines = squares = (lanes_of(0), lanes_of(0), lanes_of(0))
    for index in range(MAX_LINES * rules.across_columns):
        if count_bits(rules.lines[index]) > 2:
            lines = _add_shape(grid, rules.lines[index], fixed, _ZERO, cells, lines)
    if rules.rows == 3 and rules.cancel == _FULL_COLUMN:
        for column in range(rules.columns):
            lines = _add_shape(grid, first_column(rules) << column, fixed, _ZERO, cells, lines)
    for row in range((rules.rows - 1) * (block_cost(rules) != 0)):
        for corner in range(row * rules.columns, (row + 1) * rules.columns - 1):
            square = (3 | 3 << rules.columns) << corner
            squares = _add_shape(
                grid, square, fixed, np.float32(-block_cost(rules)) * odds.scale, cells, squares
            )
    _write_shapes(odds.chance, lines, out, at + _SHAPES.line_1)
    _write_shapes(odds.chance, squares, out, at + _SHAPES.square_1)


@inline
def _kind(cell: int, hidden: int, cancelled: int, cells: Struct, first: int, step: int) -> Lanes:
    """How far a cell is hidden, cancelled, low and high: in the lanes `first`, shifted by `step` for each."""
    if (hidden | cancelled) >> cell & 1:
        return bits_at(first << step * (cancelled >> cell & 1), counting())
    high = min(max(cells.points[cell] * PER_POINT, _ZERO), _ONE)
    as_low, as_high = bits_at(first << 2 * step, counting()), bits_at(first << 3 * step, counting())
    return as_low * (_ONE - high) + as_high * high


@inline
def _write_columns(rules: Struct, hidden: int, cancelled: int, cells: Struct, out: Floats, at: int) -> None:
    """Columns by their hidden cards, and a table of how often each kind of cell has each above or below it.

    The table counts from the middle row, or from both of two rows.
    """
    census = neighbours = lanes_of(0)
    for column in range(rules.columns):
        census = census + equal(counting() + 1, count_bits(hidden & first_column(rules) << column))
        middle = column + rules.columns
        for side in range(2 * (rules.rows > 1)):
            if rules.rows == 3:
                cell, other = middle, column + 2 * side * rules.columns
            else:
                cell, other = middle - side * rules.columns, column + side * rules.columns
            in_rows = _kind(cell, hidden, cancelled, cells, 0x000F, 4)
            neighbours = neighbours + in_rows * _kind(other, hidden, cancelled, cells, 0x1111, 1)
    store(out, at + _SUMS.one_hidden, 3, census * 0.5)
    store(out, at + _AT_NEIGHBOURS, WIDTH, neighbours * 0.5)


@inline
def _write_lists(cells: Struct, out: Floats, at: int) -> None:
    for place in range(_LISTED_KNOWN):
        cell, first = cells.known[place] & _NO_CELL, at + _AT_KNOWN + 4 * place
        put(out, first, cells.hope[cell] * _PER_GAIN)
        put(out, first + 1, cells.burden[cell] * PER_POINT)
        put(out, first + 2, cells.matches[cell] * 0.5)
        put(out, first + 3, cells.gift[cell] * 0.2)
    for place in range(_LISTED_HIDDEN):
        cell, first = cells.hidden[place] & _NO_CELL, at + _AT_HIDDEN + 2 * place
        put(out, first, cells.hope[cell] * _PER_GAIN)
        put(out, first + 1, cells.matches[cell] * 0.5)


@subroutine
def write_outlook(
    rules: Struct,
    grid: Grid,
    face_up: int,
    secret: int,
    odds: Odds,
    gift: Lanes,
    cells: Struct,
    out: Floats,
    at: int,
) -> Outlook:
    """Describe a grid from `out[at]` on, and each of its cells in `cells`, a CELLS struct.

    `secret` has a bit for each card placed unseen. `gift` is what discarding each rank costs.
    """
    known_cost, cancelled, in_column, in_row = survey(rules, grid)
    chance, points, allowed = odds.chance, rank_points(rules) * odds.scale, replaceable(rules, face_up)
    usual_gift, chosen = total(chance * gift), odds.mean - 2 * total(chance * larger(odds.mean - points, 0))
    cells.known[:] = cells.hidden[:] = _NO_CELL
    cells.hope[_NO_CELL] = cells.burden[_NO_CELL] = cells.matches[_NO_CELL] = cells.gift[_NO_CELL] = 0
    on_unknown = on_known = best = second = net = over = held = gone = sums = lanes_of(0)
    forced, cost, unknown = lanes_of(_LOST), np.float32(known_cost) * odds.scale, 0
    for row in range(rules.rows):
        for column in range(rules.columns):
            cell = (row * rules.columns + column) & 31
            card, is_up, is_open = grid[cell] & 15, face_up >> cell & 1, np.float32(allowed >> cell & 1)
            change = cost_changes(rules, grid, column, row, in_column & in_row != 0) * odds.scale
            blank, mean_change = lane(change, UNKNOWN), total(chance * change)
            is_unknown = np.float32(card == UNKNOWN)
            # A card that its owner chose is taken to be one of the better half.
            expected = is_unknown * np.float32(mean_change + (chosen - odds.mean) * (secret >> cell & 1))
            gain = expected - change
            useful = larger(gain, 0) * is_open
            hope, burden, matches = total(chance * useful), expected - blank, blank + odds.mean - mean_change
            given = usual_gift if card == UNKNOWN else lane(gift, card)

            cost, unknown = cost + expected, unknown | (card == UNKNOWN) << cell
            on_unknown = larger(on_unknown, useful * is_unknown)
            on_known = larger(on_known, useful * (_ONE - is_unknown))
            second, best = larger(second, 0 - larger(0 - best, 0 - useful)), larger(best, useful)
            net = larger(net, useful - given)
            forced = larger(forced, (gain - _LOST) * (is_open * np.float32(is_up)) + _LOST)
            over = over + larger(burden + 2 - counting() * 2, 0) * (is_open * (_ONE - is_unknown))
            same, is_gone = equal(counting(), card), cancelled >> cell & 1
            held, gone = held + same, gone + same * is_gone
            cells.hope[cell], cells.burden[cell], cells.gift[cell] = hope, burden, given
            cells.matches[cell] = matches
            cells.points[cell] = expected + np.float32(rules.points[card] * (1 - is_gone)) * odds.scale
            key = int(hope * 256) << 21 | int(burden + 32768) % 65536 << 5 | cell | 1 << 60
            if card == UNKNOWN and not is_up:
                _enlist(cells.hidden, _LISTED_HIDDEN, key)
                sums = sums + equal(counting(), 3) * hope + equal(counting(), 5) * matches
            else:
                _enlist(cells.known, _LISTED_KNOWN, key)
                sums = sums + equal(counting(), 1) * hope + equal(counting(), 4) * (matches * is_open)
                sums = sums + (equal(counting(), 0) + equal(counting(), 2) * hope) * (1 - is_up)

    real, down = 1 - equal(counting(), UNKNOWN), rules.cells - count_bits(face_up)
    weight, held, draw_gain = chance * _PER_GAIN, held * real, total(chance * best)
    put(out, at + _BRIEF.cost, cost * PER_POINT * 0.5)
    put(out, at + _BRIEF.unknown, count_bits(unknown) * 0.2)
    put(out, at + _BRIEF.face_down, down * 0.2)
    put(out, at + _BRIEF.secret, count_bits(secret) * 0.4)
    put(out, at + _BRIEF.cancelled, count_bits(cancelled) * 0.2)
    put(out, at + _BRIEF.gain_on_unknown, total(weight * on_unknown))
    put(out, at + _BRIEF.gain_on_known, total(weight * on_known))
    put(out, at + _BRIEF.best_gain, draw_gain * _PER_GAIN)
    put(out, at + _BRIEF.second_gain, total(weight * second))
    put(out, at + _BRIEF.net_gain, total(weight * net))
    put(out, at + _BRIEF.forced_gain, total(chance * forced) * PER_POINT)
    put(out, at + _BRIEF.gain_over_3, total(weight * larger(best - 3, 0)))
    put(out, at + _BRIEF.gain_over_8, total(chance * larger(best - 8, 0)) * 0.5)
    put(out, at + _BRIEF.gain_over_15, total(chance * larger(best - 15, 0)) * 0.5)
    put(out, at + _BRIEF.useful, total(chance * (best - larger(best - 1, 0))))
    store(out, at + _BRIEF.none_down, 6, bits_at(-1 << down, counting()))

    store(out, at + _SUMS.known_down, 6, sums * 0.15)
    store(out, at + _SUMS.over_minus_2, 6, over * (counting() * 0.03 + 0.05))
    _write_columns(rules, unknown & ~face_up, cancelled, cells, out, at)
    put(out, at + _SUMS.idle_in_column, count_bits(in_column & ~cancelled) * 0.3)
    put(out, at + _SUMS.alike_in_row, count_bits(in_row) * 0.3)
    put(out, at + _SUMS.alike_anywhere, total(larger(held - 1, 0)) * 0.3)
    put(out, at + _SUMS.copies_to_come, total(chance * held))
    put(out, at + _SUMS.copies_of_cancelled, total(chance * gone) * 3)
    put(out, at + _SUMS.pairs_of_cancelled, total(chance * gone * (held - gone)) * 3)
    _write_prospects(rules, grid, ~allowed, odds, cells, out, at)
    _write_lists(cells, out, at)
    gains = Gains(on_unknown * real, on_known * real, best * real)
    return Outlook(cost, count_bits(unknown), gains, draw_gain)
