"""What an algorithm is set to do: what is played, on what budget, and how its agent is measured."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from golf_env import Positions, Rules
from golf_env.agents import AgentLike
from golf_env.agents.base import GreedyAgent
from golf_env.evaluation.match import Evaluation, evaluate
from golf_env.evaluation.statistics import Estimate
from golf_env.plumbing.arrays import Indices
from golf_env.suite import Task
from golf_env.suite.protocol import GAMES, OPPONENT

Figures = dict[str, Estimate]
Environment = TypeVar("Environment")


class Measured(NamedTuple):
    figures: Figures
    evaluation: Evaluation | None = None  # the match behind them, if they come from one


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
    better: ClassVar[int] = 1  # the sign of an improvement in the headline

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


@dataclass(frozen=True)
class OnRules(Problem):
    """Any rules, any observation, and a match against `greedy`."""

    played: Rules
    kind = "rules"
    hard_budget = False

    @property
    def variants(self) -> list[Rules]:
        return [self.played]

    @property
    def headline(self) -> str:
        return "win_rate" if self.rules.played_for_win else "margin"

    @property
    def label(self) -> str:
        return "win rate against greedy" if self.rules.played_for_win else "margin over greedy"

    def show(self, figures: Figures) -> str:
        return (
            figures["win_rate"].as_percent()
            if figures and self.rules.played_for_win
            else super().show(figures)
        )

    def measure(self, agent: AgentLike, games: int, seed: int, signals: Sequence[int] = ()) -> Measured:
        """There is no luck correction, which would take longer than a short run."""
        greedy = _WatchfulGreedy(self.rules, signals)
        result = evaluate(agent, greedy, self.rules, games=games, seed=seed, luck=False)
        return Measured({"margin": result.margin, "win_rate": result.win_rate}, result)


@dataclass(frozen=True)
class OnTask(Problem):
    """A task of the suite, under its protocol."""

    task: Task
    kind = "suite"
    hard_budget = True

    @property
    def variants(self) -> list[Rules]:
        return self.task.variants

    @property
    def fixed(self) -> Mapping[str, Any]:
        return {"encoding": self.task.encoding, "reward": self.task.reward, "shaping": 0}

    @property
    def defaults(self) -> Mapping[str, Any]:
        return {"steps": self.task.steps, "opponents": OPPONENT, "eval_games": 1000, "final_games": GAMES}

    @property
    def headline(self) -> str:
        return "score"

    @property
    def label(self) -> str:
        return f"score on {self.task.name}"

    def seeds(self, seed: int) -> Seeds:
        return Seeds.of(seed)._replace(final=seed)  # the task keeps the deals that it scores on apart

    def environment(
        self, kind: Callable[..., Environment], games: int, seed: int, **options: Any
    ) -> Environment:
        return self.task.training(seed).build(kind, games)

    def measure(self, agent: AgentLike, games: int, seed: int, signals: Sequence[int] = ()) -> Measured:
        return Measured({"score": self.task.score(agent, seed, games)})


class _WatchfulGreedy(GreedyAgent):
    """Looks for a signal at each move, since a match can take minutes."""

    thread_safe = True

    def __init__(self, rules: Rules, signals: Sequence[int]) -> None:
        super().__init__(rules)
        self._signals = signals

    def act_batch(self, positions: Positions) -> Indices:
        if self._signals:
            raise Stopped
        return super().act_batch(positions)
