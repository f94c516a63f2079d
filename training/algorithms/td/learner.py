"""TD(lambda) on afterstates, the method that mastered backgammon, with the luck taken out of its targets.

The network scores the position that each legal move leads to, and the learner plays the best. Most of a
sampled return is the luck of the cards. So the network also learns what each revealed card is worth, as
weights on measures whose mean is exactly 0, and that much is taken off the rewards: the targets keep their
mean and lose most of their noise.
"""

import dataclasses
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from golf_env import InputError, Rules
from golf_env.agents.networks.quick import POINTS_PER_UNIT
from golf_env.games import engine_for
from golf_env.games.encoding import Layout
from golf_env.games.golf.rules import GolfRules
from golf_env.games.mixed import MixedEngine
from golf_env.plumbing.arrays import Floats
from golf_env.plumbing.errors import argument
from golf_env.plumbing.settings import as_name, choose
from golf_env.plumbing.threads import side_by_side, usable_threads
from golf_training.algorithms.base import Learner, between
from golf_training.algorithms.optimisers import Muon
from golf_training.algorithms.td.actor import Actor, Played, worth
from golf_training.algorithms.td.curriculum import Curriculum
from golf_training.algorithms.td.network import AfterstateNetwork
from golf_training.algorithms.td.noise import Noise
from golf_training.algorithms.td.settings import TDSettings
from golf_training.algorithms.td.weights import grown, start_from
from golf_training.experience.games import Games
from golf_training.experience.opponents import Opponents
from golf_training.experience.returns import of_seats, seat_returns
from golf_training.precision import half_precision, torch_threads
from golf_training.problems.base import Problem

_METRICS = ("loss", "value_loss")


class TD(Learner):
    Settings, can_shorten = TDSettings, True
    scores = "points"
    scratch = ("_actor", "_played", "_next", "_is_behind", "played", "curriculum")
    most_steps_a_move = 2  # taking the discard and placing it are one move here
    _noise: nn.ModuleList | None = None  # of moves and of positions
    settings: TDSettings
    network: AfterstateNetwork
    start_from, fitted = staticmethod(start_from), staticmethod(grown)

    @classmethod
    def choose_encoding(cls, problem: Problem, settings: TDSettings) -> str:
        rules, advice = problem.rules, f"so choose {argument('algo', 'ppo')}."
        if not isinstance(rules, GolfRules):
            raise InputError(f"td is for Golf and does not apply to {rules.game}, {advice}")
        if problem.fixed:
            raise InputError(f"td reads the position after each move, which a task does not show, {advice}")
        needs_general = settings.family > 0
        if (settings.hard or settings.families > 1) and not needs_general:
            raise InputError("hard and families describe a family of rules, so give family too.")
        offered = (
            ["general", "scaled"]
            if needs_general
            else [name for name, it in engine_for(rules).encodings.items() if it.parts]
        )
        if (name := choose("encoding", settings.encoding, ["auto", *offered])) != "auto":
            return name
        # `afterstates` sorts and turns the columns, and so cannot see what lies across them.
        return "general" if needs_general or rules.lines or rules.cancel == "any-pair" else "afterstates"

    @staticmethod
    def make_network(rules: Rules, layout: Layout, settings: TDSettings) -> AfterstateNetwork:
        network = AfterstateNetwork(layout, settings.hidden, settings.value_hidden, settings.family > 0)
        return network.without_biases() if as_name(settings.encoding) == "scaled" else network

    def make_games(self) -> Games:
        settings = self.settings
        if settings.lookahead and (settings.family or self.rules.players > 2):
            raise InputError("lookahead needs one set of rules for two players, whose margins are opposite.")
        rules = MixedEngine(self._curriculum.family.rules) if settings.family else self.rules
        return Games(rules, settings.games, self.fresh_seed(), "margin", self.encoding)

    def make_optimizer(self) -> Muon:
        weights, layout = list(self.network.parameters()), self.network.layout
        if self.settings.steady:
            of_moves = Noise(layout.shapes["context"][0], layout.shapes["moves"][1])
            self._noise = nn.ModuleList([of_moves, Noise(layout.slices["now"].stop)]).to(self.device)
            weights += self._noise.parameters()
        return Muon(weights, self.settings.weight_decay)

    def setup(self) -> None:
        self._actor = Actor(self.games, self.settings, self.random)
        self._played, self._next = (Played(self.games.batch, self.settings) for _ in range(2))
        self._is_behind = False  # whether `_played` is still to be learnt from

    def use_opponents(self, opponents: Opponents) -> None:
        if not self.settings.family:
            super().use_opponents(opponents)
        elif opponents.agents:
            raise InputError(
                f"A family of rules is learnt by self-play, so leave out {argument('opponents')}."
            )

    def update(self, progress: float) -> dict[str, float]:
        """With threads, self-play makes the next rollout while the last is being learnt from."""
        settings, metrics = self.settings, dict[str, float]()
        temperature = between(settings.temperature, settings.final_temperature, progress) / POINTS_PER_UNIT
        rate, order = self.network.frozen(), np.random.default_rng(self.fresh_seed())
        self.set_learning_rate(progress)
        if settings.family and self._curriculum.is_due(progress):
            self._curriculum.go_on(rate, self.encoding, self.fresh_seed(), self.threads)
            self._deal_new_family()
        self.games.batch.threads = min(self.threads, 2)  # any more are torch's
        if len(self._next.players) != settings.rollout:  # the last may be shorter
            self._next = Played(self.games.batch, settings)

        def play() -> None:
            takes = self._actor.play(self._next, rate, temperature)
            self.steps += takes

        def learn() -> None:
            with torch_threads(left_to_torch):  # in the thread that learns, since each has its own
                metrics.update(self._learn(order))

        overlaps = self.threads > 1 and not self.games.opponents.agents
        left_to_torch = max(1, torch.get_num_threads() - (usable_threads(1 + overlaps) - 1))
        side_by_side([play, learn] if self._is_behind else [play], 1 + overlaps)
        self._played, self._next, self._is_behind = self._next, self._played, overlaps
        if not overlaps:
            learn()
        return metrics

    def state_dict(self) -> dict[str, Any]:
        state = super().state_dict() | ({"played": vars(self._played)} if self._is_behind else {})
        return state | ({"curriculum": self._curriculum.state_dict()} if self.settings.families > 1 else {})

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if self.settings.families > 1:
            self._curriculum.load_state_dict(state["curriculum"])
            self._deal_new_family()
        super().load_state_dict(state)
        self._is_behind = "played" in state
        if self._is_behind:
            length = min(len(state["played"]["players"]), self.settings.rollout)
            self._played = Played(self.games.batch, dataclasses.replace(self.settings, rollout=length))
            self._played.restore(state["played"])

    @cached_property
    def _curriculum(self) -> Curriculum:
        return Curriculum(self.settings, self.seed)

    def _deal_new_family(self) -> None:
        self.games = self.make_games()
        self.games.before_steps = self._spend
        self._actor = Actor(self.games, self.settings, self.random, len(self._curriculum.family.weak))

    def _learn(self, order: np.random.Generator) -> dict[str, float]:
        settings, played = self.settings, self._played
        returns = seat_returns(played.players, played.best, played.rewards, played.ends, settings.trace)
        # A move's own luck goes back in, since that is how the network learns what surprises are worth.
        move_targets = of_seats(returns, played.players) + played.luck
        value_targets = of_seats(returns[:, : played.observers.shape[1]], played.observers)

        count = max(1, move_targets.size // settings.minibatch)
        moves = self._minibatches(order, count, move_targets, played.contexts, played.rows, played.surprises)
        positions = self._minibatches(order, count, value_targets, played.positions)
        losses = [self._improve(*move, *position) for move, position in zip(moves, positions, strict=True)]
        return dict(zip(_METRICS, torch.stack(losses).mean(0).tolist(), strict=True))

    def _improve(
        self, targets: Tensor, contexts: Tensor, rows: Tensor, surprises: Tensor, values: Tensor, seen: Tensor
    ) -> Tensor:
        """One gradient step, on moves and on the positions `seen`. Returns the `_METRICS`."""
        # A row's first number is the unit of its rules, so that games for high stakes count as the others do.
        units = rows[:, 0], seen[:, contexts.shape[1]]
        with half_precision(self.device, self.settings.bfloat16):
            rated, valued = self.network.rate(contexts, rows), self.network.position(seen)[:, 0]
            errors = (
                (rated[:, 0] + worth(surprises, rated) - targets) / units[0],
                (valued - values) / units[1],
            )
            losses = torch.stack([each.square().sum() / max(len(each), 1) for each in errors])
            if self._noise:
                of_moves, of_positions = self._noise
                loss = of_moves(errors[0], units[0], contexts, rows) + of_positions(errors[1], units[1], seen)
            else:
                loss = losses.sum()
        self.optimizer.zero_grad()
        loss.backward()
        with half_precision(self.device, self.settings.bfloat16):
            self.optimizer.step()
        return losses.detach()

    def _minibatches(
        self, order: np.random.Generator, count: int, targets: Floats, *inputs: Floats
    ) -> Iterator[list[Tensor]]:
        """The samples whose targets are known, shuffled into `count` batches of a round size."""
        known = order.permutation(np.flatnonzero(~np.isnan(targets)))
        size = len(known) // count
        size -= size % 16 if size > 32 else 0
        flat = [array.reshape(targets.size, *array.shape[2:]) for array in (targets, *inputs)]
        for picks in known[: count * size].reshape(count, size):
            yield [self.tensor(array[picks]) for array in flat]
