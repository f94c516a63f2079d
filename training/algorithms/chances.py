"""How `dqn` learns chances of winning, from an encoding with a slice `legal_moves`.

That has a row for each legal action, in order, or one row for a seat that is not to act. A row begins with
1, a first guess at the log-odds of a win, and what a step of progress adds to those: 0 if all is decided.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from golf_env import BatchEnv
from golf_env.batch import BatchStep
from golf_env.games.encoding import Layout
from golf_env.plumbing.arrays import Indices
from golf_training.experience.replay import Replay
from golf_training.networks.scorers import ILLEGAL_SCORE, Scorer, mlp

_IN_USE, _GUESS, _STEP = range(3)
_ROW_BLOCK = 256  # the matrix library tunes itself anew for each shape, so shapes are rounded up
_WATCHED = 32  # one sample in this many is of a seat that waits, so that it has a value too


def has_odds(layout: Layout) -> bool:
    return "legal_moves" in layout.shapes


class LogOdds(Scorer):
    """Learns by how many steps the guess is off, so a close game also teaches how to play a lopsided one."""

    def __init__(self, layout: Layout, hidden: Sequence[int]) -> None:
        super().__init__()
        self.most, self.width = layout.shapes["legal_moves"]
        self.steps, self.trust = mlp(self.width, *hidden, 1), nn.Parameter(torch.ones(()))

    def forward(self, observation: Tensor, action_mask: Tensor) -> Tensor:
        return _by_action(self.of_rows(observation), action_mask)

    def of_rows(self, observation: Tensor) -> Tensor:
        rows = observation.reshape(-1, self.width)
        live = rows[:, _IN_USE].nonzero()[:, 0]
        if torch.compiler.is_exporting():
            rated = self.rate(rows.index_select(0, live))
        else:
            padded = nn.functional.pad(live, (0, -len(live) % _ROW_BLOCK))
            rated = self.rate(rows.index_select(0, padded))[: len(live)]
        blank = torch.full_like(rows[:, _IN_USE], ILLEGAL_SCORE)
        return blank.scatter(0, live, rated).reshape(-1, self.most)

    def rate(self, rows: Tensor) -> Tensor:
        guess, step = rows[:, _GUESS], rows[:, _STEP]
        return torch.where(step == 0, 2 * guess, self.trust * guess + step * self.steps(rows)[:, 0])


class ChanceNetwork(nn.Module):
    """The chance of a win after each move, and now."""

    gives_chances = True

    def __init__(self, layout: Layout, hidden: Sequence[int]) -> None:
        super().__init__()
        self.log_odds = LogOdds(layout, hidden)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        chances = self.log_odds.of_rows(observation).sigmoid()
        return _by_action(chances, action_mask), chances.amax(1)


def _by_action(of_rows: Tensor, action_mask: Tensor) -> Tensor:
    legal = action_mask != 0
    return of_rows.gather(1, (legal.long().cumsum(1) - 1).clamp(min=0)).masked_fill(~legal, ILLEGAL_SCORE)


class ChanceReplay(Replay):
    """Also keeps the row of each move made, since observing is most of the work.

    Targets follow those moves, and not the best. Else each seat would count on playing better than the
    others, who explore, and the chances would add up to more than 1.
    """

    def __init__(self, batch: BatchEnv, length: int, reward: str) -> None:
        super().__init__(batch, length, reward)
        self._width = batch.layout.shapes["legal_moves"][1]
        self._rows = np.zeros((length, len(batch), self._width), np.float32)

    def note_rows(self, seen: BatchStep, actions: Indices) -> None:
        games, places = self._batch.all_games, seen.action_mask.cumsum(1, dtype=np.int8) - 1
        self._rows[self._head] = seen.observation.reshape(len(games), -1, self._width)[
            games, places[games, actions]
        ]

    def loss(
        self, places: Indices, decisions: int, network: Any, target: Any, random: np.random.Generator
    ) -> tuple[Tensor, Tensor]:
        """The cross-entropy of a `LogOdds` at these places, and its chances. `target` values what follows."""
        kept, players = self._rows.reshape(-1, self._width), self._batch.rules.players
        seats, rows = self.players.ravel()[places], kept[places]
        if watched := len(places) // _WATCHED:
            seats[:watched] = (seats[:watched] + random.integers(1, players, watched)) % players
            rows[:watched] = self.observe(places[:watched], seats[:watched])[0][:, : self._width]
        found = self.transitions(places, decisions, 1, seats)
        arrays = (rows, kept[found.nexts], found.returns, found.discounts)
        before, after, returns, goes_on = (torch.from_numpy(it).to(network.trust.device) for it in arrays)
        # Only an outright win counts. If a tie did, whoever is behind would learn to stall.
        chances = (returns == 1) + goes_on * target.rate(after).sigmoid()
        odds, known = network.rate(before), (~returns.isnan()).float()
        return nn.functional.binary_cross_entropy_with_logits(odds, chances, known), odds.sigmoid()

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"rows": self._rows[: self._written]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self._rows[: self._written] = state["rows"]
