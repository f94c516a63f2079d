"""The `greedy` bot. Strength is quoted against it, so its play must never change.

A grid's cost counts each unknown card at the mean of the unseen ones. Costs here are multiplied by the
number of unseen cards, which keeps every comparison exact.
"""

from typing import Any, NamedTuple

import numpy as np

from golf_env.compiled import Struct, inline, kernel, seldom, struct_in, subroutine
from golf_env.compiled.lanes import Lanes, lane, total
from golf_env.games.golf.core.card_gains import gains_of
from golf_env.games.golf.core.grid import cost_change, known_cost, unknown_cells
from golf_env.games.golf.core.knowledge import known_grid, rank_points, top_discard, unseen_copies
from golf_env.games.golf.core.moves import replaceable
from golf_env.games.golf.core.state import (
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
from golf_env.games.kernels import is_legal
from golf_env.games.margin import margin
from golf_env.plumbing.arrays import Bytes, Floats

KNOCK_LEAD = 5
_ANYWHERE = -1  # every cell's bit


class _Unseen(NamedTuple):
    copies: Lanes
    cards: Any
    points: Any


@inline
def _unseen(rules: Struct, game: Struct) -> _Unseen:
    # The limits on cards and points keep these sums below 2**24, where float32 is exact.
    copies = unseen_copies(rules, game, game.player)
    return _Unseen(copies, int(total(copies)), int(total(copies * rank_points(rules))))


@inline
def _cost(rules: Struct, grid: Grid, unseen: _Unseen) -> int:
    unknown = unknown_cells(grid, rules.cells)
    return int(known_cost(rules, grid) * max(unseen.cards, 1) + unknown * unseen.points)


@inline
def _best_replacement(rules: Struct, game: Struct, grid: Grid, card: int, unseen: _Unseen) -> tuple[int, int]:
    """The lowest cell that may be replaced where `card` does most good, and how the cost changes."""
    if rules.across_columns or rules.keeps_face_up:  # otherwise the loop is compiled without either
        seldom()
        return _best_among(rules, grid, card, unseen, replaceable(rules, game.face_up[game.player]))
    return _best_among(rules, grid, card, unseen, _ANYWHERE)


@inline
def _best_among(rules: Struct, grid: Grid, card: int, unseen: _Unseen, allowed: int) -> tuple[int, int]:
    best_cell, best_change = -1, 0
    for row in range(rules.rows):
        for column in range(rules.columns):
            cell = row * rules.columns + column
            change = cost_change(rules, grid, column, row, card) * max(unseen.cards, 1)
            change -= unseen.points * (grid[cell] == UNKNOWN)
            if (best_cell < 0 or change < best_change) and allowed >> cell & 1:
                best_cell, best_change = cell, change
    return best_cell, best_change


@inline
def _leads_enough(rules: Struct, game: Struct, unseen: _Unseen) -> bool:
    seat = game.player
    limit = _cost(rules, known_grid(game, seat, seat), unseen) + KNOCK_LEAD * unseen.cards
    rivals_close = 0
    for other in range(rules.players):
        rivals_close += other != seat and _cost(rules, known_grid(game, seat, other), unseen) < limit
    return rivals_close == 0


@inline
def _gains(rules: Struct, game: Struct, grid: Grid, unseen: _Unseen) -> tuple[int, int]:
    """How far the top discard can lower the cost, and the sum of that over all the cards to draw."""
    # With the mean rounded up, the gains are whole numbers, and no gain is lost to their floor of 0.
    cards = max(unseen.cards, 1)
    mean = -(-unseen.points // cards)
    gains = gains_of(rules, grid, game.face_up[game.player], np.float32(mean))
    of_discard = of_draws = 0
    for card in range(rules.ranks):
        on_unknown = (int(lane(gains.on_unknown, card)) - mean) * cards + unseen.points
        gain = max(on_unknown, int(lane(gains.on_known, card)) * cards)
        of_draws += gain * int(lane(unseen.copies, card))
        of_discard += gain * (card == top_discard(game))
    return of_discard, of_draws


@subroutine
def greedy(rules: Struct, game: Struct) -> int:
    unseen = _unseen(rules, game)
    grid = known_grid(game, game.player, game.player)
    if game.phase == CHOOSE:
        if is_legal(game, KNOCK) and _leads_enough(rules, game, unseen):
            return KNOCK
        of_discard, of_draws = _gains(rules, game, grid, unseen)
        return TAKE if of_discard * unseen.cards > of_draws else DRAW
    if game.phase != OPENING:
        cell, change = _best_replacement(rules, game, grid, game.held, unseen)
        if game.phase == TAKEN or change < 0:
            return REPLACE + cell
    for flip in range(REPLACE + rules.cells, rules.actions):
        if is_legal(game, flip):
            return flip
    return DISCARD


@kernel
def write_greedy_scores(packed: Bytes, state: Bytes, scores: Floats) -> None:
    """The others' mean cost less the player's own after each move. It reads only what the player knows."""
    rules, game = struct_in(packed, RULES), struct_in(state, GAME)
    seat = game.player
    unseen = _unseen(rules, game)
    grid, scale = known_grid(game, seat, seat), max(unseen.cards, 1)
    own, everyone, nearest = _cost(rules, grid, unseen) / scale, 0.0, 1e18
    for other in range(rules.players):
        cost = _cost(rules, known_grid(game, seat, other), unseen) / scale
        everyone += cost
        if other != seat:
            nearest = min(nearest, cost - own)
    for action in range(rules.actions):
        scores[action] = margin(-own, -everyone, rules.players)
    if game.phase == CHOOSE:
        scores[DRAW] += _gains(rules, game, grid, unseen)[1] / scale**2
        scores[TAKE] -= _best_replacement(rules, game, grid, top_discard(game), unseen)[1] / scale
        # Costs do not price a knock, so it is rated by how far the lead exceeds the one that greedy needs.
        scores[KNOCK] = max(scores[DRAW], scores[TAKE]) + nearest - KNOCK_LEAD
    elif game.phase != OPENING:
        for cell in range(rules.cells):
            change = cost_change(rules, grid, cell % rules.columns, cell // rules.columns, game.held)
            scores[REPLACE + cell] += unseen.points / scale * (grid[cell] == UNKNOWN) - change
