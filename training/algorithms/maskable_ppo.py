"""sb3-contrib's MaskablePPO as its users run it: with its own policy and buffer, on unscaled rewards."""

import dataclasses
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import torch
from pydantic import Field
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import MlpExtractor
from torch import Tensor, nn

from golf_env import Rules
from golf_env.games.encoding import Layout
from golf_env.plumbing.settings import Flag
from golf_env.suite.protocol import OPPONENT
from golf_training.algorithms.base import between
from golf_training.algorithms.on_vec_env import OnVecEnv
from golf_training.algorithms.settings import Amount, Count, Share, Widths, optional
from golf_training.experience.opponents import Opponents
from golf_training.networks.scorers import ILLEGAL_SCORE


@dataclass(frozen=True)
class StockPPOSettings:
    """But for the first three, they are the library's arguments."""

    encoding: str = optional("features")
    sample: Flag = optional(False)
    games: Count = 512
    n_steps: Count = 16
    n_epochs: Count = 1
    batch_size: Annotated[Count, Field(ge=2)] = 512
    net_arch: Widths = (128, 64)
    gae_lambda: Share = 0.5
    ent_coef: Amount = 0.02
    vf_coef: Amount = 0.05
    learning_rate: Amount = 3e-3  # falls to 0 over the run

    @property
    def rollout(self) -> int:
        return self.n_steps


class StockLayers(nn.Module):
    """The layers of an `MlpPolicy`, called as an agent's network is."""

    offsets: Tensor | None

    def __init__(self, layout: Layout, actions: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.width, sizes = layout.width, layout.sizes
        offsets = None if sizes is None else torch.tensor(sizes.cumsum() - sizes)
        self.register_buffer("offsets", offsets, persistent=False)
        self.mlp_extractor = MlpExtractor(layout.width, list(widths), nn.ReLU, "cpu")
        self.action_net, self.value_net = nn.Linear(widths[-1], actions), nn.Linear(widths[-1], 1)

    def forward(self, observation: Tensor, action_mask: Tensor) -> Tensor:
        if self.offsets is not None:
            blank = self.action_net.bias.new_zeros(observation.shape[0], self.width)
            observation = blank.scatter(1, observation.long() + self.offsets, 1.0)
        logits = self.action_net(self.mlp_extractor.forward_actor(observation))
        return logits.masked_fill(action_mask == 0, ILLEGAL_SCORE)


class StockPPO(OnVecEnv):
    Settings = StockPPOSettings
    settings: StockPPOSettings

    @staticmethod
    def make_network(rules: Rules, layout: Layout, settings: StockPPOSettings) -> StockLayers:
        return StockLayers(layout, rules.num_actions, settings.net_arch)

    def make_model(self) -> MaskablePPO:
        given, self._first_deal = dataclasses.asdict(self.settings), self.seed
        model = MaskablePPO(
            "MlpPolicy",
            self.env,
            learning_rate=lambda _: between(given["learning_rate"], 0, self._progress_now()),
            gamma=1.0,
            policy_kwargs={"net_arch": list(given["net_arch"]), "activation_fn": nn.ReLU},
            seed=self.seed % 2**32,
            device=self.device,
            **{
                name: given[name]
                for name in given.keys() - {"encoding", "sample", "games", "net_arch", "learning_rate"}
            },
        )
        for name, _ in self.network.named_children():
            setattr(self.network, name, getattr(model.policy, name))
        self.shuffling = np.random.get_state()  # the library shuffles with the global generator
        return model

    def use_opponents(self, opponents: Opponents) -> None:
        if [agent.name for agent in opponents.agents] == [OPPONENT]:  # as the environment has it
            self.env.games.reset(self._first_deal)
        else:
            super().use_opponents(opponents)

    def shorten(self, rollout: int) -> None:
        self.settings = dataclasses.replace(self.settings, n_steps=rollout)

    def update(self, progress: float) -> dict[str, float]:
        np.random.set_state(self.shuffling)
        metrics = super().update(progress)
        self.shuffling = np.random.get_state()
        return metrics

    def _progress_now(self) -> float:
        """The library asks once its rollout is played."""
        return self.steps / self.limit if self.limit else self._progress
