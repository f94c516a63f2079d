"""A function from observations and action masks to the chance of each move, as an agent."""

from collections.abc import Callable
from typing import Any

import numpy as np

from golf_env.agents.base import Agent, draw_actions, offers
from golf_env.agents.custom import blaming
from golf_env.games.base import Rules
from golf_env.plumbing.arrays import Doubles, Indices
from golf_env.plumbing.errors import AgentError
from golf_env.positions import Positions

_TOLERANCE = 1e-4  # for the rounding of a softmax in float32


def is_policy(given: object) -> bool:
    return callable(given) and not any(offers(given, name) for name in ("act", "act_batch", "load_agent"))


class PolicyAgent(Agent):
    def __init__(self, policy: Callable[..., Any], rules: Rules, encoding: str) -> None:
        super().__init__(getattr(policy, "__name__", type(policy).__name__), rules)
        self._policy, self.encoding, self._random = policy, encoding, np.random.default_rng(0)

    def act_batch(self, positions: Positions) -> Indices:
        with np.errstate(divide="ignore"):
            return draw_actions(np.log(self.probabilities(positions)), self._random)

    def probabilities(self, positions: Positions) -> Doubles:
        observations, masks = positions.observe(self.encoding)
        legal = masks != 0  # before the policy can change them
        with blaming(self.name):
            chances = np.asarray(self._policy(observations, masks), np.float64)
        if chances.shape != legal.shape:
            raise AgentError(
                f"The policy {self.name} must return probabilities of shape {legal.shape}, with a row for "
                f"each observation, not of shape {chances.shape}."
            )
        allowed = np.where(legal, chances, 0)
        totals = allowed.sum(axis=1)
        faults = {
            "holds NaN or infinity": ~np.isfinite(chances),
            "holds a negative number": chances < 0,
            "puts weight on an illegal move": ~legal & (chances > _TOLERANCE**2),
            "does not sum to 1": np.abs(totals - 1) > _TOLERANCE,
        }
        for fault, found in faults.items():
            if found.any():
                row = found.nonzero()[0][0]
                raise AgentError(
                    f"The policy {self.name} gave a row that {fault}: {chances[row].round(6).tolist()}, "
                    f"where the legal actions are {np.flatnonzero(legal[row]).tolist()}."
                )
        return allowed / totals[:, None]
