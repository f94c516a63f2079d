"""The files that a benchmark ends with: one self-contained page, JSON, CSV and a picture."""

import base64
import csv
import dataclasses
import io
import json
from collections.abc import Sequence

import jinja2

from golf_env.evaluation.over_seeds import Statistic
from golf_env.plumbing.files import write_atomically
from golf_training.benchmark.charts import colours, draw_curves, draw_standings
from golf_training.benchmark.job import Point, Table, TaskPoint
from golf_training.benchmark.results import BenchResult, figure, labels
from golf_training.benchmark.suite_result import SuiteResult

_LABELS = ["algorithm", "rules", "seed", "job"]
_SUMMARY = ["algorithm", "rules", "metric", "runs"]


def write_report(result: BenchResult) -> None:
    if result.spares_report:
        write_atomically(result.report, _page(result))
        return
    (result.folder / "failures.html").unlink(missing_ok=True)
    curves = [
        [labels(job) | dataclasses.asdict(point) for point in run.curve] for job, run in result.finished
    ]
    on_suite = isinstance(result, SuiteResult)
    point = _LABELS + [field.name for field in dataclasses.fields(TaskPoint if on_suite else Point)]
    finals = [
        curve[-1] | {"observation": run.observation, "agent": run.agent}
        for curve, (_, run) in zip(curves, result.finished, strict=True)
    ]
    axes = ["steps"] if on_suite else ["seconds", "steps"]
    files: dict[str, bytes | str] = {
        "results.json": json.dumps(result.to_dict(), indent=1) + "\n",
        "results.csv": as_csv([*point, "observation", "agent"], finals),
        "curves.csv": as_csv(point, [row for curve in curves for row in curve]),
        "summary.csv": as_csv([*_SUMMARY, "value" if on_suite else "iqm", "low", "high"], result.summary()),
        "curves.png": draw_curves(result, list(result.plan.rules), axes, "png"),
        result.report.name: _page(result),
    }
    for name, content in files.items():
        write_atomically(result.folder / name, content)


def as_csv(columns: list[str], rows: Sequence[Table]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows([_inert(row[column]) for column in columns] for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless a quote comes first."""
    if isinstance(cell, str) and (cell.lstrip().startswith(("=", "+", "-", "@")) or cell[:1] in ("\t", "\r")):
        return f"'{cell}"
    return cell


def _page(result: BenchResult) -> str:
    def picture(rules: list[str], axes: list[str], metric: str | None = None) -> str:
        return _embedded(draw_curves(result, rules, axes, "svg", metric))

    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("golf_training.benchmark", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template("report.html.jinja").render(
        result=result,
        plan=result.plan,
        config=result.plan.config,
        rules=list(result.plan.rules),
        first_jobs=[job for job in result.plan.jobs if job.seed == result.plan.seeds[0]],
        on_suite=isinstance(result, SuiteResult),
        standings=lambda suite_result: _embedded(draw_standings(suite_result, "svg")),
        colours=colours(result),
        figure=figure,
        picture=picture,
        bars=_bars,
    )


def _embedded(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def _bars(column: Sequence[Statistic | None]) -> list[Sequence[float] | None]:
    """Each value and its interval's ends, in per cent of the way across a scale that the column shares."""
    ends = [[found.value if end is None else end for end in found] if found else [] for found in column]
    spread = [end for three in ends for end in three] or [0]
    least, width = min(spread), max(spread) - min(spread) or 1
    return [[round(100 * (end - least) / width, 1) for end in three] or None for three in ends]
