"""Dealing afresh what a seat does not know of a hole of Golf.

A reshuffle makes the stock of old discards. So from then on, the cards that outlasted it in the grids are
one pool, and the stock and what has been drawn from it are another.
"""

import numpy as np

from golf_env.compiled import Struct, inline
from golf_env.games.golf.core.knowledge import known_grid
from golf_env.games.golf.core.moves import resurvey
from golf_env.games.golf.core.state import DRAWN, GAME, OWNER, RULES, UNKNOWN
from golf_env.games.rng import quick_shuffle, stream
from golf_env.games.worlds import build_imaginer, digest, lay_out_pools

_OUTLASTED, _STOCK = range(2)


@inline
def _holds_secret(game: Struct, seat: int) -> bool:
    return bool(game.phase == DRAWN and game.player != seat)


@inline
def _gather(rules: Struct, game: Struct, seat: int, hidden: Struct) -> None:
    game.shuffles, game.shuffle_start = 1, 0
    for owner in range(rules.players):
        known, outlasted = known_grid(game, seat, owner), game.outlasted[owner]
        if outlasted:
            game.shuffles = 2
        for cell in range(rules.cells):
            digest(hidden, known[cell])
            if known[cell] == UNKNOWN:
                hidden.pools[_OUTLASTED if outlasted >> cell & 1 else _STOCK, game.grids[owner, cell]] += 1
    if _holds_secret(game, seat):
        hidden.pools[_STOCK, game.held] += 1
    for position in range(game.stock, rules.cards):
        hidden.pools[_STOCK, game.pile[position]] += 1
    game.pile[game.discards : game.stock] = 0
    lay_out_pools(game, rules.cards, hidden)


@inline
def _deal(rules: Struct, game: Struct, seat: int, hidden: Struct, key: np.uint64) -> None:
    old, new = hidden.first, hidden.split
    quick_shuffle(game.pile[old:new], stream(key, -1))
    quick_shuffle(game.pile[new : rules.cards], key)
    for owner in range(rules.players):
        known, changed = known_grid(game, seat, owner), False
        for cell in range(rules.cells):
            if known[cell] == UNKNOWN:
                outlasted = game.outlasted[owner] >> cell & 1
                game.grids[owner, cell] = card = game.pile[old if outlasted else new]
                old, new = old + outlasted, new + 1 - outlasted
                if game.known[owner, OWNER, cell] != UNKNOWN:
                    game.known[owner, OWNER, cell], changed = card, True
        if changed:
            resurvey(rules, game, owner)
    if _holds_secret(game, seat):
        game.held = game.pile[new]


imagine = build_imaginer("golf", RULES, GAME, _gather, _deal)
