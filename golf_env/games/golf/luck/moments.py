"""A game in which chance moves like a player, and deals a card only when somebody first sees it.

Until then its place holds any card that could lie there. The engine makes every move.
"""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from golf_env.compiled import kernel, local, struct_in
from golf_env.games.base import Engine, legal_actions
from golf_env.games.golf.core.moves import ends_hole
from golf_env.games.golf.core.state import GAME, MAX_CELLS, OWNER, RULES, SYMBOLS, UNKNOWN
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.luck.unseen import NOTHING, POOL, STOCK_TOP, count_candidates, force, revealed_place
from golf_env.games.kernels import HOLE_ENDED, OVER, PLAYER_BITS, SHUFFLE_DUE, pay_one
from golf_env.plumbing.arrays import Bytes, Indices
from golf_env.plumbing.errors import IllegalAction

CHANCE, FINISHED = -1, -4  # in place of a seat to act, as OpenSpiel numbers them
_KEPT = 2**16  # moments, since solvers walk one small tree again and again


@kernel
def _find_places(packed: Bytes, state: Bytes, action: int, places: Indices) -> int:
    """Write where the cards lie that `action` shows for the first time, and return how many."""
    rules, game, count = struct_in(packed, RULES), struct_in(state, GAME), 0
    if not ends_hole(rules, game, action):
        places[0] = revealed_place(rules, game, action)
        return int(places[0] != NOTHING)
    for seat in range(rules.players):
        for cell in range(rules.cells):
            if game.known[seat, OWNER, cell] == UNKNOWN:
                places[count] = seat * MAX_CELLS + cell
                count += 1
    return count


@kernel
def _count_cards(packed: Bytes, state: Bytes, place: int, copies: Indices) -> None:
    pool = local(POOL)
    count_candidates(struct_in(packed, RULES), struct_in(state, GAME), place, pool)
    for card in range(SYMBOLS):
        copies[card] = pool.copies[card]


@kernel
def _fix_card(packed: Bytes, state: Bytes, place: int, card: int) -> None:
    game = struct_in(state, GAME)
    force(struct_in(packed, RULES), game, place, card)
    if place != STOCK_TOP:  # so that it is no candidate for the next place
        game.known[place // MAX_CELLS, OWNER, place % MAX_CELLS] = card


@functools.lru_cache(maxsize=64)
def shown_by_deal(engine: Engine) -> tuple[int, ...]:
    """Where in the shuffled pack lie the cards that are peeked at, and then the first discard."""
    state = Moment.fresh_state(engine)
    engine.kernels.resume_one(engine.packed, state)
    known_by = sum(engine.view(state, 0).known_by, ())
    return (*[position for position, seats in enumerate(known_by) if seats], len(known_by))


def describe_step(engine: Engine, player: int, step: int) -> str:
    return f"deal {engine.rules.ranks[step]}" if player == CHANCE else engine.describe_action(step)


class Moment:
    """A point in a game, with the way that led there. It never changes, so copies share it.

    A step is an action, or where `player` is CHANCE, a card.
    """

    def __init__(
        self,
        engine: Engine,
        state: Bytes,
        player: int,
        previous: "Moment | None" = None,
        step: int = 0,
        places: tuple[int, ...] = (),
        move: int | None = None,
    ) -> None:
        self.engine, self.state, self.player, self.previous, self.step = engine, state, player, previous, step
        self._places = places  # that chance has yet to fill
        self._move = move  # which waits for them. None in a deal
        self.news: dict[int, str] = {}  # by seat, once it has been put into words

    @staticmethod
    def fresh_state(engine: Engine) -> Bytes:
        state = np.empty(engine.state_size, np.uint8)
        engine.kernels.start_one(engine.packed, state, np.uint64(0))
        return state

    @classmethod
    def first(cls, engine: Engine, hole: int = 0, leader: int = 0, totals: Sequence[int] = ()) -> "Moment":
        """Before the deal of a hole."""
        state = cls.fresh_state(engine)
        game = engine.fields(state)
        game["hole"], game["leader"], game["totals"][: len(totals)] = hole, leader, totals
        return cls(engine, state, CHANCE, places=shown_by_deal(engine))

    def __deepcopy__(self, memo: object) -> "Moment":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        first, *later = self.trail()
        return _replay, (self.engine, first.state, first.news, [moment.step for moment in later])

    @property
    def dealing(self) -> bool:
        return self.player == CHANCE and self._move is None

    @property
    def begins_hole(self) -> bool:
        return self.dealing and len(self._places) == len(shown_by_deal(self.engine))

    @property
    def totals(self) -> list[int]:
        return self.engine.fields(self.state)["totals"][: self.engine.rules.players].tolist()

    @functools.cached_property
    def words(self) -> str:
        """The step that led here."""
        return "" if self.previous is None else describe_step(self.engine, self.previous.player, self.step)

    def trail(self) -> list["Moment"]:
        """From the first moment to this one."""
        moments = [moment := self]
        while moment.previous is not None:
            moments.append(moment := moment.previous)
        return moments[::-1]

    def view(self, seat: int) -> GolfView:
        """Not for where chance is to move: the table is then half laid."""
        return self.engine.view(self.state, seat)

    @functools.cached_property
    def steps(self) -> dict[int, float]:
        """Those that may come next. A card has its chance."""
        if self.player != CHANCE:
            return dict.fromkeys(legal_actions(self.engine.fields(self.state)), 1.0)
        if self.dealing:
            copies = np.bincount(self.engine.fields(self.state)["pile"][self._undealt()])
        else:
            copies = np.empty(SYMBOLS, np.int64)
            _count_cards(self.engine.packed, self.state, self._places[0], copies)
        counts = copies.tolist()
        return {card: count / sum(counts) for card, count in enumerate(counts) if count}

    def returns(self, reward: int) -> list[float]:
        """Each seat's rewards over the whole game, once it is over."""
        paid = np.zeros(self.engine.rules.players)
        if self.player == FINISHED:
            game = self.engine.fields(state := self.state.copy())
            game["scores"] = game["totals"]
            pay_one(self.engine.packed, state, reward, paid)
        return paid.tolist()

    @functools.lru_cache(maxsize=_KEPT)  # noqa: B019
    def after(self, step: int) -> "Moment":
        if step not in self.steps:
            raise IllegalAction(f"Action {step} is illegal. The legal actions are {list(self.steps)}.")
        engine, state, places, move = self.engine, self.state.copy(), self._places[1:], self._move
        if self.dealing:
            pile, undealt = engine.fields(state)["pile"], self._undealt()
            pile[undealt[pile[undealt] == step][0]] = pile[self._places[0]]
            pile[self._places[0]] = step
        elif self.player == CHANCE:
            _fix_card(engine.packed, state, self._places[0], step)
        else:
            found = np.empty(engine.rules.players * MAX_CELLS, np.int64)
            places, move = tuple(found[: _find_places(engine.packed, state, step, found)].tolist()), step
        if places:
            return Moment(engine, state, CHANCE, self, step, places, move)
        status = SHUFFLE_DUE if move is None else engine.kernels.play_one(engine.packed, state, move)
        if status & SHUFFLE_DUE:
            if status & HOLE_ENDED:
                return Moment(engine, state, CHANCE, self, step, shown_by_deal(engine))
            status = engine.kernels.resume_one(engine.packed, state)  # unshuffled: no order is ever seen
        return Moment(engine, state, FINISHED if status & OVER else status & PLAYER_BITS, self, step)

    def after_all(self, steps: Iterable[int]) -> "Moment":
        return functools.reduce(Moment.after, steps, self)

    def _undealt(self) -> Indices:
        dealt = list(shown_by_deal(self.engine)[: -len(self._places)])
        return np.delete(np.arange(len(self.engine.fields(self.state)["pile"])), dealt)


def _replay(engine: Engine, state: Bytes, news: dict[int, str], steps: list[int]) -> Moment:
    first = Moment(engine, state, CHANCE, places=shown_by_deal(engine))
    first.news = news
    return first.after_all(steps)
