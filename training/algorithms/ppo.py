"""Masked PPO. One policy plays every seat of the learner, and each seat's returns are its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from golf_env import Rules
from golf_env.arrays import Floats, Indices
from golf_env.games.encoding import Layout
from golf_training.algorithms.base import Amount, Count, Learner, Share, Widths, between
from golf_training.experience.replay import Replay, Reward, pick_reward
from golf_training.experience.returns import of_seats, seat_returns
from golf_training.networks import Policy, make_policy, sample_actions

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


class PPO(Learner):
    Settings = PPOSettings
    scores = "ranking"
    settings: PPOSettings
    network: Policy

    @staticmethod
    def make_network(rules: Rules, layout: Layout, settings: PPOSettings) -> Policy:
        return make_policy(layout, rules.num_actions, settings.hidden, settings.value_hidden)

    def __init__(
        self, rules: Rules | Sequence[Rules], settings: PPOSettings, seed: int, device: str = "cpu"
    ) -> None:
        super().__init__(rules, settings, seed, device)
        reward = pick_reward(self.rules, settings.reward)
        self.rollout = self.make_rollout(settings.games, reward, settings.shaping)
        self.optimizer = torch.optim.Adam(self.network.parameters(), fused=True)

        # Every update overwrites these, so a checkpoint needs none of them.
        self._played = Replay(self.rollout.batch, settings.rollout, reward)
        self._values, self._log_chances = np.zeros((2, settings.rollout, settings.games), np.float32)

    def update(self, progress: float) -> dict[str, float]:
        settings = self.settings
        for step in range(settings.rollout):
            self._play(step)
        self.set_learning_rate(progress)
        return self._learn(between(settings.entropy, settings.final_entropy, progress))

    def _play(self, step: int) -> None:
        seen = self.rollout.batch.observe()
        observation, mask = self.tensor(seen.observation), self.tensor(seen.action_mask)
        with torch.no_grad():
            logits, values = self._judge_now(step, observation, mask)
        log_chances, self._values[step] = logits.log_softmax(1).cpu().numpy(), values.cpu().numpy()
        actions = sample_actions(log_chances, seen.action_mask, 1, self.random)
        self._log_chances[step] = log_chances[np.arange(len(actions)), actions]
        self._played.note_moves(actions)
        self._played.note_outcome(self.rollout.step(actions))
        self.steps += len(actions)

    def _judge_now(self, step: int, observation: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.network.judge(observation, mask)

    def _minibatches(self, known: Indices) -> Iterator[tuple[Indices, Tensor, Tensor]]:
        """One pass over the `known` places: some of them, and the network's logits and values there."""
        size = min(self.settings.minibatch, len(known))
        for places in self.random.permutation(known)[len(known) % size :].reshape(-1, size):
            observation, mask = self._played.observe(places)
            yield places, *self.network.judge(self.tensor(observation), self.tensor(mask))

    def _learn(self, entropy_weight: float) -> dict[str, float]:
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
            self._improve(places, logits, values, returns[places], advantages[places], entropy_weight)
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
        entropy_weight: float,
    ) -> Tensor:
        """One gradient step. Returns the `_METRICS`."""
        settings = self.settings
        actions, before = (self.tensor(a.ravel()[places]) for a in (self._played.actions, self._log_chances))
        log_chances = logits.log_softmax(1)
        change = log_chances.gather(1, actions[:, None])[:, 0] - before
        ratio, gains = change.exp(), self.tensor(advantages)
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)

        loss = -torch.minimum(ratio * gains, clipped * gains).mean()
        value_loss = (values - self.tensor(returns)).square().mean()
        entropy = -(logits.softmax(1) * log_chances).sum(1).mean()
        self.optimizer.zero_grad()
        (loss + settings.value_weight * value_loss - entropy_weight * entropy).backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), settings.max_gradient)
        self.optimizer.step()
        with torch.no_grad():
            kl = (ratio - 1 - change).mean()
            return torch.stack([loss, value_loss, entropy, kl, (clipped != ratio).float().mean()])
