"""The `greedy` bot, which plays as a sensible person does. Strength is quoted against it, so it is fixed.

In order of preference, it:

1. plays its stock card;
2. starts the chain of plays that frees its stock card with the fewest wild cards;
3. plays a number that leaves the next player no nearer to their stock card, or still far from it;
4. discards onto an equal card or the next higher one, keeping wild cards and the numbers it needs.

When the cards to draw run out it stops holding back, since otherwise a table of such players would stall.
"""

from golf_env.compiled import Struct, inline, local, subroutine
from golf_env.games.kernels import is_legal, next_seat
from golf_env.games.skipbo.core.moves import cards_set_aside, discard_at, stock_top
from golf_env.games.skipbo.core.state import (
    DISCARDING,
    FROM_DISCARDS,
    FROM_HAND,
    NONE,
    NUMBERS,
    PASS,
    RANKS,
    STOCK,
    WILD,
)
from golf_env.games.skipbo.planning.chains import NO_MOVE, start_of_best_chain
from golf_env.games.skipbo.planning.reach import FAR, PLAN, begin_plan, distance, uncover
from golf_env.games.skipbo.rules import CARDS, HAND, PILES

SAFE_GAP = 3


@subroutine
def _rival_gap(rules: Struct, game: Struct, raised: int, most: int) -> int:
    """The cards, up to `most`, that the next player needs in hand to free their stock, with a pile raised."""
    rival, plan = next_seat(rules, game.player), local(PLAN)
    top = stock_top(game, rival)
    for pile in range(PILES):
        begin_plan(game, rival, False, plan)
        number, missing = (game.heights[pile] + (pile == raised)) % NUMBERS, 0
        while top != WILD and number != top and missing < most:
            missing += not uncover(game, plan, number)
            number = (number + 1) % NUMBERS
        most = missing
    return most


@inline
def _for_the_stock(rules: Struct, game: Struct) -> int:
    widest, chosen = -1, NO_MOVE
    for pile in range(PILES):
        gap = _rival_gap(rules, game, pile, FAR) if is_legal(game, PILES * STOCK + pile) else -1
        if gap > widest:
            widest, chosen = gap, PILES * STOCK + pile
    return start_of_best_chain(game) if chosen == NO_MOVE else chosen


@inline
def _cards_to_draw(game: Struct) -> int:
    return int(CARDS - game.draw + cards_set_aside(game))


@inline
def _harmless_play(rules: Struct, game: Struct) -> int:
    """From the hand first, since that draws more cards next turn."""
    seat = game.player
    best, chosen = -1, NO_MOVE
    for pile in range(PILES):
        number = game.heights[pile]
        source = FROM_HAND + number if game.hands[seat, number] else NO_MOVE
        for origin in range(PILES):
            if source == NO_MOVE and discard_at(game, seat, origin, 0) == number:
                source = FROM_DISCARDS + origin
        if source != NO_MOVE:
            merit = _rival_gap(rules, game, pile, SAFE_GAP) * 2 + (source >= FROM_HAND)
            if merit > best:
                best, chosen = merit, PILES * source + pile
    may_hold_back = 0 <= best < SAFE_GAP * 2 and _cards_to_draw(game) >= HAND
    return NO_MOVE if may_hold_back and best < _rival_gap(rules, game, NO_MOVE, SAFE_GAP) * 2 else chosen


@inline
def _unblocking_play(game: Struct) -> int:
    """With no cards left to draw, only a completed pile brings more: a wild discard goes on the highest."""
    highest, chosen = 0, NO_MOVE
    for pile in range(PILES):
        highest = pile if game.heights[pile] > game.heights[highest] else highest
    for origin in range(PILES):
        if discard_at(game, game.player, origin, 0) == WILD:
            chosen = PILES * (FROM_DISCARDS + origin) + highest
    return chosen


@inline
def _fit(card: int, under: int) -> int:
    """How well a discard pile stays in order, highest at the bottom, with `card` on top of `under`."""
    if under == NONE:
        return 30 + card
    if under == WILD:
        return -50
    if under >= card:
        return 60 if under == card else 50 if under == card + 1 else 24 - (under - card)
    return under - card


@inline
def _tidiest_discard(game: Struct) -> int:
    seat, plan = game.player, local(PLAN)
    begin_plan(game, seat, True, plan)
    top = stock_top(game, seat)
    way = distance(plan, top)
    best, chosen = -(1 << 30), PASS
    for card in range(RANKS):
        for pile in range(PILES * (game.hands[seat, card] > 0)):
            under = plan.tops[pile]
            merit = _fit(card, under) - 1000 * (card == WILD) + 3 * (game.hands[seat, card] > 1)
            buries_needed = under < WILD and 0 < (top - under) % NUMBERS <= way and not 0 <= under - card <= 1
            merit -= 12 * buries_needed
            if merit > best:
                best, chosen = merit, PILES * (DISCARDING + card) + pile
    return chosen


@subroutine
def greedy(rules: Struct, game: Struct) -> int:
    action = _for_the_stock(rules, game) if not game.over else PASS
    if action == NO_MOVE:
        action = _harmless_play(rules, game)
    if action == NO_MOVE and game.hand_sizes[game.player] + _cards_to_draw(game) == 0:
        action = _unblocking_play(game)
    return _tidiest_discard(game) if action == NO_MOVE else action
