"""The games that a learner plays."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from golf_env import BatchEnv
from golf_env.arena import Arena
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


class Games:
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
        self.batch = BatchEnv(rules, count, seed, reward=reward, encoding=encoding)
        self.opponents = Opponents(self.batch.rules)
        self.memory = np.zeros((count, self.batch.rules.players, memory), np.float32)
        self.before_steps: Callable[[int], None] | None = None  # told how many; it may refuse them
        self._arena, self._random = Arena(self.batch, shaping=shaping), np.random.default_rng(seed)

    def __len__(self) -> int:
        return len(self.batch)

    def use_opponents(self, opponents: Opponents) -> None:
        """Seat them in every game. Call this before the first step."""
        self.opponents, self._arena.agents = opponents, opponents.agents
        self._arena.seat(self.batch.all_games, opponents, self._random)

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
        outcome = self._arena.step(actions)
        if outcome.done.any():
            ended = np.flatnonzero(outcome.done)
            self.batch.restart(ended)
            self.memory[ended] = 0
            if self.opponents.agents:
                self._arena.seat(ended, self.opponents, self._random)
        return outcome

    def state_dict(self) -> dict[str, Any]:
        return self._arena.state_dict() | {"random": self._random.bit_generator.state, "memory": self.memory}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._arena.load_state_dict(state)
        self._random.bit_generator.state, self.memory[:] = state["random"], state.get("memory", 0)
