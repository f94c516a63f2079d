"""The compiled half of the `td` learner: the rows to score, the choice among them, and each move's luck."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from golf_env.arrays import Bytes, Floats, Indices
from golf_env.compiled import Struct, inline, kernel, local, struct_at, struct_in
from golf_env.compiled.lanes import Lanes, counting, equal, larger, total
from golf_env.compiled.transfers import load
from golf_env.games.golf.core.grid import cost_changes
from golf_env.games.golf.core.knowledge import known_grid, rank_points
from golf_env.games.golf.core.moves import ends_hole, next_seat
from golf_env.games.golf.core.state import DRAW, GAME, REPLACE, RULES, SYMBOLS
from golf_env.games.golf.encodings import afterstates, general
from golf_env.games.golf.encodings.afterstates import moves_to_score
from golf_env.games.golf.encodings.card_gains import gains_of
from golf_env.games.golf.luck.model import kernel_of
from golf_env.games.golf.luck.showdown import write_showdown_luck
from golf_env.games.golf.luck.unseen import (
    NOTHING,
    POOL,
    card_at,
    count_candidates,
    revealed_place,
)
from golf_env.games.kernels import rules_for_game
from golf_training.algorithms.td.shortlist import shortlist

SURPRISES = 8


def _row_writer(encoding: ModuleType) -> Callable[..., int]:
    write_context, write_move = encoding.write_context, encoding.write_move

    def write_rows(
        packed: Bytes,
        states: Bytes,
        contexts: Floats,
        rows: Floats,
        games: Indices,
        actions: Indices,
        hurried: bool,
    ) -> int:
        count = 0
        for index in range(len(states)):
            game = struct_at(states, index, GAME)
            rules = struct_in(rules_for_game(packed, game.seed), RULES)
            scene = write_context(rules, game, game.player, contexts[index])
            moves = moves_to_score(rules, game)
            if hurried:
                moves = shortlist(rules, game, moves)
            for action in range(rules.actions):
                if moves >> action & 1:
                    write_move(rules, game, scene, action, rows[count])
                    games[count], actions[count] = index, action
                    count += 1
        return count

    return kernel_of(encoding, write_rows)


# By encoding: the rows of all games, end to end, with the game and action of each. They return how many.
WRITE_ROWS = {"afterstates": _row_writer(afterstates), "general": _row_writer(general)}


@kernel
def write_sizes(packed: Bytes, states: Bytes, players: Indices, cells: Indices) -> None:
    """Of each game, since those of a family differ."""
    for index in range(len(states)):
        rules = struct_in(rules_for_game(packed, struct_at(states, index, GAME).seed), RULES)
        players[index], cells[index] = rules.players, rules.cells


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
        own = gains_of(rules, grid, game.face_up[seat] + 0, mean)
        out[1], out[2] = total(surprise * own.best), total(surprise * own.on_unknown)
        out[3], out[4] = total(surprise * own.on_known), total(surprise * larger(own.best - 8, 0))
    elif action >= REPLACE + rules.cells:
        row, column = divmod(action - REPLACE - rules.cells, rules.columns)
        change = cost_changes(rules, grid, column, row, True)
        out[1], out[2] = total(surprise * change), total(surprise * larger(change, mean))
        out[3] = total(surprise * larger(change, -1))
    taker = next_seat(rules, seat)
    rival = gains_of(rules, known_grid(game, seat, taker), game.face_up[taker] + 0, mean)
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
