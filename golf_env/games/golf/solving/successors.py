"""A two-player hole's moves from key to key, made by the engine with each card that could be revealed."""

from typing import Any

import numpy as np

from golf_env.compiled import kernel, local, struct_at, struct_in
from golf_env.games.golf.core.moves import ends_hole, play, resume, start
from golf_env.games.golf.core.state import DRAWN, GAME, OVER, RULES, UNKNOWN
from golf_env.games.golf.luck import unseen
from golf_env.games.golf.solving.position_keys import (
    ESSENCE,
    OWN_CELLS,
    Radices,
    has_key,
    key_of,
    write_state,
)
from golf_env.games.golf.solving.shortcuts import final_margin, mean_margin
from golf_env.games.tree import Keys
from golf_env.plumbing.arrays import Bytes, Flags, Indices


@kernel
def write_deals(packed: Bytes, radices: Radices, state: Bytes, keys: Keys) -> None:
    """A key for each rank that the first discard can have."""
    rules, game = struct_in(packed, RULES), struct_in(state, GAME)
    for card in range(rules.ranks):
        start(rules, game)
        for position in range(rules.cards):
            if game.pile[position] == card:
                game.pile[position], game.pile[2 * rules.cells] = game.pile[2 * rules.cells], card
                break
        resume(rules, game)
        keys[card] = key_of(rules, radices, game, ESSENCE, game.player)


@kernel
def write_moves(
    packed: Bytes,
    radices: Radices,
    keys: Keys,
    wanted: Flags,
    how: tuple[int, int, bool, int],
    spare: Bytes,
    out: tuple[Any, ...],
) -> int:
    """Fill a `Moves`, and return the number of edges. `spare` is two zeroed states."""
    rules, game, pool = struct_in(packed, RULES), struct_at(spare, 0, GAME), local(unseen.POOL)
    (sight, reader, with_payoffs, sum_over), (payoffs, slots, children, chances), count = how, out, 0
    for index, key in enumerate(keys):
        write_state(rules, radices, key, game)
        unseen.count_candidates(rules, game, 0, pool)
        for action in range(rules.actions):
            if not (game.legal[0] >> action & 1 and wanted[index, action]):
                payoffs[index, action] = np.nan
            elif ends_hole(rules, game, action):
                margin = mean_margin(rules, game, action, pool, sum_over) if with_payoffs else 0.0
                payoffs[index, action] = margin
            else:
                payoffs[index, action] = 0
                place = unseen.revealed_place(rules, game, action)
                for card in range(1 if place == unseen.NOTHING else rules.ranks):
                    chance = 1.0 if place == unseen.NOTHING else pool.copies[card] / pool.count
                    if chance:
                        child = unseen.copy_game(spare[0], spare[1])
                        if place != unseen.NOTHING:
                            unseen.force(rules, child, place, card)
                        play(rules, child, action)
                        children[count] = key_of(rules, radices, child, sight, reader)
                        slots[count], chances[count] = index * rules.actions + action, chance
                        count += 1
    return count


@kernel
def write_states(packed: Bytes, radices: Radices, keys: Keys, states: Bytes) -> None:
    for index, key in enumerate(keys):
        write_state(struct_in(packed, RULES), radices, key, struct_at(states, index, GAME))


@kernel
def read_keys(
    packed: Bytes, radices: Radices, states: Bytes, rows: Indices, seats: Indices, spare: Bytes, keys: Keys
) -> None:
    rules = struct_in(packed, RULES)
    for index, row in enumerate(rows):
        game = unseen.copy_game(states[row], spare)
        if game.phase == DRAWN and game.player != seats[index]:
            game.held = UNKNOWN
        fits = has_key(rules, radices, game)
        keys[index] = key_of(rules, radices, game, OWN_CELLS, seats[index]) if fits else -1


@kernel
def write_possibilities(
    packed: Bytes, radices: Radices, keys: Keys, spare: Bytes, out: tuple[Any, ...]
) -> int:
    rules, game = struct_in(packed, RULES), struct_in(spare, GAME)
    (payoffs, slots, children, chances), count = out, 0
    for index, key in enumerate(keys):
        write_state(rules, radices, key, game)
        payoffs[index, 0] = 0
        if game.phase == OVER:
            payoffs[index, 0] = final_margin(rules, game.grids, game.went_out)
            continue
        hidden, cards = game.phase == DRAWN and game.held == UNKNOWN, game.unseen.sum()
        for card in range(rules.ranks if hidden else 1):
            chance = game.unseen[card] / cards if hidden else 1.0
            if chance:
                game.held = card if hidden else game.held
                children[count] = key_of(rules, radices, game, ESSENCE, game.player)
                slots[count], chances[count] = index, chance
                count += 1
    return count
