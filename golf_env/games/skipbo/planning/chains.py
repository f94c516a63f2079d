"""The search for a chain of plays that frees the player's stock card."""

import numpy as np

from golf_env.compiled import Struct, inline, local
from golf_env.compiled.bits import nth_bit
from golf_env.games.rng import stream
from golf_env.games.skipbo.core.moves import stock_top
from golf_env.games.skipbo.core.state import FROM_DISCARDS, FROM_HAND, NUMBERS, WILD
from golf_env.games.skipbo.planning.reach import PLAN, begin_plan, distance, plan_play
from golf_env.games.skipbo.rules import PILES

NO_MOVE = -1
# Where a building pile's next card can come from: a discard pile, or the hand as a number or a wild card.
_AS_NUMBER, _AS_WILD, _ORIGINS = PILES, PILES + 1, PILES + 2
WAYS = PILES * _ORIGINS
_WILD_COST, _LONGEST, _MOST_PLAYS, _REMEMBERED = 100, 48, 20_000, 512
_LINK = [("ways", "i8"), ("action", "i8"), ("card", "i8"), ("cost", "i8"), ("key", "u8")]
_SEARCH = np.dtype([*((name, kind, _LONGEST + 1) for name, kind in _LINK), ("seen", "u8", _REMEMBERED)])


@inline
def way_on(plan: Struct, choice: int) -> int:
    """One of the WAYS to go on, or NO_MOVE if its card is not there."""
    pile, origin = choice // _ORIGINS, choice % _ORIGINS
    number = plan.heights[pile] + 0
    if origin < PILES:
        source, fits = FROM_DISCARDS + origin, (plan.tops[origin] == number) | (plan.tops[origin] == WILD)
    else:
        card = number if origin == _AS_NUMBER else WILD
        source, fits = FROM_HAND + card, plan.hand[card] > 0
    for earlier in range(pile):
        fits &= plan.heights[earlier] != number  # piles of one height are alike
    return PILES * source + pile if fits else NO_MOVE


@inline
def _open_ways(plan: Struct) -> int:
    """As bits. All at once and without a branch, since most are closed."""
    ways = 0
    for pile in range(PILES):
        for origin in range(_ORIGINS):
            ways |= (way_on(plan, pile * _ORIGINS + origin) != NO_MOVE) << pile * _ORIGINS + origin
    return ways


@inline
def _take_back(plan: Struct, action: int, card: int) -> None:
    source, pile = action // PILES, action % PILES
    plan.heights[pile] = (plan.heights[pile] + NUMBERS - 1) % NUMBERS
    if source >= FROM_HAND:
        plan.hand[card] += 1
    else:
        plan.taken[source - FROM_DISCARDS] -= 1
        plan.tops[source - FROM_DISCARDS] = card


@inline
def start_of_best_chain(game: Struct) -> int:
    """The first play of the chain with the fewest wild cards, and then the fewest cards, or NO_MOVE.

    It backtracks over all four building piles, since a play on one may uncover a discard for another.
    """
    top, plan, search = stock_top(game, game.player), local(PLAN), local(_SEARCH)
    begin_plan(game, game.player, True, plan)
    search.seen[:] = 0
    search.ways[0], search.cost[0], search.key[0] = _open_ways(plan), 0, 0
    link, plays, best, first = 0, 0, 1 << 30, NO_MOVE
    while plays < _MOST_PLAYS:
        if not search.ways[link]:
            if link == 0:
                break
            link -= 1
            _take_back(plan, search.action[link], search.card[link])
            continue
        action = way_on(plan, nth_bit(search.ways[link], 0))
        search.ways[link] &= search.ways[link] - 1
        source, pile = action // PILES, action % PILES
        card = plan_play(game, plan, source, pile)
        search.action[link], search.card[link] = action, card
        cost, way = search.cost[link] + (_WILD_COST if card == WILD else 1), distance(plan, top)
        # A sum, so that the same cards played in another order are recognised.
        key = search.key[link] + stream(np.uint64(0), source) + stream(np.uint64(1), pile)
        slot = key % np.uint64(_REMEMBERED)
        if way == 0 and cost < best:
            best, first = cost, search.action[0] + 0
        link, plays = link + 1, plays + 1
        is_dead_end = cost + way >= best or search.seen[slot] == key or link == _LONGEST
        search.ways[link] = 0 if is_dead_end else _open_ways(plan)
        search.cost[link], search.key[link], search.seen[slot] = cost, key, key
    return first
