"""The games that a learner plays."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from golf_env import BatchEnv
from golf_env.arena import Arena, Seating
from golf_env.batch import Outcome
from golf_env.games.mixed import MixedRules
from golf_env.plumbing.arrays import Floats, Indices, Masks
from golf_training.experience.opponents import Opponents


class Seen(NamedTuple):
    """A row for each game, for the seat that is to act."""

    observation: NDArray[Any]
    action_mask: Masks
    player: Indices
    memory: Floats  # what that seat kept at its last decision: zeros at the start of a game


class Games(Arena):
    """A batch of games in which the learner is always to act, and which never runs out."""

    def __init__(
        self,
        rules: MixedRules,
        count: int,
        seed: int,
        reward: str | None,
        encoding: str,
        shaping: float = 0.0,
        memory: int = 0,
    ) -> None:
        super().__init__(BatchEnv(rules, count, seed, reward=reward, encoding=encoding), (), seed, shaping)
        self.opponents = Opponents(self.rules)
        self.memory = np.zeros((count, self.rules.players, memory), np.float32)

    def use_opponents(self, opponents: Seating) -> None:
        """Seat them in every game. Call this before the first step."""
        super().use_opponents(opponents)
        self.deal(self.batch.all_games, self.batch.seeds)

    def observe(self) -> Seen:
        """In new arrays."""
        batch, players = self.batch, self.batch.players
        return Seen(
            *batch.positions().observe(batch.encoding), players, self.memory[batch.all_games, players]
        )

    def step(self, actions: ArrayLike, memory: ArrayLike | None = None) -> Outcome:
        """The learner's move in each game, and the opponents' replies. Rewards are summed over them all.

        `memory` is what each seat that moves keeps for its next decision.
        """
        if self.before_steps:
            self.before_steps(len(self))
        if memory is not None:
            self.memory[self.batch.all_games, self.batch.players] = memory
        outcome = self.play(self.batch.all_games, actions)
        if outcome.done.any():
            self.deal(ended := np.flatnonzero(outcome.done))
            self.memory[ended] = 0
        return outcome

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"memory": self.memory}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        super().load_state_dict(state)
        self.memory[:] = state.get("memory", 0)
