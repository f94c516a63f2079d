"""Every place that the player can get to in this turn, before a new card is seen."""

import numpy as np

from golf_env.compiled import Struct, inline, struct_at, subroutine
from golf_env.games.kernels import is_legal
from golf_env.games.rng import stream
from golf_env.games.skipbo.core.moves import stock_top
from golf_env.games.skipbo.core.state import DISCARDING, FROM_HAND, STOCK, WILD
from golf_env.games.skipbo.planning.chains import NO_MOVE, WAYS, way_on
from golf_env.games.skipbo.planning.reach import PLAN, begin_plan, plan_play
from golf_env.games.skipbo.rules import PILES

_MOST_STOPS, _SLOTS = 255, 512

# A plan, after some plays.
STOP = np.dtype(
    [
        ("key", "u8"),  # a sum, so that the same cards played in another order are recognised
        ("firsts", "i8"),  # the legal plays that lead here, as bits, in the order of their actions
        ("in_hand", "i1"),
        ("played_stock", "?"),
        *PLAN.descr,  # not first, or Numba would take PLAN for a base class, which it warns of
    ],
    align=True,
)
# `slots` is a hash table of indices into `stops`. Stop 0 is the position itself.
TURN = np.dtype([("stops", "u1", (_MOST_STOPS, STOP.itemsize)), ("slots", "u1", _SLOTS), ("count", "i8")])


@subroutine
def _go_on(game: Struct, turn: Struct, index: int, action: int, firsts: int) -> None:
    source, pile, before = action // PILES, action % PILES, struct_at(turn.stops, index, STOP)
    height = before.heights[pile] + 0
    key = before.key + stream(np.uint64(0), source) + stream(np.uint64(1), height)
    slot = np.int64(key % np.uint64(_SLOTS))
    while turn.slots[slot] and struct_at(turn.stops, turn.slots[slot] + 0, STOP).key != key:
        slot = (slot + 1) % _SLOTS
    if turn.slots[slot]:
        struct_at(turn.stops, turn.slots[slot] + 0, STOP).firsts |= firsts
    elif turn.count < _MOST_STOPS:
        for byte in range(turn.stops.shape[1]):
            turn.stops[turn.count, byte] = turn.stops[index, byte]
        stop = struct_at(turn.stops, turn.count, STOP)
        plan_play(game, stop, source, pile)
        stop.in_hand -= source >= FROM_HAND
        stop.played_stock |= source == STOCK
        stop.key, stop.firsts = key, firsts
        turn.slots[slot] = turn.count
        turn.count += 1


@inline
def explore_turn(game: Struct, turn: Struct) -> None:
    """Breadth first, so that all the ways to a stop are known before it is left. The longest may be cut."""
    start, target, first = struct_at(turn.stops, 0, STOP), stock_top(game, game.player), 1
    begin_plan(game, game.player, True, start)
    start.in_hand, start.played_stock, start.key = game.hand_sizes[game.player], False, 0
    turn.slots[:], turn.count = 0, 1
    for action in range(PILES * DISCARDING):
        if is_legal(game, action):
            _go_on(game, turn, 0, action, first)
            first <<= 1
    index = 1
    while index < turn.count < _MOST_STOPS:
        stop = struct_at(turn.stops, index, STOP)
        for choice in range(WAYS):
            action = way_on(stop, choice)
            if action != NO_MOVE:
                _go_on(game, turn, index, action, stop.firsts)
        for pile in range(PILES * (not stop.played_stock)):
            if target == WILD or target == stop.heights[pile]:
                _go_on(game, turn, index, PILES * STOCK + pile, stop.firsts)
        index += 1
