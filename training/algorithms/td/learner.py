"""TD(lambda) on afterstates, the method that mastered backgammon, with the luck taken out of its targets.

The network scores the position that each legal move leads to, and the learner plays the best. Most of a
sampled return is the luck of the cards. So the network also learns what each revealed card is worth, as
weights on measures whose mean is exactly 0, and that much is taken off the rewards: the targets keep their
mean and lose most of their noise.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from golf_env import InputError, Rules
from golf_env.arrays import Floats, Indices
from golf_env.games.golf.core.state import CHOOSE, REPLACE, TAKE
from golf_env.games.golf.luck.model import write_positions
from golf_env.games.golf.rules import GolfRules
from golf_env.games.margin import margins
from golf_training.algorithms.base import Amount, Count, Learner, Share, Widths, between
from golf_training.algorithms.td.kernels import SURPRISES, choose_rows, write_luck, write_rows
from golf_training.algorithms.td.muon import Muon
from golf_training.algorithms.td.network import AfterstateNetwork
from golf_training.experience.returns import of_seats, seat_returns
from golf_training.networks import POINTS_PER_UNIT

_ROW_BLOCK = 256  # the matrix library tunes itself anew for each shape, so shapes are rounded up


@dataclass(frozen=True)
class TDSettings:
    games: Count = 256  # played at once
    rollout: Count = 48  # steps of each game per update
    minibatch: Count = 2048
    hidden: Widths = (128, 64)
    value_hidden: Widths = (128, 64)
    value_share: Share = 0.25  # of the games, those that also train the `value` output
    trace: Share = 0.35  # lambda, per decision of the same seat
    learning_rate: Amount = 6e-3  # falls to 0 over the run
    weight_decay: Amount = 0.01
    temperature: Amount = 0.3  # points of noise on each move's score, at the start
    final_temperature: Amount = 0.1
    blunders: Share = 0.003  # the chance that a move is played whatever its score


class TD(Learner):
    Settings = TDSettings
    encoding = "afterstates"
    scores = "points"
    settings: TDSettings
    network: AfterstateNetwork

    def __init__(self, rules: Rules, settings: TDSettings, seed: int, device: str = "cpu") -> None:
        if not isinstance(rules, GolfRules):
            raise InputError(f"td is for Golf and does not apply to {rules.game}, so choose --algo ppo.")
        super().__init__(rules, settings, seed, device)
        self.rollout = self.make_rollout(settings.games, "margin")
        layout = self.rollout.batch.layout
        self.network = AfterstateNetwork(layout, rules.cells, settings.hidden, settings.value_hidden)
        self.network.to(self.device)
        self.optimizer = Muon(self.network.parameters(), settings.weight_decay)

        steps, games, width = settings.rollout, settings.games, layout.shapes["moves"][1]
        capacity = games * rules.num_actions + _ROW_BLOCK
        self._rows = np.zeros((capacity, width), np.float32)
        self._row_games, self._row_actions = np.zeros((2, capacity), np.int64)
        self._contexts = np.zeros((steps, games, *layout.shapes["context"]), np.float32)
        self._played = np.zeros((steps, games, width), np.float32)
        self._surprises = np.zeros((steps, games, SURPRISES), np.float32)
        self._best, self._luck = np.zeros((2, steps, games), np.float32)
        self._players = np.zeros((steps, games), np.int64)
        self._rewards = np.zeros((steps, games, rules.players), np.float32)
        self._ends = np.zeros((steps, games), bool)
        watched = max(1, round(games * settings.value_share))
        self._observers = np.zeros((steps, watched), np.int64)
        self._positions = np.zeros((steps, watched, layout.slices["now"].stop), np.float32)

    def update(self, progress: float) -> dict[str, float]:
        settings = self.settings
        temperature = between(settings.temperature, settings.final_temperature, progress) / POINTS_PER_UNIT
        self._observers[:] = self.random.integers(self.rules.players, size=self._observers.shape)
        for step in range(settings.rollout):
            self._play(step, temperature)
        for group in self.optimizer.param_groups:
            group["lr"] = between(settings.learning_rate, 0, progress)
        return self._learn()

    def _play(self, step: int, temperature: float) -> None:
        batch, players = self.rollout.batch, self.rules.players
        actions, rated = self._decide(step, temperature)
        self._players[step] = batch.players

        # Taking the discard and placing it are one decision here. `value` is shown both sides of it.
        taking = np.flatnonzero((batch.field("phase") == CHOOSE) & (actions >= REPLACE))
        if step % 4:
            self._watch(step)
        batch.advance(taking, np.full(len(taking), TAKE))
        if not step % 4:
            self._watch(step)

        surprises, showdowns = self._surprises[step], self._rewards[step]
        write_luck(batch.engine.packed, batch.states, actions, surprises, showdowns)
        outcome = self.rollout.step(actions)
        self.steps += len(actions) + len(taking)

        # What exploring cost is refunded like bad luck, so that the targets are those of the best play.
        windfall = (rated[:, 1:] * surprises).sum(axis=1) / POINTS_PER_UNIT + rated[:, 0] - self._best[step]
        shares = margins(np.eye(players))[self._players[step]]
        self._rewards[step] = (outcome.rewards - showdowns) / POINTS_PER_UNIT - windfall[:, None] * shares
        self._luck[step], self._ends[step] = windfall, outcome.hole_ended

    def _decide(self, step: int, temperature: float) -> tuple[Indices, Floats]:
        """Each game's move, and the network's outputs for it."""
        batch, contexts = self.rollout.batch, self._contexts[step]
        count = write_rows(
            batch.engine.packed, batch.states, contexts, self._rows, self._row_games, self._row_actions
        )
        padded = count + -count % _ROW_BLOCK
        with torch.no_grad():
            inputs = (contexts, self._rows[:padded], self._row_games[:padded])
            rated = self.network.rate(*(self.tensor(array) for array in inputs)).cpu().numpy()
        uniform = self.random.random(count, np.float32) + np.float32(1e-9)
        noise = np.float32(-temperature) * np.log(np.float32(1e-9) - np.log(uniform))
        noise[uniform > 1 - self.settings.blunders] = 1e6
        chosen = np.empty(len(batch), np.int64)
        choose_rows(self._row_games[:count], rated[:, 0].copy(), noise, chosen, self._best[step])
        self._played[step] = self._rows[chosen]
        return self._row_actions[chosen], rated[chosen]

    def _watch(self, step: int) -> None:
        batch, seats = self.rollout.batch, self._observers[step]
        context_size = self._contexts.shape[-1]
        write_positions(
            batch.engine.packed, batch.states[: len(seats)], seats, context_size, self._positions[step]
        )

    def _learn(self) -> dict[str, float]:
        returns = seat_returns(self._players, self._best, self._rewards, self._ends, self.settings.trace)
        move_targets = of_seats(returns, self._players) + self._luck
        value_targets = of_seats(returns[:, : self._observers.shape[1]], self._observers)
        batches = max(1, move_targets.size // self.settings.minibatch)
        moves = self._minibatches(batches, move_targets, self._contexts, self._played, self._surprises)
        positions = self._minibatches(batches, value_targets, self._positions)

        losses = torch.zeros(2, device=self.device)
        for (targets, contexts, rows, surprises), (values, observed) in zip(moves, positions, strict=True):
            rated = self.network.rate(contexts, rows)
            predicted = rated[:, 0] + (rated[:, 1:] * surprises).sum(1) / POINTS_PER_UNIT
            loss = torch.stack(
                [_error(predicted, targets), _error(self.network.position(observed)[:, 0], values)]
            )
            self.optimizer.zero_grad()
            loss.sum().backward()
            self.optimizer.step()
            losses += loss.detach()
        move_loss, value_loss = (losses / batches).tolist()
        return {"loss": move_loss, "value_loss": value_loss}

    def _minibatches(self, count: int, targets: Floats, *inputs: Floats) -> Iterator[list[Tensor]]:
        """The samples whose targets are known, shuffled into `count` batches of a round size."""
        known = self.random.permutation(np.flatnonzero(~np.isnan(targets)))
        size = len(known) // count
        size -= size % 16 if size > 32 else 0
        flat = [array.reshape(targets.size, *array.shape[2:]) for array in (targets, *inputs)]
        for picks in known[: count * size].reshape(count, size):
            yield [self.tensor(array[picks]) for array in flat]


def _error(predicted: Tensor, targets: Tensor) -> Tensor:
    return (predicted - targets).square().sum() / max(len(targets), 1)
