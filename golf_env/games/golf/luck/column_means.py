"""A stand-in for the payoff whose mean is quick to find, because it is a sum over columns and squares.

Nothing takes it on trust. Luck correction makes up the difference from the payoff, and the solver uses it
only after finding that there is none.
"""

from golf_env.compiled import Struct, inline, subroutine
from golf_env.games.golf.core.grid import block_cost, column_of
from golf_env.games.golf.core.state import UNKNOWN, Grid


@subroutine
def mean_cost(rules: Struct, grid: Grid, pool: Struct) -> float:
    """The exact mean cost of a grid whose unknown cards come from `pool`. Every square counts as a block."""
    cost = 0.0
    for column in range(rules.columns):
        cost += _mean_column(rules, column_of(rules, grid, column), pool)
    for row in range(rules.rows - 1):
        for corner in range(row * rules.columns, (row + 1) * rules.columns - 1):
            cost += block_cost(rules) * _chance_of_square(rules, grid, corner, pool)
    return cost


@inline
def _options(rules: Struct, card: int, row: int) -> tuple[int, int]:
    return (0, rules.ranks + 0) if card == UNKNOWN and row < rules.rows else (card, card + 1)


@inline
def _mean_column(rules: Struct, cards: tuple[int, int, int], pool: Struct) -> float:
    hidden = (
        cards[0] == UNKNOWN,
        cards[1] == UNKNOWN and rules.rows > 1,
        cards[2] == UNKNOWN and rules.rows > 2,
    )
    points = ways = 0
    for top in range(*_options(rules, cards[0], 0)):
        top_ways = pool.copies[top] if hidden[0] else 1
        for middle in range(*_options(rules, cards[1], 1)):
            middle_ways = pool.copies[middle] - (hidden[0] and top == middle) if hidden[1] else 1
            for bottom in range(*_options(rules, cards[2], 2)):
                used = (hidden[0] and top == bottom) + (hidden[1] and middle == bottom)
                these = top_ways * middle_ways * (pool.copies[bottom] - used if hidden[2] else 1)
                ways += these
                points += these * rules.column_points[top, middle, bottom]
    return points / ways


@inline
def _chance_of_square(rules: Struct, grid: Grid, corner: int, pool: Struct) -> float:
    chance = 0.0
    for card in range(rules.ranks):
        alike, dealt = 1.0, 0
        for cell in (corner, corner + 1, corner + rules.columns, corner + rules.columns + 1):
            if grid[cell] == UNKNOWN:
                alike *= max(pool.copies[card] - dealt, 0) / (pool.count - dealt)
                dealt += 1
            else:
                alike *= grid[cell] == card
        chance += alike
    return chance
