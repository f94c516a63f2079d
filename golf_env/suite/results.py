"""How runs on the suite become its figures, and the baselines' runs that come with the package."""

import dataclasses
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike

from golf_env.evaluation.over_seeds import Statistic, iqm, mean
from golf_env.plumbing.display import Table, Tabular
from golf_env.plumbing.files import read_json
from golf_env.plumbing.settings import Number, Whole, check_version, validate
from golf_env.suite import task, tasks

SUITE_RESULTS_FORMAT = 1
PROTOCOL_SEEDS = 5  # or more
SHIPPED = Path(__file__).with_name("results.json")
_MAX_BYTES = 10_000_000


@dataclass(frozen=True, kw_only=True)
class Runs:
    """One algorithm on one task, with an entry for each seed."""

    scores: list[Number]  # or on a self-play task, exploitabilities
    seen: list[Number] = field(default_factory=list)  # on the rules of training, where others are held out
    cpu_seconds: list[Number]  # of training
    curves: list[list[tuple[Whole, Number]]]  # steps and score


@dataclass(frozen=True)
class Baseline:
    params: dict[str, Any]
    tasks: dict[str, Runs]  # by id, so that runs on another version of a task are never shown as this one's


@dataclass(frozen=True, repr=False)
class SuiteResults(Tabular):
    family: ClassVar[str] = "suite"
    metric: ClassVar[str] = "score"
    better: ClassVar[int] = 1

    machine: dict[str, str]
    baselines: dict[str, Baseline]
    # By name and id: the figure, and half the width of its interval. benchmarks/suite_bots.py writes them.
    bots: dict[str, dict[str, tuple[Number, Number]]] = field(default_factory=dict)

    @staticmethod
    def file() -> Path:
        return SHIPPED

    @classmethod
    def shipped(cls) -> Self:
        stored = read_json(cls.file(), _MAX_BYTES)
        check_version(stored.pop("version", None), SUITE_RESULTS_FORMAT, str(cls.file()))
        return validate(cls, stored)

    @classmethod
    def tasks(cls) -> list[Any]:
        """Those of a whole result."""
        return [task(name) for name in tasks(cls.family)]

    def on_task(self, runs: ArrayLike, played: Any) -> Statistic:
        """The figure over the seeds of one task."""
        return mean(runs).within(*played.limits)

    def comparable(self, runs: ArrayLike, played: Any) -> Any:
        """The runs' figures, on the scale that all the tasks share."""
        return runs

    def overall(self, strata: Sequence[ArrayLike], chosen: Sequence[Any]) -> Statistic:
        """From the seeds' scores on each of these tasks: the interquartile mean, or a lone task's mean."""
        lows, highs = zip(*(each.limits for each in chosen), strict=True)
        return (iqm(strata) if len(strata) > 1 else mean(strata[0])).within(min(lows), max(highs))

    def scores(self, chosen: Sequence[Any] | None = None) -> dict[str, Any]:
        """`tasks[TASK][BASELINE]`, `overall[BASELINE]` and the bots' own, on the chosen tasks or on all."""
        chosen = chosen or self.tasks()
        by_task = {
            each.name: {
                name: self._of_runs(baseline.tasks[each.id], each)
                for name, baseline in self.baselines.items()
                if each.id in baseline.tasks
            }
            for each in chosen
        }
        seeds = {
            name: {id: it.scores for id, it in own.tasks.items()} for name, own in self.baselines.items()
        }
        once = {name: {id: [value] for id, (value, _) in own.items()} for name, own in self.bots.items()}
        bots = {
            name: {each.name: self._of_bot(*own[each.id]) for each in chosen if each.id in own}
            for name, own in self.bots.items()
        }
        overall = {"overall": self._ranked(seeds, chosen), "bots_overall": self._ranked(once, chosen)}
        return {"tasks": by_task, "bots": bots} | overall

    def as_table(self) -> Table:
        def cell(found: Statistic | None, with_interval: bool = True) -> str:
            if found is None:
                return "-"
            value, _, high = found
            return (
                f"{value:.1f} +/- {high - value:.1f}"
                if with_interval and high is not None
                else f"{value:.1f}"
            )

        names, lines = self._columns()
        overall = lines.pop("overall")  # its intervals are lopsided
        rows = [[line, *map(cell, found)] for line, found in lines.items()]
        rows.append(["overall", *(cell(found, False) for found in overall)])
        ends = ["{:.1f} to {:.1f}".format(*it[1:]) if it and it.low is not None else "" for it in overall]
        title = "Scores with 95% intervals over seeds. 0 is random play, and 100 the reference."
        title += (
            "\ngreedy learns nothing, and sees more than the task shows. Its intervals are over games."
            * bool(self.bots)
        )
        return Table(title, ["", *names], [*rows, ["", *ends]])

    def to_json(self) -> str:
        """With each list of numbers on one line."""
        table = dataclasses.asdict(self, dict_factory=lambda fields: {k: v for k, v in fields if v != []})
        text = json.dumps({"version": SUITE_RESULTS_FORMAT} | table, indent=1)
        return re.sub(r"\[\n[-+\d\s.,e\[\]]*\]", lambda found: "".join(found[0].split()), text) + "\n"

    def _columns(self) -> tuple[list[str], dict[str, list[Statistic | None]]]:
        """The baselines, best first, and then the bots. And their figures by task, and overall."""
        scores, metric = self.scores(), self.metric
        names = list(dict.fromkeys([*scores["overall"], *self.baselines, *self.bots]))
        lines = {
            line: found | {bot: own.get(line) for bot, own in scores["bots"].items()}
            for line, found in scores["tasks"].items()
        } | {"overall": scores["overall"] | scores["bots_overall"]}
        return names, {
            line: [Statistic(it[metric], *it[f"{metric}_ci"]) if it else None for it in map(found.get, names)]
            for line, found in lines.items()
        }

    def _ranked(self, runs: dict[str, dict[str, list[float]]], chosen: Sequence[Any]) -> dict[str, Any]:
        """The overall figure of each that has runs on all of these tasks."""
        overall = {
            name: self.overall([own[each.id] for each in chosen], chosen)
            for name, own in runs.items()
            if all(each.id in own for each in chosen)
        }
        ranked = sorted(overall, key=lambda name: -self.better * overall[name].value)
        return {name: _figures(self.metric, overall[name]) for name in ranked}

    def _of_runs(self, runs: Runs, played: Any) -> dict[str, Any]:
        figures = _figures(self.metric, self.on_task(runs.scores, played))
        figures |= _figures("seen", self.on_task(runs.seen, played)) if runs.seen else {}
        return figures | {"seeds": len(runs.scores), "cpu_seconds": mean(runs.cpu_seconds).value}

    def _of_bot(self, value: float, half_width: float) -> dict[str, Any]:
        ends = (value - half_width, value + half_width)
        return _figures(self.metric, Statistic(value, *ends))


def _figures(name: str, found: Statistic) -> dict[str, Any]:
    return {name: found.value, f"{name}_ci": [found.low, found.high]}
