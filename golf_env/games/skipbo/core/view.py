"""What a seat knows as a plain value, and back from that to a state."""

from collections import Counter
from dataclasses import InitVar, dataclass
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np

from golf_env.compiled import kernel, struct_in
from golf_env.games.base import Rules, check_view, legal_actions
from golf_env.games.cards import cards_left, rank_indices
from golf_env.games.skipbo.core.moves import find_legal
from golf_env.games.skipbo.core.state import GAME, NUMBERS, SYMBOLS
from golf_env.games.skipbo.rules import CARDS, HAND, PACK, PILES, SkipBoRules
from golf_env.plumbing.arrays import Bytes
from golf_env.plumbing.errors import InputError

Pile = tuple[str, ...]  # bottom first

_RANKS = tuple(PACK)
_WHOLE_PACK = rank_indices(list(Counter(PACK).elements()), _RANKS)


@dataclass(frozen=True)
class SkipBoView:
    """Ranks are `1` to `12` and `S`, whichever faces are shown."""

    seat: int
    player: int
    hand: tuple[str, ...]  # sorted
    hand_sizes: tuple[int, ...]
    stock_tops: tuple[str | None, ...]  # None for an empty stock pile
    stock_sizes: tuple[int, ...]
    discards: tuple[tuple[Pile, ...], ...]
    building: tuple[Pile, ...]
    set_aside: tuple[str, ...]  # sorted
    draw_size: int
    hole: int  # rounds finished
    turn: int  # turns finished in this round, by all players together
    totals: tuple[int, ...]
    over: bool
    legal_actions: tuple[int, ...]
    reshuffled: tuple[str, ...] = ()  # sorted: the cards set aside that the draw pile was made of, if it was
    rules: InitVar[Rules | None] = None  # of its game, for an agent to play by. It is no field

    def __post_init__(self, rules: Rules | None) -> None:
        object.__setattr__(self, "rules", rules)


def named(cards: Any) -> tuple[str, ...]:
    return tuple([_RANKS[card] for card in cards.tolist()])


def _sorted_ranks(copies: Any) -> tuple[str, ...]:
    return named(np.arange(SYMBOLS).repeat(copies))


def read_view(rules: SkipBoRules, game: Any, seat: int) -> SkipBoView:
    seats, player = range(rules.players), int(game["player"])
    sizes, edges = game["stock_sizes"][: rules.players].tolist(), game["edges"].tolist()
    reshuffled = game["shuffles"] > 1 and game["draw"] < CARDS
    return SkipBoView(
        seat=seat,
        player=player,
        hand=_sorted_ranks(game["hands"][seat]),
        hand_sizes=tuple(game["hand_sizes"][: rules.players].tolist()),
        stock_tops=tuple(_RANKS[game["stocks"][s, sizes[s] - 1]] if sizes[s] else None for s in seats),
        stock_sizes=tuple(sizes),
        discards=tuple(tuple(named(game["discards"][s, a:b]) for a, b in pairwise(edges[s])) for s in seats),
        building=tuple(named(game["building"][pile, :height]) for pile, height in enumerate(game["heights"])),
        set_aside=_sorted_ranks(game["set_aside"]),
        draw_size=CARDS - int(game["draw"]),
        hole=int(game["hole"]),
        turn=int(game["turn"]),
        totals=tuple(game["totals"][: rules.players].tolist()),
        over=bool(game["over"]),
        legal_actions=tuple(legal_actions(game)) if player == seat else (),
        reshuffled=named(np.sort(game["pile"][game["shuffle_start"] :])) if reshuffled else (),
        rules=rules,
    )


def write_view(rules: SkipBoRules, view: SkipBoView, game: Any) -> None:
    """Fill a zeroed state from a view, up to `derive_the_rest`."""
    _check_fits(rules, view)

    def cards(ranks: Any) -> list[int]:
        return rank_indices(list(ranks), _RANKS)

    def by_rank(held: list[int]) -> Any:
        return np.bincount(np.array(held, int), minlength=SYMBOLS)

    shown = cards(chain(view.set_aside, *view.building, *chain(*view.discards)))
    hidden = cards_left(_WHOLE_PACK, shown + cards(view.hand) + cards(filter(None, view.stock_tops)), _RANKS)
    buried = sum(max(size - 1, 0) for size in view.stock_sizes)
    check_view(number_of_cards=len(hidden) == view.draw_size + sum(view.hand_sizes) - len(view.hand) + buried)
    if recycled := cards(view.reshuffled):  # the cards at the front are left for the draw pile
        may_be_drawn = list((Counter(recycled) & Counter(hidden)).elements())
        hidden = may_be_drawn + cards_left(hidden, may_be_drawn, _RANKS)

    def deal(count: int) -> list[int]:
        return [hidden.pop() for _ in range(count)]

    for seat, piles in enumerate(view.discards):
        top, size = view.stock_tops[seat], view.stock_sizes[seat]
        game["hands"][seat] = by_rank(cards(view.hand) if seat == view.seat else deal(view.hand_sizes[seat]))
        game["stocks"][seat, :size] = deal(size - 1) + cards([top] if top else [])
        game["edges"][seat] = list(accumulate(map(len, piles), initial=0))
        game["discards"][seat, : game["edges"][seat, -1]] = cards(chain(*piles))
    for index, pile in enumerate(view.building):
        game["building"][index, : len(pile)], game["heights"][index] = cards(pile), len(pile)
    game["draw"], game["pile"][CARDS - len(hidden) :] = CARDS - len(hidden), hidden
    game["shown"], game["set_aside"] = by_rank(shown), by_rank(cards(view.set_aside))
    for name in ("hand_sizes", "stock_sizes", "totals"):
        game[name][: rules.players] = getattr(view, name)
    for name in ("player", "hole", "turn", "over"):
        game[name] = getattr(view, name)
    game["shuffles"] = 1 + bool(recycled)
    if recycled:
        game["shuffle_start"] = start = CARDS - len(recycled)
        game["pile"][start : game["draw"]] = cards_left(recycled, hidden, _RANKS)


def _check_fits(rules: SkipBoRules, view: SkipBoView) -> None:
    if not isinstance(view, SkipBoView):
        raise InputError(f"Expected a Skip-Bo view, not {type(view).__name__}.")
    by_seat = (view.hand_sizes, view.stock_tops, view.stock_sizes, view.discards, view.totals)
    stocks = zip(view.stock_tops, view.stock_sizes, strict=False)
    piles = (view.building, *view.discards)
    check_view(
        players={*map(len, by_seat)} == {rules.players}
        and {view.seat, view.player} <= {*range(rules.players)},
        piles={*map(len, piles)} == {PILES} and all(len(pile) <= NUMBERS for pile in view.building),
        hands=all(0 <= size <= HAND for size in view.hand_sizes),
        counters=all(0 <= count < 2**30 for count in (view.hole, view.turn, *view.totals)),
        stock_piles=all(
            0 <= size <= rules.stock_cards and (top is None) == (size == 0) for top, size in stocks
        ),
    )


@kernel
def derive_the_rest(packed: Bytes, state: Bytes) -> None:
    find_legal(struct_in(state, GAME))
