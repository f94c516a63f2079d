"""The `greedy` bot, which plays as a sensible person does. Strength is quoted against it, so it is fixed.

In order of preference, it:

1. plays its stock card;
2. starts the chain of plays that frees its stock card with the fewest wild cards;
3. plays a number that leaves the next player no nearer to their stock card, or still far from it;
4. discards onto an equal card or the next higher one, keeping wild cards and the numbers it needs.
"""

import numpy as np

from golf_env.compiled import Record, inline, kernel, local, record_at, record_in
from golf_env.games.kernels import Bytes, Indices, is_legal
from golf_env.games.skipbo.engine import discard_at, next_seat, stock_top
from golf_env.games.skipbo.reach import GAPS, PLAN, begin_plan, distance, find_gaps
from golf_env.games.skipbo.rules import PILES
from golf_env.games.skipbo.state import (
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

NO_MOVE, SAFE_GAP = -1, 3
# Where a link of a chain can come from: a discard pile, or the hand as a number or as a wild card.
_AS_NUMBER, _AS_WILD, _CHOICES = PILES, PILES + 1, PILES + 2
_WILD_COST, _MOST_TRIES = 100, 20_000
_SEARCH = np.dtype([("choice", "i8", NUMBERS), ("cost", "i8", NUMBERS + 1), ("taken", "i8", PILES)])


@inline
def _cheapest_chain(game: Record, pile: int, length: int) -> tuple[int, int]:
    """The cost and first action of the best way to raise a building pile by `length`, by backtracking."""
    seat, search = game.player, local(_SEARCH)
    search.taken[:] = 0
    search.choice[0], search.cost[0] = -1, 0
    link, wilds, best, first = 0, game.hands[seat, WILD] + 0, 1 << 30, NO_MOVE
    for _ in range(_MOST_TRIES):
        search.choice[link] += 1
        choice, number = search.choice[link], (game.heights[pile] + link) % NUMBERS
        if choice == _CHOICES:
            link -= 1
            if link < 0:
                break
            wilds += search.choice[link] == _AS_WILD
            if search.choice[link] < PILES:
                search.taken[search.choice[link]] -= 1
            continue
        if choice < PILES:
            card = discard_at(game, seat, choice, search.taken[choice])
        elif choice == _AS_NUMBER:
            card = number if game.hands[seat, number] else NONE
        else:
            card = WILD if wilds else NONE
        cost = search.cost[link] + (_WILD_COST if card == WILD else 1)
        if (card != number and card != WILD) or cost >= best:
            continue
        if link + 1 == length:
            best, first = cost, search.choice[0] + 0
            continue
        wilds -= choice == _AS_WILD
        if choice < PILES:
            search.taken[choice] += 1
        link += 1
        search.choice[link], search.cost[link] = -1, cost
    from_hand = FROM_HAND + (WILD if first == _AS_WILD else game.heights[pile])
    source = FROM_DISCARDS + first if first < PILES else from_hand
    return best, NO_MOVE if first == NO_MOVE else PILES * source + pile


@inline
def _rival_gap(rules: Record, game: Record, raised: int) -> int:
    """The cards that the next player needs from their hand to free their stock, with one pile raised."""
    rival, plan, gaps = next_seat(rules, game.player + 0), local(PLAN), local(GAPS)
    begin_plan(game, rival, False, plan)
    if raised >= 0:
        plan.heights[raised] = (plan.heights[raised] + 1) % NUMBERS
    find_gaps(game, plan, gaps)
    return gaps.best[stock_top(game, rival)] + 0


@inline
def _for_the_stock(rules: Record, game: Record) -> int:
    top = stock_top(game, game.player)
    best, chosen = 1 << 30, NO_MOVE
    for pile in range(PILES):
        if is_legal(game, PILES * STOCK + pile):
            cost, action = -1 - _rival_gap(rules, game, pile), PILES * STOCK + pile
        else:
            cost, action = _cheapest_chain(game, pile, (top - game.heights[pile]) % NUMBERS)
        if cost < best:
            best, chosen = cost, action
    return chosen


@inline
def _harmless_play(rules: Record, game: Record) -> int:
    """From the hand first, since that draws more cards next turn."""
    seat = game.player
    best, chosen = min(_rival_gap(rules, game, NO_MOVE + 0), SAFE_GAP) * 2 - 1, NO_MOVE
    for pile in range(PILES):
        number = game.heights[pile]
        source = FROM_HAND + number if game.hands[seat, number] else NO_MOVE
        for origin in range(PILES):
            if source == NO_MOVE and discard_at(game, seat, origin, 0) == number:
                source = FROM_DISCARDS + origin
        if source != NO_MOVE:
            merit = min(_rival_gap(rules, game, pile), SAFE_GAP) * 2 + (source >= FROM_HAND)
            if merit > best:
                best, chosen = merit, PILES * source + pile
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
def _tidiest_discard(game: Record) -> int:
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


@kernel
def greedy(packed: Bytes, states: Bytes, rows: Indices, actions: Indices) -> None:
    rules = record_in(packed, RULES)
    for index, row in enumerate(rows):
        game = record_at(states, row, GAME)
        action = _for_the_stock(rules, game) if not game.over else PASS
        if action == NO_MOVE:
            action = _harmless_play(rules, game)
        actions[index] = _tidiest_discard(game) if action == NO_MOVE else action
