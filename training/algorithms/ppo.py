"""Masked PPO. One policy plays every seat of the learner, and each seat's returns are its own."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from golf_env import InputError, Rules
from golf_env.games.encoding import Layout
from golf_env.plumbing.arrays import Floats, Indices
from golf_env.plumbing.settings import AnySpelling, Flag
from golf_training.algorithms.base import Learner, between
from golf_training.algorithms.optimisers import ClippedAdam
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
    scratch = ("_played", "_values", "_log_chances", "_done", "_masks", "_tokens", "_first_memory")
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

    def make_optimizer(self) -> ClippedAdam:
        return ClippedAdam(self.network.parameters(), self.settings.max_gradient)

    def setup(self) -> None:
        shape = (self.settings.rollout, self.settings.games)
        self._played = Replay(self.games.batch, self.settings.rollout, self.reward)
        self._values, self._done = np.zeros(shape, np.float32), np.zeros(shape, bool)
        self._log_chances = np.zeros((*shape, self.rules.num_actions), np.float32)
        self._masks, layout = np.zeros(self._log_chances.shape, np.int8), self.games.batch.layout
        self._tokens = None if layout.sizes is None else np.zeros((*shape, layout.size), np.uint8)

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
        if self._tokens is not None:
            self._tokens[step], self._masks[step] = seen.observation, seen.action_mask
        self._played.note_moves(actions)
        self._played.note_outcome(outcome := self.games.step(actions, memory))
        self._done[step] = outcome.done

    def _observe(self, places: Indices) -> tuple[Any, ...]:
        """Tokens are small enough to keep. Any other observation is made again from the game's state."""
        if self._tokens is None:
            return self._played.observe(places)
        return _at(places, self._tokens), _at(places, self._masks)

    def _minibatches(self, known: Indices) -> Iterator[tuple[Indices, Tensor, Tensor]]:
        """One pass over the `known` places: some of them, and the network's logits and values there."""
        if isinstance(self.network, Remembering):
            yield from self._whole_rollouts(self.network, known)
            return
        size = min(self.settings.minibatch, len(known))
        for places in self.random.permutation(known)[len(known) % size :].reshape(-1, size):
            observation, mask = self._observe(places)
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
                seen = self._observe(places)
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
        return dict(zip(_METRICS, np.hstack(metrics).mean(1).tolist(), strict=True))

    def _improve(
        self,
        places: Indices,
        logits: Tensor,
        values: Tensor,
        returns: Floats,
        advantages: Floats,
        progress: float,
    ) -> Floats:
        """One gradient step. Returns the `_METRICS` of each place.

        It lowers `loss + value_weight * value_loss - bonus * entropy`. The gradient by the network's outputs
        is written out, since autograd takes several times as long over so many small steps.
        """
        settings, made = self.settings, (np.arange(len(places)), self._played.actions.take(places))
        bonus = between(settings.entropy, settings.final_entropy, progress)
        log_chances = logits.detach().log_softmax(1).cpu().numpy()
        chances, changes = np.exp(log_chances), log_chances - _at(places, self._log_chances)
        ratio = np.exp(change := changes[made])
        clipped = ratio.clip(1 - settings.clip, 1 + settings.clip)
        gains = np.minimum(ratio * advantages, clipped * advantages)
        pushes = gains * (gains == ratio * advantages)  # none where the clip holds
        entropies, errors = -_expected(chances, log_chances), values.numpy(force=True) - returns

        loss, slopes = -gains, bonus * log_chances + (bonus * entropies + pushes)[:, None]
        if anchor := between(settings.anchor, settings.final_anchor, progress):
            drifts = _expected(chances, changes)
            loss, slopes = loss + anchor * drifts, slopes + anchor * (changes - drifts[:, None])
        slopes *= chances
        slopes[made] -= pushes
        gradients = [self.tensor(each / len(places)) for each in (slopes, 2 * settings.value_weight * errors)]
        self.optimizer.zero_grad()
        torch.autograd.backward([logits, values], gradients)
        self.optimizer.step()
        return np.array([loss, errors**2, entropies, ratio - 1 - change, clipped != ratio])


def _at(places: Indices, table: NDArray[Any]) -> NDArray[Any]:
    """Rows of a table by step and game."""
    return table.reshape(-1, table.shape[2]).take(places, 0)


def _expected(chances: Floats, values: Floats) -> Any:
    return np.einsum("ij,ij->i", chances, values)
