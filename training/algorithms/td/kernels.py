"""The compiled parts of `td`'s play: the choice among the rows scored, and each move's luck."""

from typing import Any

import numpy as np

from golf_env.compiled import Struct, inline, kernel, local, struct_at, struct_in
from golf_env.compiled.lanes import Lanes, counting, equal, larger, total
from golf_env.compiled.transfers import load
from golf_env.games.golf.core.card_gains import gains_of
from golf_env.games.golf.core.grid import cost_changes
from golf_env.games.golf.core.knowledge import known_grid, rank_points
from golf_env.games.golf.core.moves import ends_hole
from golf_env.games.golf.core.state import DRAW, GAME, REPLACE, RULES, SYMBOLS
from golf_env.games.golf.luck.showdown import write_showdown_luck
from golf_env.games.golf.luck.unseen import (
    NOTHING,
    POOL,
    card_at,
    count_candidates,
    revealed_place,
)
from golf_env.games.kernels import next_seat, rules_for_game
from golf_env.plumbing.arrays import Bytes, Floats, Indices

SURPRISES = 8


@kernel
def write_seats(packed: Bytes, states: Bytes, seats: Indices, players: Indices) -> None:
    """Each game's number of seats, since those of a family differ, and the seat to act."""
    for index in range(len(states)):
        game = struct_at(states, index, GAME)
        seats[index], players[index] = (
            struct_in(rules_for_game(packed, game.seed), RULES).players,
            game.player,
        )


@kernel
def choose_rows(games: Indices, values: Floats, noise: Floats, chosen: Indices, best: Floats) -> None:
    """For each game, the row with the best value after noise, and the best value without."""
    for row in range(len(games)):
        game = games[row]
        if row == 0 or game != games[row - 1]:
            chosen[game], best[game] = row, values[row]
        best[game] = max(best[game], values[row])
        if values[row] + noise[row] > values[chosen[game]] + noise[chosen[game]]:
            chosen[game] = row


@inline
def _write_surprises(
    rules: Struct, game: Struct, action: int, surprise: Lanes, mean: Any, out: Floats
) -> None:
    """Weigh `surprise` by rough measures, in points, of how good it is for `action` to show each rank."""
    seat = game.player
    grid = known_grid(game, seat, seat)
    out[0] = total(surprise * rank_points(rules))
    if action == DRAW:
        own = gains_of(rules, grid, game.face_up[seat], mean)
        out[1], out[2] = total(surprise * own.best), total(surprise * own.on_unknown)
        out[3], out[4] = total(surprise * own.on_known), total(surprise * larger(own.best - 8, 0))
    elif action >= REPLACE + rules.cells:
        row, column = divmod(action - REPLACE - rules.cells, rules.columns)
        change = cost_changes(rules, grid, column, row, True)
        out[1], out[2] = total(surprise * change), total(surprise * larger(change, mean))
        out[3] = total(surprise * larger(change, -1))
    taker = next_seat(rules, seat)
    rival = gains_of(rules, known_grid(game, seat, taker), game.face_up[taker], mean)
    out[5], out[6] = total(surprise * rival.on_unknown), total(surprise * rival.on_known)
    out[7] = total(surprise * rival.best)


@kernel
def write_luck(packed: Bytes, states: Bytes, actions: Indices, surprises: Floats, showdowns: Floats) -> None:
    """How far the card that each move is about to show is from average. Both outputs have a mean of 0."""
    pool = local(POOL)
    for index in range(len(states)):
        game, action = struct_at(states, index, GAME), actions[index]
        rules = struct_in(rules_for_game(packed, game.seed), RULES)
        surprises[index] = 0
        showdowns[index] = 0
        place = revealed_place(rules, game, action)
        if ends_hole(rules, game, action):
            write_showdown_luck(rules, game, action, showdowns[index])
        elif place != NOTHING:
            count_candidates(rules, game, place, pool)
            chance = load(pool.copies, 0, SYMBOLS) * (1 / pool.count)
            surprise = equal(counting(), card_at(game, place)) - chance
            _write_surprises(
                rules, game, action, surprise, np.float32(pool.points / pool.count), surprises[index]
            )
