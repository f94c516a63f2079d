"""The `chances` encoding: a row for each legal move, with all that bears on the chance of winning after it.

A row tells nothing of the position before its move, so a network must judge the move by where it leads.
docs/skip-bo.md describes the parts.
"""

import math

import numpy as np

from golf_env.compiled import Struct, inline, local, struct_at, subroutine
from golf_env.compiled.bits import count_bits, nth_bit
from golf_env.compiled.lanes import bits_at, counting, lane, total
from golf_env.compiled.transfers import store
from golf_env.games.encoding import Array, Layout, offsets, put
from golf_env.games.kernels import is_legal, next_seat
from golf_env.games.skipbo.core.moves import stock_top
from golf_env.games.skipbo.core.state import NUMBERS, PASS, STOCK, WILD
from golf_env.games.skipbo.encodings import afterstates
from golf_env.games.skipbo.encodings.features import unseen_copies
from golf_env.games.skipbo.planning.reach import PLAN, begin_plan, distance, wild_cards
from golf_env.games.skipbo.planning.threats import SAFETY, find_safety, threat
from golf_env.games.skipbo.planning.turns import STOP, TURN, explore_turn
from golf_env.games.skipbo.rules import CARDS, HAND, PILES
from golf_env.plumbing.arrays import Floats

_OWN = offsets(
    "in_use odds card_worth stock stock_low hand_wilds threat later_threat numbers runs_2 runs_3 runs_4"
)
_TABLE = offsets("wild_chance draw_pile waiting next_stock next_low next_hand later_stock later_low")
_STOP = offsets("stock empties wilds threat later_threat hand discards distance")
# What each number of a stop is worth to four aims: the stock card, a new hand, blocking, and all in measure.
_AIMS = np.array(
    [
        [100, 5, 8, -4, -1, -1, 0.2, 0],
        [20, 100, 8, -4, -1, -1, 0.2, -0.5],
        [3, 1, 3, -30, -3, -0.5, 0.1, -0.2],
        [10, 4, 8, -7, -2, -1.5, 0.6, -1],
    ],
    np.float32,
)

# The stock and each discard may fit every building pile, and so may two cards in hand. Any can be discarded.
_MOST_PLAYS = PILES * (1 + PILES + 2)
_MOST_MOVES = _MOST_PLAYS + PILES * HAND
_PER_STOP = len(_STOP)
_PER_TABLE, _PER_AIMS = len(_TABLE) + afterstates.PER_ORDER, len(_AIMS) * _PER_STOP
_AT_TABLE = len(_OWN)
_AT_MOVE = _AT_TABLE + _PER_TABLE
_AT_CIRCLES = _AT_MOVE + afterstates.PER_ROW
_AT_AIMS = _AT_CIRCLES + 2 * NUMBERS
_WIDTH, _AT_ORDER = _AT_AIMS + _PER_AIMS, len(_TABLE)
LAYOUT = Layout(legal_moves=(_MOST_MOVES, _WIDTH))

_PACE, _DECIDED = 2.2, 14.0
_ALL_NUMBERS = (1 << NUMBERS) - 1
_SCRATCH = np.dtype(
    [
        ("table", "f4", _PER_TABLE),
        ("race", "f4", afterstates.PER_RACE),
        ("stop", "f4", _PER_STOP),
        ("merits", "f4", (_MOST_PLAYS, len(_AIMS))),
    ]
)


def holds_back(rows: Array) -> Array:
    """1 for each of these rows whose move ends the turn although the stock card could be played."""
    ends_turn, fits = rows[:, _AT_MOVE + afterstates.ENDS_TURN], rows[:, _AT_MOVE + afterstates.STOCK_FITS]
    return ends_turn * fits * (rows[:, _AT_TABLE + _TABLE.waiting] == 0)


@inline
def _pace(stock: int) -> float:
    """Luck grows with the root of a race's length, so log-odds go with the roots of the stock sizes."""
    return -_PACE * math.sqrt(stock + 1)


@subroutine
def _write_table(rules: Struct, game: Struct, seat: int, out: Floats) -> float:
    """What no move changes. Returns the pace of all the other seats together."""
    unseen, rival, plan = unseen_copies(rules, game, seat), next_seat(rules, seat), local(PLAN)
    odds, shortest = 0.0, CARDS
    for other in range(rules.players):
        if other != seat:
            odds += math.exp(_pace(game.stock_sizes[other]))
            shortest = shortest if other == rival else min(shortest, game.stock_sizes[other])
    put(out, _TABLE.wild_chance, lane(unseen, WILD) * 3 / max(total(unseen), 1))
    put(out, _TABLE.draw_pile, (CARDS - game.draw) / CARDS)
    put(out, _TABLE.waiting, (seat - game.player) % rules.players)
    afterstates.write_stock(game.stock_sizes[rival], out, _TABLE.next_stock)
    put(out, _TABLE.next_hand, game.hand_sizes[rival] / HAND)
    afterstates.write_stock(shortest, out, _TABLE.later_stock)
    begin_plan(game, rival, False, plan)
    afterstates.write_order(game, plan, out, _AT_ORDER)
    return math.log(odds)


@inline
def _turned(numbers: int, first: int) -> int:
    """A set of numbers, as bits that start from `first` and go round."""
    return (numbers >> first | numbers << NUMBERS - first) & _ALL_NUMBERS


@inline
def _write_numbers(plan: Struct, reachable: int, target: int, out: Floats) -> None:
    """The numbers that the seat has to hand: their runs, and how they and the piles lie to its stock card."""
    numbers, heights = reachable & _ALL_NUMBERS, 0
    for card in range(NUMBERS):
        numbers |= (plan.hand[card] > 0) << card
    for pile in range(PILES):
        heights |= 1 << plan.heights[pile]
    runs = numbers
    for length in range(4):
        runs &= _turned(numbers, length)
        put(out, _OWN.numbers + length, count_bits(runs) / 4)
    if target < WILD:
        store(out, _AT_CIRCLES, NUMBERS, bits_at(_turned(numbers, target), counting()))
        store(out, _AT_CIRCLES + NUMBERS, NUMBERS, bits_at(_turned(heights, target), counting()))


@subroutine
def _write_aims(game: Struct, safety: Struct, scratch: Struct, out: Floats) -> None:
    """For each play and each aim, the best stop that the play leads on to."""
    turn, facts, target = local(TURN), scratch.stop, stock_top(game, game.player)
    explore_turn(game, turn)
    scratch.merits[:] = -np.inf
    stock_plays = count_bits(game.legal[0] & (1 << PILES) - 1)
    for index in range(1, turn.count):
        stop, discards = struct_at(turn.stops, index, STOP), game.edges[game.player, PILES] + 0
        for pile in range(PILES):
            discards -= stop.taken[pile]
        put(facts, _STOP.stock, stop.played_stock)
        put(facts, _STOP.empties, stop.in_hand == 0 < game.hand_sizes[game.player])
        put(facts, _STOP.wilds, wild_cards(stop) / 2)
        put(facts, _STOP.threat, threat(safety.next, stop))
        put(facts, _STOP.later_threat, threat(safety.later, stop))
        put(facts, _STOP.hand, (stop.in_hand - stop.hand[WILD]) / 3)
        put(facts, _STOP.discards, -min(discards, 30) / 5)
        put(facts, _STOP.distance, (not stop.played_stock) * distance(stop, target) / 6)
        for aim in range(len(_AIMS)):
            merit = np.float32(0)
            for fact in range(_PER_STOP):
                merit += _AIMS[aim, fact] * facts[fact]
            for skip in range(count_bits(stop.firsts)):
                row = nth_bit(stop.firsts, skip)
                if merit > scratch.merits[row, aim]:
                    scratch.merits[row, aim], at = merit, row * _WIDTH + _AT_AIMS + aim * _PER_STOP
                    for fact in range(_PER_STOP):
                        put(out, at + fact, facts[fact])
                    # Where the play is the stock card itself, the odds have counted it.
                    put(out, at + _STOP.stock, stop.played_stock and row >= stock_plays)


@subroutine
def encode_chances(rules: Struct, game: Struct, observer: int, out: Floats) -> None:
    out[:] = 0
    seat, scratch, safety, plan = observer + 0, local(_SCRATCH), local(SAFETY), local(PLAN)
    others, rival = _write_table(rules, game, seat, scratch.table), next_seat(rules, seat)
    find_safety(rules, game, seat, safety)
    begin_plan(game, rival, False, plan)
    afterstates.write_race(game, plan, stock_top(game, rival), scratch.race, 0)
    to_act, at = seat == game.player and not game.over, 0
    for action in range(PASS + 1):
        if is_legal(game, action) if to_act else action == PASS:
            row, from_stock = out[at:], action // PILES == STOCK
            reachable = afterstates.write_move(rules, game, seat, action, scratch.race, plan, row[_AT_MOVE:])
            stock = game.stock_sizes[seat] - from_stock
            put(row, _OWN.in_use, 1)
            if stock == 0 or game.over:
                put(row, _OWN.odds, _DECIDED if stock == 0 else -_DECIDED)
            else:
                put(row, _OWN.odds, min(max(_pace(stock) - others, -_DECIDED), _DECIDED))
                put(row, _OWN.card_worth, _pace(stock - 1) - _pace(stock))
            afterstates.write_stock(stock, row, _OWN.stock)
            put(row, _OWN.hand_wilds, plan.hand[WILD] / 2)
            put(row, _OWN.threat, threat(safety.next, plan))
            put(row, _OWN.later_threat, threat(safety.later, plan))
            for index in range(_PER_TABLE):
                put(row, _AT_TABLE + index, scratch.table[index])
            _write_numbers(plan, reachable, WILD if from_stock else stock_top(game, seat), row)
            at += _WIDTH
    if to_act:
        _write_aims(game, safety, scratch, out)
