"""TD(lambda) on afterstates, the method that mastered backgammon, with the luck taken out of its targets.

The network scores the position that each legal move leads to, and the learner plays the best. Most of a
sampled return is the luck of the cards. So the network also learns what each revealed card is worth, as
weights on measures whose mean is exactly 0, and that much is taken off the rewards: the targets keep their
mean and lose most of their noise.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor

from golf_env import InputError, Rules
from golf_env.arrays import Floats, Indices
from golf_env.errors import argument
from golf_env.games.encoding import Layout
from golf_env.games.golf.core.state import CHOOSE, REPLACE, TAKE
from golf_env.games.golf.luck.model import WRITE_POSITIONS
from golf_env.games.golf.rules import GolfRules
from golf_env.games.margin import margins
from golf_env.games.mixed import MAX_VARIANTS, MixedEngine
from golf_env.settings import Flag, Whole, choose
from golf_training.algorithms.base import Amount, Count, Learner, Share, Widths, between, optional
from golf_training.algorithms.td.family import draw_family
from golf_training.algorithms.td.kernels import SURPRISES, WRITE_ROWS, choose_rows, write_luck, write_sizes
from golf_training.algorithms.td.muon import Muon
from golf_training.algorithms.td.network import AfterstateNetwork
from golf_training.algorithms.td.weights import start_from
from golf_training.experience.opponents import Opponents
from golf_training.experience.returns import of_seats, seat_returns
from golf_training.experience.rollout import Rollout
from golf_training.networks import POINTS_PER_UNIT

_METRICS = ("loss", "value_loss")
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
    encoding: str = optional("auto")  # `afterstates`, or `general` where that is blind
    family: Annotated[Whole, Field(ge=0, le=MAX_VARIANTS)] = optional(0)  # random rules to play instead
    shortlisted: Share = optional(0.0)  # of the steps, those that score only the likely moves
    bfloat16: Flag = optional(False)  # nearly twice as fast where the processor has it, and else slow


class _Played:
    """One rollout, by step and game. Every update overwrites it, so a checkpoint needs none of it."""

    def __init__(self, rules: Rules, layout: Layout, settings: TDSettings) -> None:
        shape = (settings.rollout, settings.games)
        self.players = np.zeros(shape, np.int64)
        self.contexts = np.zeros((*shape, *layout.shapes["context"]), np.float32)  # the same for every move
        self.rows = np.zeros((*shape, layout.shapes["moves"][1]), np.float32)  # of the move made
        self.best = np.zeros(shape, np.float32)  # the score of the best move, made or not
        self.surprises = np.zeros((*shape, SURPRISES), np.float32)  # in the card that the move showed
        self.luck = np.zeros(shape, np.float32)  # what those were worth, less the cost of exploring
        self.rewards = np.zeros((*shape, rules.players), np.float32)  # with the luck taken out
        self.ends = np.zeros(shape, bool)

        # The first few games also train the `value` output, each step as one random seat sees it.
        watched = (settings.rollout, max(1, round(settings.games * settings.value_share)))
        self.observers = np.zeros(watched, np.int64)
        self.positions = np.zeros((*watched, layout.slices["now"].stop), np.float32)


class TD(Learner):
    Settings = TDSettings
    scores = "points"
    settings: TDSettings
    network: AfterstateNetwork
    start_from = staticmethod(start_from)

    @staticmethod
    def choose_encoding(rules: Rules, settings: TDSettings) -> str:
        if not isinstance(rules, GolfRules):
            raise InputError(
                f"td is for Golf and does not apply to {rules.game}, so choose {argument('algo', 'ppo')}."
            )
        needs_general = settings.family > 0
        offered = ["general"] if needs_general else list(WRITE_ROWS)
        if (name := choose("encoding", settings.encoding, ["auto", *offered])) != "auto":
            return name
        # `afterstates` sorts and turns the columns, and so cannot see what lies across them.
        return "general" if needs_general or rules.lines or rules.cancel == "any-pair" else "afterstates"

    @staticmethod
    def make_network(rules: Rules, layout: Layout, settings: TDSettings) -> AfterstateNetwork:
        return AfterstateNetwork(layout, settings.hidden, settings.value_hidden, settings.family > 0)

    def __init__(self, rules: Rules, settings: TDSettings, seed: int, device: str = "cpu") -> None:
        super().__init__(rules, settings, seed, device)
        if settings.family:
            family = MixedEngine(draw_family(settings.family, seed))
            self.rollout = Rollout(family, settings.games, self.fresh_seed(), "margin", self.encoding)
        else:
            self.rollout = self.make_rollout(settings.games, "margin")
        largest = self.rollout.batch.rules
        self.optimizer = Muon(self.network.parameters(), settings.weight_decay)
        self._played = _Played(largest, self.rollout.batch.layout, settings)

        # The moves on offer at one step, in all games: a row for each, with its game and its action.
        capacity = settings.games * largest.num_actions + _ROW_BLOCK
        self._rows = np.zeros((capacity, self._played.rows.shape[-1]), np.float32)
        self._row_games, self._row_actions = np.zeros((2, capacity), np.int64)
        self._seats, self._cells = np.zeros((2, settings.games), np.int64)  # how many each game has
        self._shares = _shares_of_luck(largest.players)

    def use_opponents(self, opponents: Opponents) -> None:
        if not self.settings.family:
            super().use_opponents(opponents)
        elif opponents.agents:
            raise InputError(
                f"A family of rules is learnt by self-play, so leave out {argument('opponents')}."
            )

    def update(self, progress: float) -> dict[str, float]:
        settings, observers = self.settings, self._played.observers
        temperature = between(settings.temperature, settings.final_temperature, progress) / POINTS_PER_UNIT
        observers[:] = self.random.integers(self.rollout.batch.rules.players, size=observers.shape)
        for step in range(settings.rollout):
            self._play(step, temperature)
        self.set_learning_rate(progress)
        return self._learn()

    def _play(self, step: int, temperature: float) -> None:
        batch, played = self.rollout.batch, self._played
        played.players[step] = batch.players
        write_sizes(batch.engine.packed, batch.states, self._seats, self._cells)
        actions, rated = self._decide(step, temperature)

        # Taking the discard and placing it are one decision here. `value` is shown both sides of it.
        replacing = (actions >= REPLACE) & (actions < REPLACE + self._cells)
        taking = np.flatnonzero((batch.field("phase") == CHOOSE) & replacing)
        watch_after_taking = step % 4 == 0
        if not watch_after_taking:
            self._watch(step)
        batch.advance(taking, np.full(len(taking), TAKE))
        if watch_after_taking:
            self._watch(step)

        surprises, showdown_luck = played.surprises[step], np.empty_like(played.rewards[step])
        write_luck(batch.engine.packed, batch.states, actions, surprises, showdown_luck)
        outcome = self.rollout.step(actions)
        self.steps += len(actions) + len(taking)

        # What exploring cost is refunded like bad luck, so that the targets are those of the best play.
        luck = _worth(surprises, rated) + rated[:, 0] - played.best[step]
        shares = self._shares[self._seats, played.players[step]]
        played.rewards[step] = (outcome.rewards - showdown_luck) / POINTS_PER_UNIT - luck[:, None] * shares
        played.luck[step], played.ends[step] = luck, outcome.hole_ended

    def _decide(self, step: int, temperature: float) -> tuple[Indices, Floats]:
        """Each game's move, and the network's outputs for it."""
        batch, played = self.rollout.batch, self._played
        contexts, rows, games = played.contexts[step], self._rows, self._row_games
        write_rows, share = WRITE_ROWS[self.encoding], self.settings.shortlisted
        hurried = bool(share and self.random.random() < share)
        count = write_rows(
            batch.engine.packed, batch.states, contexts, rows, games, self._row_actions, hurried
        )
        padded = count + -count % _ROW_BLOCK
        with torch.no_grad(), self._precision():
            inputs = map(self.tensor, (contexts, rows[:padded], games[:padded]))
            rated = self.network.rate(*inputs).cpu().numpy()

        chosen, noise = np.empty(len(batch), np.int64), self._noise(count, temperature)
        choose_rows(games[:count], rated[:, 0].copy(), noise, chosen, played.best[step])
        played.rows[step] = rows[chosen]
        return self._row_actions[chosen], rated[chosen]

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.settings.bfloat16)

    def _noise(self, count: int, temperature: float) -> Floats:
        """Gumbel noise, with which the best score is a draw from the softmax, and now and then a blunder."""
        uniform = self.random.random(count, np.float32) + np.float32(1e-9)
        noise = np.float32(-temperature) * np.log(np.float32(1e-9) - np.log(uniform))
        noise[uniform > 1 - self.settings.blunders] = 1e6
        return noise

    def _watch(self, step: int) -> None:
        """Note the positions for the `value` output."""
        batch, played = self.rollout.batch, self._played
        seats, context_size = played.observers[step], played.contexts.shape[-1]
        states = batch.states[: len(seats)]
        seats %= self._seats[: len(seats)]
        WRITE_POSITIONS[self.encoding](
            batch.engine.packed, states, seats, context_size, played.positions[step]
        )

    def _learn(self) -> dict[str, float]:
        settings, played = self.settings, self._played
        returns = seat_returns(played.players, played.best, played.rewards, played.ends, settings.trace)
        # A move's own luck goes back in, since that is how the network learns what surprises are worth.
        move_targets = of_seats(returns, played.players) + played.luck
        value_targets = of_seats(returns[:, : played.observers.shape[1]], played.observers)

        count = max(1, move_targets.size // settings.minibatch)
        moves = self._minibatches(count, move_targets, played.contexts, played.rows, played.surprises)
        positions = self._minibatches(count, value_targets, played.positions)
        losses = [self._improve(*move, *position) for move, position in zip(moves, positions, strict=True)]
        return dict(zip(_METRICS, torch.stack(losses).mean(0).tolist(), strict=True))

    def _improve(
        self, targets: Tensor, contexts: Tensor, rows: Tensor, surprises: Tensor, values: Tensor, seen: Tensor
    ) -> Tensor:
        """One gradient step, on moves and on the positions `seen`. Returns the `_METRICS`."""
        with self._precision():
            rated, valued = self.network.rate(contexts, rows), self.network.position(seen)[:, 0]
        move_loss = _error(rated[:, 0] + _worth(surprises, rated), targets)
        losses = torch.stack([move_loss, _error(valued, values)])
        self.optimizer.zero_grad()
        losses.sum().backward()
        self.optimizer.step()
        return losses.detach()

    def _minibatches(self, count: int, targets: Floats, *inputs: Floats) -> Iterator[list[Tensor]]:
        """The samples whose targets are known, shuffled into `count` batches of a round size."""
        known = self.random.permutation(np.flatnonzero(~np.isnan(targets)))
        size = len(known) // count
        size -= size % 16 if size > 32 else 0
        flat = [array.reshape(targets.size, *array.shape[2:]) for array in (targets, *inputs)]
        for picks in known[: count * size].reshape(count, size):
            yield [self.tensor(array[picks]) for array in flat]


def _shares_of_luck(most: int) -> NDArray[np.float64]:
    """By the number of players and the lucky one, what a point of luck adds to each seat's margin."""
    shares = np.zeros((most + 1, most, most))
    for players in range(2, most + 1):
        shares[players, :players, :players] = margins(np.eye(players))
    return shares


def _worth(surprises: Any, rated: Any) -> Any:
    """What the network thinks each move's surprises were worth, from arrays or from tensors."""
    return (rated[:, 1:] * surprises).sum(1) / POINTS_PER_UNIT


def _error(predicted: Tensor, targets: Tensor) -> Tensor:
    return (predicted - targets).square().sum() / max(len(targets), 1)
