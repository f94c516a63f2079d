"""The games that a learner plays."""

from typing import Any

import numpy as np

from golf_env import BatchEnv, Rules
from golf_env.arena import Arena
from golf_env.batch import Outcome
from golf_env.games.kernels import Indices


class Rollout:
    """A batch of games in which the learner is always to act, and which never runs out."""

    def __init__(self, rules: Rules, games: int, seed: int, reward: str | None, encoding: str) -> None:
        self.batch = BatchEnv(rules, games, seed, reward=reward, encoding=encoding)
        self._arena = Arena(self.batch)

    def step(self, actions: Indices) -> Outcome:
        outcome = self._arena.step(actions)
        if outcome.done.any():
            self.batch.restart(np.flatnonzero(outcome.done))
        return outcome

    def state_dict(self) -> dict[str, Any]:
        return {"games": self.batch.get_state()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.batch.set_state(state["games"])
