"""The compiled half of the `td` learner: the rows to score, the choice among them, and each move's luck."""

import numpy as np

from golf_env.compiled import Record, inline, kernel, local, record_at, record_in
from golf_env.games.golf.afterstates import SCENE, moves_to_score, write_context, write_move, write_now
from golf_env.games.golf.engine import next_seat
from golf_env.games.golf.grid import cost_change
from golf_env.games.golf.knowledge import UNSEEN, known_grid
from golf_env.games.golf.outlook import GAINS, best_gain, find_gains
from golf_env.games.golf.reveals import (
    NOTHING,
    card_at,
    count_candidates,
    ends_hole,
    revealed_place,
    write_showdown_luck,
)
from golf_env.games.golf.state import DRAW, GAME, REPLACE, RULES, SYMBOLS
from golf_env.games.kernels import Bytes, Floats, Indices

SURPRISES = 8
_MEASURES = np.dtype([("of", "f4", (SURPRISES, SYMBOLS))])


@kernel
def write_rows(
    packed: Bytes, states: Bytes, contexts: Floats, rows: Floats, games: Indices, actions: Indices
) -> int:
    """The afterstate rows of all games, end to end, with the game and action of each. Returns how many."""
    rules, scene, count = record_in(packed, RULES), local(SCENE), 0
    for index in range(len(states)):
        game = record_at(states, index, GAME)
        write_context(rules, game, game.player, scene, contexts[index])
        moves = moves_to_score(rules, game)
        for action in range(rules.actions):
            if moves >> action & 1:
                write_move(rules, game, scene, action, rows[count])
                games[count], actions[count] = index, action
                count += 1
    return count


@kernel
def write_positions(packed: Bytes, states: Bytes, seats: Indices, context_size: int, out: Floats) -> None:
    """The `context` and `now` slices that each seat observes."""
    rules, scene = record_in(packed, RULES), local(SCENE)
    for index in range(len(states)):
        game = record_at(states, index, GAME)
        write_context(rules, game, seats[index], scene, out[index])
        write_now(rules, game, seats[index], scene, out[index, context_size:])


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
def _measure_ranks(rules: Record, game: Record, action: int, mean: float, measures: Floats) -> None:
    """Rough measures, in points, of how good it would be for `action` to show each rank."""
    seat, own, rival = game.player, local(GAINS), local(GAINS)
    grid = known_grid(game, seat, seat)
    find_gains(rules, grid, mean, own)
    find_gains(rules, known_grid(game, seat, next_seat(rules, seat)), mean, rival)
    flips, draws = action >= REPLACE + rules.cells, action == DRAW
    row, column = divmod((action - REPLACE) % rules.cells, rules.columns)
    for card in range(rules.ranks):
        change = cost_change(rules, grid, column, row, card) if flips else 0
        measures[0, card] = rules.points[card]
        measures[1, card] = change if flips else best_gain(own, card) * draws
        measures[2, card] = max(change - mean, 0) if flips else own.on_unknown[card] * draws
        measures[3, card] = min(change, -1) if flips else own.on_known[card] * draws
        measures[4, card] = max(best_gain(own, card) - 8, 0) * draws
        measures[5, card] = rival.on_unknown[card]
        measures[6, card] = rival.on_known[card]
        measures[7, card] = best_gain(rival, card)


@kernel
def write_luck(packed: Bytes, states: Bytes, actions: Indices, surprises: Floats, showdowns: Floats) -> None:
    """How far the card that each move is about to show is from average. Both outputs have a mean of 0."""
    rules, pool, measures = record_in(packed, RULES), local(UNSEEN), local(_MEASURES).of
    for index in range(len(states)):
        game, action = record_at(states, index, GAME), actions[index]
        surprises[index] = 0
        showdowns[index] = 0
        place = revealed_place(rules, game, action)
        if ends_hole(rules, game, action):
            write_showdown_luck(rules, game, action, showdowns[index])
        elif place != NOTHING:
            count_candidates(rules, game, place, pool)
            _measure_ranks(rules, game, action, pool.points / pool.count, measures)
            for measure in range(SURPRISES):
                total = np.float32(0)
                for card in range(rules.ranks):
                    total += pool.copies[card] * measures[measure, card]
                surprises[index, measure] = measures[measure, card_at(game, place)] - total / pool.count
