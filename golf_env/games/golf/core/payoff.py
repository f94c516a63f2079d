"""What a finished hole scores. Play, `golf score`, the solver and luck correction all ask `write_scores`."""

from typing import Any

from golf_env.compiled import Struct, inline
from golf_env.games.golf.core.grid import blocks, columns_points
from golf_env.games.golf.core.state import Grid


@inline
def grid_terms(rules: Struct, grid: Grid) -> tuple[int, int, int]:
    """The points of a grid's cards, its owner's bonus, and the penalty that it gives each other player."""
    count = blocks(rules, grid)
    return columns_points(rules, grid), rules.block_bonus * count, rules.block_penalty * count


@inline
def write_scores(rules: Struct, grids: Grid, went_out: int, scores: Any) -> None:
    """Each seat's score, from every seat's whole grid and the seat that went out, or NOBODY."""
    penalties = 0
    for seat in range(rules.players):
        points, bonus, penalty = grid_terms(rules, grids[seat])
        scores[seat] = points + bonus - penalty
        penalties += penalty
    for seat in range(rules.players):
        scores[seat] += penalties
