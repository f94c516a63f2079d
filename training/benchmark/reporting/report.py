"""The files that a benchmark ends with: one self-contained page, JSON, CSV and a picture."""

import base64
import csv
import io
import json
from collections.abc import Sequence

import jinja2

from golf_env.evaluation.over_seeds import Statistic
from golf_env.plumbing.display import printable
from golf_env.plumbing.files import write_atomically
from golf_training.benchmark.job import Table
from golf_training.benchmark.reporting.charts import colours, draw_curves, draw_standings
from golf_training.benchmark.reporting.results import BenchResult, figure, labels

_PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_report(result: BenchResult) -> None:
    axes = ["steps"] if result.tasks else ["seconds", "steps"]
    if not result.spares_report:
        (result.folder / "failures.html").unlink(missing_ok=True)
        point = ["algorithm", "rules", "seed", "job", "steps", "seconds", *result.kind.metrics]
        average = ["algorithm", "rules", "metric", "runs", "value" if result.tasks else "iqm", "low", "high"]
        curves = [labels(job) | vars(each) for job, run in result.finished for each in run.curve]
        finals = [labels(job) | vars(run) | vars(run.curve[-1]) for job, run in result.finished]
        files: dict[str, bytes | str] = {
            "results.json": json.dumps(result.to_dict(), indent=1) + "\n",
            "results.csv": as_csv([*point, "observation", "agent"], finals),
            "curves.csv": as_csv(point, curves),
            "summary.csv": as_csv(average, result.summary()),
            "curves.png": draw_curves(result, list(result.plan.problems), axes, "png"),
        }
        for name, content in files.items():
            write_atomically(result.folder / name, content)
    page = _PAGES.get_template("report.html.jinja").render(
        result=result,
        axes=axes,
        colours=colours(result),
        figure=figure,
        bars=_bars,
        standings=lambda: _embedded(draw_standings(result, "svg")),
        picture=lambda rules, axes, metric=None: _embedded(draw_curves(result, rules, axes, "svg", metric)),
    )
    write_atomically(result.report, printable(page))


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


def _embedded(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def _bars(column: Sequence[Statistic | None]) -> list[Sequence[float] | None]:
    """Each value and its interval's ends, in per cent of the way across a scale that the column shares."""
    ends = [[found.value if end is None else end for end in found] if found else [] for found in column]
    spread = [end for three in ends for end in three] or [0]
    least, width = min(spread), max(spread) - min(spread) or 1
    return [[round(100 * (end - least) / width, 1) for end in three] or None for three in ends]
