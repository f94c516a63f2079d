"""Whether a state from outside could be one of ours. The other kernels rely on all of this."""

import numpy as np

from golf_env.compiled import Struct, inline, kernel, local, struct_at, struct_in
from golf_env.games.skipbo.core.moves import legal_bits
from golf_env.games.skipbo.core.state import GAME, NONE, NUMBERS, RANKS, RULES, SYMBOLS
from golf_env.games.skipbo.rules import CARDS, HAND, PILES
from golf_env.plumbing.arrays import Bytes

_TALLY = np.dtype([("shown", "i8", SYMBOLS), ("hidden", "i8", SYMBOLS)])


@inline
def _counters_fit(rules: Struct, game: Struct) -> bool:
    fits = 0 <= game.player < rules.players and 0 <= game.draw <= CARDS and game.shuffle_stop == 0
    fits &= game.hole >= 0 and game.turn >= 0 and (game.shuffles > 0 or game.over)
    for pile in range(PILES):
        fits &= 0 <= game.heights[pile] < NUMBERS + game.over
    for seat in range(rules.players):
        fits &= 1 - game.over <= game.stock_sizes[seat] <= rules.stock_cards and game.edges[seat, 0] == 0
        held = 0
        for card in range(SYMBOLS):
            fits &= game.hands[seat, card] >= 0 and game.set_aside[card] >= 0
            held += game.hands[seat, card]
        fits &= held == game.hand_sizes[seat] <= HAND
        for pile in range(PILES):
            fits &= game.edges[seat, pile] <= game.edges[seat, pile + 1] <= CARDS
    return bool(fits)


@inline
def _count(cards: Struct, tally: Struct) -> None:
    for card in cards:
        tally[card if 0 <= card < RANKS else NONE] += 1


@inline
def _cards_fit(rules: Struct, game: Struct) -> bool:
    """Every card of the pack is in one place."""
    tally = local(_TALLY)
    tally.shown[:] = tally.hidden[:] = 0
    _count(game.pile[game.draw :], tally.hidden)
    for pile in range(PILES):
        _count(game.building[pile][: game.heights[pile]], tally.shown)
    for seat in range(rules.players):
        _count(game.stocks[seat][: game.stock_sizes[seat]], tally.hidden)
        _count(game.discards[seat][: game.edges[seat, PILES]], tally.shown)
        for card in range(SYMBOLS):
            tally.hidden[card] += game.hands[seat, card]
    wrong = 0
    for card in range(SYMBOLS):
        shown = tally.shown[card] + game.set_aside[card]
        wrong += shown != game.shown[card] or shown + tally.hidden[card] != rules.copies[card]
    return wrong == 0


@kernel
def count_invalid(packed: Bytes, states: Bytes) -> int:
    rules, invalid = struct_in(packed, RULES), 0
    for row in range(len(states)):
        game = struct_at(states, row, GAME)
        sound = _counters_fit(rules, game) and _cards_fit(rules, game)
        invalid += not (sound and legal_bits(game) == (game.legal[0], game.legal[1]))
    return invalid
