"""What an agent is, and the two bots."""

import hashlib
import os
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from golf_env.games import engine_for
from golf_env.games.base import Rules, View
from golf_env.plumbing.arrays import Doubles, Indices
from golf_env.plumbing.errors import InputError
from golf_env.positions import Positions
from golf_env.slots import ViewSlots


class Agent(ABC):
    """Chooses moves from what its seat knows, one at a time or in batches.

    Its attributes say what else it can do. They follow from the methods that it has, unless it sets them.
    """

    trained_rules: Rules | None = None  # those that it learnt on, which may differ from `rules`
    sha256: str | None = None  # of the file that it was loaded from
    self_contained = False  # it holds all that it needs, so a worker is sent it whole, and not its name
    thread_safe = False  # several threads may ask one instance about different positions at once
    listens = False  # it must be told of every move, by `inform` or `inform_batch`
    is_told_of_deals = False  # an environment calls `dealt` as each of its games begins
    scores_are_chances = False  # its scores and value are chances of winning the round, from 0 to 1

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.thread_safe = vars(cls).get("thread_safe", False)  # a subclass may keep anything

    def __init__(self, name: str, rules: Rules) -> None:
        self.name, self.rules = name, rules

    @cached_property
    def has_scores(self) -> bool:
        return self.has_own("scores")

    @cached_property
    def scores_are_points(self) -> bool:
        """Whether a score is the margin expected after that move, and not a chance or a mere rank."""
        return self.has_scores and not self.scores_are_chances

    @cached_property
    def has_value(self) -> bool:
        return self.has_own("values")

    @cached_property
    def states_probabilities(self) -> bool:
        """If not, `probabilities` takes the move that it happened to choose for certain."""
        return self.has_own("probabilities")

    @cached_property
    def remembers(self) -> bool:
        """Whether it is known to carry something from one decision of a game to the next."""
        return self.has_own("reset") or self.has_own("inform")

    @cached_property
    def own_game(self) -> ViewSlots:
        """The seats of the game that `act` is playing."""
        return ViewSlots(1, self.rules.players)

    def has_own(self, method: str) -> bool:
        return offers(self, method)

    @abstractmethod
    def act_batch(self, positions: Positions) -> Indices:
        """A legal action for each position."""

    def act(self, view: View) -> int:
        return int(self.act_batch(self.position(view))[0])

    def reset(self) -> None:
        """Say that the next view is from a new game."""
        self.own_game.forget()

    def rewind(self) -> None:
        """Say that the next view is from the start of the same game."""
        self.own_game.forget()
        self.reset()

    def dealt(self, positions: Positions) -> None:  # noqa: B027
        """Show it a position for each seat that it holds in the games that have just begun."""

    def inform(self, view: View, player: int, action: int) -> None:  # noqa: B027
        """Tell it of a move by anybody, with the view that its own seat has after that move."""

    def inform_batch(self, positions: Positions, players: Indices, actions: Indices) -> None:  # noqa: B027
        """As `inform`, with a position for each seat that it holds in the games that have just moved."""

    def seeded(self, seed: int) -> Self:
        """The agent for one more use: itself, or a copy if it has draws or a game to keep apart."""
        return self

    def digests(self) -> list[tuple[str, str]]:
        """A name and the SHA-256 for each file that it plays by."""
        return [(self.name, self.sha256)] if self.sha256 else []

    def _twin(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), own_game=ViewSlots(1, self.rules.players))
        return twin

    def probabilities(self, positions: Positions) -> Doubles:
        """The chance of each action in each position. An agent that plays at random overrides this."""
        return np.eye(positions.rules.num_actions)[self.act_batch(positions)]

    def scores(self, positions: Positions) -> NDArray[np.floating[Any]]:
        """A score for each action, and minus infinity for the illegal ones. See `has_scores`."""
        raise InputError(f"{self.name} gives no scores.")

    def values(self, positions: Positions) -> NDArray[np.floating[Any]]:
        """The margin in points that each observing seat expects from the hole, or its chance of winning."""
        raise InputError(f"{self.name} gives no value.")

    def position(self, view: View) -> Positions:
        """A view in which this agent is to act, as a batch of one, under the rules of the view's game."""
        position = Positions.from_view(engine_for(rules_of(view) or self.rules), view, self.own_game)
        require_turn(view)
        self.own_game.see(view)
        return position

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


def offers(player: Any, method: str) -> bool:
    """Whether an object has that method, other than as `Agent`'s default."""
    found = getattr(player, method, None)
    return callable(found) and getattr(found, "__func__", found) is not getattr(Agent, method, None)


def file_digest(path: str | os.PathLike[str]) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def rules_of(view: Any) -> Rules | None:
    """Those of the game that gave the view. One that was built by hand has none."""
    return getattr(view, "rules", None)


def softmax(log_odds: NDArray[np.floating[Any]]) -> Doubles:
    odds = np.exp(log_odds.astype(np.float64) - log_odds.max(axis=1, keepdims=True))
    return np.divide(odds, odds.sum(axis=1, keepdims=True))


def draw_actions(log_odds: NDArray[np.floating[Any]], generator: np.random.Generator) -> Indices:
    """One action from the softmax of each row."""
    return (log_odds + generator.gumbel(size=log_odds.shape)).argmax(axis=1)


def require_turn(view: Any) -> None:
    if not hasattr(view, "legal_actions"):
        raise InputError(f"An agent acts on a view, as from `game.view(seat)`, not {type(view).__name__}.")
    if not view.legal_actions:
        raise InputError(f"Seat {view.seat} has no move to make in this view.")


class RandomAgent(Agent):
    """Any legal move, with equal chances."""

    thread_safe = True

    def __init__(self, rules: Rules, seed: int) -> None:
        super().__init__("random", rules)
        self._seed, self._generator = seed, np.random.default_rng(seed)

    def act(self, view: View) -> int:
        require_turn(view)
        return view.legal_actions[self._generator.integers(len(view.legal_actions))]

    def act_batch(self, positions: Positions) -> Indices:
        return positions.random_actions(self._seed)

    def probabilities(self, positions: Positions) -> Doubles:
        masks = positions.action_masks().astype(np.float64)
        return np.divide(masks, masks.sum(axis=1, keepdims=True))


class GreedyAgent(Agent):
    """The game's fixed baseline."""

    thread_safe = True

    def __init__(self, rules: Rules) -> None:
        super().__init__("greedy", rules)

    def act_batch(self, positions: Positions) -> Indices:
        return positions.greedy_actions()
