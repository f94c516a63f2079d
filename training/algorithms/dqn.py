"""Masked double DQN with n-step returns.

A transition runs from a seat's decision to a later decision of the same seat, and collects that seat's
rewards on the way, whoever's move paid them.

Given an encoding that guesses at the odds, it learns chances of winning, as chances.py tells.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from golf_env import InputError, Rules, load_rules
from golf_env.batch import BatchStep, Outcome
from golf_env.games.encoding import Layout
from golf_env.plumbing.arrays import Indices
from golf_env.plumbing.settings import Flag, Whole
from golf_training.agents.torch_agent import TorchAgent
from golf_training.algorithms.base import Learner, between
from golf_training.algorithms.chances import ChanceNetwork, ChanceReplay, has_odds, start_from
from golf_training.algorithms.settings import Amount, Count, Reward, Share, Sizes, Widths, optional
from golf_training.experience.replay import Replay
from golf_training.networks.scorers import Scorer, make_scorer, sample_actions
from golf_training.problems.base import Problem

_BLIND = 1e6  # a temperature at which every legal move is as likely


@dataclass(frozen=True)
class DQNSettings:
    encoding: str = "auto"  # auto: one with a row for each move, if the game has it
    reward: Reward = "auto"  # auto: the rules' own
    shaping: Amount = 0.0  # extra reward for each step of progress, in a game that measures it
    games: Count = 256  # played at once
    rollout: Count = 16  # steps of each game per update
    replay: Annotated[Whole, Field(ge=2, le=100_000)] = 64  # steps of each game that are kept
    minibatch: Count = 512
    minibatches: Count = 12  # per update
    hidden: Widths = (64, 32)
    n_step: Count = 2  # decisions of the same seat before the target network takes over
    discount: Share = 1.0  # per decision of the same seat
    target_rate: Share = 0.5  # how far the target network moves to the trained one at each update
    learning_rate: Amount = 2e-3  # falls to 0 over the run
    temperature: Amount = 0.1  # noise on each score at the start; 1 is a win, or 10 points
    final_temperature: Amount = 0.015
    epsilon: Share = 0.01  # the chance of a random legal move, at the start
    final_epsilon: Share = 0.002
    stock_sizes: Sizes = optional(())  # in Skip-Bo, each game draws its `stock_cards` from these
    # The rest are for chances of winning.
    watched: Share = optional(1 / 32)  # of the samples, those of a seat that waits, so that it has a value
    early: Flag = optional(False)  # draw those mostly from the first turns
    balance: Share = optional(0.0)  # how hard the seats' chances are pulled to add up to 1
    haste: Amount = optional(0.0)  # in stock cards, what it must gain to hold back one that it could play


class DQN(Learner):
    Settings, can_shorten = DQNSettings, True
    scratch = ("_scorer",)
    settings: DQNSettings
    network: Scorer | ChanceNetwork
    start_from = staticmethod(start_from)

    @staticmethod
    def make_network(rules: Rules, layout: Layout, settings: DQNSettings) -> Scorer | ChanceNetwork:
        if has_odds(layout):
            return ChanceNetwork(layout, settings.hidden, settings.haste)
        return make_scorer(layout, rules.num_actions, settings.hidden)

    @classmethod
    def untrained(cls, problem: Problem, settings: DQNSettings) -> TorchAgent:
        agent = super().untrained(problem, settings)
        if sizes := settings.stock_sizes:
            agent.info = replace(agent.info, ranges={"stock_cards": [min(sizes), max(sizes)]})
        return agent

    def rules_to_deal(self) -> Sequence[Rules]:
        if not (sizes := self.settings.stock_sizes):
            return super().rules_to_deal()
        if self.problem.fixed or not hasattr(self.rules, "stock_cards"):
            raise InputError("stock_sizes is for rules of Skip-Bo, and not for Golf or a task.")
        return [load_rules(self.rules, stock_cards=size) for size in sizes]

    def make_q_network(self) -> Scorer:
        return self.network.log_odds if isinstance(self.network, ChanceNetwork) else self.network

    def setup(self) -> None:
        settings, reward = self.settings, self.reward
        in_odds = has_odds(self.games.batch.layout)
        if in_odds and (reward, settings.shaping, settings.discount) != ("win", 0, 1):
            raise InputError(
                f"From the encoding {self.encoding}, dqn learns chances of winning. "
                "So it needs the reward win, a shaping of 0 and a discount of 1."
            )
        if in_odds and any(getattr(each, "target", 0) for each in self.games.batch.engine.variants):
            raise InputError(
                f"From the encoding {self.encoding}, dqn learns the chance of winning one round. "
                "So train it with a target of 0: its agent then plays to any target."
            )
        self._scorer = self.make_q_network()
        kept = self.games.batch, settings.replay, reward
        habits = settings.watched, settings.early, settings.balance
        self.replay = ChanceReplay(*kept, *habits) if in_odds else Replay(*kept)
        self.target = copy.deepcopy(self._scorer).requires_grad_(False)

    def update(self, progress: float) -> dict[str, float]:
        settings = self.settings
        self._move_target(settings.target_rate)
        temperature = between(settings.temperature, settings.final_temperature, progress)
        epsilon = between(settings.epsilon, settings.final_epsilon, progress)
        for _ in range(settings.rollout):
            self._play(temperature, epsilon)
        self.set_learning_rate(progress)
        loss, value = torch.stack([self._learn() for _ in range(settings.minibatches)]).mean(0).tolist()
        return {"loss": loss, "mean_q": value}

    @torch.no_grad()
    def _move_target(self, rate: float) -> None:
        for old, new in zip(self.target.parameters(), self._scorer.parameters(), strict=True):
            old.lerp_(new, rate)

    @torch.no_grad()
    def _choose(self, seen: BatchStep, rows: Indices | slice, temperature: float, epsilon: float) -> Indices:
        mask = seen.action_mask[rows]
        scores = self._scorer(self.tensor(seen.observation[rows]), self.tensor(mask)).cpu().numpy()
        temperatures = np.where(self.random.random((len(scores), 1)) < epsilon, _BLIND, temperature)
        return sample_actions(scores, mask, temperatures.astype(np.float32), self.random)

    def _play(self, temperature: float, epsilon: float) -> Outcome:
        seen = self.games.batch.observe()
        actions = self._choose(seen, slice(None), temperature, epsilon)
        if isinstance(self.replay, ChanceReplay):
            self.replay.note_rows(seen, actions)
        self.replay.note_moves(actions)
        self.replay.note_outcome(outcome := self.games.step(actions))
        return outcome

    @torch.no_grad()
    def targets(self, places: Indices) -> tuple[Tensor, Tensor]:
        """What each of these decisions was worth to its seat, and whether that is known yet.

        The trained network picks the best legal move further on, and the target network values it.
        """
        found = self.replay.transitions(places, self.settings.n_step, self.settings.discount)
        observation, mask = (self.tensor(array) for array in self.replay.observe(found.nexts))
        ahead = self.target.score_of(observation, mask, self._scorer(observation, mask).argmax(1))
        returns = self.tensor(found.returns)
        return returns.nan_to_num() + self.tensor(found.discounts) * ahead, ~returns.isnan()

    def _loss(self, places: Indices) -> tuple[Tensor, Tensor]:
        """The loss at these decisions, and their Q-values."""
        if isinstance(self.replay, ChanceReplay):
            return self.replay.loss(places, self.settings.n_step, self._scorer, self.target, self.random)
        targets, known = self.targets(places)
        observation, mask = (self.tensor(array) for array in self.replay.observe(places))
        values = self._scorer.score_of(observation, mask, self.tensor(self.replay.actions.ravel()[places]))
        # Squared error, since a Huber loss would learn something nearer the median than the mean.
        return ((values - targets).square() * known).mean(), values

    def _learn(self) -> Tensor:
        """One gradient step. Returns the loss and the mean Q-value."""
        loss, values = self._loss(self.random.integers(len(self.replay), size=self.settings.minibatch))
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return torch.stack([loss, values.mean()]).detach()
