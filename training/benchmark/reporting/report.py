"""The files that a benchmark ends with: one self-contained page, JSON, CSV and pictures."""

import base64
import itertools
import json
from collections.abc import Sequence
from functools import partial

import jinja2

from golf_env.evaluation.over_seeds import Statistic
from golf_env.plumbing.display import printable
from golf_env.plumbing.files import write_atomically
from golf_training.benchmark.reporting.charts import (
    CREATOR,
    colours,
    draw_curves,
    draw_standings,
    draw_sweeps,
)
from golf_training.benchmark.reporting.results import BenchResult, figure
from golf_training.benchmark.reporting.tables import csv_files
from golf_training.benchmark.running.store import FIGURES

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
        write_atomically(result.folder / "results.json", json.dumps(result.to_dict(), indent=1) + "\n")
        for name, content in csv_files(result).items():
            write_atomically(result.folder / name, content)
        _write_figures(result, axes)
    page = _PAGES.get_template("report.html.jinja").render(
        result=result,
        axes=axes,
        colours=colours(result),
        figure=figure,
        bars=_bars,
        standings=lambda: _embedded(draw_standings(result, "svg")),
        sweeps=lambda: _embedded(draw_sweeps(result, "svg")),
        picture=lambda rules, axes, metric=None: _embedded(draw_curves(result, rules, axes, "svg", metric)),
    )
    write_atomically(result.report, printable(page))


def _write_figures(result: BenchResult, axes: list[str]) -> None:
    drawings = {"curves": partial(draw_curves, result, list(result.plan.problems), axes)}
    if result.tasks and result.finished:
        drawings["scores"] = partial(draw_standings, result)
    if solved := result.solved_rules:
        drawings["exploitability"] = partial(draw_curves, result, solved, axes, metric="exploitability")
    if result.plan.sweeps:
        drawings["sweep"] = partial(draw_sweeps, result)
    for name, form in itertools.product(FIGURES, ("png", "pdf")):
        file = result.folder / f"{name}.{form}"
        if name in drawings:
            write_atomically(file, drawings[name](form))
        elif file.is_file() and CREATOR.encode() in file.read_bytes():  # of an earlier config
            file.unlink()


def _embedded(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def _bars(column: Sequence[Statistic | None]) -> list[Sequence[float] | None]:
    """Each value and its interval's ends, in per cent of the way across a scale that the column shares."""
    ends = [[found.value if end is None else end for end in found] if found else [] for found in column]
    spread = [end for three in ends for end in three] or [0]
    least, width = min(spread), max(spread) - min(spread) or 1
    return [[round(100 * (end - least) / width, 1) for end in three] or None for three in ends]
