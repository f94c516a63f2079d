"""Masked PPO. One policy plays every seat of the learner, and each seat's returns are its own."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
import torch
from torch import Tensor

from golf_env import InputError, Rules
from golf_env.games.encoding import Layout
from golf_env.plumbing.arrays import Floats, Indices
from golf_env.plumbing.settings import AnySpelling, Flag
from golf_training.algorithms.base import Learner, between
from golf_training.algorithms.settings import Amount, Count, Memory, Reward, Share, Widths, optional
from golf_training.experience.replay import Replay
from golf_training.experience.returns import of_seats, seat_returns
from golf_training.networks.cells import CellPolicy, TracingCellPolicy
from golf_training.networks.memory import Remembering
from golf_training.networks.policies import PlainPolicy, Policy, SharedPolicy, make_policy
from golf_training.networks.scorers import sample_actions
from golf_training.problems.base import Problem

_METRICS = ("loss", "value_loss", "entropy", "kl", "clipped")


@dataclass(frozen=True)
class PPOSettings:
    encoding: str = "auto"  # auto: one with a row for each move, if the game has it
    reward: Reward = "auto"  # auto: the rules' own
    shaping: Amount = 0.0  # extra reward for each step of progress, in a game that measures it
    games: Count = 256  # played at once
    rollout: Count = 32  # steps of each game per update; it must span a few turns of every seat
    epochs: Count = 1  # passes over each rollout: new games cost less than a second pass
    minibatch: Count = 512
    hidden: Widths = (64, 32)
    value_hidden: Widths = (128, 64)
    discount: Share = 1.0  # per decision of the same seat
    trace: Share = 0.6  # GAE's lambda, likewise
    clip: Amount = 0.2  # how far one update may move an action's probability, as a share of it
    entropy: Amount = 0.06  # the weight of the bonus for keeping options open, at the start
    final_entropy: Amount = 0.01
    value_weight: Amount = 0.5
    learning_rate: Amount = 3e-3  # falls to 0 over the run
    max_gradient: Amount = 1.0  # a longer gradient is cut to this length
    anchor: Amount = optional(0.0)  # the weight of a pull towards the policy that played, at the start
    final_anchor: Amount = optional(0.0)
    network: Annotated[Literal["mlp", "cells"], AnySpelling] = optional("mlp")  # cells share their weights
    memory: Memory = optional(0)  # the size of a GRU, or of each cell's
    sample: Flag = optional(False)  # its agent draws its moves, and does not play the likeliest


class PPO(Learner):
    Settings, can_shorten = PPOSettings, True
    scratch = ("_played", "_values", "_log_chances", "_done", "_first_memory")
    settings: PPOSettings
    network: Policy | Remembering

    @classmethod
    def choose_encoding(cls, problem: Problem, settings: PPOSettings) -> str:
        wants_tokens = settings.encoding == "auto" and (settings.memory or settings.network == "cells")
        return "raw" if wants_tokens and not problem.fixed else super().choose_encoding(problem, settings)

    @staticmethod
    def make_network(rules: Rules, layout: Layout, settings: PPOSettings) -> Policy | Remembering:
        shape = (layout, rules.num_actions, settings.hidden, settings.value_hidden)
        if settings.network == "cells" and layout.sizes is None:
            raise InputError("The network cells reads tokens, so it needs an encoding such as raw.")
        policy: SharedPolicy
        if settings.network == "cells" and "cards" in layout.shapes:  # a game without a grid has no cells
            policy = (TracingCellPolicy if settings.memory else CellPolicy)(
                rules, layout, settings.hidden[-1]
            )
        elif settings.memory:
            policy = PlainPolicy(*shape)
        else:
            return make_policy(*shape)
        return Remembering(policy, settings.memory) if settings.memory else policy

    def setup(self) -> None:
        shape = (self.settings.rollout, self.settings.games)
        self._played = Replay(self.games.batch, self.settings.rollout, self.reward)
        self._values, self._done = np.zeros(shape, np.float32), np.zeros(shape, bool)
        self._log_chances = np.zeros((*shape, self.rules.num_actions), np.float32)

    def shorten(self, rollout: int) -> None:
        super().shorten(rollout)
        self.setup()

    def update(self, progress: float) -> dict[str, float]:
        settings, self._first_memory = self.settings, self.games.memory.copy()
        for step in range(settings.rollout):
            self._play(step)
        self.set_learning_rate(progress)
        return self._learn(progress)

    @torch.no_grad()
    def _play(self, step: int) -> None:
        seen, memory = self.games.observe(), None
        observation, mask = self.tensor(seen.observation), self.tensor(seen.action_mask)
        if isinstance(self.network, Remembering):
            logits, values, state = self.network.step(observation, mask, self.tensor(seen.memory))
            memory = state.cpu().numpy()
        else:
            logits, values = self.network.judge(observation, mask)
        log_chances, self._values[step] = logits.log_softmax(1).cpu().numpy(), values.cpu().numpy()
        actions = sample_actions(log_chances, seen.action_mask, 1, self.random)
        self._log_chances[step] = log_chances
        self._played.note_moves(actions)
        self._played.note_outcome(outcome := self.games.step(actions, memory))
        self._done[step] = outcome.done

    def _minibatches(self, known: Indices) -> Iterator[tuple[Indices, Tensor, Tensor]]:
        """One pass over the `known` places: some of them, and the network's logits and values there."""
        if isinstance(self.network, Remembering):
            yield from self._whole_rollouts(self.network, known)
            return
        size = min(self.settings.minibatch, len(known))
        for places in self.random.permutation(known)[len(known) % size :].reshape(-1, size):
            observation, mask = self._played.observe(places)
            yield places, *self.network.judge(self.tensor(observation), self.tensor(mask))

    def _whole_rollouts(
        self, network: Remembering, known: Indices
    ) -> Iterator[tuple[Indices, Tensor, Tensor]]:
        """A memory is trained through time, so each minibatch holds every step of some games."""
        played, (steps, games) = self._played, self._done.shape
        is_known = np.bincount(known, minlength=steps * games) > 0
        count = min(games, max(1, steps * games // self.settings.minibatch))
        for some in np.array_split(self.random.permutation(games), count):
            places = (np.arange(steps)[:, None] * games + some).ravel()
            if len(kept := np.flatnonzero(is_known[places])):
                seen: tuple[Any, ...] = played.observe(places)
                seen += (self._first_memory[some], played.players[:, some], self._done[:, some])
                logits, values = network.unroll(*map(self.tensor, seen))
                yield places[kept], logits[self.tensor(kept)], values[self.tensor(kept)]

    def _learn(self, progress: float) -> dict[str, float]:
        settings, played = self.settings, self._played
        every_seat = seat_returns(
            played.players, self._values, played.rewards, played.ends, settings.trace, settings.discount
        )
        returns = of_seats(every_seat, played.players).ravel()
        known = np.flatnonzero(~np.isnan(returns))  # a seat's last decision has no return yet
        if not len(known):
            return {}
        advantages = returns - self._values.ravel()
        advantages = (advantages - advantages[known].mean()) / (advantages[known].std() + 1e-8)

        metrics = [
            self._improve(places, logits, values, returns[places], advantages[places], progress)
            for _ in range(settings.epochs)
            for places, logits, values in self._minibatches(known)
        ]
        return dict(zip(_METRICS, torch.stack(metrics).mean(0).tolist(), strict=True))

    def _improve(
        self,
        places: Indices,
        logits: Tensor,
        values: Tensor,
        returns: Floats,
        advantages: Floats,
        progress: float,
    ) -> Tensor:
        """One gradient step. Returns the `_METRICS`."""
        settings = self.settings
        actions = self.tensor(self._played.actions.ravel()[places])
        log_chances, chances = logits.log_softmax(1), logits.softmax(1)
        changes = log_chances - self.tensor(self._log_chances.reshape(-1, logits.shape[1])[places])
        change = changes.gather(1, actions[:, None])[:, 0]
        ratio, gains = change.exp(), self.tensor(advantages)
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)

        loss = -torch.minimum(ratio * gains, clipped * gains).mean()
        value_loss = (values - self.tensor(returns)).square().mean()
        entropy = -(chances * log_chances).sum(1).mean()
        entropy_weight = between(settings.entropy, settings.final_entropy, progress)
        if anchor := between(settings.anchor, settings.final_anchor, progress):
            loss = loss + anchor * (chances * changes).sum(1).mean()
        self.optimizer.zero_grad()
        (loss + settings.value_weight * value_loss - entropy_weight * entropy).backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), settings.max_gradient)
        self.optimizer.step()
        with torch.no_grad():
            kl = (ratio - 1 - change).mean()
            return torch.stack([loss, value_loss, entropy, kl, (clipped != ratio).float().mean()])
