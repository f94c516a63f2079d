"""sb3-contrib's MaskablePPO, with the networks of `ppo`."""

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
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn
from torch import Tensor

from golf_env import Rules
from golf_env.agents.networks.quick import POINTS_PER_UNIT
from golf_env.games.encoding import Layout
from golf_env.plumbing.settings import Flag
from golf_training.agents.torch_agent import NotFinite
from golf_training.algorithms.base import between
from golf_training.algorithms.on_vec_env import OnVecEnv
from golf_training.algorithms.settings import Amount, Count, Reward, Share, Widths, optional
from golf_training.experience.opponents import Opponents
from golf_training.experience.vec_env import GolfVecEnv
from golf_training.networks.policies import Policy, make_policy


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
    sample: Flag = optional(False)  # its agent draws its moves, and does not play the likeliest


class _TrainingEnv(GolfVecEnv):
    """Where points are paid by the hole, a hole is the episode: later ones would only add noise."""

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, done, infos = super().step_wait()
        if self.games.reward == "win":
            return observations, rewards, done, infos
        return observations, rewards / POINTS_PER_UNIT, self.games.hole_ended, infos


class SB3PPO(OnVecEnv):
    Settings, Env = SB3PPOSettings, _TrainingEnv
    settings: SB3PPOSettings

    @staticmethod
    def make_network(rules: Rules, layout: Layout, settings: SB3PPOSettings) -> Policy:
        return make_policy(layout, rules.num_actions, settings.hidden, settings.value_hidden)

    def make_model(self) -> MaskablePPO:
        settings, self._first_deal = self.settings, self.fresh_seed()
        return MaskablePPO(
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

    def setup(self) -> None:
        self.use_opponents(Opponents(self.rules))

    def update(self, progress: float) -> dict[str, float]:
        self.model.ent_coef = between(self.settings.entropy, self.settings.final_entropy, progress)
        np.random.seed(self.random.integers(2**32))  # it shuffles with the global generator
        return super().update(progress)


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
