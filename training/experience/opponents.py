"""Who sits across the table from a learner."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from golf_env import Agent, Rules
from golf_env.arena import CALLER
from golf_env.plumbing.arrays import Indices


class Opponents:
    """Agents, and how often each is seated. Without agents, the learner plays every seat.

    `agents` keeps its members for a whole run, though a league changes their weights and `shares`.
    """

    def __init__(self, rules: Rules, agents: Sequence[Agent] = ()) -> None:
        self.rules, self.agents = rules, list(agents)
        self.shares = np.ones(len(self.agents))  # in proportion; they need not sum to 1

    def draw_seating(self, games: int, random: np.random.Generator) -> Indices:
        """Rows for `Arena.seating`: `CALLER` in one seat of each game, and an agent in every other."""
        shape = (games, self.rules.players)
        seating = random.choice(len(self.agents), shape, p=self.shares / self.shares.sum())
        seating[np.arange(games), random.integers(self.rules.players, size=games)] = CALLER
        return seating

    def follow(self, progress: float) -> None:
        """Called before each update. Fixed agents have nothing to do, and nothing to save."""

    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go back to what `state_dict` gave."""
