"""`Learner`: the one contract between an algorithm and all that trains, saves, exports and measures it."""

import dataclasses
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from golf_env import Agent, InputError, Rules
from golf_env.games import engine_for
from golf_env.games.encoding import Layout
from golf_env.plumbing.settings import as_key
from golf_env.suite import BudgetSpent
from golf_training.agents.torch_agent import TorchAgent
from golf_training.algorithms.attributes import restored, state_of
from golf_training.algorithms.settings import Basics
from golf_training.experience.games import Games
from golf_training.experience.opponents import Opponents
from golf_training.networks.scorers import pick_encoding
from golf_training.problems.base import Problem

_TAKEN, _OWN = {"random", "torch_random", "rollout"}, "own "  # keys of a state, and the mark of a namesake


def _key(attribute: str) -> str:
    return _OWN * (attribute in _TAKEN) + attribute


class Start(NamedTuple):
    weights: dict[str, torch.Tensor]  # a network's whole state
    settings: dict[str, Any]  # those that give a network its shape, and that suit training on from it


class Learner(ABC):
    """A subclass gives `Settings`, `make_network` and `update`, and may build more in `setup`.

    Whatever it keeps in an attribute is part of a checkpoint, unless `scratch` names it: tensors, arrays,
    plain values, lists and dicts of those, and anything with `state_dict` and `load_state_dict`.
    """

    Settings: ClassVar[type]  # a dataclass of hyperparameters, which may have any of the `Basics`
    scores: ClassVar[Literal["points", "ranking"]] = "ranking"
    scratch: ClassVar[tuple[str, ...]] = ()
    can_shorten: ClassVar[bool] = False  # whether `settings.rollout` may fall, to end on a budget of steps
    most_steps_a_move: ClassVar[int] = 1  # more where it makes several decisions as one

    def __init__(
        self,
        problem: Problem,
        settings: Any,
        seed: int,
        device: str = "cpu",
        start: Callable[[nn.Module], None] | None = None,
    ) -> None:
        """`start` gives the network the weights to begin with."""
        self.problem, self.rules, self.settings, self.seed = problem, problem.rules, settings, seed
        self.basics, self.device = Basics.of(settings, **problem.fixed), torch.device(device)
        self.reward = self.rules.default_reward if self.basics.reward == "auto" else self.basics.reward
        self.steps = 0  # its decisions so far, which its games count
        self.limit: int | None = None  # of steps, beyond which its games raise `BudgetSpent`
        self.threads = 1  # that it may keep busy
        self.random = np.random.default_rng(seed)
        torch.manual_seed(self.fresh_seed())
        self.agent = self.untrained(problem, settings)  # it always plays the network as it is
        self.network, self.encoding = self.agent.network.to(self.device), self.agent.encoding
        self.games = self.make_games()
        self.games.before_steps = self._spend
        self._handed = {*vars(self), "_handed", "_built", *self.scratch} - {"network", "steps"}
        self.optimizer = self.make_optimizer()
        if start:
            start(self.network)
        self.setup()
        self._built = {name for name, value in vars(self).items() if value is not None}

    @staticmethod
    @abstractmethod
    def make_network(rules: Rules, layout: Layout, settings: Any) -> nn.Module:
        """Whatever `export_agent` takes."""

    @abstractmethod
    def update(self, progress: float) -> Mapping[str, float] | None:
        """Play a little and learn from it. `progress` runs from 0 to 1 over the run. Returns metrics."""

    def setup(self) -> None:  # noqa: B027
        """Called once, when the network, the games and the optimiser are there."""

    def make_optimizer(self) -> Any:
        return torch.optim.Adam(self.network.parameters(), self.basics.learning_rate, fused=True)

    def rules_to_deal(self) -> Sequence[Rules]:
        """Each of its games draws one."""
        return self.problem.variants

    def make_games(self) -> Games:
        basics = self.basics
        return Games(
            self.rules_to_deal(),
            basics.games,
            self.fresh_seed(),
            self.reward,
            self.encoding,
            basics.shaping,
            self.agent.state_size or 0,
        )

    @classmethod
    def untrained(cls, problem: Problem, settings: Any) -> TorchAgent:
        """With a new network: all that playing a checkpoint's weights needs."""
        rules, basics = problem.rules, Basics.of(settings)
        encoding = cls.choose_encoding(problem, settings)
        network = cls.make_network(rules, engine_for(rules).encoding(encoding).layout, settings)
        memory = getattr(network, "state_size", basics.memory) or None  # it may hold several of that size
        return TorchAgent(
            network, rules, encoding, cls.__name__, scores=cls.scores, state_size=memory, sample=basics.sample
        )

    @classmethod
    def choose_encoding(cls, problem: Problem, settings: Any) -> str:
        return pick_encoding(problem.rules, Basics.of(settings, **problem.fixed).encoding)

    @staticmethod
    def start_from(agent: Agent) -> Start | None:
        """None unless this learner can read its network back from the agent's file."""
        return None

    @staticmethod
    def fitted(start: Start, network: nn.Module, params: dict[str, Any]) -> dict[str, torch.Tensor]:
        """The weights for `network` to start with. Of another shape, they are refused."""
        return start.weights

    def use_opponents(self, opponents: Opponents) -> None:
        """Called once, before any `load_state_dict` or `update`. It may move the games on."""
        self.games.use_opponents(opponents)

    def shorten(self, rollout: int) -> None:
        """The budget has room for only this many more steps of each game."""
        self.settings = dataclasses.replace(self.settings, rollout=rollout)

    def fresh_seed(self) -> int:
        """Training draws its deals from here, so that they are never those that `golf eval --seed` plays."""
        return int(self.random.integers(2**63))

    def set_learning_rate(self, progress: float) -> None:
        """It falls to 0 over the run."""
        for group in self.optimizer.param_groups:
            group["lr"] = between(self.basics.learning_rate, 0, progress)

    def tensor(self, array: NDArray[Any]) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)

    def state_dict(self) -> dict[str, Any]:
        """All that the next update depends on, as nested tensors, arrays and plain values."""
        own = {name: value for name, value in vars(self).items() if name not in self._handed}
        return {_key(name): state_of(value, name, name in self._built) for name, value in own.items()} | {
            "random": self.random.bit_generator.state,
            "torch_random": torch.get_rng_state(),
            "rollout": self.games.state_dict(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.random.bit_generator.state = state["random"]
        torch.set_rng_state(state["torch_random"])
        self.games.load_state_dict(state["rollout"])
        saved = {key.removeprefix(_OWN) for key in state.keys() - _TAKEN}
        for name in (saved | vars(self).keys()) - self._handed:
            setattr(self, name, restored(getattr(self, name, None), state[_key(name)]))

    def _spend(self, steps: int) -> None:
        if self.limit is not None and self.steps + steps > self.limit:
            raise BudgetSpent(f"{steps:,} more steps would exceed the budget of {self.limit:,}.")
        self.steps += steps


def check_learner(kind: type[Learner], name: str) -> type[Learner]:
    if not dataclasses.is_dataclass(getattr(kind, "Settings", None)):
        raise InputError(f"{name} needs `Settings`: a dataclass of its hyperparameters, with defaults.")
    if inspect.isabstract(kind):
        raise InputError(f"{name} needs {' and '.join(sorted(kind.__abstractmethods__))}.")
    for setting in dataclasses.fields(kind.Settings):
        if setting.name != as_key(setting.name):
            raise InputError(f"The setting {setting.name} of {name} must be named in lower case.")
    return kind


def between(start: float, end: float, progress: float) -> float:
    return start + (end - start) * progress
