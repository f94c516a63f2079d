"""The compiled parts of `td`'s play: the choice among the rows scored, and each move's luck."""

from typing import Any

import numpy as np

from golf_env.compiled import Struct, inline, kernel, local, struct_at, struct_in
from golf_env.compiled.lanes import Lanes, counting, equal, lanes_of, larger, total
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
from golf_env.games.kernels import RULES_HEADER, next_seat, rules_for_game, variant_of
from golf_env.plumbing.arrays import Bytes, Flags, Floats, Indices

SURPRISES = 8
_KEPT_OF_A_GAIN = 0.55  # later cards would have made up the rest


@kernel
def write_seats(
    packed: Bytes, states: Bytes, weak: int, seats: Indices, players: Indices, by_greedy: Flags
) -> None:
    """Each game's number of seats, since those of a family differ, the one to act, and if it is `greedy`."""
    variants = struct_in(packed, RULES_HEADER).variants
    for index in range(len(states)):
        game = struct_at(states, index, GAME)
        seats[index] = struct_in(rules_for_game(packed, game.seed), RULES).players
        players[index], is_weak = game.player, variant_of(game.seed, variants) >= variants - weak > 0
        by_greedy[index] = is_weak and game.player != game.seed % np.uint64(seats[index])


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
    rules: Struct, game: Struct, action: int, surprise: Lanes, chance: Lanes, mean: Any, out: Floats
) -> Any:
    """Weigh `surprise` by rough measures, in points, of how good it is for `action` to show each rank.

    Returns how much more than usual the next player could gain, if the card is discarded.
    """
    seat, discarded = game.player, lanes_of(1)
    grid = known_grid(game, seat, seat)
    out[0] = total(surprise * rank_points(rules))
    if action == DRAW:
        own = gains_of(rules, grid, game.face_up[seat], mean)
        out[1], out[2] = total(surprise * own.best), total(surprise * own.on_unknown)
        out[3], out[4] = total(surprise * own.on_known), total(surprise * larger(own.best - 8, 0))
        discarded = larger(1 - own.best * (1 / (total(chance * own.best) + 1e-3)), 0)
    elif action >= REPLACE + rules.cells:
        row, column = divmod(action - REPLACE - rules.cells, rules.columns)
        change = cost_changes(rules, grid, column, row, True)
        out[1], out[2] = total(surprise * change), total(surprise * larger(change, mean))
        out[3], discarded = total(surprise * larger(change, -1)), lanes_of(0)
    taker = next_seat(rules, seat)
    rival = gains_of(rules, known_grid(game, seat, taker), game.face_up[taker], mean)
    out[5], out[6] = total(surprise * rival.on_unknown), total(surprise * rival.on_known)
    out[7] = total(surprise * rival.best)
    beyond_a_draw = larger(rival.best - total(chance * rival.best), 0)
    return total(surprise * discarded * (beyond_a_draw - total(chance * beyond_a_draw)))


@kernel
def write_luck(
    packed: Bytes, states: Bytes, actions: Indices, with_gifts: bool, surprises: Floats, by_seat: Floats
) -> None:
    """How far the card that each move is about to show is from average. Both outputs have a mean of 0.

    `by_seat` is the luck of a showdown. `with_gifts`, it is also the next player's in what may be discarded,
    beyond its share of the mover's luck, which between two players is all of it.
    """
    pool = local(POOL)
    for index in range(len(states)):
        game, action = struct_at(states, index, GAME), actions[index]
        rules = struct_in(rules_for_game(packed, game.seed), RULES)
        surprises[index] = 0
        by_seat[index] = 0
        place = revealed_place(rules, game, action)
        if ends_hole(rules, game, action):
            write_showdown_luck(rules, game, action, by_seat[index])
        elif place != NOTHING:
            count_candidates(rules, game, place, pool)
            chance = load(pool.copies, 0, SYMBOLS) * (1 / pool.count)
            surprise = equal(counting(), card_at(game, place)) - chance
            mean, beyond_its_share = np.float32(pool.points / pool.count), 1 - 1 / (rules.players - 1)
            gift = _write_surprises(rules, game, action, surprise, chance, mean, surprises[index])
            if with_gifts:
                by_seat[index, next_seat(rules, game.player)] = gift * _KEPT_OF_A_GAIN * beyond_its_share
