"""The tasks of the suite and of self-play, as problems."""

import hashlib
import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from golf_env import InputError, Rules, load_agent, suite
from golf_env.agents import AgentLike
from golf_env.agents.policy import is_policy
from golf_env.evaluation.over_seeds import Statistic
from golf_env.evaluation.statistics import Estimate
from golf_env.plumbing.settings import as_name
from golf_env.suite.protocol import GAMES, OPPONENT
from golf_env.suite.results import SuiteResults
from golf_env.suite.self_play_results import SelfPlayResults
from golf_env.suite.watched import Asked
from golf_training.problems.base import (
    Environment,
    Exam,
    Figures,
    Measured,
    Problem,
    Seeds,
    Strata,
    files_behind,
    finite_ends,
    observation_of,
)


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
        found = {"score": score.mean, "score_ci": finite_ends(score), "scale": self.scale}
        if exam.last and self.task.holds_out:
            found["seen"] = self.task.score(agent, exam.seed, exam.games, seen=True).mean
        return found | {"observation": str(asked), "agents": files_behind(agent, self.rules)}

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
        shown = self.task.encoding if is_policy(agent) else observation_of(agent, self.rules)
        found = {self.headline: self.task.exploitability(agent), "observation": shown}
        return found | {"agents": files_behind(agent, self.rules)}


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
