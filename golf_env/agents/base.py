"""What an agent is, and the two bots."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golf_env.arrays import Indices
from golf_env.errors import InputError
from golf_env.games import engine_for
from golf_env.games.base import Rules, View
from golf_env.positions import Positions


class Agent(ABC):
    """Chooses moves from what its seat knows, one at a time or in batches."""

    def __init__(self, name: str, rules: Rules) -> None:
        self.name, self.rules = name, rules

    @abstractmethod
    def act_batch(self, positions: Positions) -> Indices:
        """A legal action for each position."""

    def act(self, view: View) -> int:
        return int(self.act_batch(self.position(view))[0])

    def probabilities(self, positions: Positions) -> NDArray[np.float64]:
        """The chance of each action in each position. An agent that plays at random overrides this."""
        return np.eye(self.rules.num_actions)[self.act_batch(positions)]

    def position(self, view: View) -> Positions:
        """A view in which this agent is to act, as a batch of one."""
        position = Positions.from_view(engine_for(self.rules), view)
        require_turn(view)
        return position

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


def require_turn(view: Any) -> None:
    if not hasattr(view, "legal_actions"):
        raise InputError(f"An agent acts on a view, as from `game.view(seat)`, not {type(view).__name__}.")
    if not view.legal_actions:
        raise InputError(f"Seat {view.seat} has no move to make in this view.")


class RandomAgent(Agent):
    """Any legal move, with equal chances."""

    def __init__(self, rules: Rules, seed: int) -> None:
        super().__init__("random", rules)
        self._seed, self._generator = seed, np.random.default_rng(seed)

    def act(self, view: View) -> int:
        require_turn(view)
        return view.legal_actions[self._generator.integers(len(view.legal_actions))]

    def act_batch(self, positions: Positions) -> Indices:
        return positions.random_actions(self._seed)

    def probabilities(self, positions: Positions) -> NDArray[np.float64]:
        masks = positions.action_masks().astype(np.float64)
        return np.divide(masks, masks.sum(axis=1, keepdims=True))


class GreedyAgent(Agent):
    """The game's fixed baseline."""

    def __init__(self, rules: Rules) -> None:
        super().__init__("greedy", rules)

    def act_batch(self, positions: Positions) -> Indices:
        return positions.greedy_actions()
