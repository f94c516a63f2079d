"""A benchmark on tasks of the suite, beside the shipped results."""

import itertools
from functools import cached_property
from typing import Any

from golf_env import suite
from golf_env.evaluation.over_seeds import Statistic
from golf_env.plumbing.display import Table as Printed
from golf_env.suite.protocol import GAMES
from golf_env.suite.results import (
    PROTOCOL_SEEDS,
    Baseline,
    Runs,
    SuiteResults,
    overall_score,
    shipped_results,
    task_score,
)
from golf_training.benchmark.job import Run, Table, TaskPoint, TaskResult
from golf_training.benchmark.results import BenchResult


class SuiteResult(BenchResult):
    """Wherever `BenchResult` takes the name of some rules, this takes a task's."""

    @cached_property
    def tasks(self) -> list[suite.Task]:
        return [suite.task(name) for name in self.plan.rules]

    @cached_property
    def departures(self) -> list[str]:
        """Each way in which this benchmark leaves the suite's protocol."""
        config, seeds, count = self.plan.config, len(self.plan.seeds), len(suite.tasks())
        unfinished, games = len(self.plan.jobs) - len(self.finished), config.final_games
        departures = {
            f"It has only {len(self.tasks)} of the {count} tasks.": len(self.tasks) < count,
            f"It has only {seeds} of the {PROTOCOL_SEEDS} seeds needed.": seeds < PROTOCOL_SEEDS,
            f"Its budget of {config.steps or 0:,} steps is not each task's own.": any(
                job.steps != suite.task(job.rules_name).steps for job in self.plan.jobs
            ),
            f"Its agents are scored on {games or 0:,} games, not on {GAMES:,}.": games not in (None, GAMES),
            f"{unfinished} of its {len(self.plan.jobs)} jobs did not finish.": unfinished > 0,
        }
        mixed = [
            f"The jobs of {edit.algorithm} ran different code." for edit in self.edits if edit.versions > 1
        ]
        shown = dict.fromkeys(
            f"{job.algorithm} did not play from the task's observation, but had: {run.observation}."
            for job, run in self.finished
            if run.observation != suite.task(job.rules_name).encoding
        )
        uncounted = dict.fromkeys(
            f"{job.algorithm} took no step that its task could count, so nothing held it to the budget."
            for job, run in self.finished
            if not run.curve[-1].steps
        )
        return [*(sentence for sentence, holds in departures.items() if holds), *mixed, *shown, *uncounted]

    @property
    def title(self) -> str:
        title = self.plan.config.title
        return f"{title} (off protocol)" if self.departures else f"The golf-env suite: {title}"

    @cached_property
    def own(self) -> SuiteResults:
        """This benchmark's runs, in the form in which results are shipped."""
        params = {job.algorithm: job.options["params"] for job in self.plan.jobs}
        finished = super()._finished_runs()
        baselines = {
            name: Baseline(
                params[name],
                {
                    task.id: _as_shipped(runs)
                    for task in self.tasks
                    if (runs := finished.get((name, task.name)))
                },
            )
            for name in self.plan.algorithms
        }
        return SuiteResults(self.machines[0] if self.machines else {}, baselines)

    @cached_property
    def shipped(self) -> dict[str, Baseline]:
        """By their names in the report. Those that are this benchmark's own runs are not shown twice."""
        return {
            f"{name} (shipped)": baseline
            for name, baseline in shipped_results().baselines.items()
            if any(task.id in baseline.tasks for task in self.tasks)
            and baseline != self.own.baselines.get(name)
            and f"{name} (shipped)" not in self.plan.algorithms
        }

    @property
    def algorithms(self) -> list[str]:
        return [*self.plan.algorithms, *self.shipped]

    def metric(self, rules: str | None = None) -> str:
        return "score"

    def seen(self, algorithm: str, task: str) -> Statistic | None:
        """The score on the rules that training deals, where the task is scored on others."""
        scores = [run.seen for run in self.runs(algorithm, task)]
        return task_score(scores) if scores and None not in scores else None

    def gap(self, algorithm: str, task: str) -> Statistic:
        """The score less `seen`, seed by seed."""
        return task_score([run.curve[-1].score - run.seen for run in self.runs(algorithm, task)])

    def profile(self, algorithm: str) -> list[float]:
        """Every run's final score, if it has some on every task."""
        strata = self._scores(algorithm, self.plan.rules)
        return sorted(itertools.chain(*strata)) if all(strata) else []

    def as_table(self) -> Printed:
        def short(name: str, task: str) -> str:
            return f"{final.value:.0f}" if (final := self.final(name, task)) else "-"

        rows = [
            [self._marked(name), self._cell(name, None), *(short(name, task) for task in self.plan.rules)]
            for name in self.leaders
        ]
        rows.append(["observation", "", *(task.encoding for task in self.tasks)])
        title = "\n".join([f"{self.title}. 0 is random play, and 100 the reference.", *self.departures])
        return Printed(title, ["", "overall (95% interval)", *self.plan.rules], rows)

    def summary(self) -> list[Table]:
        """A row for each algorithm and task, with the mean. With `rules` None, the overall score."""
        rows = []
        for algorithm, task in itertools.product(self.ranking, [None, *self.plan.rules]):
            runs = sum(len(self.runs(algorithm, name)) for name in self._names(task))
            figures = {
                "score": self.final(algorithm, task),
                "seen": self.seen(algorithm, task) if task else None,
            }
            for metric, found in figures.items():
                if found:
                    row = {"algorithm": algorithm, "rules": task, "metric": metric, "runs": runs}
                    rows.append(row | found.to_dict())
        return rows

    def to_dict(self) -> Table:
        compared = SuiteResults({}, self.own.baselines | self.shipped).scores(self.tasks)
        return super().to_dict() | compared | {"shipped": list(self.shipped), "departures": self.departures}

    def _finished_runs(self) -> dict[tuple[str, str], list[Run]]:
        runs = super()._finished_runs()
        for (name, baseline), task in itertools.product(self.shipped.items(), self.tasks):
            if task.id in baseline.tasks:
                runs[name, task.name] = _from_shipped(baseline.tasks[task.id], task)
        return runs

    def _statistic(self, strata: list[list[float]], metric: str, last: bool) -> Statistic:
        return overall_score(strata)


def _as_shipped(runs: list[Any]) -> Runs:
    return Runs(
        scores=[round(run.curve[-1].score, 2) for run in runs],
        seen=[round(run.seen, 2) for run in runs if run.seen is not None],
        cpu_seconds=[round(run.curve[-1].seconds, 1) for run in runs],
        curves=[[(point.steps, round(point.score, 2)) for point in run.curve] for run in runs],
    )


def _from_shipped(runs: Runs, task: suite.Task) -> list[Run]:
    """Only the whole of the training was timed."""
    return [
        TaskResult(
            curve=[TaskPoint(steps, seconds, each) for steps, each in (*curve[:-1], (curve[-1][0], score))],
            score_ci=(None, None),
            seen=seen,
            scale=(task.random, task.reference),
            cpu_seconds=seconds,
            machine={},
            observation=task.encoding,
        )
        for score, seconds, curve, seen in itertools.zip_longest(
            runs.scores, runs.cpu_seconds, runs.curves, runs.seen
        )
    ]
