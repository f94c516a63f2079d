"""The games that a learner plays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from golf_env import BatchEnv
from golf_env.arena import Arena
from golf_env.arrays import Indices
from golf_env.batch import Outcome
from golf_env.games.mixed import MixedRules
from golf_training.experience.opponents import Opponents


class Rollout:
    """A batch of games in which the learner is always to act, and which never runs out."""

    def __init__(
        self,
        rules: MixedRules,
        games: int,
        seed: int,
        reward: str | None,
        encoding: str,
        shaping: float = 0.0,
    ) -> None:
        self.batch = BatchEnv(rules, games, seed, reward=reward, encoding=encoding)
        self.opponents = Opponents(self.batch.rules)
        self.before_steps: Callable[[int], None] | None = None  # told how many; it may refuse them
        self._arena, self._random = Arena(self.batch, shaping=shaping), np.random.default_rng(seed)

    def use_opponents(self, opponents: Opponents) -> None:
        """Seat them in every game. Call this before the first step."""
        self.opponents, self._arena.agents = opponents, opponents.agents
        self._arena.seat(self.batch.all_games, opponents, self._random)

    def step(self, actions: Indices) -> Outcome:
        """The learner's move in each game, and the opponents' replies. Rewards are summed over them all."""
        if self.before_steps:
            self.before_steps(len(actions))
        outcome = self._arena.step(actions)
        if outcome.done.any():
            ended = np.flatnonzero(outcome.done)
            self.batch.restart(ended)
            if self.opponents.agents:
                self._arena.seat(ended, self.opponents, self._random)
        return outcome

    def state_dict(self) -> dict[str, Any]:
        return self._arena.state_dict() | {"random": self._random.bit_generator.state}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._arena.load_state_dict(state)
        self._random.bit_generator.state = state["random"]
