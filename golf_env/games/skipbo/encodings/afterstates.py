"""The `afterstates` encoding: a row for the position that each move leads to, before any card is seen.

It names no ranks, only how near each player is to their stock card and what they have to work with.
docs/skip-bo.md describes each slice.
"""

from golf_env.compiled import Struct, inline, local, subroutine
from golf_env.compiled.bits import count_bits
from golf_env.compiled.lanes import counting, equal, lane, larger, total
from golf_env.compiled.transfers import load, store
from golf_env.games.encoding import Layout, offsets, put
from golf_env.games.kernels import is_legal, next_seat
from golf_env.games.skipbo.core.moves import discard_at, stock_top
from golf_env.games.skipbo.core.state import DISCARDING, FROM_HAND, NONE, NUMBERS, PASS, STOCK, WILD
from golf_env.games.skipbo.encodings.features import unseen_copies
from golf_env.games.skipbo.planning import reach
from golf_env.games.skipbo.rules import CARDS, HAND, PILES, SkipBoRules
from golf_env.plumbing.arrays import Floats

_TABLE = offsets("wild_chance draw_pile turn to_act")
_SEAT = offsets("stock stock_low hand")
_MOVE = offsets(
    "in_use from_stock wins from_hand empties_hand ends_turn wild on_same on_next_up step "
    "covered_distance covered_in_hand distance pile_size below_target"
)
_RACE = offsets(
    "in_reach short_1 short_2 short_3 gap second_gap distance playable wild_target free_numbers "
    "numbers_in_reach numbers_near all_gaps wilds"
)
_CARDS = offsets("size duplicates on_tops runs playable stuck distance easy_discards plays_out")
_ORDER = offsets("empty cards rises falls shallow_falls tops reachable")
_PER_TABLE, _PER_SEAT, _PER_MOVE = len(_TABLE), len(_SEAT), len(_MOVE)
PER_RACE, _PER_CARDS, PER_ORDER = len(_RACE), len(_CARDS), len(_ORDER)
_OUTLOOK = 2 * PER_RACE + _PER_CARDS + PER_ORDER
PER_ROW = _PER_MOVE + _OUTLOOK
ENDS_TURN, STOCK_FITS = _MOVE.ends_turn, _PER_MOVE + PER_RACE + _RACE.playable  # places in a row


def layout(rules: SkipBoRules) -> Layout:
    return Layout(
        context=(_PER_TABLE + _PER_SEAT * rules.players + PER_ORDER,),
        now=(_OUTLOOK,),
        moves=(rules.num_actions, PER_ROW),
    )


@inline
def write_stock(size: int, out: Floats, at: int) -> None:
    put(out, at, min(size, 30) / 15)
    put(out, at + 1, max(0, 1 - size / 4))


@subroutine
def write_race(game: Struct, plan: Struct, target: int, out: Floats, at: int) -> None:
    """How near a seat is to playing `target`, and to playing a stock card not yet turned up."""
    gaps, wilds = local(reach.GAPS), reach.wild_cards(plan)
    reach.find_gaps(game, plan, gaps)
    known, short = target != NONE, gaps.best[target] - wilds
    store(out, at + _RACE.in_reach, 4, equal(counting(), max(short, 0)) * known)
    put(out, at + _RACE.gap, known * min(gaps.best[target], 6) / 3)
    put(out, at + _RACE.second_gap, known * min(gaps.second[target], 6) / 3)
    put(out, at + _RACE.distance, known * reach.distance(plan, target) / 6)
    put(out, at + _RACE.playable, known and reach.distance(plan, target) == 0)
    put(out, at + _RACE.wild_target, target == WILD)
    numbers = load(gaps.best, 0, NUMBERS)
    put(out, at + _RACE.free_numbers, (total(equal(numbers, 0)) - 4) / 6)
    put(out, at + _RACE.numbers_in_reach, (total(equal(larger(numbers, wilds), wilds)) - 4) / 6)
    put(out, at + _RACE.numbers_near, (total(equal(larger(numbers, wilds + 1), wilds + 1)) - 4) / 6)
    put(out, at + _RACE.all_gaps, total(numbers) / 18)
    put(out, at + _RACE.wilds, wilds / 2)


@inline
def _write_cards(plan: Struct, out: Floats, at: int) -> None:
    """What the hand holds, and how much of it could be played out."""
    size = kinds = repeated = run = playable = nearness = spare = 0
    left = local(reach.PLAN).hand
    for card in range(NUMBERS):
        left[card] = count = plan.hand[card]
        if count:
            size, kinds = size + count, kinds + 1
            run += plan.hand[(card + 1) % NUMBERS] > 0
            nearness += reach.distance(plan, card)
            for pile in range(PILES):
                repeated += plan.tops[pile] == card
                spare += 0 <= plan.tops[pile] - card <= 1
    for pile in range(PILES):
        number = plan.heights[pile] & 15
        while left[number]:
            left[number] -= 1
            playable, number = playable + 1, (number + 1) % NUMBERS
    put(out, at + _CARDS.size, size / 3)
    put(out, at + _CARDS.duplicates, (size - kinds) / 2)
    put(out, at + _CARDS.on_tops, repeated / 2)
    put(out, at + _CARDS.runs, run / 2)
    put(out, at + _CARDS.playable, playable / 2)
    put(out, at + _CARDS.stuck, min(max(size - playable - plan.hand[WILD], 0), 3) / 2)
    put(out, at + _CARDS.distance, nearness / 12)
    put(out, at + _CARDS.easy_discards, min(spare, 2) / 2)
    put(out, at + _CARDS.plays_out, size == playable)


@subroutine
def write_order(game: Struct, plan: Struct, out: Floats, at: int) -> int:
    """How tidy the discard piles are. A pile is in order if it rises from the top down.

    Returns, as bits, the ranks down to each pile's first break.
    """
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
    put(out, at + _ORDER.empty, empty / 2)
    put(out, at + _ORDER.cards, min(cards, 30) / 10)
    put(out, at + _ORDER.rises, min(rises, 9) / 3)
    put(out, at + _ORDER.falls, min(falls, 9) / 3)
    put(out, at + _ORDER.shallow_falls, shallow_falls / 2)
    put(out, at + _ORDER.tops, count_bits(tops & ~(1 << NONE)) / 2)
    put(out, at + _ORDER.reachable, count_bits(reachable) / 4)
    return reachable


@inline
def _write_own(game: Struct, plan: Struct, target: int, out: Floats, at: int) -> int:
    write_race(game, plan, target, out, at + PER_RACE)
    _write_cards(plan, out, at + 2 * PER_RACE)
    return write_order(game, plan, out, at + 2 * PER_RACE + _PER_CARDS)


@subroutine
def write_move(
    rules: Struct, game: Struct, seat: int, action: int, now: Floats, plan: Struct, out: Floats
) -> int:
    """A row. `now` begins with the next player's race, and `plan` is left as the move leaves it.

    Returns what `write_order` does.
    """
    source, pile = action // PILES, action % PILES
    rival, target = next_seat(rules, seat), stock_top(game, seat)
    reach.begin_plan(game, seat, True, plan)
    card = under = NONE
    if source < DISCARDING:
        card = reach.plan_play(game, plan, source, pile)
        theirs = local(reach.PLAN)
        reach.begin_plan(game, rival, False, theirs)
        theirs.heights[pile] = plan.heights[pile]
        write_race(game, theirs, stock_top(game, rival), out, _PER_MOVE)
    else:
        store(out, _PER_MOVE, PER_RACE, load(now, 0, PER_RACE))
        if action != PASS:
            card, under = source - DISCARDING, plan.tops[pile] + 0
            reach.plan_discard(plan, card, pile)
    reachable = _write_own(game, plan, NONE if source == STOCK else target, out, _PER_MOVE)

    from_hand, step = FROM_HAND <= source < DISCARDING, (under - card) % NUMBERS
    on_number, ends_turn = under < WILD and card < WILD, source >= DISCARDING
    put(out, _MOVE.in_use, 1)
    put(out, _MOVE.from_stock, source == STOCK)
    put(out, _MOVE.wins, source == STOCK and game.stock_sizes[seat] == 1)
    put(out, _MOVE.from_hand, from_hand)
    put(out, _MOVE.empties_hand, from_hand and game.hand_sizes[seat] == 1)
    put(out, _MOVE.ends_turn, ends_turn)
    put(out, _MOVE.wild, card == WILD)
    put(out, _MOVE.on_same, on_number and step == 0)
    put(out, _MOVE.on_next_up, on_number and step == 1)
    put(out, _MOVE.step, on_number * step / 6)
    put(out, _MOVE.covered_distance, on_number * reach.distance(plan, under) / 6)
    put(out, _MOVE.covered_in_hand, on_number and plan.hand[under] > 0)
    pile_size = game.edges[seat, pile + 1] - game.edges[seat, pile]
    put(out, _MOVE.distance, ends_turn * reach.distance(plan, card) / 6)
    put(out, _MOVE.pile_size, ends_turn * min(pile_size, 9) / 3)
    numbered = ends_turn and card < WILD and target < WILD
    put(out, _MOVE.below_target, numbered * ((target - card) % NUMBERS) / 6)
    return reachable


@subroutine
def encode_afterstates(rules: Struct, game: Struct, observer: int, out: Floats) -> None:
    out[:] = 0
    unseen, rival, plan = unseen_copies(rules, game, observer), next_seat(rules, observer), local(reach.PLAN)
    put(out, _TABLE.wild_chance, lane(unseen, WILD) * 3 / max(total(unseen), 1))
    put(out, _TABLE.draw_pile, (CARDS - game.draw) / CARDS)
    put(out, _TABLE.turn, game.turn / (rules.max_turns * rules.players))
    put(out, _TABLE.to_act, game.player == observer)
    at = _PER_TABLE
    for order in range(rules.players):
        seat = (observer + order) % rules.players
        write_stock(game.stock_sizes[seat], out, at + _SEAT.stock)
        put(out, at + _SEAT.hand, game.hand_sizes[seat] / HAND)
        at += _PER_SEAT
    reach.begin_plan(game, rival, False, plan)
    write_order(game, plan, out, at)
    now = out[at + PER_ORDER :]
    write_race(game, plan, stock_top(game, rival), now, 0)
    reach.begin_plan(game, observer, True, plan)
    _write_own(game, plan, stock_top(game, observer), now, 0)
    for action in range(rules.actions * (observer == game.player)):
        if is_legal(game, action):
            write_move(rules, game, observer, action, now, plan, now[_OUTLOOK + action * PER_ROW :])
