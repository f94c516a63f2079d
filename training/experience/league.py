"""A league: the learner's past selves, and the bots."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from golf_env import Agent
from golf_env.plumbing.settings import Number, Whole
from golf_training.agents.torch_agent import TorchAgent
from golf_training.experience.opponents import Opponents

LEAGUE = "league"
BOTS = ("greedy", "random")


@dataclass(frozen=True)
class LeagueSettings:
    size: Annotated[Whole, Field(ge=1, le=64)] = 4  # how many of the newest snapshots play
    snapshots: Annotated[Whole, Field(ge=1, le=100_000)] = 20  # taken at even steps through the run
    bots: Annotated[Number, Field(ge=0, le=1)] = 0.25  # the share of seats that go to the fixed agents


class League(Opponents):
    """Each new snapshot takes the place of the oldest, in the games under way too."""

    def __init__(self, learner: TorchAgent, fixed: Sequence[Agent], settings: LeagueSettings) -> None:
        self._network, self._settings = learner.network, settings
        past = [learner.frozen(LEAGUE, seed) for seed in range(settings.size)]
        self._selves = [agent.network for agent in past]
        super().__init__(learner.rules, [*past, *fixed])
        self._taken, self._mark = 1, 0  # the first snapshot is the network as it starts
        self._share_out()

    def follow(self, progress: float) -> None:
        """Take a snapshot if one is due."""
        if (mark := int(progress * self._settings.snapshots)) > self._mark:
            self._selves[self._taken % len(self._selves)].load_state_dict(self._network.state_dict())
            self._taken, self._mark = self._taken + 1, mark
            self._share_out()

    def _share_out(self) -> None:
        size, bots = self._settings.size, self._settings.bots
        filled, fixed = min(self._taken, size), len(self.agents) - size
        self.pool.weights = [(1 - bots) / filled] * filled + [0] * (size - filled) + [bots / fixed] * fixed

    def state_dict(self) -> dict[str, Any]:
        selves = [network.state_dict() for network in self._selves]
        return super().state_dict() | {"taken": self._taken, "mark": self._mark, "selves": selves}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self._taken, self._mark = state["taken"], state["mark"]
        for network, weights in zip(self._selves, state["selves"], strict=True):
            network.load_state_dict(weights)
        self._share_out()
