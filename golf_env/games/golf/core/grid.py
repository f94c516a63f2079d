"""What a grid scores, and what changing one card of it would do. Unknown cards count for nothing here."""

from golf_env.compiled import Struct, inline, seldom, subroutine
from golf_env.compiled.bits import count_bits
from golf_env.compiled.lanes import WIDTH, Lanes, counting, equal, equal_bits, lanes_of, larger
from golf_env.compiled.transfers import load
from golf_env.games.golf.core.rank_sets import change_across_columns, changes_across_columns, survey_ranks
from golf_env.games.golf.core.state import SYMBOLS, UNKNOWN, Grid
from golf_env.games.golf.rules import MAX_COLUMNS


@inline
def column_of(rules: Struct, grid: Grid, column: int) -> tuple[int, int, int]:
    # Masking tells the compiler that no index is negative.
    column, step = column & 7, rules.columns & 7
    return grid[column] & 15, grid[step + column] & 15, grid[2 * step + column] & 15


@inline
def first_column(rules: Struct) -> int:
    """Its cells, as bits."""
    width = rules.columns & 7
    return int(1 | (rules.rows > 1) << width | (rules.rows > 2) << 2 * width)


@inline
def with_card(cards: tuple[int, int, int], row: int, card: int) -> tuple[int, int, int]:
    """A column with `card` in place of the one in `row`. A row of -1 changes nothing."""
    top, middle, bottom = cards
    card &= 15
    return card if row == 0 else top, card if row == 1 else middle, card if row == 2 else bottom


@inline
def is_block(left: tuple[int, int, int], right: tuple[int, int, int]) -> bool:
    """Whether two neighbouring columns hold a 2x2 square of one rank."""
    card = left[1]
    upper, lower = (left[0] == card) & (right[0] == card), (left[2] == card) & (right[2] == card)
    return (card != UNKNOWN) & (right[1] == card) & (upper | lower)


@subroutine
def block_columns(rules: Struct, grid: Grid, column: int, row: int, card: int) -> int:
    """The left column of each block, as bits, with one card changed as in `with_card`."""
    found = 0
    left = (UNKNOWN, UNKNOWN, UNKNOWN)
    for index in range(rules.columns):
        right = with_card(column_of(rules, grid, index), row if index == column else -1, card)
        if is_block(left, right):
            found |= 1 << (index - 1)
            right = (UNKNOWN, UNKNOWN, UNKNOWN)  # no column serves two blocks
        left = right
    return found


@inline
def blocks_with(rules: Struct, grid: Grid, column: int, row: int, card: int) -> int:
    found = block_columns(rules, grid, column, row, card)
    return (found & 3 != 0) + (found & 12 != 0) + (found >> 4)


@inline
def blocks(rules: Struct, grid: Grid) -> int:
    return blocks_with(rules, grid, 0, -1, UNKNOWN)


@inline
def card_points(rules: Struct, grid: Grid) -> int:
    """The points of the cards that do not cancel, with the bonus for sets."""
    points = 0
    if rules.across_columns:
        seldom()
        _, saved, bonus = survey_ranks(rules, grid)
        points = bonus - saved
    for column in range(rules.columns):
        points += rules.column_points[column_of(rules, grid, column)]
    return points


@inline
def points_in_column(rules: Struct, grid: Grid, column: int) -> int:
    """Of its cards that do not cancel."""
    points = rules.column_points[column_of(rules, grid, column)]
    if rules.across_columns:
        seldom()
        cancelled = survey_ranks(rules, grid)[0]
        for row in range(rules.rows):
            cell = row * rules.columns + column
            points -= rules.points[grid[cell] & 15] * (cancelled >> cell & 1)
    return int(points)


@inline
def block_cost(rules: Struct) -> int:
    """What a block does to its owner's score, compared with the others'."""
    return int(rules.block_bonus - rules.block_penalty)


@inline
def known_cost(rules: Struct, grid: Grid) -> int:
    """What a grid scores, less the penalty that it gives each other player."""
    return card_points(rules, grid) + block_cost(rules) * blocks(rules, grid)


@inline
def unknown_cells(grid: Grid, cells: int) -> int:
    unknown = equal_bits(load(grid, 0, WIDTH), UNKNOWN)
    if cells > WIDTH:
        unknown |= equal_bits(load(grid, cells - WIDTH, WIDTH), UNKNOWN) << cells - WIDTH
    return count_bits(unknown & (1 << cells) - 1)


@inline
def _matches_beside(rules: Struct, grid: Grid, column: int, row: int, card: int) -> bool:
    """Whether the card to the left or right of a cell is `card`."""
    cell = (row & 3) * (rules.columns & 7) + (column & 7)
    left = column > 0 and grid[cell - 1] == card
    right = column + 1 < rules.columns and grid[cell + 1] == card
    return bool((card != UNKNOWN) & (left | right))


@inline
def _may_be_in_block(rules: Struct, grid: Grid, column: int, cards: tuple[int, int, int]) -> bool:
    top, middle, bottom = cards
    return ((middle == top) | (middle == bottom)) & _matches_beside(rules, grid, column, 1, middle)


@inline
def cost_change(rules: Struct, grid: Grid, column: int, row: int, card: int) -> int:
    """How `known_cost` changes if `card` replaces the one in this column and row."""
    old = column_of(rules, grid, column)
    new = with_card(old, row, card)
    change = rules.column_points[new] - rules.column_points[old]
    if rules.across_columns:
        seldom()
        change += change_across_columns(rules, grid, row * rules.columns + column, card)
    if _may_be_in_block(rules, grid, column, old) or _may_be_in_block(rules, grid, column, new):
        change += block_cost(rules) * (blocks_with(rules, grid, column, row, card) - blocks(rules, grid))
    return int(change)


@inline
def cost_changes(rules: Struct, grid: Grid, column: int, row: int, near_block: bool) -> Lanes:
    """`cost_change` for every rank at once. Blocks are counted only if `near_block`."""
    top, middle, bottom = column_of(rules, grid, column)
    after = rules.points_with[row, middle if row == 0 else top, middle if row == 2 else bottom]
    changes = load(after, 0, SYMBOLS) - rules.column_points[top, middle, bottom]
    if rules.across_columns:
        seldom()
        changes = changes + changes_across_columns(rules, grid, row * rules.columns + column)
    if near_block and block_cost(rules):
        return changes + _blocks_gained(rules, grid, column, row) * block_cost(rules)
    return changes


@subroutine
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
def survey(rules: Struct, grid: Grid) -> tuple[int, int, int, int]:
    """`known_cost`, and as bits the cells that cancel, match a card above or below, and match one beside."""
    cost = cancelled = 0
    width = rules.columns & 7
    for column in range(width):
        cost += rules.column_points[column_of(rules, grid, column)]
        cancelled |= rules.cancelled[column_of(rules, grid, column)] << column
    cards = load(grid, 0, WIDTH)
    known = ~equal_bits(cards, UNKNOWN)
    upper = equal_bits(cards, load(grid, width, 2 * MAX_COLUMNS)) & known & (1 << 2 * width) - 1
    last = (grid[WIDTH] == grid[WIDTH + 1]) & (grid[WIDTH] != UNKNOWN)  # the one pair that no lane holds
    left = equal_bits(cards, load(grid, 1, WIDTH)) & known | last << WIDTH
    left &= first_column(rules) * ((1 << width - 1) - 1)  # every column but the last
    if upper & upper >> 1 & left:
        cost += block_cost(rules) * blocks(rules, grid)
    if rules.across_columns:
        seldom()
        across, saved, bonus = survey_ranks(rules, grid)
        cost, cancelled = cost + bonus - saved, cancelled | across
    return cost, cancelled, upper | upper << width, left | left << 1
