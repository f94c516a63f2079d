"""The `afterstates` encoding: a row for the position that each move leads to, before any card is seen.

It names no ranks, only how near each player is to their stock card and what they have to work with.
docs/skip-bo.md describes each slice.
"""

from golf_env.arrays import Floats
from golf_env.compiled import Struct, inline, local
from golf_env.compiled.bits import count_bits
from golf_env.compiled.lanes import counting, equal, lane, larger, total
from golf_env.compiled.transfers import load, store
from golf_env.games.encoding import Layout
from golf_env.games.kernels import is_legal, put
from golf_env.games.skipbo.core.moves import discard_at, next_seat, stock_top
from golf_env.games.skipbo.core.state import DISCARDING, FROM_HAND, NONE, NUMBERS, PASS, STOCK, WILD
from golf_env.games.skipbo.encodings.features import unseen_copies
from golf_env.games.skipbo.planning.reach import (
    GAPS,
    PLAN,
    begin_plan,
    distance,
    find_gaps,
    plan_discard,
    plan_play,
    wild_cards,
)
from golf_env.games.skipbo.rules import CARDS, HAND, PILES, SkipBoRules

_MOVE, _RACE, _CARDS, _ORDER = 15, 14, 9, 7
_OUTLOOK = 2 * _RACE + _CARDS + _ORDER
_TABLE, _PER_SEAT = 4, 3


def layout(rules: SkipBoRules) -> Layout:
    return Layout(
        context=(_TABLE + _PER_SEAT * rules.players + _ORDER,),
        now=(_OUTLOOK,),
        moves=(rules.num_actions, _MOVE + _OUTLOOK),
    )


@inline
def _write_race(game: Struct, plan: Struct, target: int, out: Floats, at: int) -> None:
    """How near a seat is to playing `target`, and to playing a stock card not yet turned up."""
    gaps, wilds = local(GAPS), wild_cards(plan)
    find_gaps(game, plan, gaps)
    known, short = target != NONE, gaps.best[target] - wilds
    store(out, at, 4, equal(counting(), max(short, 0)) * known)
    put(out, at + 4, known * min(gaps.best[target], 6) / 3)
    put(out, at + 5, known * min(gaps.second[target], 6) / 3)
    put(out, at + 6, known * distance(plan, target) / 6)
    put(out, at + 7, known and distance(plan, target) == 0)
    put(out, at + 8, target == WILD)
    numbers = load(gaps.best, 0, NUMBERS)
    put(out, at + 9, (total(equal(numbers, 0)) - 4) / 6)
    put(out, at + 10, (total(equal(larger(numbers, wilds), wilds)) - 4) / 6)
    put(out, at + 11, (total(equal(larger(numbers, wilds + 1), wilds + 1)) - 4) / 6)
    put(out, at + 12, total(numbers) / 18)
    put(out, at + 13, wilds / 2)


@inline
def _write_cards(plan: Struct, out: Floats, at: int) -> None:
    """What the hand holds, and how much of it could be played out."""
    size = kinds = repeated = run = playable = nearness = spare = 0
    left = local(PLAN).hand
    for card in range(NUMBERS):
        left[card] = count = plan.hand[card]
        if count:
            size, kinds = size + count, kinds + 1
            run += plan.hand[(card + 1) % NUMBERS] > 0
            nearness += distance(plan, card)
            for pile in range(PILES):
                repeated += plan.tops[pile] == card
                spare += 0 <= plan.tops[pile] - card <= 1
    for pile in range(PILES):
        number = plan.heights[pile] & 15
        while left[number]:
            left[number] -= 1
            playable, number = playable + 1, (number + 1) % NUMBERS
    put(out, at, size / 3)
    put(out, at + 1, (size - kinds) / 2)
    put(out, at + 2, repeated / 2)
    put(out, at + 3, run / 2)
    put(out, at + 4, playable / 2)
    put(out, at + 5, min(max(size - playable - plan.hand[WILD], 0), 3) / 2)
    put(out, at + 6, nearness / 12)
    put(out, at + 7, min(spare, 2) / 2)
    put(out, at + 8, size == playable)


@inline
def _write_order(game: Struct, plan: Struct, out: Floats, at: int) -> None:
    """How tidy the discard piles are. A pile is in order if it rises from the top down."""
    empty = cards = rises = falls = shallow_falls = tops = reachable = 0
    for pile in range(PILES):
        above, depth, in_order = plan.tops[pile] + 0, 1, True
        empty += above == NONE
        tops |= 1 << above
        while above != NONE:
            card = discard_at(game, plan.seat, pile, plan.taken[pile] + depth)
            reachable |= in_order << above
            if card != NONE and above != WILD:
                step = (card - above) % NUMBERS if card != WILD else NUMBERS
                rises += 1 < step <= 3
                falls += step > 3
                shallow_falls += step > 3 and in_order
                in_order &= step <= 1
            above, depth, cards = card + 0, depth + 1, cards + 1
    put(out, at, empty / 2)
    put(out, at + 1, min(cards, 30) / 10)
    put(out, at + 2, min(rises, 9) / 3)
    put(out, at + 3, min(falls, 9) / 3)
    put(out, at + 4, shallow_falls / 2)
    put(out, at + 5, count_bits(tops & ~(1 << NONE)) / 2)
    put(out, at + 6, count_bits(reachable) / 4)


@inline
def _write_own(game: Struct, plan: Struct, target: int, out: Floats, at: int) -> None:
    _write_race(game, plan, target, out, at + _RACE)
    _write_cards(plan, out, at + 2 * _RACE)
    _write_order(game, plan, out, at + 2 * _RACE + _CARDS)


@inline
def _write_move(rules: Struct, game: Struct, action: int, now: Floats, out: Floats) -> None:
    seat, source, pile, plan = game.player + 0, action // PILES, action % PILES, local(PLAN)
    rival, target = next_seat(rules, seat), stock_top(game, seat)
    begin_plan(game, seat, True, plan)
    card = under = NONE
    if source < DISCARDING:
        card = plan_play(game, plan, source, pile)
        theirs = local(PLAN)
        begin_plan(game, rival, False, theirs)
        theirs.heights[pile] = plan.heights[pile]
        _write_race(game, theirs, stock_top(game, rival), out, _MOVE)
    else:
        store(out, _MOVE, _RACE, load(now, 0, _RACE))
        if action != PASS:
            card, under = source - DISCARDING, plan.tops[pile] + 0
            plan_discard(plan, card, pile)
    _write_own(game, plan, NONE if source == STOCK else target, out, _MOVE)

    from_hand, step = FROM_HAND <= source < DISCARDING, (under - card) % NUMBERS
    on_number = under < WILD and card < WILD
    put(out, 0, 1)
    put(out, 1, source == STOCK)
    put(out, 2, source == STOCK and game.stock_sizes[seat] == 1)
    put(out, 3, from_hand)
    put(out, 4, from_hand and game.hand_sizes[seat] == 1)
    put(out, 5, source >= DISCARDING)
    put(out, 6, card == WILD)
    put(out, 7, on_number and step == 0)
    put(out, 8, on_number and step == 1)
    put(out, 9, on_number * step / 6)
    put(out, 10, on_number * distance(plan, under) / 6)
    put(out, 11, on_number and plan.hand[under] > 0)
    put(out, 12, (source >= DISCARDING) * distance(plan, card) / 6)
    put(out, 13, (source >= DISCARDING) * min(game.edges[seat, pile + 1] - game.edges[seat, pile], 9) / 3)
    put(out, 14, (source >= DISCARDING and card < WILD and target < WILD) * ((target - card) % NUMBERS) / 6)


@inline
def encode_afterstates(rules: Struct, game: Struct, observer: int, out: Floats) -> None:
    out[:] = 0
    unseen, rival, plan = unseen_copies(rules, game, observer), next_seat(rules, observer + 0), local(PLAN)
    put(out, 0, lane(unseen, WILD) * 3 / max(total(unseen), 1))
    put(out, 1, (CARDS - game.draw) / CARDS)
    put(out, 2, game.turn / (rules.max_turns * rules.players))
    put(out, 3, game.player == observer)
    at = _TABLE
    for order in range(rules.players):
        seat = (observer + order) % rules.players
        put(out, at, min(game.stock_sizes[seat], 30) / 15)
        put(out, at + 1, max(0, 1 - game.stock_sizes[seat] / 4))
        put(out, at + 2, game.hand_sizes[seat] / HAND)
        at += _PER_SEAT
    begin_plan(game, rival, False, plan)
    _write_order(game, plan, out, at)
    now = out[at + _ORDER :]
    _write_race(game, plan, stock_top(game, rival), now, 0)
    begin_plan(game, observer, True, plan)
    _write_own(game, plan, stock_top(game, observer), now, 0)
    for action in range(rules.actions * (observer == game.player)):
        if is_legal(game, action):
            _write_move(rules, game, action, now, now[_OUTLOOK + action * (_MOVE + _OUTLOOK) :])
