"""A benchmark's results, gathered over seeds."""

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from golf_env.evaluation.over_seeds import Statistic, iqm, probability_of_improvement, win_rate
from golf_env.parallel.backends import JobFailure
from golf_env.plumbing.display import Table as Printed
from golf_env.plumbing.display import Tabular
from golf_env.plumbing.errors import InputError, brief
from golf_env.plumbing.settings import choose
from golf_training.benchmark.fingerprints import changed
from golf_training.benchmark.job import Job, Run, Table
from golf_training.benchmark.plan import Plan

RESULTS_FORMAT = 1
MAX_COMPARED = 12  # of a large sweep, only the best are compared in pairs and drawn


class CurvePoint(NamedTuple):
    steps: float  # this and `seconds` are means over the seeds
    seconds: float
    score: Statistic


class Edit(NamedTuple):
    """An algorithm with finished jobs that ran other code than it has now."""

    algorithm: str
    files: list[str]
    outdated: list[Job]
    versions: int  # of the code, among all of its finished jobs

    def __str__(self) -> str:
        mixed = f", so its figures mix {self.versions} versions" if self.versions > 1 else ""
        return (
            f"The code of {self.algorithm} has changed ({', '.join(self.files)}) "
            f"since {len(self.outdated)} of its jobs ran{mixed}."
        )


@dataclass(frozen=True, repr=False)
class BenchResult(Tabular):
    plan: Plan
    folder: Path
    finished: list[tuple[Job, Run]]
    failed: list[tuple[Job, JobFailure]]
    ran: int  # jobs that finished this time; the others had finished before
    spares_report: bool = False  # no job finished, and the folder's earlier report is left as it was

    @property
    def report(self) -> Path:
        return self.folder / ("failures.html" if self.spares_report else "report.html")

    @property
    def title(self) -> str:
        return self.plan.config.title

    @property
    def algorithms(self) -> list[str]:
        """All that are compared."""
        return self.plan.algorithms

    def metric(self, rules: str | None = None) -> str:
        """The headline on one set of rules or on all: the margin, unless one is played only to win."""
        chosen = [self.plan.rules[name] for name in self._names(rules)]
        return "win_rate" if any(each.played_for_win for each in chosen) else "margin"

    def runs(self, algorithm: str, rules: str) -> list[Any]:
        return self._runs.get((algorithm, rules), [])

    def agent(self, algorithm: str, rules: str, seed: int = 0) -> Path:
        """The file of a job's final agent, for `load_agent` or any command that takes an AGENT."""
        algorithm = choose("algorithm", algorithm, self.plan.algorithms)
        wanted = (algorithm, choose("rules or task", rules, self.plan.rules), seed)
        for job, run in self.finished:
            if (job.algorithm, job.rules_name, job.seed) == wanted:
                if run.agent is None:
                    raise InputError(f"The agent of {job} was not kept. {run.why_not_kept or ''}".strip())
                return self.folder / run.agent
        raise InputError(f"{algorithm} has no finished job on {rules} with seed {brief(seed)}.")

    def observations(self, algorithm: str) -> dict[str, str]:
        """What its agents were shown, on each set of rules that it finished."""
        shown = {
            rules: sorted({run.observation for run in self.runs(algorithm, rules)})
            for rules in self.plan.rules
        }
        return {rules: " or ".join(names) for rules, names in shown.items() if names}

    def observation(self, algorithm: str) -> str:
        """`observations` in a few words."""
        return ", ".join(dict.fromkeys(self.observations(algorithm).values()))

    @property
    def unequally_shown(self) -> list[str]:
        """The rules on which the algorithms did not all have the same observation."""
        shown = [self.observations(name) for name in self.algorithms]
        return [
            rules for rules in self.plan.rules if len({each[rules] for each in shown if rules in each}) > 1
        ]

    def final(self, algorithm: str, rules: str | None = None, metric: str | None = None) -> Statistic | None:
        """The interquartile mean on one set of rules, or over all. None if any has no finished run."""
        metric = metric or self.metric(rules)
        strata = self._scores(algorithm, self._names(rules), metric)
        whole = all(runs and None not in runs for runs in strata)
        return self._statistic(strata, metric, last=True) if whole else None

    def improvement(self, first: str, second: str) -> Statistic | None:
        """The probability that a run of `first` beats one of `second`, on the rules that both finished."""
        shared = [rules for rules in self.plan.rules if self.runs(first, rules) and self.runs(second, rules)]
        if not shared:
            return None
        return probability_of_improvement(self._scores(first, shared), self._scores(second, shared))

    def curve(self, algorithm: str, rules: str, metric: str | None = None) -> list[CurvePoint]:
        metric, curves = metric or self.metric(rules), [run.curve for run in self.runs(algorithm, rules)]
        return [
            CurvePoint(
                fmean(p.steps for p in points),
                fmean(p.seconds for p in points),
                self._statistic([scores], metric, last=place == self.plan.config.points),
            )
            for place, points in enumerate(zip(*curves, strict=True), 1)
            if None not in (scores := [getattr(point, metric) for point in points])
        ]

    @cached_property
    def ranking(self) -> list[str]:
        """The algorithms, best first."""
        overall = {name: self.final(name) for name in self.algorithms}
        return sorted(overall, key=lambda name: -found.value if (found := overall[name]) else float("inf"))

    @property
    def leaders(self) -> list[str]:
        return self.ranking[:MAX_COMPARED]

    @property
    def solved_rules(self) -> list[str]:
        """The rules on which exploitability was measured."""
        measured = {job.rules_name for job, _ in self.finished if job.measures.exploit_points}
        return [name for name in self.plan.rules if name in measured]

    @property
    def machines(self) -> list[dict[str, str]]:
        return list({str(result.machine): result.machine for _, result in self.finished}.values())

    @cached_property
    def edits(self) -> list[Edit]:
        edits = []
        for name in self.plan.algorithms:
            own = [(job, run) for job, run in self.finished if job.algorithm == name]
            if old := [(job, run) for job, run in own if run.code != job.code]:
                files = sorted({file for job, run in old for file in changed(run.code, job.code)})
                versions = {frozenset(run.code.items()) for _, run in own}
                edits.append(Edit(name, files, [job for job, _ in old], len(versions)))
        return edits

    def as_table(self) -> Printed:
        rows = [
            [
                self._marked(name),
                self.observation(name),
                *(self._cell(name, rules) for rules in self.plan.rules),
            ]
            for name in self.leaders
        ]
        title = "Against greedy, as interquartile means over seeds with 95% intervals"
        title += f". Failed jobs: {len(self.failed)}" if self.failed else ""
        return Printed(title, ["", "observation", *self.plan.rules], rows)

    def _marked(self, algorithm: str) -> str:
        return (
            f"{algorithm} (code edited)"
            if algorithm in [edit.algorithm for edit in self.edits]
            else algorithm
        )

    def _cell(self, algorithm: str, rules: str | None) -> str:
        if (final := self.final(algorithm, rules)) is None:
            return "no result"
        value, *ends = (figure(each, self.metric(rules)) for each in final if each is not None)
        return f"{value} ({' to '.join(ends)})" if ends else value

    def summary(self) -> list[Table]:
        """A row for each algorithm, set of rules and metric. `rules` is None for all of them together."""
        rows = []
        for algorithm, rules in itertools.product(self.ranking, [None, *self.plan.rules]):
            runs = sum(len(self.runs(algorithm, name)) for name in self._names(rules))
            for metric in ("margin", "win_rate", *["exploitability"] * (rules in self.solved_rules)):
                if final := self.final(algorithm, rules, metric):
                    row = {"algorithm": algorithm, "rules": rules, "metric": metric, "runs": runs}
                    rows.append(row | {"iqm": final.value, "low": final.low, "high": final.high})
        return rows

    def to_dict(self) -> Table:
        config, pairs = self.plan.config, itertools.permutations(self.leaders, 2)
        return {
            "version": RESULTS_FORMAT,
            "title": self.title,
            "seconds": config.seconds,
            "steps": config.steps,
            "seeds": self.plan.seeds,
            "ranking": self.ranking,
            "observations": {name: self.observations(name) for name in self.ranking},
            "summary": self.summary(),
            "improvement": [
                {"algorithm": first, "over": second, **chance.to_dict()}
                for first, second in pairs
                if (chance := self.improvement(first, second))
            ],
            "jobs": [
                labels(job) | {"settings": job.settings()} | dataclasses.asdict(result)
                for job, result in self.finished
            ],
            "failed": [labels(job) | {"message": failure.message} for job, failure in self.failed],
            "edited": [
                {"algorithm": edit.algorithm, "files": edit.files, "jobs": [job.key for job in edit.outdated]}
                for edit in self.edits
            ],
        }

    @cached_property
    def _runs(self) -> dict[tuple[str, str], list[Run]]:
        return self._finished_runs()

    def _finished_runs(self) -> dict[tuple[str, str], list[Run]]:
        runs = defaultdict(list)
        for job, result in self.finished:
            runs[job.algorithm, job.rules_name].append(result)
        return dict(runs)

    def _statistic(self, strata: list[list[float]], metric: str, last: bool) -> Statistic:
        if metric == "win_rate":
            return win_rate(strata, (last and self.plan.config.final_games) or self.plan.config.curve_games)
        return iqm(strata).within(0) if metric == "exploitability" else iqm(strata)

    def _names(self, rules: str | None) -> list[str]:
        return list(self.plan.rules) if rules is None else [rules]

    def _scores(self, algorithm: str, names: Iterable[str], metric: str | None = None) -> list[list[Any]]:
        return [
            [getattr(run.curve[-1], metric or self.metric(rules)) for run in self.runs(algorithm, rules)]
            for rules in names
        ]


def labels(job: Job) -> Table:
    return {"algorithm": job.algorithm, "rules": job.rules_name, "seed": job.seed, "job": job.key}


def figure(value: float, metric: str) -> str:
    """A figure as people read it."""
    return format(
        value, {"margin": "+.2f", "win_rate": ".1%", "exploitability": ".3f", "score": ".1f"}[metric]
    )
