"""Imagined games: copies of a game in which all that one seat does not know is dealt afresh.

A game supplies two steps, which share a HIDDEN struct:

    gather(rules, game, seat, hidden)       lay what the seat does not know in `game.pile`, in order of rank
    deal(rules, game, seat, hidden, key)    shuffle those cards and put them in their places

`gather` must leave no trace of where they lay. Then two games that look the same give the same worlds.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from golf_env.compiled import Struct, inline, kernel, local, prefetch, struct_in
from golf_env.compiled.transfers import copy_bytes
from golf_env.games.kernels import RULES_HEADER, named, rules_for_game, variant_of
from golf_env.games.rng import next_seed, stream
from golf_env.plumbing.arrays import Bytes, Indices

HIDDEN = np.dtype(
    [
        ("digest", "u8"),  # of what the seat knows, so that other positions get other random numbers
        # The cards form two pools, pile[first:split] and pile[split:]. The first is empty until a reshuffle.
        ("first", "i8"),
        ("split", "i8"),
        ("pools", "i2", (2, 16)),  # the cards of each, by rank
        ("spare", "i2", 16),  # for the game's own use
    ],
    align=True,
)

_DEALING = 1 << 41  # names a random stream that no shuffle uses
_PRIME = np.uint64(0x100000001B3)


@inline
def digest(hidden: Struct, known: int) -> None:
    hidden.digest = (hidden.digest ^ np.uint64(known)) * _PRIME


@inline
def lay_out_pools(game: Struct, cards: int, hidden: Struct) -> None:
    """Put both pools at the end of a pile of that many cards, and note where each begins."""
    position = cards + 0
    for pool in range(1, -1, -1):
        hidden.split = position
        for card in range(16):
            copies = hidden.pools[pool, card] + 0
            for _ in range(copies):
                position -= 1
                game.pile[position] = card
            digest(hidden, copies)
    hidden.first = position


def build_imaginer(
    name: str,
    rules_type: np.dtype[np.void],
    game_type: np.dtype[np.void],
    gather: Callable[[Struct, Struct, int, Struct], None],
    deal: Callable[[Struct, Struct, int, Struct, Any], None],
) -> Callable[..., None]:
    def imagine(
        packed: Bytes, states: Bytes, rows: Indices, seats: Indices, key: np.uint64, worlds: Bytes
    ) -> None:
        copies, hidden = len(worlds) // len(rows), local(HIDDEN)
        variants = struct_in(packed, RULES_HEADER).variants + 0
        for index, row in enumerate(rows):
            blank, seat = worlds[index * copies], seats[index]
            copy_bytes(states[row], blank)
            game = struct_in(blank, game_type)
            rules = struct_in(rules_for_game(packed, game.seed), rules_type)
            variant = variant_of(game.seed, variants)
            game.moves = game.hole_ended = game.timed_out = 0
            game.scores[:] = hidden.pools[:] = 0
            hidden.digest = key
            for known in (seat, game.player + 0, game.hole + 0, game.turn + 0):
                digest(hidden, known)
            gather(rules, game, seat, hidden)
            for copy in range(copies - 1, -1, -1):  # the blank is dealt last
                prefetch(worlds, index * copies + copy - 1)
                if copy:
                    copy_bytes(blank, worlds[index * copies + copy])
                game, seed = struct_in(worlds[index * copies + copy], game_type), stream(hidden.digest, copy)
                while variant_of(seed, variants) != variant:  # in a batch of mixed rules, the seed says which
                    seed = next_seed(seed)
                game.seed = seed
                deal(rules, game, seat, hidden, stream(seed, _DEALING + 0))

    return named(name, kernel)(imagine)
