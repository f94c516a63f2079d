"""Chance in the open: which card a move shows, what it could have been, and a way to force it.

The odds are those of somebody who has seen all that any player has. Cards that nobody has seen are
interchangeable, except that after a reshuffle the stock and the grids no longer draw on the same cards.
"""

import numpy as np

from golf_env.compiled import Struct, inline, struct_in, subroutine
from golf_env.compiled.transfers import copy_bytes
from golf_env.games.golf.core.state import DRAW, GAME, MAX_CELLS, OWNER, REPLACE, SYMBOLS, UNKNOWN
from golf_env.plumbing.arrays import Bytes

# A place is `seat * MAX_CELLS + cell`, or one of these.
NOTHING, STOCK_TOP = -2, -1

# Some cards: how many of each rank, how many in all, and the sum of their points.
POOL = np.dtype([("copies", "i2", SYMBOLS), ("count", "i8"), ("points", "i8")], align=True)


@inline
def copy_game(source: Bytes, target: Bytes) -> Struct:
    """A copy to force a card in."""
    copy_bytes(source, target)
    return struct_in(target, GAME)


@inline
def revealed_place(rules: Struct, game: Struct, action: int) -> int:
    """Where the card lies that `action` shows for the first time."""
    if action < REPLACE:
        return STOCK_TOP if action == DRAW else NOTHING
    cell = (action - REPLACE) % rules.cells
    return game.player * MAX_CELLS + cell if game.known[game.player, OWNER, cell] == UNKNOWN else NOTHING


@inline
def card_at(game: Struct, place: int) -> int:
    if place == STOCK_TOP:
        return game.pile[game.stock]
    return game.grids[place // MAX_CELLS, place % MAX_CELLS]


@inline
def _pools(game: Struct, place: int) -> tuple[bool, bool]:
    """Whether the card at `place` could be any of the stock, and any of the unseen grid cards."""
    never_reshuffled = game.shuffles <= 1
    return never_reshuffled or place == STOCK_TOP, never_reshuffled or place != STOCK_TOP


@subroutine
def count_candidates(rules: Struct, game: Struct, place: int, candidates: Struct) -> None:
    """Fill a POOL struct with the cards, all equally likely, that could lie at `place`."""
    candidates.copies[:] = 0
    from_stock, from_grids = _pools(game, place)
    for position in range(game.stock if from_stock else rules.cards, rules.cards):
        candidates.copies[game.pile[position]] += 1
    for seat in range(rules.players * from_grids):
        for cell in range(rules.cells):
            candidates.copies[game.grids[seat, cell]] += game.known[seat, OWNER, cell] == UNKNOWN
    candidates.count = candidates.points = 0
    for card in range(rules.ranks):
        candidates.count += candidates.copies[card]
        candidates.points += candidates.copies[card] * rules.points[card]


@inline
def force(rules: Struct, game: Struct, place: int, card: int) -> None:
    """Swap one of its candidates, of rank `card`, into `place`."""
    old = card_at(game, place)
    from_stock, from_grids = _pools(game, place)
    owed = True
    for position in range(game.stock if from_stock else rules.cards, rules.cards):
        if game.pile[position] == card:
            game.pile[position], owed = old, False
            break
    for seat in range(rules.players * (from_grids and owed)):
        for cell in range(rules.cells):
            if owed and game.grids[seat, cell] == card and game.known[seat, OWNER, cell] == UNKNOWN:
                game.grids[seat, cell], owed = old, False
    if place == STOCK_TOP:
        game.pile[game.stock] = card
    else:
        game.grids[place // MAX_CELLS, place % MAX_CELLS] = card
