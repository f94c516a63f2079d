"""Dealing afresh what a seat does not know of a round of Skip-Bo.

Once the piles set aside have been shuffled into a new draw pile, it holds only cards that were among them.
`pile[shuffle_start:]` still lists those, drawn or not.
"""

import numpy as np

from golf_env.compiled import Struct, inline
from golf_env.compiled.transfers import copy_bytes
from golf_env.games.rng import quick_shuffle, stream
from golf_env.games.skipbo.core.moves import find_legal
from golf_env.games.skipbo.core.state import GAME, MAX_STOCK, RANKS, RULES
from golf_env.games.skipbo.rules import CARDS, PILES
from golf_env.games.worlds import build_imaginer, digest, lay_out_pools

_ELSEWHERE, _MAY_BE_DRAWN = range(2)


@inline
def _gather(rules: Struct, game: Struct, seat: int, hidden: Struct) -> None:
    reshuffled, recycled = game.shuffles > 1 and game.draw < CARDS, hidden.spare
    game.shuffles = 1 + reshuffled
    game.shuffle_start = min(max(game.shuffle_start, 0), game.draw) * reshuffled
    recycled[:] = 0
    for position in range(game.shuffle_start if reshuffled else CARDS, CARDS):
        recycled[game.pile[position] & 15] += 1
    unseen = hidden.pools[_MAY_BE_DRAWN]
    for card in range(RANKS):
        unseen[card] = rules.copies[card] - game.shown[card] - game.hands[seat, card]
    for owner in range(rules.players):
        size = game.stock_sizes[owner]
        if size:
            unseen[game.stocks[owner, size - 1]] -= 1
        game.stocks[owner, size:MAX_STOCK] = 0
        if owner != seat:
            game.hands[owner] = 0
        digest(hidden, size)
    for pile in range(PILES):
        digest(hidden, game.heights[pile])
    for card in range(RANKS * reshuffled):
        hidden.pools[_ELSEWHERE, card] = max(unseen[card] - recycled[card], 0)
        unseen[card] -= hidden.pools[_ELSEWHERE, card]
    game.pile[:] = 0
    lay_out_pools(game, CARDS, hidden)


@inline
def _deal(rules: Struct, game: Struct, seat: int, hidden: Struct, key: np.uint64) -> None:
    position = hidden.first
    quick_shuffle(game.pile[hidden.split :], key)
    if game.shuffles > 1:
        quick_shuffle(game.pile[position : game.draw], stream(key, -1))
    for owner in range(rules.players):
        buried = max(game.stock_sizes[owner] - 1, 0)
        copy_bytes(game.pile[position:], game.stocks[owner, :buried])
        position += buried
        for _ in range(game.hand_sizes[owner] * (owner != seat)):
            game.hands[owner, game.pile[position]] += 1
            position += 1
    if game.shuffles > 1:
        _list_the_drawn(game, hidden.spare)
    if game.player != seat:
        find_legal(game)


@inline
def _list_the_drawn(game: Struct, recycled: Struct) -> None:
    position = game.shuffle_start + 0
    for card in range(RANKS):
        drawn = recycled[card] + 0
        for place in range(game.draw, CARDS):
            drawn -= game.pile[place] == card
        game.pile[position : position + drawn] = card
        position += drawn


imagine = build_imaginer("skipbo", RULES, GAME, _gather, _deal)
