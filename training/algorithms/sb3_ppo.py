"""sb3-contrib's MaskablePPO, on `GolfVecEnv`.

It learns from one seat of each game. In self-play, its current network samples the moves of the others.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from sb3_contrib.common.maskable.distributions import MaskableCategorical, MaskableCategoricalDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn
from torch import Tensor

from golf_env import InputError, Positions, Rules
from golf_env.arrays import Indices
from golf_env.batch import MAX_BYTES
from golf_env.games.encoding import Layout
from golf_training.agents.torch_agent import NotFinite, TorchAgent
from golf_training.algorithms.base import Amount, Count, Learner, Share, Widths, between
from golf_training.experience.opponents import Opponents
from golf_training.experience.replay import Reward, pick_reward
from golf_training.experience.vec_env import GolfVecEnv
from golf_training.networks import POINTS_PER_UNIT, Policy, make_policy, sample_actions

_METRICS = {"loss": "policy_gradient_loss", "value_loss": "value_loss", "kl": "approx_kl"}


@dataclass(frozen=True)
class SB3PPOSettings:
    encoding: str = "auto"  # auto: one with a row for each move, if the game has it
    reward: Reward = "auto"  # auto: the rules' own
    shaping: Amount = 0.0  # extra reward for each step of progress, in a game that measures it
    games: Count = 256  # played at once
    rollout: Count = 16  # steps of each game per update
    epochs: Count = 1  # passes over each rollout
    minibatch: Annotated[Count, Field(ge=2)] = 512
    hidden: Widths = (64, 32)
    value_hidden: Widths = (128, 64)
    discount: Share = 1.0
    trace: Share = 0.6  # GAE's lambda
    clip: Amount = 0.2  # how far one update may move an action's probability, as a share of it
    entropy: Amount = 0.03  # the weight of the bonus for keeping options open, at the start
    final_entropy: Amount = 0.005
    value_weight: Amount = 0.5
    learning_rate: Amount = 3e-3  # falls to 0 over the run
    max_gradient: Amount = 1.0  # a longer gradient is cut to this length


class SB3PPO(Learner):
    Settings = SB3PPOSettings
    scores = "ranking"
    settings: SB3PPOSettings
    network: Policy

    @staticmethod
    def make_network(rules: Rules, layout: Layout, settings: SB3PPOSettings) -> Policy:
        return make_policy(layout, rules.num_actions, settings.hidden, settings.value_hidden)

    def __init__(self, rules: Rules, settings: SB3PPOSettings, seed: int, device: str = "cpu") -> None:
        super().__init__(rules, settings, seed, device)
        reward = pick_reward(rules, settings.reward)
        self.env = _TrainingEnv(
            rules, settings.games, reward=reward, shaping=settings.shaping, encoding=self.encoding
        )
        self.rollout = self.env.games  # type: ignore[assignment]  # it is saved and restored like one
        _check_rollout(settings, self.env.layout.size)
        self._progress = 0.0
        self.model = MaskablePPO(
            _Policy,
            self.env,
            learning_rate=lambda _: between(settings.learning_rate, 0, self._progress),
            n_steps=settings.rollout,
            batch_size=settings.minibatch,
            n_epochs=settings.epochs,
            gamma=settings.discount,
            gae_lambda=settings.trace,
            clip_range=settings.clip,
            vf_coef=settings.value_weight,
            max_grad_norm=settings.max_gradient,
            rollout_buffer_class=_Buffer,
            policy_kwargs={"network": self.network},
            device=self.device,
        )
        self.model.set_logger(Logger(None, []))
        self.optimizer = self.model.policy.optimizer
        self._first_deal = self.fresh_seed()
        self.use_opponents(Opponents(rules))

    def use_opponents(self, opponents: Opponents) -> None:
        if not opponents.agents:
            opponents = Opponents(self.rules, [_Mirror(self)])
        self.env.games.seating = opponents
        self.env.games.reset(self._first_deal)

    def update(self, progress: float) -> dict[str, float]:
        settings, model = self.settings, self.model
        self._progress = progress
        model.ent_coef = between(settings.entropy, settings.final_entropy, progress)
        np.random.seed(self.random.integers(2**32))  # it shuffles with the global generator
        # Without a last observation, `learn` would reset the games, restored ones too.
        model._last_obs, model._last_episode_starts = self.env.games.observe()[0], self.env.games.hole_ended
        model.num_timesteps = self.steps
        model.learn(settings.games * settings.rollout, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        self.steps = model.num_timesteps
        logged = model.logger.name_to_value
        metrics = {name: float(logged[f"train/{theirs}"]) for name, theirs in _METRICS.items()}
        return metrics | {
            "entropy": -float(logged["train/entropy_loss"]),
            "clipped": float(logged["train/clip_fraction"]),
        }

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"epochs": self.model._n_updates}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.model.num_timesteps, self.model._n_updates = self.steps, state["epochs"]


def _check_rollout(settings: SB3PPOSettings, features: int) -> None:
    steps = settings.games * settings.rollout
    if steps % settings.minibatch == 1:  # a lone advantage has no spread to be divided by
        raise InputError("games times rollout must not leave a last minibatch of a single step.")
    if (size := 4 * steps * features) > MAX_BYTES:
        raise InputError(f"A rollout needs {size / 2**30:.0f} GiB, and the limit is 8 GiB. Lower games.")


class _TrainingEnv(GolfVecEnv):
    """Where points are paid by the hole, a hole is the episode: later ones would only add noise."""

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, done, infos = super().step_wait()
        if self.games.reward == "win":
            return observations, rewards, done, infos
        return observations, rewards / POINTS_PER_UNIT, self.games.hole_ended, infos


class _Mirror(TorchAgent):
    """The learner as its own opponent, drawing its moves just as it does in its own seat."""

    def __init__(self, learner: SB3PPO) -> None:
        super().__init__(learner.network, learner.rules, learner.encoding, "self")
        self._random = learner.random

    def act_batch(self, positions: Positions) -> Indices:
        return sample_actions(self.scores(positions), positions.action_masks(), 1, self._random)


class _Buffer(MaskableRolloutBuffer):
    @staticmethod
    def swap_and_flatten(arr: NDArray[Any]) -> NDArray[Any]:
        """The samples are shuffled next, so the swap, which copies every observation, is left out."""
        return arr.reshape(arr.shape[0] * arr.shape[1], -1)


class _Policy(MaskableActorCriticPolicy):
    """One of our networks as a policy. Unlike the stock networks, its actor is shown the mask."""

    def __init__(self, *arguments: Any, network: Policy) -> None:
        super().__init__(*arguments)
        self.network = network
        self.optimizer = torch.optim.Adam(network.parameters(), fused=True)

    def _build(self, lr_schedule: Any) -> None:
        """The network comes ready built."""

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableCategoricalDistribution:
        logits = self.network(obs, torch.as_tensor(action_masks, device=obs.device))
        if not logits.isfinite().all():
            raise NotFinite("The policy gave NaN or infinite scores.")
        distribution = MaskableCategoricalDistribution(logits.shape[1])
        distribution.distribution = MaskableCategorical(logits=logits, validate_args=False)
        return distribution

    def predict_values(self, obs: Any) -> Tensor:
        return self.network.value(obs)[:, None]

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution = self.get_distribution(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, self.predict_values(obs), distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution = self.get_distribution(obs, action_masks)
        return self.predict_values(obs), distribution.log_prob(actions), distribution.entropy()
