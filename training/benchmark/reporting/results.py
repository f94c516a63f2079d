"""A benchmark's results, gathered over seeds. Wherever `rules` names a problem, None stands for them all."""

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from golf_env.agents.base import file_digest
from golf_env.evaluation.over_seeds import (
    Statistic,
    geometric_mean,
    mean,
    probability_of_improvement,
    win_rate_lead,
)
from golf_env.evaluation.provenance import provenance
from golf_env.evaluation.statistics import ROUNDING
from golf_env.parallel.backends import JobFailure
from golf_env.plumbing.display import Table as Printed
from golf_env.plumbing.display import Tabular
from golf_env.plumbing.errors import InputError, brief
from golf_env.plumbing.settings import choose
from golf_env.suite.results import Baseline
from golf_training.benchmark.job import Job, JobResult, Table
from golf_training.benchmark.planning.plan import Plan
from golf_training.benchmark.reporting.protocol import as_shipped, departures, from_shipped
from golf_training.benchmark.running.store import Outdated
from golf_training.problems.base import Problem
from golf_training.problems.on_tasks import OnTask

RESULTS_FORMAT = 1
MAX_COMPARED = 12  # of a large sweep, only the best are compared in pairs and drawn
_FORMS = {"margin": "+.2f", "win_rate": ".1%", "exploitability": ".3f", "score": ".1f", "ratio": ".2f"}


class CurvePoint(NamedTuple):
    steps: float  # this and `seconds` are means over the seeds
    seconds: float
    score: Statistic


@dataclass(frozen=True, repr=False)
class BenchResult(Tabular):
    plan: Plan
    folder: Path
    finished: Sequence[tuple[Job, JobResult]] = ()
    failed: Sequence[tuple[Job, JobFailure]] = ()
    ran: int = 0  # jobs that finished this time; the others had finished before
    edits: Sequence[Outdated] = ()  # jobs that were set aside this time, and run again
    spares_report: bool = False  # no job finished, and the folder's earlier report is left as it was

    @property
    def report(self) -> Path:
        return self.folder / ("failures.html" if self.spares_report else "report.html")

    @property
    def kind(self) -> Problem:
        """Any of the problems, for what they all share."""
        return self.plan.jobs[0].problem

    @cached_property
    def tasks(self) -> dict[str, OnTask]:
        """Empty on rules, as are the next three."""
        return {name: each for name, each in self.plan.problems.items() if isinstance(each, OnTask)}

    @cached_property
    def departures(self) -> list[str]:
        """Each way in which this benchmark leaves the protocol."""
        return list(dict.fromkeys(departures(self.plan, self.tasks, self.finished) if self.tasks else ()))

    @cached_property
    def own(self) -> dict[str, Baseline]:
        """This benchmark's runs, in the form in which results are shipped."""
        own = {job.algorithm: Baseline(job.options["params"], {}) for job in self.plan.jobs if self.tasks}
        for name, (rules, problem) in itertools.product(own, self.tasks.items()):
            if runs := self._own_runs.get((name, rules)):
                own[name].tasks[problem.task.id] = as_shipped(list(runs.values()), problem)
        return own

    @cached_property
    def shipped(self) -> dict[str, Baseline]:
        """By their names in the report. Those that are this benchmark's own runs are not shown twice."""
        baselines = self.kind.shipped.baselines if isinstance(self.kind, OnTask) else {}
        return {
            f"{name} (shipped)": baseline
            for name, baseline in baselines.items()
            if any(each.task.id in baseline.tasks for each in self.tasks.values())
            and baseline != self.own.get(name)
            and f"{name} (shipped)" not in self.plan.algorithms
        }

    @property
    def title(self) -> str:
        title = self.plan.config.title
        return (
            f"{title} (off protocol)"
            if self.departures
            else "The golf-env suite: " * bool(self.tasks) + title
        )

    @property
    def algorithms(self) -> list[str]:
        """All that are compared."""
        return list(dict.fromkeys([*self.plan.algorithms, *self.shipped]))

    def metric(self, rules: str | None = None) -> str:
        """The headline. Any rules have a win rate, so that serves where the problems' own differ."""
        headlines = {self.plan.problems[name].headline for name in self._names(rules)}
        return headlines.pop() if len(headlines) == 1 else "win_rate"

    def runs(self, algorithm: str, rules: str) -> list[JobResult]:
        return list(self.by_seed(algorithm, rules).values())

    def by_seed(self, algorithm: str, rules: str) -> dict[int, JobResult]:
        if algorithm not in self.shipped:
            return self._own_runs.get((algorithm, rules), {})
        runs = self.shipped[algorithm].tasks.get(self.tasks[rules].task.id)
        return dict(enumerate(from_shipped(runs, self.tasks[rules]))) if runs else {}

    def hyperparameters(self, algorithm: str, rules: str | None = None) -> Table:
        """Over several problems, those that are the same on all."""
        if algorithm in self.shipped:
            return self.shipped[algorithm].params
        first, *others = (self._a_job[algorithm, name].every_param() for name in self._names(rules))
        return {key: value for key, value in first.items() if all(it.get(key) == value for it in others)}

    @cached_property
    def provenance(self) -> Table:
        """With the final agents, and whatever else played them or judged luck."""
        files = [run.agent for _, run in self.finished if run.agent and (self.folder / run.agent).is_file()]
        finals = {file: file_digest(self.folder / file) for file in files}
        made = provenance(self.plan.seeds[0], [*(run.agents for _, run in self.finished), finals])
        return {**made, "seeds": self.plan.seeds}

    def shipped_jobs(self) -> list[Table]:
        """In the form of this benchmark's own. Only the whole of their training was timed."""
        jobs = []
        for name, rules in itertools.product(self.shipped, self.tasks):
            for seed, run in self.by_seed(name, rules).items():
                curve = [vars(point) | {"seconds": None} for point in run.curve[:-1]] + [vars(run.curve[-1])]
                job = {"algorithm": name, "rules": rules, "seed": seed, "shipped": True, "curve": curve}
                facts = {"observation": run.observation, "seen": run.seen}
                jobs.append(job | facts | {"hyperparameters": self.hyperparameters(name)})
        return jobs

    def agent(self, algorithm: str, rules: str, seed: int = 0) -> Path:
        """The file of a job's final agent, for `load_agent` or any command that takes an AGENT."""
        algorithm = choose("algorithm", algorithm, self.plan.algorithms)
        wanted = (algorithm, choose("rules or task", rules, self.plan.problems), seed)
        for job, run in self.finished:
            if (job.algorithm, job.rules_name, job.seed) == wanted:
                if run.agent is None:
                    raise InputError(f"The agent of {job} was not kept. {run.why_not_kept or ''}".strip())
                return self.folder / run.agent
        raise InputError(f"{algorithm} has no finished job on {rules} with seed {brief(seed)}.")

    def observations(self, algorithm: str) -> dict[str, str]:
        """What its agents were shown, on each problem that it finished."""
        shown = {name: {run.observation for run in self.runs(algorithm, name)} for name in self.plan.problems}
        return {rules: " or ".join(sorted(names)) for rules, names in shown.items() if names}

    def observation(self, algorithm: str) -> str:
        """`observations` in a few words."""
        return ", ".join(dict.fromkeys(self.observations(algorithm).values()))

    @property
    def unequally_shown(self) -> list[str]:
        """The problems on which the algorithms did not all have the same observation."""
        shown = [self.observations(name) for name in self.algorithms]
        return [
            name for name in self.plan.problems if len({each[name] for each in shown if name in each}) > 1
        ]

    def final(self, algorithm: str, rules: str | None = None, metric: str | None = None) -> Statistic | None:
        """The figure over seeds. None if any of the problems has no finished run with one."""
        metric = metric or self.metric(rules)
        strata = self.scores(algorithm, self._names(rules), metric)
        whole = all(runs and None not in runs for runs in strata)
        return self._statistic(rules, strata, metric, last=True) if whole else None

    def gap(self, algorithm: str, task: str) -> Statistic:
        """The score less that on the rules that training deals, seed by seed."""
        return mean([run.final("score") - run.seen for run in self.runs(algorithm, task)])

    def improvement(self, first: str, second: str) -> Statistic | None:
        """The probability that a run of `first` beats one of `second`, on the problems that both finished."""
        shared = [
            rules for rules in self.plan.problems if self.runs(first, rules) and self.runs(second, rules)
        ]
        higher, lower = (self.scores(name, shared) for name in (first, second)[:: self.kind.better])
        return probability_of_improvement(higher, lower) if shared else None

    def difference(self, first: str, second: str, rules: str | None = None) -> Statistic | None:
        """The mean of `first`'s figure less `second`'s, seed by seed. Of exact figures, it is their ratio.

        A seed's problems are averaged first, since runs from one seed need not be independent.
        """
        if not len(pairs := self._pairs(first, second, rules)):
            return None
        if self.kind.exact:
            logs = np.log(pairs.clip(ROUNDING)).mean(axis=2)
            return geometric_mean([np.exp(logs[:, 0] - logs[:, 1])])
        leads = (pairs[:, 0] - pairs[:, 1]).mean(axis=1)
        games = self.plan.config.final_games or self.plan.config.curve_games
        return (
            win_rate_lead(leads, games * pairs.shape[2]) if self.metric(rules) == "win_rate" else mean(leads)
        )

    def differences(self) -> list[Table]:
        """A row for each two of the leaders, overall and on each problem."""
        rows = []
        for first, second in itertools.permutations(self.leaders, 2):
            for rules in [None, *self.plan.problems]:
                if found := self.difference(first, second, rules):
                    metric = self.metric(rules) + "_ratio" * self.kind.exact
                    row = {"algorithm": first, "over": second, "rules": rules, "metric": metric}
                    rows.append(row | {"seeds": len(self._pairs(first, second, rules))} | found.to_dict())
        return rows

    def curve(self, algorithm: str, rules: str, metric: str | None = None) -> list[CurvePoint]:
        metric, curves = metric or self.metric(rules), [run.curve for run in self.runs(algorithm, rules)]
        return [
            CurvePoint(
                fmean(p.steps for p in points),
                fmean(p.seconds for p in points),
                self._statistic(rules, [scores], metric, last=place == self.plan.config.points),
            )
            for place, points in enumerate(zip(*curves, strict=True), 1)
            if None not in (scores := [getattr(point, metric) for point in points])
        ]

    def scores(self, algorithm: str, names: Iterable[str], metric: str | None = None) -> list[list[Any]]:
        """Each run's final figure, problem by problem."""
        return [[run.final(metric or self.metric(n)) for run in self.runs(algorithm, n)] for n in names]

    @cached_property
    def ranking(self) -> list[str]:
        """The algorithms, best first."""
        finals = {name: final.value for name in self.algorithms if (final := self.final(name))}
        ranked = sorted(finals, key=lambda name: -self.kind.better * finals[name])
        return list(dict.fromkeys([*ranked, *self.algorithms]))

    @property
    def leaders(self) -> list[str]:
        return self.ranking[:MAX_COMPARED]

    @property
    def solved_rules(self) -> list[str]:
        """The rules on which exploitability was measured beside the headline."""
        measured = {job.rules_name for job, _ in self.finished if job.measures.exploit_points}
        return [name for name in self.plan.problems if name in measured]

    @property
    def machines(self) -> list[dict[str, str]]:
        return list({str(result.machine): result.machine for _, result in self.finished}.values())

    def as_table(self) -> Printed:
        def cell(name: str, rules: str | None, with_ends: bool = True) -> str:
            if (final := self.final(name, rules)) is None:
                return "no result"
            value, *ends = (figure(each, self.metric(rules)) for each in final if each is not None)
            return f"{value} ({' to '.join(ends)})" if ends and with_ends else value

        names, title = list(self.plan.problems), self.kind.caption
        if not self.tasks:
            rows = [[it, self.observation(it), *(cell(it, name) for name in names)] for it in self.leaders]
            title += f". Failed jobs: {len(self.failed)}" if self.failed else ""
            return Printed(title, ["", "observation", *names], rows)
        rows = [[it, cell(it, None), *(cell(it, name, False) for name in names)] for it in self.leaders]
        rows.append(["observation", "", *(each.task.encoding for each in self.tasks.values())])
        title = "\n".join([f"{self.title}. {title}.", *self.departures])
        return Printed(title, ["", "overall (95% interval)", *names], rows)

    def summary(self) -> list[Table]:
        """A row for each algorithm, problem and metric."""
        rows, columns = [], ["value" if self.tasks else "iqm", "low", "high"]
        for algorithm, rules in itertools.product(self.ranking, [None, *self.plan.problems]):
            runs = sum(len(self.runs(algorithm, name)) for name in self._names(rules))
            for metric in (*self.kind.metrics, "seen") if rules else self.kind.pooled:
                if final := self.final(algorithm, rules, metric):
                    row = {"algorithm": algorithm, "rules": rules, "metric": metric, "runs": runs}
                    rows.append(row | dict(zip(columns, final, strict=True)))
        return rows

    def to_dict(self) -> Table:
        table = {
            "version": RESULTS_FORMAT,
            "title": self.title,
            "seconds": self.plan.config.seconds,
            "steps": self.plan.config.steps,
            "seeds": self.plan.seeds,
            "provenance": self.provenance,
            "ranking": self.ranking,
            "observations": {name: self.observations(name) for name in self.ranking},
            "summary": self.summary(),
            "improvement": [
                {"algorithm": first, "over": second, **chance.to_dict()}
                for first, second in itertools.permutations(self.leaders, 2)
                if (chance := self.improvement(first, second))
            ],
            "differences": self.differences(),
            "jobs": [
                labels(job) | {"settings": job.settings()} | dataclasses.asdict(result)
                for job, result in self.finished
            ],
            "failed": [labels(job) | {"message": failure.message} for job, failure in self.failed],
            "edited": [edit._asdict() | {"jobs": [job.key for job in edit.jobs]} for edit in self.edits],
        }
        if isinstance(self.kind, OnTask):
            compared = dataclasses.replace(self.kind.shipped, baselines=self.own | self.shipped)
            table |= compared.scores([each.task for each in self.tasks.values()])
            table |= {"shipped": list(self.shipped), "departures": self.departures}
            return table | {"shipped_jobs": self.shipped_jobs()}
        return table | {"vs": self.kind.vs.name}

    @cached_property
    def _own_runs(self) -> dict[tuple[str, str], dict[int, JobResult]]:
        runs: dict[tuple[str, str], dict[int, JobResult]] = defaultdict(dict)
        for job, result in self.finished:
            runs[job.algorithm, job.rules_name][job.seed] = result
        return runs

    @cached_property
    def _a_job(self) -> dict[tuple[str, str], Job]:
        return {(job.algorithm, job.rules_name): job for job in self.plan.jobs}

    def _pairs(self, first: str, second: str, rules: str | None) -> Any:
        """Final figures by seed, algorithm and problem, for the seeds that both finished throughout."""
        both = [[self.by_seed(each, name) for name in self._names(rules)] for each in (first, second)]
        shared = sorted(set.intersection(*(set(runs) for each in both for runs in each)))
        metric = self.metric(rules)
        return np.array([[[runs[seed].final(metric) for runs in each] for each in both] for seed in shared])

    def _statistic(self, rules: str | None, strata: list[list[float]], metric: str, last: bool) -> Statistic:
        games = (last and self.plan.config.final_games) or self.plan.config.curve_games
        if rules is not None:
            return self.plan.problems[rules].over_seeds(strata[0], metric, games)
        return self.kind.overall(list(self.plan.problems.values()), strata, metric, games)

    def _names(self, rules: str | None) -> list[str]:
        return list(self.plan.problems) if rules is None else [rules]


def labels(job: Job) -> Table:
    return {"algorithm": job.algorithm, "rules": job.rules_name, "seed": job.seed, "job": job.key}


def figure(value: float, metric: str) -> str:
    """A figure as people read it."""
    return format(value, _FORMS[metric])
