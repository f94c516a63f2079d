"""The rules of Skip-Bo."""

from golf_env.compiled import Struct, inline
from golf_env.games.kernels import build_kernels, finish_hole, next_seat, request_shuffle
from golf_env.games.skipbo.core.state import (
    DISCARDING,
    FROM_DISCARDS,
    FROM_HAND,
    GAME,
    NONE,
    NUMBERS,
    PASS,
    RANKS,
    RULES,
    STOCK,
    WILD,
)
from golf_env.games.skipbo.rules import CARDS, HAND, PILES

ROUND_POINTS, CARD_POINTS = 25, 5
_ANY_PILE = (1 << PILES) - 1


@inline
def stock_top(game: Struct, seat: int) -> int:
    size = game.stock_sizes[seat]
    return game.stocks[seat, size - 1] & 15 if size else NONE


@inline
def discard_at(game: Struct, seat: int, pile: int, depth: int) -> int:
    """The card under `depth` others in a discard pile."""
    place = game.edges[seat, pile + 1] - 1 - depth
    return (game.discards[seat, max(place, 0)] | NONE * (place < game.edges[seat, pile])) & 15  # no branch


@inline
def cards_set_aside(game: Struct) -> int:
    cards = 0
    for card in range(RANKS):
        cards += game.set_aside[card]
    return cards


@inline
def start(rules: Struct, game: Struct) -> None:
    """Gather the pack for a deal."""
    _lay_out(game, rules.copies)


@inline
def resume(rules: Struct, game: Struct) -> None:
    game.draw = game.shuffle_start
    if game.shuffles == 1:
        _deal(rules, game)
    _fill_hand(game)
    find_legal(game)


@inline
def play(rules: Struct, game: Struct, action: int) -> None:
    seat, source, pile = game.player, action // PILES, action % PILES
    if source >= DISCARDING:
        if action != PASS:
            _discard(game, seat, source - DISCARDING, pile)
        _end_turn(rules, game)
    else:
        game.building[pile, game.heights[pile]] = _pick_up(game, seat, source)
        game.heights[pile] += 1
        if game.stock_sizes[seat] == 0:
            _end_round(rules, game, True)
        else:
            if game.heights[pile] == NUMBERS:
                for card in game.building[pile]:
                    game.set_aside[card] += 1
                game.heights[pile] = 0
            if source >= FROM_HAND and game.hand_sizes[seat] == 0:
                _fill_hand(game)
    find_legal(game)


@inline
def _piles_for(game: Struct, card: int) -> int:
    """The building piles that take `card`, as bits."""
    piles = _ANY_PILE * (card == WILD)
    for pile in range(PILES):
        piles |= (game.heights[pile] == card) << pile
    return piles


@inline
def legal_bits(game: Struct) -> tuple[int, int]:
    seat = game.player & 7
    low, high = _piles_for(game, stock_top(game, seat)), (game.hand_sizes[seat] == 0) << (PASS - 64)
    for pile in range(PILES):
        low |= _piles_for(game, discard_at(game, seat, pile, 0)) << PILES * (FROM_DISCARDS + pile)
    holding = plays = 0  # four bits to a rank
    for card in range(RANKS):
        holding |= (game.hands[seat, card] > 0) * _ANY_PILE << PILES * card
    for pile in range(PILES):
        plays |= 1 << PILES * game.heights[pile] + pile | 1 << PILES * WILD + pile
    plays &= holding
    low |= plays << PILES * FROM_HAND
    high |= plays >> 64 - PILES * FROM_HAND | holding << PILES * DISCARDING - 64
    return (0, 0) if game.over else (low, high)


@inline
def find_legal(game: Struct) -> None:
    game.legal[0], game.legal[1] = legal_bits(game)


@inline
def _lay_out(game: Struct, copies: Struct) -> None:
    """Put these cards, by rank, at the end of the pile and ask for them to be shuffled."""
    position = CARDS
    for card in range(RANKS):
        game.pile[position - copies[card] : position] = card
        position -= copies[card]
    request_shuffle(game, position, CARDS)


@inline
def _deal(rules: Struct, game: Struct) -> None:
    game.heights[:] = game.hand_sizes[:] = game.set_aside[:] = game.shown[:] = 0
    for seat in range(rules.players):
        game.hands[seat] = game.edges[seat] = 0
        game.stock_sizes[seat] = rules.stock_cards
        for depth in range(rules.stock_cards):
            game.stocks[seat, rules.stock_cards - 1 - depth] = game.pile[game.draw]
            game.draw += 1
    game.turn, game.player = 0, game.hole % rules.players


@inline
def _fill_hand(game: Struct) -> None:
    seat = game.player
    while game.hand_sizes[seat] < HAND and game.draw < CARDS:
        game.hands[seat, game.pile[game.draw]] += 1
        game.hand_sizes[seat] += 1
        game.draw += 1
    if game.hand_sizes[seat] < HAND and game.set_aside[0] + game.set_aside[WILD] > 0:
        _lay_out(game, game.set_aside)  # every complete pile began with a 1 or a wild card
        for card in range(RANKS):
            game.shown[card] -= game.set_aside[card]
            game.set_aside[card] = 0


@inline
def _pick_up(game: Struct, seat: int, source: int) -> int:
    if FROM_DISCARDS <= source < FROM_HAND:
        pile = source - FROM_DISCARDS
        card = discard_at(game, seat, pile, 0)
        for place in range(game.edges[seat, pile + 1], game.edges[seat, PILES]):
            game.discards[seat, place - 1] = game.discards[seat, place]
        for later in range(1, PILES + 1):
            game.edges[seat, later] -= later > pile
        return card
    if source == STOCK:
        card = stock_top(game, seat)
        game.stock_sizes[seat] -= 1
    else:
        card = source - FROM_HAND
        game.hands[seat, card] -= 1
        game.hand_sizes[seat] -= 1
    game.shown[card] += 1
    return card


@inline
def _discard(game: Struct, seat: int, card: int, pile: int) -> None:
    for place in range(game.edges[seat, PILES], game.edges[seat, pile + 1], -1):
        game.discards[seat, place] = game.discards[seat, place - 1]
    game.discards[seat, game.edges[seat, pile + 1]] = _pick_up(game, seat, FROM_HAND + card)
    for later in range(1, PILES + 1):
        game.edges[seat, later] += later > pile


@inline
def _end_turn(rules: Struct, game: Struct) -> None:
    game.turn += 1
    if game.turn >= rules.max_turns * rules.players:
        _end_round(rules, game, False)
    else:
        game.player = next_seat(rules, game.player)
        _fill_hand(game)


@inline
def _end_round(rules: Struct, game: Struct, won: bool) -> None:
    points = ROUND_POINTS
    for seat in range(rules.players):
        game.scores[seat] = 0
        points += CARD_POINTS * game.stock_sizes[seat]
    game.scores[game.player] = points * won
    finish_hole(rules, game)
    game.timed_out = not won
    game.over = not won or game.totals[game.player] >= rules.target
    if not game.over:
        start(rules, game)


KERNELS = build_kernels("skipbo", RULES, GAME, start, play, resume)
