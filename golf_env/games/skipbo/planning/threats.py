"""How likely the other seats are to play their stock cards, wherever the building piles are left."""

import numpy as np

from golf_env.compiled import Struct, inline, local, subroutine
from golf_env.games.skipbo.core.moves import stock_top
from golf_env.games.skipbo.core.state import NUMBERS, SYMBOLS, WILD
from golf_env.games.skipbo.planning.reach import PLAN, begin_plan, uncover, wild_cards
from golf_env.games.skipbo.rules import PILES

# By the height of a building pile, the chance that it is of no use: to the next player, and to all the rest.
SAFETY = np.dtype([("next", "f4", SYMBOLS), ("later", "f4", SYMBOLS)])
# By the cards that a seat's discards leave it short of its stock card, a rough chance that its hand fails it.
_FAILS = np.array([0, 0.4, 0.7, 0.88, 0.96, 0.99, 1], np.float32)


@subroutine
def find_safety(rules: Struct, game: Struct, seat: int, safety: Struct) -> None:
    safety.next[:] = safety.later[:] = 1
    plan = local(PLAN)
    for order in range(1, rules.players):
        rival, table = (seat + order) % rules.players, safety.next if order == 1 else safety.later
        target = stock_top(game, rival)
        for height in range(NUMBERS):
            begin_plan(game, rival, False, plan)
            short, number = -wild_cards(plan), height
            while target < WILD and number != target and short < len(_FAILS) - 1:
                short += not uncover(game, plan, number)
                number = number + 1 if number + 1 < NUMBERS else 0
            table[height] *= _FAILS[max(short, 0)]


@inline
def threat(table: Struct, plan: Struct) -> float:
    """The chance that a building pile serves, from one of SAFETY's tables. Piles of one height count once."""
    safe, counted = 1.0, 0
    for pile in range(PILES):
        height = plan.heights[pile] & 15
        safe *= 1 if counted >> height & 1 else table[height]
        counted |= 1 << height
    return 1 - safe
