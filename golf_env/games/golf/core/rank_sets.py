"""Scoring that looks across columns: pairs anywhere, whole lines, and sets of columns.

Each of these concerns one rank at a time, so all are read from the cells that a rank holds, as bits.
They count only where `rules.across_columns` is set, which callers test first.
"""

from golf_env.compiled import Struct, inline, subroutine
from golf_env.compiled.bits import count_bits
from golf_env.compiled.lanes import WIDTH, Lanes, counting, equal, equal_bits, lanes_of
from golf_env.compiled.transfers import load
from golf_env.games.golf.core.state import MAX_CELLS, MAX_LINES, UNKNOWN, Grid


@inline
def cells_of(grid: Grid, card: int) -> int:
    """Where a rank lies, as bits."""
    cells = equal_bits(load(grid, 0, WIDTH), card)
    for cell in range(WIDTH, MAX_CELLS):
        cells |= (grid[cell] == card) << cell
    return int(cells)


@inline
def _first_card(grid: Grid, cells: int) -> int:
    return grid[count_bits((cells & -cells) - 1) & 31] & 15


@inline
def _cancelled(rules: Struct, card: int, cells: int) -> int:
    if rules.never_cancel >> card & 1:
        return 0
    if rules.any_pair:
        return cells & cells - (count_bits(cells) & 1)  # of an odd number, the first keeps its points
    cancelled = 0
    for index in range(MAX_LINES):
        line = rules.lines[index]
        cancelled |= line * (cells & line == line)
    return int(cancelled)


@inline
def whole_columns(rules: Struct, cells: int) -> int:
    """The columns that lie wholly within `cells`, as bits."""
    width = rules.columns & 7
    return int(cells & cells >> width & cells >> (rules.rows - 1 & 3) * width & (1 << width) - 1)


@inline
def _set_bonus(rules: Struct, cells: int) -> int:
    return int(rules.set_bonus[count_bits(whole_columns(rules, cells)) & 7])


@inline
def _rank_cost(rules: Struct, card: int, cells: int) -> int:
    return int(_set_bonus(rules, cells) - rules.points[card] * count_bits(_cancelled(rules, card, cells)))


@subroutine
def survey_ranks(rules: Struct, grid: Grid) -> tuple[int, int, int]:
    """The cells that cancel across columns, as bits; the points of their cards; and the bonus for sets."""
    cancelled = points = bonus = 0
    left = ~cells_of(grid, UNKNOWN) & (1 << MAX_CELLS) - 1
    while left:
        card = _first_card(grid, left)
        cells = cells_of(grid, card)
        left &= ~cells
        if cells & cells - 1:
            gone = _cancelled(rules, card, cells)
            cancelled |= gone
            points += rules.points[card] * count_bits(gone)
            bonus += _set_bonus(rules, cells)
    return cancelled, points, bonus


@subroutine
def _cost_of_joining(rules: Struct, grid: Grid, cell: int, card: int) -> int:
    """What `card` in `cell` adds, against a card there that matches nothing."""
    others = cells_of(grid, card) & ~(1 << cell)
    if card == UNKNOWN or not others & rules.partners[cell]:
        return 0
    return _rank_cost(rules, card, others | 1 << cell) - _rank_cost(rules, card, others)


@inline
def change_across_columns(rules: Struct, grid: Grid, cell: int, card: int) -> int:
    """How pairs, lines and sets change a grid's cost if `card` replaces the one in `cell`."""
    before = _cost_of_joining(rules, grid, cell, grid[cell] & 15)
    return _cost_of_joining(rules, grid, cell, card & 15) - before


@subroutine
def changes_across_columns(rules: Struct, grid: Grid, cell: int) -> Lanes:
    """`change_across_columns` for every rank at once."""
    changes = lanes_of(-_cost_of_joining(rules, grid, cell, grid[cell] & 15))
    left = rules.partners[cell] & ~cells_of(grid, UNKNOWN)
    while left:
        card = _first_card(grid, left)
        left &= ~cells_of(grid, card)
        changes = changes + equal(counting(), card) * _cost_of_joining(rules, grid, cell, card)
    return changes
