"""The `raw` encoding: a token for each card in view and each plain fact. A card is 0 where there is none."""

from golf_env.compiled import Struct, inline
from golf_env.compiled.lanes import lanes_of
from golf_env.compiled.transfers import store
from golf_env.games.encoding import Tokens, put_token
from golf_env.games.kernels import seat_at
from golf_env.games.skipbo.core.moves import discard_at, stock_top
from golf_env.games.skipbo.core.state import NUMBERS, RANKS
from golf_env.games.skipbo.rules import HAND, PILES, SkipBoRules
from golf_env.plumbing.arrays import Bytes

_CARD = RANKS + 1
_STOCK_SIZES, _PILE_SIZES = 31, 6  # the last value stands for more too


def raw_layout(rules: SkipBoRules) -> Tokens:
    players = rules.players
    return Tokens(
        hand=(HAND, _CARD),
        building=(PILES, NUMBERS + 1),
        stock_tops=(players, _CARD),
        stock_sizes=(players, _STOCK_SIZES),
        hand_sizes=(players, HAND + 1),
        discard_tops=(players, PILES, _CARD),
        discard_sizes=(players, PILES, _PILE_SIZES),
        player=(1, players),
    )


@inline
def encode_raw(rules: Struct, game: Struct, observer: int, out: Bytes) -> None:
    at, players = 0, rules.players
    for card in range(RANKS):  # each store spills over, and the next one overwrites the excess
        store(out, at, 8, lanes_of(card + 1))
        at += game.hands[observer, card]
    store(out, at, 8, lanes_of(0))
    at = HAND
    for pile in range(PILES):
        at = put_token(out, at, game.heights[pile])
    at_piles = at + 3 * players
    for order in range(players):
        seat = seat_at(players, observer, order)
        put_token(out, at + order, stock_top(game, seat) + 1 & 15)
        put_token(out, at + players + order, min(game.stock_sizes[seat], _STOCK_SIZES - 1))
        put_token(out, at + 2 * players + order, game.hand_sizes[seat])
        for pile in range(PILES):
            size = game.edges[seat, pile + 1] - game.edges[seat, pile]
            put_token(out, at_piles + players * PILES, min(size, _PILE_SIZES - 1))
            at_piles = put_token(out, at_piles, discard_at(game, seat, pile, 0) + 1 & 15)
    put_token(out, at_piles + players * PILES, seat_at(players, game.player, players - observer))
