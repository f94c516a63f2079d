"""The default observation. Seats are ordered from the observer; docs/skip-bo.md describes each slice."""

import numpy as np

from golf_env.compiled import Struct, inline
from golf_env.compiled.lanes import Lanes, counting, equal
from golf_env.compiled.transfers import load, store
from golf_env.games.encoding import Layout, offsets, put
from golf_env.games.kernels import seat_at
from golf_env.games.skipbo.core.moves import cards_set_aside, discard_at, stock_top
from golf_env.games.skipbo.core.state import NUMBERS, RANKS, SYMBOLS, WILD
from golf_env.games.skipbo.rules import CARDS, HAND, PILES, SkipBoRules
from golf_env.plumbing.arrays import Floats

_SEAT, _TABLE = offsets("stock hand total to_act"), offsets("draw_pile set_aside turn")
_PER_PILE, _PER_SEAT = 5, len(_SEAT)
_PER_NUMBER = np.float32(1 / NUMBERS)


def layout(rules: SkipBoRules) -> Layout:
    return Layout(
        hand=(RANKS,),
        unseen=(RANKS,),
        building=(PILES, NUMBERS),
        stock_tops=(rules.players, RANKS),
        discard_tops=(rules.players, PILES, RANKS),
        discard_piles=(rules.players, PILES, _PER_PILE),
        stock_distances=(rules.players, PILES),
        seats=(rules.players, _PER_SEAT),
        table=(len(_TABLE),),
    )


@inline
def unseen_copies(rules: Struct, game: Struct, observer: int) -> Lanes:
    """By rank, the cards whose place the observer does not know."""
    copies = load(rules.copies, 0, SYMBOLS) - load(game.shown, 0, SYMBOLS)
    copies = copies - load(game.hands[observer], 0, SYMBOLS)
    for seat in range(rules.players):
        copies = copies - equal(counting(), stock_top(game, seat) if game.stock_sizes[seat] else SYMBOLS)
    return copies


@inline
def encode_features(rules: Struct, game: Struct, observer: int, out: Floats) -> None:
    players = rules.players
    out[:] = 0
    store(out, 0, RANKS, load(game.hands[observer], 0, SYMBOLS) * 0.5)
    store(out, RANKS, RANKS, unseen_copies(rules, game, observer) * _PER_NUMBER)
    for pile in range(PILES):
        put(out, 2 * RANKS + pile * NUMBERS + game.heights[pile] % NUMBERS, 1)
    at_stock = 2 * RANKS + PILES * NUMBERS
    at_tops = at_stock + players * RANKS
    at_piles = at_tops + players * PILES * RANKS
    at_distances = at_piles + players * PILES * _PER_PILE
    at_seat = at_distances + players * PILES
    for order in range(players):
        seat = seat_at(players, observer, order)
        top = stock_top(game, seat)
        put(out, at_stock + min(top, WILD), top <= WILD)
        for pile in range(PILES):
            card = discard_at(game, seat, pile, 0)
            put(out, at_tops + min(card, WILD), card <= WILD)
            put(out, at_piles, np.float32(game.edges[seat, pile + 1] - game.edges[seat, pile]) * _PER_NUMBER)
            for depth in range(_PER_PILE - 1):
                number = discard_at(game, seat, pile, depth) + 1 & 15
                put(out, at_piles + 1 + depth, np.float32(number) * _PER_NUMBER)
            steps = top - game.heights[pile]
            steps += NUMBERS * (steps < 0)
            put(out, at_distances + pile, np.float32(steps * (top < WILD)) * _PER_NUMBER)
            at_tops, at_piles = at_tops + RANKS, at_piles + _PER_PILE
        put(out, at_seat + _SEAT.stock, game.stock_sizes[seat] / rules.stock_cards)
        put(out, at_seat + _SEAT.hand, game.hand_sizes[seat] / HAND)
        put(out, at_seat + _SEAT.total, game.totals[seat] / max(rules.target, 500))
        put(out, at_seat + _SEAT.to_act, seat == game.player)
        at_stock, at_distances, at_seat = at_stock + RANKS, at_distances + PILES, at_seat + _PER_SEAT
    put(out, at_seat + _TABLE.draw_pile, (CARDS - game.draw) / CARDS)
    put(out, at_seat + _TABLE.set_aside, cards_set_aside(game) / CARDS)
    put(out, at_seat + _TABLE.turn, game.turn / (rules.max_turns * players))
