"""How runs on the suite become its figures, and the baselines' runs that come with the package."""

import dataclasses
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from golf_env.evaluation.over_seeds import Statistic, iqm, mean
from golf_env.plumbing.display import Table, Tabular
from golf_env.plumbing.files import read_json
from golf_env.plumbing.settings import Number, Whole, check_version, validate
from golf_env.suite import Task, task, tasks

SUITE_RESULTS_FORMAT = 1
PROTOCOL_SEEDS = 5  # or more
SHIPPED = Path(__file__).with_name("results.json")
_MAX_BYTES = 10_000_000


def overall_score(scores: Sequence[ArrayLike], chosen: Sequence[Task]) -> Statistic:
    """From the seeds' scores on each of these tasks: the interquartile mean, or a lone task's mean."""
    lows, highs = zip(*(each.limits for each in chosen), strict=True)
    return (iqm(scores) if len(scores) > 1 else mean(scores[0])).within(min(lows), max(highs))


@dataclass(frozen=True, kw_only=True)
class Runs:
    """One algorithm on one task, with an entry for each seed."""

    scores: list[Number]
    seen: list[Number] = field(default_factory=list)  # on the rules of training, where others are held out
    cpu_seconds: list[Number]  # of training
    curves: list[list[tuple[Whole, Number]]]  # steps and score


@dataclass(frozen=True)
class Baseline:
    params: dict[str, Any]
    tasks: dict[str, Runs]  # by id, so that runs on another version of a task are never shown as this one's

    def overall(self, chosen: Sequence[Task]) -> Statistic | None:
        """None unless it has runs on all of these tasks."""
        if not all(each.id in self.tasks for each in chosen):
            return None
        return overall_score([self.tasks[each.id].scores for each in chosen], chosen)


@dataclass(frozen=True, repr=False)
class SuiteResults(Tabular):
    machine: dict[str, str]
    baselines: dict[str, Baseline]

    def scores(self, chosen: Sequence[Task] | None = None) -> dict[str, Any]:
        """`tasks[TASK][BASELINE]` and `overall[BASELINE]`, on the chosen tasks or on all."""
        chosen = chosen or [task(name) for name in tasks()]
        overall = {name: found for name, each in self.baselines.items() if (found := each.overall(chosen))}
        ranked = sorted(overall, key=lambda name: -overall[name].value)
        by_task = {
            each.name: {
                name: _on_task(baseline.tasks[each.id], each)
                for name, baseline in self.baselines.items()
                if each.id in baseline.tasks
            }
            for each in chosen
        }
        return {"tasks": by_task, "overall": {name: _figures("score", overall[name]) for name in ranked}}

    def as_table(self) -> Table:
        def cell(found: dict[str, Any] | None) -> str:
            if found is None:
                return "-"
            score, (_, high) = found["score"], found["score_ci"]
            return f"{score:.1f}" if high is None else f"{score:.1f} +/- {high - score:.1f}"

        def overall(found: dict[str, Any] | None) -> tuple[str, str]:
            """Its interval is lopsided."""
            if found is None or None in found["score_ci"]:
                return cell(found), ""
            return f"{found['score']:.1f}", "{:.1f} to {:.1f}".format(*found["score_ci"])

        scores = self.scores()
        names = list(dict.fromkeys([*scores["overall"], *self.baselines]))
        rows = [[line, *(cell(found.get(name)) for name in names)] for line, found in scores["tasks"].items()]
        values, intervals = zip(
            ("overall", ""), *(overall(scores["overall"].get(name)) for name in names), strict=True
        )
        return Table(
            "Scores with 95% intervals over seeds. 0 is random play, and 100 the reference.",
            ["", *names],
            [*rows, list(values), list(intervals)],
        )

    def to_json(self) -> str:
        """With each list of numbers on one line."""
        table = dataclasses.asdict(self, dict_factory=lambda fields: {k: v for k, v in fields if v != []})
        text = json.dumps({"version": SUITE_RESULTS_FORMAT} | table, indent=1)
        return re.sub(r"\[\n[-+\d\s.,e\[\]]*\]", lambda found: "".join(found[0].split()), text) + "\n"


def shipped_results() -> SuiteResults:
    stored = read_json(SHIPPED, _MAX_BYTES)
    check_version(stored.pop("version", None), SUITE_RESULTS_FORMAT, str(SHIPPED))
    return validate(SuiteResults, stored)


def _on_task(runs: Runs, played: Task) -> dict[str, Any]:
    figures = _figures("score", overall_score([runs.scores], [played]))
    figures |= _figures("seen", overall_score([runs.seen], [played])) if runs.seen else {}
    return figures | {"seeds": len(runs.scores), "cpu_seconds": mean(runs.cpu_seconds).value}


def _figures(name: str, found: Statistic) -> dict[str, Any]:
    return {name: found.value, f"{name}_ci": [found.low, found.high]}
