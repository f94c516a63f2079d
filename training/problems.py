"""What an algorithm is set to do: what is played, on what budget, and how its agent is measured."""

import hashlib
import json
import math
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from golf_env import BatchEnv, InputError, Positions, Rules, load_agent, suite
from golf_env.agents import Agent, AgentLike
from golf_env.agents.base import GreedyAgent
from golf_env.agents.policy import is_policy
from golf_env.evaluation import over_seeds
from golf_env.evaluation.best_response import NotExact, best_response
from golf_env.evaluation.match import Evaluation, evaluate
from golf_env.evaluation.over_seeds import Statistic
from golf_env.evaluation.provenance import provenance
from golf_env.evaluation.statistics import Estimate
from golf_env.games import tree_for
from golf_env.plumbing.arrays import Indices
from golf_env.plumbing.settings import as_name
from golf_env.suite.protocol import GAMES, OPPONENT
from golf_env.suite.results import SuiteResults
from golf_env.suite.self_play_results import SelfPlayResults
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


@dataclass(frozen=True)
class OnRules(Problem):
    """Any rules, any observation, and a match: against `greedy` in a run, and `vs` in a benchmark."""

    played: Rules
    vs: Rival = Problem.vs
    kind = "rules"
    hard_budget = False
    metrics, pooled = ("margin", "win_rate", "exploitability"), ("margin", "win_rate")

    @property
    def caption(self) -> str:
        return f"Against {self.vs.name}, as interquartile means over seeds with 95% intervals"

    @property
    def identity(self) -> dict[str, Any]:
        return {} if self.vs.identity == Rival.identity else {"vs": self.vs.identity}

    @property
    def as_settings(self) -> dict[str, Any]:
        return {"rules": self.played}

    @property
    def solvable(self) -> bool:
        """Not with private cards, where finished jobs were keyed without exact points."""
        try:
            return not self.rules.has_private_cards and tree_for(self.rules).holes_are_independent
        except InputError:
            return False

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

    def examine(self, agent: AgentLike, exam: Exam) -> dict[str, Any]:
        """Every algorithm meets the same deals for one seed, and they are not those that it trains on."""
        periodic, final = np.random.SeedSequence(exam.seed, spawn_key=(2,)).generate_state(2, np.uint64)
        seed, luck = int(final if exam.last else periodic), exam.last and exam.luck
        agent = load_agent(agent, self.rules, seed)
        match = evaluate(agent, self.vs.agent, self.rules, games=exam.games or GAMES, seed=seed, luck=luck)
        found: dict[str, Any] = {"margin": match.margin.mean, "win_rate": match.win_rate.mean}
        if exam.exact:
            try:
                found["exploitability"] = fmean(best_response(agent, self.rules)[0])
            except NotExact as error:
                found["why_not_exact"] = str(error)
        if exam.last:
            found |= {"margin_ci": _finite_ends(match.margin), "luck_corrected_by": match.luck_corrected_by}
            found |= {"observation": _observation(agent, self.rules), "agents": match.provenance["agents"]}
        return found

    def overall(self, problems: Sequence[Any], strata: Strata, metric: str, games: int) -> Statistic:
        if metric == "win_rate":
            return over_seeds.win_rate(strata, games)
        return over_seeds.iqm(strata).within(0 if metric == "exploitability" else -math.inf)


@dataclass(frozen=True)
class OnTask(Problem):
    """A task of the suite, under its protocol."""

    task: suite.AnyTask
    kind = "suite"
    hard_budget = True
    clock = staticmethod(time.process_time)
    metrics = pooled = ("score",)
    caption = "0 is random play, and 100 the reference"
    overall_is: ClassVar[str] = "the interquartile mean of every run"
    digits: ClassVar[int] = 2  # of a figure in the shipped results
    points: ClassVar[int] = 8  # on a benchmark's curve
    results: ClassVar[type[SuiteResults]] = SuiteResults

    @cached_property
    def shipped(self) -> SuiteResults:
        return self.results.shipped()

    @property
    def as_settings(self) -> dict[str, Any]:
        return {"task": self.task.id}

    @property
    def identity(self) -> dict[str, Any]:
        definition = json.dumps([self.task.dealt, self.task.held_out, self.task.encoding, self.task.reward])
        return self.as_settings | {"definition": hashlib.sha256(definition.encode()).hexdigest()[:16]}

    @property
    def scale(self) -> tuple[float, float]:
        return self.task.random, self.task.reference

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

    def examine(self, agent: AgentLike, exam: Exam) -> dict[str, Any]:
        score = self.task.score(agent, exam.seed, exam.games, asked=(asked := Asked()))
        found = {"score": score.mean, "score_ci": _finite_ends(score), "scale": self.scale}
        if exam.last and self.task.holds_out:
            found["seen"] = self.task.score(agent, exam.seed, exam.games, seen=True).mean
        return found | {"observation": str(asked), "agents": _files_behind(agent, self.rules)}

    def overall(self, problems: Sequence[Any], strata: Strata, metric: str, games: int) -> Statistic:
        return self.shipped.overall(strata, [each.task for each in problems])

    def over_seeds(self, runs: list[float], metric: str, games: int) -> Statistic:
        return self.shipped.on_task(runs, self.task)


class SelfPlay(OnTask):
    """A self-play task: the learner plays every seat, and its policy is exploited exactly."""

    kind, results = SelfPlayResults.family, SelfPlayResults
    better = SelfPlayResults.better
    exact = counts_every_seat = True
    metrics = pooled = ("exploitability",)
    caption = "Exact exploitability in points, and overall as a share of random's"
    overall_is = "the geometric mean of each task's share of random's exploitability"
    digits = 5
    points = 5  # few, since each takes seconds on a large task

    @property
    def defaults(self) -> Mapping[str, Any]:
        return {"steps": self.task.steps, "opponents": "self", "evaluations": self.points}

    @property
    def headline(self) -> str:
        return "exploitability"

    @property
    def label(self) -> str:
        return f"exact exploitability on {self.task.name}"

    def show(self, figures: Figures) -> str:
        return f"{figures[self.headline].mean:.4f}" if figures else super().show(figures)

    def levels(self, metric: str) -> dict[str, float]:
        return {name: own[self.task.id][0] for name, own in self.shipped.bots.items()}

    def environment(
        self, kind: Callable[..., Environment], games: int, seed: int, **options: Any
    ) -> Environment:
        return Problem.environment(self, kind, games, seed, **options)

    def measure(self, agent: AgentLike, games: int, seed: int, signals: Sequence[int] = ()) -> Measured:
        return Measured({self.headline: Estimate(self.task.exploitability(agent), 0)})

    def examine(self, agent: AgentLike, exam: Exam) -> dict[str, Any]:
        agent = agent if is_policy(agent) else load_agent(agent, self.rules)
        shown = self.task.encoding if is_policy(agent) else _observation(agent, self.rules)
        found = {self.headline: self.task.exploitability(agent), "observation": shown}
        return found | {"agents": _files_behind(agent, self.rules)}


def on_task(name: str) -> OnTask:
    task = suite.task(name)
    return SelfPlay(task) if task.family == SelfPlay.kind else OnTask(task)


def on_tasks(names: Sequence[Any]) -> list[OnTask]:
    """The tasks with these names, or all those of the family that the only name stands for."""
    if len(names) == 1 and as_name(names[0]) in suite.FAMILIES:
        names = suite.tasks(names[0])
    if len({each.kind for each in map(on_task, names)}) > 1:
        raise InputError("Self-play tasks have another measure than those against greedy. Run them apart.")
    return [*map(on_task, names)]


def _observation(agent: Agent, rules: Rules) -> str:
    """What the agent reads of a position."""
    asked = Asked()
    with suppress(InputError):
        Watched(agent, asked).act_batch(BatchEnv(rules, 2, seed=0).positions())
    return str(asked)


def _files_behind(model: Any, rules: Rules) -> dict[str, str]:
    is_named = isinstance(model, str | os.PathLike)
    return provenance(None, [load_agent(model, rules) if is_named else model])["agents"]


def _finite_ends(estimate: Estimate) -> tuple[float | None, ...]:
    return tuple(float(end) if math.isfinite(end) else None for end in estimate.interval)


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
