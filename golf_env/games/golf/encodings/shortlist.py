"""The moves worth scoring in a hurry. Many rows are hopeless or alike."""

from golf_env.compiled import Struct, inline
from golf_env.games.golf.core.grid import block_cost, column_of, cost_change
from golf_env.games.golf.core.knowledge import known_grid
from golf_env.games.golf.core.state import CANCELS, REPLACE, UNKNOWN, Grid
from golf_env.games.golf.encodings.afterstates import card_on_offer

_NO_CANCELLING = CANCELS.index("none")
_WORST = 1 << 40


@inline
def _twins(rules: Struct, grid: Grid) -> int:
    """As bits, unknown cells that lie just as an earlier one does."""
    if block_cost(rules) or rules.lines[0]:
        return 0
    anywhere = (rules.any_pair or rules.cancel == _NO_CANCELLING) and not rules.set_bonus[2]
    twins, has_like = 0, False
    for column in range(rules.columns):
        cards = column_of(rules, grid, column)
        is_blank = cards[0] == cards[1] == cards[2] == UNKNOWN
        for row in range(rules.rows):
            if cards[row] == UNKNOWN:
                mirrored = 0 < row == rules.rows - 1 and cards[0] == UNKNOWN
                twins |= (mirrored or (has_like and (is_blank or anywhere))) << row * rules.columns + column
                has_like |= anywhere
        has_like |= is_blank
    return twins


@inline
def shortlist(rules: Struct, game: Struct, moves: int) -> int:
    """`moves`, less twins, and less all but the two best replacements of a known card."""
    grid, card = known_grid(game, game.player, game.player), card_on_offer(game, game.player)
    dropped, best, second = 0, _WORST, _WORST
    for row in range(rules.rows):
        for column in range(rules.columns):
            cell = row * rules.columns + column
            if grid[cell] != UNKNOWN and moves >> REPLACE + cell & 1:
                dropped |= 1 << cell
                key = cost_change(rules, grid, column, row, card) * 32 + cell
                best, second = min(best, key), min(second, max(best, key))
    dropped &= ~((best != _WORST) << (best & 31) | (second != _WORST) << (second & 31))
    twins = _twins(rules, grid)
    return int(moves & ~((dropped | twins | twins << rules.cells) << REPLACE))
