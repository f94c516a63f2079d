"""What a finished hole scores. Play, `golf score`, the solver and luck correction all ask `write_scores`."""

from typing import Any

from golf_env.compiled import Struct, inline, seldom, subroutine
from golf_env.games.golf.core.grid import blocks, card_points
from golf_env.games.golf.core.state import NOBODY, Grid


@inline
def grid_terms(rules: Struct, grid: Grid) -> tuple[int, int, int]:
    """A grid's `card_points`, the bonus for its blocks, and their penalty to each other player."""
    count = blocks(rules, grid)
    return card_points(rules, grid), rules.block_bonus * count, rules.block_penalty * count


@subroutine
def write_scores(rules: Struct, grids: Grid, went_out: int, scores: Any) -> None:
    """Each seat's score, from every seat's whole grid and the seat that went out, or NOBODY."""
    penalties = 0
    for seat in range(rules.players):
        points, bonus, penalty = grid_terms(rules, grids[seat])
        scores[seat] = points + bonus - penalty
        penalties += penalty
    for seat in range(rules.players):
        scores[seat] += penalties
    if rules.scores_going_out and went_out != NOBODY:
        seldom()
        scores[went_out] = _after_going_out(rules, went_out, scores)


@inline
def _after_going_out(rules: Struct, went_out: int, scores: Any) -> int:
    score, beaten_by = scores[went_out], 0
    for seat in range(rules.players):
        beaten_by += seat != went_out and scores[seat] < score + rules.out_tie_loses
    if beaten_by:
        score *= 2 if rules.out_double and score > 0 else 1
        score += rules.out_penalty * (beaten_by if rules.out_penalty_each else 1)
    return int(score + rules.out_bonus)
