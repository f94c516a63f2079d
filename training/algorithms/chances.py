"""How `dqn` learns chances of winning, from an encoding with a slice `legal_moves`.

That has a row for each legal action, in order, or one row for a seat that is not to act. A row begins with
1, a first guess at the log-odds of a win, and what a step of progress adds to those: 0 if all is decided.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from golf_env import Agent, BatchEnv
from golf_env.agents import NetworkAgent
from golf_env.agents.networks.quick import layers_of, td_weights
from golf_env.batch import BatchStep
from golf_env.games.encoding import Layout
from golf_env.games.skipbo.core.state import PASS
from golf_env.games.skipbo.encodings.chances import holds_back
from golf_env.plumbing.arrays import Floats, Indices
from golf_training.algorithms.base import Start
from golf_training.experience.replay import Replay
from golf_training.networks.scorers import ILLEGAL_SCORE, Scorer, mlp

_IN_USE, _GUESS, _STEP = range(3)
_ROW_BLOCK = 256  # the matrix library tunes itself anew for each shape, so shapes are rounded up
_ALIKE = 32  # samples from one stage of a round, for which one position's sum of chances stands


def has_odds(layout: Layout) -> bool:
    return "legal_moves" in layout.shapes


def start_from(agent: Agent) -> Start | None:
    """The state of a `ChanceNetwork`, if that is what the agent plays."""
    if not isinstance(agent, NetworkAgent) or "log_odds.trust" not in (weights := td_weights(agent.model)):
        return None
    hidden = [len(matrix) for matrix, _ in layers_of(weights, "log_odds.steps")[1:]]
    settings = {"encoding": agent.info.encoding, "hidden": hidden, "shaping": 0, "discount": 1}
    return Start({name: torch.tensor(weight.copy()) for name, weight in weights.items()}, settings)


class LogOdds(Scorer):
    """Learns by how many steps the guess is off, so a close game also teaches how to play a lopsided one."""

    def __init__(self, layout: Layout, hidden: Sequence[int], haste: float) -> None:
        super().__init__()
        (self.most, self.width), self.haste = layout.shapes["legal_moves"], haste
        self.steps, self.trust = mlp(self.width, *hidden, 1), nn.Parameter(torch.ones(()))

    def forward(self, observation: Tensor, action_mask: Tensor) -> Tensor:
        return _by_action(self.of_rows(observation), action_mask)

    def of_rows(self, observation: Tensor) -> Tensor:
        rows = observation.reshape(-1, self.width)
        live = rows[:, _IN_USE].nonzero()[:, 0]
        if torch.compiler.is_exporting():
            rated = self._score(rows.index_select(0, live))
        else:
            padded = nn.functional.pad(live, (0, -len(live) % _ROW_BLOCK))
            rated = self._score(rows.index_select(0, padded))[: len(live)]
        blank = torch.full_like(rows[:, _IN_USE], ILLEGAL_SCORE)
        return blank.scatter(0, live, rated).reshape(-1, self.most)

    def _score(self, rows: Tensor) -> Tensor:
        """Holding back the stock card must gain more than the error between rows so unlike each other."""
        return self.rate(rows) - self.haste * rows[:, _STEP] * holds_back(rows)

    def rate(self, rows: Tensor) -> Tensor:
        guess, step = rows[:, _GUESS], rows[:, _STEP]
        return torch.where(step == 0, 2 * guess, self.trust * guess + step * self.steps(rows)[:, 0])


class ChanceNetwork(nn.Module):
    """The chance of a win after each move, and now."""

    gives_chances = True

    def __init__(self, layout: Layout, hidden: Sequence[int], haste: float) -> None:
        super().__init__()
        self.log_odds = LogOdds(layout, hidden, haste)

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

    def __init__(
        self, batch: BatchEnv, length: int, reward: str, watched: float, early: bool, balance: float
    ) -> None:
        super().__init__(batch, length, reward)
        self._watched, self._early, self._balance = watched, early, balance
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
        watched = int(len(places) * self._watched)
        if self._early:  # waiting for a first hand is rare, and like nothing else
            urge = 1 / (self._field("turn", places) + players)
            places = np.concatenate([random.choice(places, watched, p=urge / urge.sum()), places[watched:]])
        seats, rows = self.players.ravel()[places], kept[places]
        if watched:
            seats[:watched] = (seats[:watched] + random.integers(1, players, watched)) % players
            rows[:watched] = self._waiting_rows(places[:watched], seats[:watched])
        found = self.transitions(places, decisions, 1, seats)
        arrays = (rows, kept[found.nexts], found.returns, found.discounts)
        before, after, returns, goes_on = (torch.from_numpy(it).to(network.trust.device) for it in arrays)
        # Only an outright win counts. If a tie did, whoever is behind would learn to stall.
        chances = (returns == 1) + goes_on * target.rate(after).sigmoid()
        if self._balance:
            chances = self._balanced(chances, places, network)
        odds, known = network.rate(before), (~returns.isnan()).float()
        return nn.functional.binary_cross_entropy_with_logits(odds, chances, known), odds.sigmoid()

    def _waiting_rows(self, places: Indices, seats: Indices) -> Floats:
        return self.observe(places, seats)[0][:, : self._width]

    def _field(self, name: str, places: Indices) -> NDArray[Any]:
        return self._batch.engine.fields(self.states.reshape(self.players.size, -1))[name][places]

    @torch.no_grad()
    def _balanced(self, chances: Tensor, places: Indices, network: Any) -> Tensor:
        """Targets, moved towards chances that add up to 1, or to 0 where all pass: else it learns to stall.

        Each target leans on the next, so a slight bias grows over a round into a large one. The seats know
        different cards, so only the mean sum is 1: that of one position moves others of the same stage.
        """
        players, (steps, games) = self._batch.rules.players, np.divmod(places, len(self._batch))
        moving = (self.actions[(steps + np.arange(players)[:, None]) % len(self.actions), games] != PASS).any(
            0
        )
        shortest = self._field("stock_sizes", places)[:, :players].min(1)
        order = np.lexsort((self._field("turn", places), shortest, moving))
        probes = places[order[::_ALIKE]]
        movers = self.players.ravel()[probes]
        waiting = [self._waiting_rows(probes, (movers + later) % players) for later in range(1, players)]
        rows = np.concatenate([self._rows.reshape(-1, self._width)[probes], *waiting])
        sums = network.rate(chances.new_tensor(rows)).sigmoid().reshape(players, -1).sum(0)
        missing = ((1 - sums) * chances.new_tensor(moving[order[::_ALIKE]]))[order.argsort() // _ALIKE]
        return (chances + self._balance * missing * chances * (1 - chances)) * chances.new_tensor(moving)

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"rows": self._rows[: self._written]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self._rows[: self._written] = state["rows"]
