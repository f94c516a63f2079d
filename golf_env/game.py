"""One game, a move at a time."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golf_env.games import AnyView, RulesLike, engine_for, rules_for
from golf_env.games.base import DEFAULT_ENCODING, Engine, View, actions_in, legal_actions
from golf_env.games.cards import cards_left, rank_indices
from golf_env.games.encoding import Encoding
from golf_env.games.kernels import (
    HOLE_ENDED,
    ILLEGAL,
    LEGAL_BYTES,
    OVER,
    PLAYER_BITS,
    REWARDS,
    SHUFFLE_DUE,
    pay_one,
)
from golf_env.plumbing.arrays import Bytes
from golf_env.plumbing.errors import IllegalAction, InputError, brief
from golf_env.plumbing.settings import check_seed, check_whole, choose

Observation = dict[str, NDArray[Any]]


class Game:
    """A game of any rules. Without a seed, the deals are fresh each time.

    `deck` stacks the first deal: its cards come first, and the rest follow as the seed shuffles them.
    `shuffles` dictates the order of every shuffle in turn, as read from another game's `shuffles`.
    `options` change the rules.
    """

    def __init__(
        self,
        rules: RulesLike,
        seed: int | None = None,
        *,
        deck: Iterable[Any] | None = None,
        shuffles: Iterable[Iterable[Any]] = (),
        encoding: str = DEFAULT_ENCODING,
        **options: Any,
    ) -> None:
        self.rules = rules_for(Game, rules, options)
        self.engine = engine_for(self.rules)
        self.engine.encoding(encoding)
        self.encoding = encoding
        self.seed = check_seed(seed)
        self.holes: list[list[int]] = []  # for each finished hole, each seat's score
        self.revealed: list[list[list[str]]] = []  # for each finished hole, each seat's cards
        self.history: list[tuple[int, int]] = []  # the player and the action of each move so far
        if not isinstance(shuffles, Iterable):
            raise InputError(f"Expected a list of shuffles, not {brief(shuffles)}.")
        self._script = [rank_indices(order, self.rules.ranks) for order in shuffles]
        self._orders: list[bytes] = []
        self.state = np.empty(self.engine.state_size, np.uint8)  # holds hidden cards: not for agents
        self._status = self.engine.kernels.start_one(self.engine.packed, self.state, np.uint64(self.seed))
        self._shuffle(None if deck is None else rank_indices(deck, self.rules.ranks))

    @classmethod
    def from_view(
        cls,
        rules: RulesLike,
        view: View,
        seed: int | None = None,
        *,
        encoding: str = DEFAULT_ENCODING,
        **options: Any,
    ) -> "Game":
        """A game that could lie behind a view, with a future of its own. Its lists of the past are empty."""
        game = cls(rules_for(cls.from_view, rules, options), seed, encoding=encoding)
        game._imagine(view)
        return game

    def __repr__(self) -> str:
        stage = "over" if self.over else f"seat {self.player} to act"
        return f"<Game of {self.rules.brief()}: {len(self.holes)} played, totals {self.totals}, {stage}>"

    @property
    def player(self) -> int:
        """The seat to act."""
        return self._status & PLAYER_BITS

    @property
    def over(self) -> bool:
        return bool(self._status & OVER)

    @property
    def hole_ended(self) -> bool:
        """Whether the last move ended a hole."""
        return bool(self._status & HOLE_ENDED)

    @property
    def totals(self) -> list[int]:
        totals: list[int] = self.engine.fields(self.state)["totals"][: self.rules.players].tolist()
        return totals

    @property
    def winners(self) -> list[int]:
        """The seats with the best total, once the game is over."""
        totals = self.totals
        best = min(totals) if self.rules.lowest_wins else max(totals)
        return [seat for seat, total in enumerate(totals) if self.over and total == best]

    @property
    def shuffles(self) -> list[tuple[str, ...]]:
        """The order of every deal and reshuffle so far, hidden cards included."""
        return self.shuffles_after(0)

    def shuffles_after(self, count: int) -> list[tuple[str, ...]]:
        """`shuffles` without the first `count`."""
        ranks = self.rules.ranks
        return [tuple([ranks[card] for card in order]) for order in self._orders[count:]]

    def legal_actions(self) -> list[int]:
        return list(actions_in(self.state[LEGAL_BYTES].tobytes()))

    def step(self, action: int) -> None:
        """Make the player's move. An illegal one raises `IllegalAction` and changes nothing."""
        if type(action) is not int:
            action = as_action(action)
        # A dictated shuffle may turn out not to fit, and then the move is taken back.
        scripted = len(self._orders) < len(self._script)
        before = (self.state.copy(), self._status, len(self.holes), len(self._orders)) if scripted else None
        engine = self.engine
        status = engine.kernels.play_one(engine.packed, self.state, action) if 0 <= action < 128 else ILLEGAL
        if status == ILLEGAL:
            raise illegal_action(engine, self.state, action)
        self.history.append((self._status & PLAYER_BITS, action))
        self._status = status
        if status & HOLE_ENDED:
            self.holes.append(engine.fields(self.state)["scores"][: self.rules.players].tolist())
            self.revealed.append(engine.revealed(self.state))
        if status & SHUFFLE_DUE:
            try:
                self._shuffle()
            except InputError:
                assert before is not None
                self.state[:], self._status, holes, orders = before
                del self.holes[holes:], self.revealed[holes:], self._orders[orders:], self.history[-1]
                raise

    def rewards(self, reward: str | None = None) -> list[float]:
        """What the last move paid each seat."""
        kind = reward_index(self.engine, reward)
        paid = np.zeros(self.rules.players)
        if self.hole_ended:
            pay_one(self.engine.packed, self.state, kind, paid)
        return [float(amount) for amount in paid]

    def view(self, seat: int) -> AnyView:
        """What `seat` knows, as a frozen value."""
        view: AnyView = self.engine.view_for_play(self.state, self._seat(seat))
        return view

    def observe(self, seat: int, encoding: str | None = None) -> Observation:
        """`observation` and `action_mask` for `seat`, made from what it knows."""
        chosen = self.engine.encoding(encoding or self.encoding)
        return _observe(self.engine, self.state, self._seat(seat), chosen)

    def render(self, seat: int, names: Sequence[str] | None = None) -> str:
        """What `seat` sees, as plain text."""
        if names is not None and len(names) != self.rules.players:
            raise InputError(f"Expected {self.rules.players} names, one for each seat, not {brief(names)}.")
        return self.engine.render(self.view(seat), names)

    def copy(self) -> "Game":
        """The same game, hidden cards and future shuffles included."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.state, twin._orders, twin.history = self.state.copy(), self._orders.copy(), self.history.copy()
        twin.holes, twin.revealed = (
            [scores.copy() for scores in self.holes],
            [[grid.copy() for grid in hole] for hole in self.revealed],
        )
        return twin

    __copy__ = copy

    def __setstate__(self, saved: dict[str, Any]) -> None:
        """Another release may have pickled a shorter state, and kernels check no bounds."""
        vars(self).update(saved)
        if len(self.state) != self.engine.state_size:
            if (states := self.engine.adopt(self.state[None])) is None:
                raise InputError("This game's state is damaged.")
            self.state = states[0]

    def resample(self, seat: int, seed: int | None = None) -> "Game":
        """A game that looks the same to `seat`, with all else dealt afresh, later holes too."""
        twin = self.copy()
        twin.seed = check_seed(seed)
        twin._imagine(self.view(seat))
        return twin

    def _imagine(self, view: View) -> None:
        self.state, self._script, self._orders = self.engine.imagine(view, self.seed), [], []
        fields = self.engine.fields(self.state)
        self._status = int(fields["player"]) | OVER * bool(fields["over"])

    def _seat(self, seat: int) -> int:
        if type(seat) is int and 0 <= seat < self.rules.players:
            return seat
        return check_whole("seat", seat, 0, self.rules.players - 1)

    def _shuffle(self, on_top: list[int] | None = None) -> None:
        kernels, fields = self.engine.kernels, self.engine.fields(self.state)
        while self._status & SHUFFLE_DUE:
            kernels.shuffle_one(self.state)
            cards = fields["pile"][fields["shuffle_start"] : fields["shuffle_stop"]]
            if len(self._orders) < len(self._script):
                order = self._script[len(self._orders)]
                if sorted(order) != sorted(cards.tolist()):
                    raise InputError(
                        f"Shuffle {len(self._orders) + 1} does not hold the cards to be shuffled."
                    )
                cards[:] = order
            if on_top:
                cards[:] = on_top + cards_left(cards.tolist(), on_top, self.rules.ranks)
                on_top = None
            self._orders.append(cards.tobytes())
            self._status = kernels.resume_one(self.engine.packed, self.state)


def encode(view: View, rules: RulesLike, encoding: str = DEFAULT_ENCODING, **options: Any) -> Observation:
    """What `Game.observe` gives, made from a view alone."""
    engine = engine_for(rules_for(encode, rules, options))
    return _observe(engine, engine.state_to_observe(view), int(view.seat), engine.encoding(encoding))


def _observe(engine: Engine, state: Bytes, seat: int, encoding: Encoding) -> Observation:
    observation, mask = encoding.blank(), np.empty(engine.num_actions, np.int8)
    encoding.kernels.one(engine.packed, state, seat, observation, mask)
    return {"observation": observation, "action_mask": mask}


def as_action(action: object) -> int:
    """A Python or NumPy integer as an int. Nothing else is an action."""
    if isinstance(action, np.ndarray) and action.ndim == 0:
        action = action[()]
    if isinstance(action, int | np.integer) and not isinstance(action, bool):
        return int(action)
    raise IllegalAction(f"An action is an integer, not {brief(action)}.")


def illegal_action(engine: Engine, state: Bytes, action: int, where: str = "") -> IllegalAction:
    legal = legal_actions(engine.fields(state))
    if not legal:
        return IllegalAction(f"Action {brief(action)} is illegal{where}: the game is over.")
    meaning = engine.describe_action(action) if 0 <= action < engine.num_actions else "out of range"
    return IllegalAction(
        f"Action {brief(action)} ({meaning}) is illegal{where}. The legal actions are {legal}."
    )


def reward_index(engine: Engine, reward: str | None) -> int:
    return REWARDS.index(choose("reward", engine.rules.default_reward if reward is None else reward, REWARDS))
