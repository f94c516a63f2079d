"""Who sits across the table from a learner."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from golf_env import Agent, Rules
from golf_env.agents.pool import Pool
from golf_env.arena import CALLER
from golf_env.plumbing.arrays import Indices


class Opponents:
    """A pool at the learner's table. Without agents, the learner plays every seat.

    Its draws go into the seating of the games, so that a checkpoint holds them.
    """

    def __init__(self, rules: Rules, agents: Sequence[Agent] = ()) -> None:
        self.rules, self.agents = rules, list(agents)

    @cached_property
    def pool(self) -> Pool:
        return Pool(self.agents)

    def draw_seating(self, games: int, random: np.random.Generator) -> Indices:
        """Rows for `Arena.seating`: `CALLER` in one seat of each game, and an agent in every other."""
        seating = self.pool.draw((games, self.rules.players), random)
        seating[np.arange(games), random.integers(self.rules.players, size=games)] = CALLER
        return seating

    def follow(self, progress: float) -> None:
        """Called before each update. Fixed agents have nothing to do."""

    def state_dict(self) -> dict[str, Any]:
        return {"draws": [generator.bit_generator.state for generator in self._generators()]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for generator, saved in zip(self._generators(), state.get("draws", ()), strict=False):
            generator.bit_generator.state = saved

    def _generators(self) -> list[np.random.Generator]:
        held = (part for agent in self.agents for part in vars(agent).values())
        return [part for part in held if isinstance(part, np.random.Generator)]
