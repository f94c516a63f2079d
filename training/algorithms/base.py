"""What every learner offers to the training loop."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import field, fields
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field
from torch import nn

from golf_env import Agent, Rules
from golf_env.games import engine_for
from golf_env.games.encoding import Layout
from golf_env.settings import Number, Whole, unambiguous_list
from golf_training.experience.opponents import Opponents
from golf_training.experience.rollout import Rollout
from golf_training.networks import pick_encoding


def _as_layers(value: object) -> object:
    """`64` is one layer, and `64,32` two."""
    if isinstance(value, str):
        return unambiguous_list(value).strip("[]() ,").split(",")
    return value if isinstance(value, Iterable) else [value]


Weights = dict[str, torch.Tensor]
Count = Annotated[Whole, Field(ge=1, le=100_000)]
Share = Annotated[Number, Field(ge=0, le=1)]
Amount = Annotated[Number, Field(ge=0)]
Width = Annotated[Whole, Field(ge=1, le=8192)]
Widths = Annotated[tuple[Width, ...], Field(min_length=1, max_length=8), BeforeValidator(_as_layers)]


class Start(NamedTuple):
    weights: Weights  # a network's whole state
    settings: dict[str, Any]  # those that give a network its shape, and that suit training on from it


def optional(default: Any) -> Any:
    """A setting that is stated only when it is used, so that stored runs and benchmark jobs stay the same."""
    return field(default=default, metadata={"optional": True})


def stated(settings: Any) -> dict[str, Any]:
    given = {each: getattr(settings, each.name) for each in fields(settings)}
    return {
        each.name: value
        for each, value in given.items()
        if value != each.default or not each.metadata.get("optional")
    }


class Learner(ABC):
    Settings: ClassVar[type]  # a frozen dataclass of hyperparameters
    scores: ClassVar[Literal["points", "ranking"]]
    network: nn.Module  # (observation, action_mask) -> scores, or (scores, value)
    optimizer: Any  # one of torch's, or like them
    rollout: Rollout
    threads = 1  # that it may keep busy

    def __init__(self, rules: Rules | Sequence[Rules], settings: Any, seed: int, device: str = "cpu") -> None:
        """Given several rules of one shape, each game has one of them."""
        self.variants = [rules] if isinstance(rules, Rules) else list(rules)
        self.rules, self.settings, self.device = self.variants[0], settings, torch.device(device)
        self.steps = 0  # the learner's decisions so far
        self.random = np.random.default_rng(seed)
        torch.manual_seed(self.fresh_seed())
        network, self.encoding = self.untrained(self.rules, settings)
        self.network = network.to(self.device)

    @classmethod
    def untrained(cls, rules: Rules, settings: Any) -> tuple[nn.Module, str]:
        """A new network and the encoding that it reads: all that playing a checkpoint's weights needs."""
        encoding = cls.choose_encoding(rules, settings)
        return cls.make_network(rules, engine_for(rules).encoding(encoding).layout, settings), encoding

    @staticmethod
    def choose_encoding(rules: Rules, settings: Any) -> str:
        return pick_encoding(rules, settings.encoding)

    @staticmethod
    @abstractmethod
    def make_network(rules: Rules, layout: Layout, settings: Any) -> nn.Module: ...

    @staticmethod
    def start_from(agent: Agent) -> Start | None:
        """None unless this learner can read its network back from the agent's file."""
        return None

    def fresh_seed(self) -> int:
        """Training draws its deals from here, so that they are never those that `golf eval --seed` plays."""
        return int(self.random.integers(2**63))

    def make_rollout(self, games: int, reward: str | None = None, shaping: float = 0.0) -> Rollout:
        return Rollout(self.variants, games, self.fresh_seed(), reward, self.encoding, shaping)

    def use_opponents(self, opponents: Opponents) -> None:
        """Called once, before any `load_state_dict` or `update`. It may move the games on."""
        self.rollout.use_opponents(opponents)

    def state_dict(self) -> dict[str, Any]:
        """All that the next update depends on, as nested tensors, arrays and plain values."""
        return {
            "steps": self.steps,
            "random": self.random.bit_generator.state,
            "torch_random": torch.get_rng_state(),
            "network": self.network.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "rollout": self.rollout.state_dict(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.steps, self.random.bit_generator.state = state["steps"], state["random"]
        torch.set_rng_state(state["torch_random"])
        self.network.load_state_dict(state["network"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.rollout.load_state_dict(state["rollout"])

    def set_learning_rate(self, progress: float) -> None:
        """It falls to 0 over the run."""
        for group in self.optimizer.param_groups:
            group["lr"] = between(self.settings.learning_rate, 0, progress)

    def tensor(self, array: NDArray[Any]) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)

    @abstractmethod
    def update(self, progress: float) -> dict[str, float]:
        """Play a little and learn from it. `progress` runs from 0 to 1 over the run. Returns metrics."""


def between(start: float, end: float, progress: float) -> float:
    return start + (end - start) * progress
