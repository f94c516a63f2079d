"""How far a seat can get with the cards at its disposal. The bot and the observations both plan with it."""

import numpy as np

from golf_env.compiled import Struct, inline, local, subroutine
from golf_env.games.skipbo.core.moves import discard_at, stock_top
from golf_env.games.skipbo.core.state import FROM_DISCARDS, FROM_HAND, NUMBERS, STOCK, SYMBOLS, WILD
from golf_env.games.skipbo.rules import PILES

# One seat's cards and the building piles, as a plan changes them.
PLAN = np.dtype(
    [
        ("hand", "i1", SYMBOLS),  # by rank
        ("heights", "i1", PILES),
        ("taken", "i1", PILES),  # from each discard pile, or -1 for a card added
        ("tops", "i1", PILES),  # of the discard piles
        ("seat", "i1"),
    ]
)
# By number, the cards missing before it can be played: on the best building pile, and on the second best.
GAPS = np.dtype([("best", "i1", SYMBOLS), ("second", "i1", SYMBOLS)])
FAR = NUMBERS


@inline
def begin_plan(game: Struct, seat: int, sees_hand: bool, plan: Struct) -> None:
    for card in range(SYMBOLS):
        plan.hand[card] = game.hands[seat, card] if sees_hand else 0
    for pile in range(PILES):
        plan.heights[pile], plan.taken[pile] = game.heights[pile] % NUMBERS, 0
        plan.tops[pile] = discard_at(game, seat, pile, 0)
    plan.seat = seat


@inline
def plan_play(game: Struct, plan: Struct, source: int, pile: int) -> int:
    """Play a card onto a building pile, and return it."""
    plan.heights[pile] = (plan.heights[pile] + 1) % NUMBERS
    if source == STOCK:
        return stock_top(game, plan.seat)
    if source >= FROM_HAND:
        plan.hand[source - FROM_HAND] -= 1
        return source - FROM_HAND
    origin = source - FROM_DISCARDS
    card = plan.tops[origin] & 15
    plan.taken[origin] += 1
    plan.tops[origin] = discard_at(game, plan.seat, origin, plan.taken[origin])
    return card


@inline
def plan_discard(plan: Struct, card: int, pile: int) -> None:
    plan.hand[card] -= 1
    plan.tops[pile] = card
    plan.taken[pile] -= 1


@inline
def wild_cards(plan: Struct) -> int:
    count = plan.hand[WILD] + 0
    for pile in range(PILES):
        count += plan.tops[pile] == WILD
    return count


@inline
def uncover(game: Struct, plan: Struct, number: int) -> bool:
    """Take that number off the top of a discard pile, if it lies on one."""
    origin = -1
    for pile in range(PILES):
        origin = pile if plan.tops[pile] == number else origin
    if origin >= 0:
        plan.taken[origin] += 1
        plan.tops[origin] = discard_at(game, plan.seat, origin, plan.taken[origin])
    return origin >= 0


@subroutine
def find_gaps(game: Struct, plan: Struct, gaps: Struct) -> None:
    """Climb each building pile with discards where they fit, else the hand, counting what is missing."""
    for number in range(SYMBOLS):
        gaps.best[number] = gaps.second[number] = FAR
    walk = local(PLAN)
    walk.seat = plan.seat
    for start in range(PILES):
        for pile in range(PILES):
            walk.tops[pile], walk.taken[pile] = plan.tops[pile], plan.taken[pile]
        number, missing = plan.heights[start] & 15, 0
        for _ in range(NUMBERS):
            gaps.second[number] = min(gaps.second[number], max(gaps.best[number], missing))
            gaps.best[number] = min(gaps.best[number], missing)
            missing += (not uncover(game, walk, number)) & (plan.hand[number] == 0)
            number = number + 1 if number + 1 < NUMBERS else 0
    gaps.best[WILD] = gaps.second[WILD] = 0


@inline
def distance(plan: Struct, card: int) -> int:
    """The fewest cards that must be played, by anyone, before `card` can be."""
    nearest = FAR
    for pile in range(PILES):
        steps = card - plan.heights[pile]
        nearest = min(nearest, steps + NUMBERS * (steps < 0))
    return nearest * (card < WILD)
