"""The games that a learner plays."""

from typing import Any

import numpy as np

from golf_env import BatchEnv, InputError, Rules
from golf_env.arena import CALLER, Arena
from golf_env.batch import Outcome
from golf_env.games.kernels import Indices
from golf_training.opponents import Opponents

_MAX_DEALS = 1000  # in a row, that the opponents finish before the learner's first move


class Rollout:
    """A batch of games in which the learner is always to act, and which never runs out."""

    def __init__(
        self, rules: Rules, games: int, seed: int, reward: str | None, encoding: str, shaping: float = 0.0
    ) -> None:
        self.batch = BatchEnv(rules, games, seed, reward=reward, encoding=encoding)
        self.opponents = Opponents(rules)
        self._arena, self._random = Arena(self.batch, shaping=shaping), np.random.default_rng(seed)

    def use_opponents(self, opponents: Opponents) -> None:
        """Seat them in every game. Call this before the first step."""
        self.opponents, self._arena.agents = opponents, opponents.agents
        self._seat(self.batch.all_games)

    def step(self, actions: Indices) -> Outcome:
        """The learner's move in each game, and the opponents' replies. Rewards are summed over them all."""
        outcome = self._arena.step(actions)
        if outcome.done.any():
            ended = np.flatnonzero(outcome.done)
            self.batch.restart(ended)
            if self.opponents.agents:
                self._seat(ended)
        return outcome

    def _seat(self, games: Indices) -> None:
        """Draw the seats of new games, and play each up to the learner's first move."""
        for _ in range(_MAX_DEALS):
            self._arena.seating[games] = self.opponents.draw_seating(len(games), self._random)
            games = np.flatnonzero(self._arena.play_agents(games).done)
            if not len(games):
                return
            self.batch.restart(games)
        raise InputError("With these rules and opponents, games end before the learner has a move.")

    def state_dict(self) -> dict[str, Any]:
        return {
            "games": self.batch.get_state(),
            "seating": self._arena.seating.copy(),
            "random": self._random.bit_generator.state,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if not np.isin(state["seating"], range(CALLER, len(self.opponents.agents))).all():
            raise InputError("Its games seat opponents that this run does not have.")
        self.batch.set_state(state["games"])
        self._arena.seating[:], self._random.bit_generator.state = state["seating"], state["random"]
