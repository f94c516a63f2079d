"""Neural fictitious self-play: `dqn` learns a best response, and the agent is the average of those.

In each episode a seat plays the best response at the chance `anticipation`, and otherwise the average. The
average is learnt from an even sample of all the moves that best responses have ever made.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor

from golf_env import InputError, Rules
from golf_env.batch import MAX_BYTES, BatchStep, Outcome
from golf_env.games.encoding import Layout
from golf_env.plumbing.arrays import Indices
from golf_env.plumbing.settings import Flag, Whole
from golf_training.algorithms.chances import has_odds
from golf_training.algorithms.dqn import DQN, DQNSettings
from golf_training.algorithms.settings import Count, Share
from golf_training.networks.scorers import Scorer, make_scorer, sample_actions


@dataclass(frozen=True)
class NFSPSettings(DQNSettings):
    encoding: str = "raw"
    n_step: Count = 1  # since most moves are not the best response's own
    anticipation: Share = 0.25
    reservoir: Annotated[Whole, Field(ge=1, le=10**8)] = 500_000  # moves that the sample holds
    sample: Flag = True


class Reservoir:
    """Each row that was ever added is as likely as any other to be among those kept."""

    def __init__(self, size: int, *like: NDArray[Any]) -> None:
        if (needed := size * sum(column[:1].nbytes for column in like)) > MAX_BYTES:
            raise InputError(f"The reservoir needs {needed / 2**30:.0f} GiB, and the limit is 8 GiB.")
        self._columns = [np.zeros((size, *column.shape[1:]), column.dtype) for column in like]
        self._size, self._added = size, 0

    def __len__(self) -> int:
        return min(self._added, self._size)

    def add(self, random: np.random.Generator, *columns: NDArray[Any]) -> None:
        numbers = self._added + np.arange(len(columns[0]))
        places = np.where(numbers < self._size, numbers, random.integers(numbers + 1))
        for own, new in zip(self._columns, columns, strict=True):
            own[places[places < self._size]] = new[places < self._size]
        self._added += len(numbers)

    def draw(self, random: np.random.Generator, count: int) -> list[NDArray[Any]]:
        places = random.integers(len(self), size=count)
        return [column[places] for column in self._columns]

    def state_dict(self) -> dict[str, Any]:
        return {"added": self._added, "columns": [column[: len(self)] for column in self._columns]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._added = state["added"]
        for own, saved in zip(self._columns, state["columns"], strict=True):
            own[: len(self)] = saved


class NFSP(DQN):
    Settings = NFSPSettings
    settings: NFSPSettings
    network: Scorer  # the average

    @staticmethod
    def make_network(rules: Rules, layout: Layout, settings: DQNSettings) -> Scorer:
        return make_scorer(layout, rules.num_actions, settings.hidden)

    def make_q_network(self) -> Scorer:
        self.response = self.make_network(self.rules, self.games.batch.layout, self.settings).to(self.device)
        self.optimizer.add_param_group({"params": self.response.parameters()})
        return self.response

    def setup(self) -> None:
        if has_odds(self.games.batch.layout):
            raise InputError(f"nfsp cannot learn from the encoding {self.encoding}.")
        super().setup()
        seen = self.games.observe()
        self.moves = Reservoir(self.settings.reservoir, seen.observation, seen.action_mask, seen.player)
        self.responding = self._draw_roles(len(seen.player))  # by game and seat

    def _draw_roles(self, games: int) -> NDArray[np.bool_]:
        return self.random.random((games, self.rules.players)) < self.settings.anticipation

    def _choose(self, seen: BatchStep, rows: Indices | slice, temperature: float, epsilon: float) -> Indices:
        responding = self.responding[self.games.batch.all_games, seen.player]
        best, usual = np.flatnonzero(responding), np.flatnonzero(~responding)
        actions = np.empty(len(responding), np.int64)
        actions[best] = super()._choose(seen, best, temperature, epsilon)
        self.moves.add(self.random, seen.observation[best], seen.action_mask[best], actions[best])
        with torch.no_grad():
            logits = self.network(self.tensor(seen.observation[usual]), self.tensor(seen.action_mask[usual]))
        actions[usual] = sample_actions(logits.cpu().numpy(), seen.action_mask[usual], 1, self.random)
        return actions

    def _play(self, temperature: float, epsilon: float) -> Outcome:
        outcome = super()._play(temperature, epsilon)
        self.responding[outcome.hole_ended] = self._draw_roles(outcome.hole_ended.sum())
        return outcome

    def _loss(self, places: Indices) -> tuple[Tensor, Tensor]:
        loss, values = super()._loss(places)
        if len(self.moves):
            observation, mask, actions = map(self.tensor, self.moves.draw(self.random, len(places)))
            loss = loss + torch.nn.functional.cross_entropy(self.network(observation, mask), actions)
        return loss, values
