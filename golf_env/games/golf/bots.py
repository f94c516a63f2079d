"""The `greedy` bot. Strength is quoted against it, so its play must never change.

A grid's cost counts each unknown card at the mean of the unseen ones. Costs here are multiplied by the
number of unseen cards, which keeps every comparison exact.
"""

from typing import Any, NamedTuple

from golf_env.compiled import Record, inline, kernel, record_at, record_in
from golf_env.compiled.lanes import Lanes, lane, total
from golf_env.games.golf.grid import cost_change, known_cost, unknown_cells
from golf_env.games.golf.knowledge import known_grid, rank_points, top_discard, unseen_copies
from golf_env.games.golf.state import (
    CHOOSE,
    DISCARD,
    DRAW,
    GAME,
    KNOCK,
    OPENING,
    REPLACE,
    RULES,
    TAKE,
    TAKEN,
    UNKNOWN,
    Grid,
)
from golf_env.games.kernels import Bytes, Indices, is_legal

KNOCK_LEAD = 5


class _Unseen(NamedTuple):
    copies: Lanes
    cards: Any
    points: Any


@inline
def _cost(rules: Record, grid: Grid, unseen: _Unseen) -> int:
    return int(known_cost(rules, grid) * max(unseen.cards, 1) + unknown_cells(rules, grid) * unseen.points)


@inline
def _best_replacement(rules: Record, grid: Grid, card: int, unseen: _Unseen) -> tuple[int, int]:
    """The lowest cell where `card` does most good, and how the cost changes."""
    best_cell, best_change = -1, 0
    for row in range(rules.rows):
        for column in range(rules.columns):
            cell = row * rules.columns + column
            change = cost_change(rules, grid, column, row, card) * max(unseen.cards, 1)
            change -= unseen.points * (grid[cell] == UNKNOWN)
            if best_cell < 0 or change < best_change:
                best_cell, best_change = cell, change
    return best_cell, best_change


@inline
def _leads_enough(rules: Record, game: Record, unseen: _Unseen) -> bool:
    seat = game.player
    limit = _cost(rules, known_grid(game, seat, seat), unseen) + KNOCK_LEAD * unseen.cards
    rivals_close = 0
    for other in range(rules.players):
        rivals_close += other != seat and _cost(rules, known_grid(game, seat, other), unseen) < limit
    return rivals_close == 0


@inline
def _discard_beats_draw(rules: Record, game: Record, grid: Grid, unseen: _Unseen) -> bool:
    over_all_draws = 0
    for card in range(rules.ranks):
        copies = int(lane(unseen.copies, card))
        if copies:
            over_all_draws += copies * min(_best_replacement(rules, grid, card, unseen)[1], 0)
    return bool(_best_replacement(rules, grid, top_discard(game), unseen)[1] * unseen.cards < over_all_draws)


@inline
def _choose(rules: Record, game: Record) -> int:
    # The limits on cards and points keep these sums below 2**24, where float32 is exact.
    copies = unseen_copies(rules, game, game.player)
    unseen = _Unseen(copies, int(total(copies)), int(total(copies * rank_points(rules))))
    grid = known_grid(game, game.player, game.player)
    if game.phase == CHOOSE:
        if is_legal(game, KNOCK) and _leads_enough(rules, game, unseen):
            return KNOCK
        return TAKE if _discard_beats_draw(rules, game, grid, unseen) else DRAW
    if game.phase != OPENING:
        cell, change = _best_replacement(rules, grid, game.held, unseen)
        if game.phase == TAKEN or change < 0:
            return REPLACE + cell
    for flip in range(REPLACE + rules.cells, rules.actions):
        if is_legal(game, flip):
            return flip
    return DISCARD


@kernel
def greedy(packed: Bytes, states: Bytes, rows: Indices, actions: Indices) -> None:
    for index, row in enumerate(rows):
        actions[index] = _choose(record_in(packed, RULES), record_at(states, row, GAME))
