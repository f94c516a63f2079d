"""The contract of a problem, and what its kinds share."""

import math
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from golf_env import BatchEnv, InputError, Rules, load_agent
from golf_env.agents import Agent, AgentLike
from golf_env.evaluation.match import Evaluation
from golf_env.evaluation.over_seeds import Statistic
from golf_env.evaluation.provenance import provenance
from golf_env.evaluation.statistics import Estimate
from golf_env.suite.protocol import OPPONENT
from golf_env.suite.watched import Asked, Watched

Figures = dict[str, Estimate]
Strata = list[list[float]]  # for each problem, a figure for each seed
Environment = TypeVar("Environment")


class Measured(NamedTuple):
    figures: Figures
    evaluation: Evaluation | None = None  # the match behind them, if they come from one


class Exam(NamedTuple):
    """What a benchmark asks about an agent at one point of a job."""

    seed: int  # the job's
    games: int | None  # None: as the task's protocol says
    last: bool
    luck: bool  # whether to correct the last for luck
    exact: bool  # whether to work out exploitability, where that is not the headline


@dataclass(frozen=True)
class Rival:
    """What a benchmark's agents are measured against."""

    name: str = OPPONENT
    agent: AgentLike = OPPONENT
    identity: Any = OPPONENT  # plain data, which differs for any other opponent


class Stopped(BaseException):
    """A signal cut a measurement short. It is no agent's fault, and so passes whatever catches those."""


class Seeds(NamedTuple):
    """Hashes of a run's seed, in a range that no typed seed is near, so `golf eval` deals other games."""

    opponents: int
    periodic: int
    final: int

    @classmethod
    def of(cls, seed: int) -> "Seeds":
        hashes = np.random.SeedSequence(seed, spawn_key=(1,)).generate_state(3, np.uint64)
        return cls(*(int(value) | 2**63 for value in hashes))


class Problem(ABC):
    kind: ClassVar[str]  # the folder of configs/baselines that holds its learners' settings
    hard_budget: ClassVar[bool]  # a step beyond the budget is refused
    counts_every_seat: ClassVar[bool] = False  # even those that a learner does not learn from
    better: ClassVar[int] = 1  # the sign of an improvement in the headline
    exact: ClassVar[bool] = False  # the headline needs no games, has no error, and is drawn on a log scale
    clock = staticmethod(time.perf_counter)  # by which a benchmark times training
    metrics: ClassVar[tuple[str, ...]]  # the figures at each point of a benchmark's curve
    pooled: ClassVar[tuple[str, ...]]  # those that also have a figure over all of its problems
    vs: Rival = Rival()

    @property
    @abstractmethod
    def caption(self) -> str:
        """What a benchmark's table of its figures shows."""

    @property
    @abstractmethod
    def as_settings(self) -> dict[str, Any]:
        """Those by which a run names it."""

    @property
    def identity(self) -> dict[str, Any]:
        """What a benchmark job's key holds of it, beside its rules."""
        return {}

    @property
    @abstractmethod
    def variants(self) -> list[Rules]:
        """Each game in training has one of these."""

    @property
    def rules(self) -> Rules:
        """What its agents are made for."""
        return self.variants[0]

    @property
    def fixed(self) -> Mapping[str, Any]:
        """The hyperparameters that are not a learner's to choose."""
        return {}

    @property
    def defaults(self) -> Mapping[str, Any]:
        """A run's settings, where they differ from the usual ones."""
        return {}

    @property
    @abstractmethod
    def headline(self) -> str:
        """The figure by which an agent is judged."""

    @property
    def label(self) -> str:
        return self.headline

    def show(self, figures: Figures) -> str:
        return str(figures.get(self.headline, "not measured"))

    def seeds(self, seed: int) -> Seeds:
        return Seeds.of(seed)

    def environment(
        self, kind: Callable[..., Environment], games: int, seed: int, **options: Any
    ) -> Environment:
        """Its games as a vector environment, such as `GolfVecEnv`."""
        return kind(self.rules, games, **options)

    @abstractmethod
    def measure(self, agent: AgentLike, games: int, seed: int, signals: Sequence[int] = ()) -> Measured:
        """It may raise `Stopped` once `signals` holds something."""

    @abstractmethod
    def examine(self, agent: AgentLike, exam: Exam) -> dict[str, Any]:
        """Its `metrics`, and whatever else a `JobResult` holds. The last exam gives the `observation`."""

    @abstractmethod
    def overall(self, problems: Sequence[Any], strata: Strata, metric: str, games: int) -> Statistic:
        """One figure over the seeds of one or more problems of this kind, each run measured on `games`."""

    def over_seeds(self, runs: list[float], metric: str, games: int) -> Statistic:
        """Its own figure, over its seeds."""
        return self.overall([self], [runs], metric, games)

    def levels(self, metric: str) -> dict[str, float]:
        """What a curve is drawn against, by name."""
        return {"": {"win_rate": 1 / self.rules.players, "score": 100}.get(metric, 0)}


def observation_of(agent: Agent, rules: Rules) -> str:
    """What the agent reads of a position."""
    asked = Asked()
    with suppress(InputError):
        Watched(agent, asked).act_batch(BatchEnv(rules, 2, seed=0).positions())
    return str(asked)


def files_behind(model: Any, rules: Rules) -> dict[str, str]:
    is_named = isinstance(model, str | os.PathLike)
    return provenance(None, [load_agent(model, rules) if is_named else model])["agents"]


def finite_ends(estimate: Estimate) -> tuple[float | None, ...]:
    return tuple(float(end) if math.isfinite(end) else None for end in estimate.interval)
