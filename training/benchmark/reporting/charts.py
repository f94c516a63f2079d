"""The report's pictures."""

import io
import itertools
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, PercentFormatter

from golf_env import InputError
from golf_env.evaluation.statistics import ROUNDING
from golf_env.plumbing.display import printable
from golf_env.plumbing.settings import as_number
from golf_training.benchmark.job import Table
from golf_training.benchmark.planning.config import with_changes
from golf_training.benchmark.reporting.results import BenchResult
from golf_training.benchmark.reporting.results import figure as written
from golf_training.runs.levels import draw_levels, label_log_axis

CREATOR = "golf-env"
_UNITS = {
    "margin": "margin over {}, points per hole",
    "win_rate": "win rate against {}",
    "exploitability": "exploitability, points per hole",
    "score": "score",
}
# Colours that stay apart for colour-blind readers. After seven, the marker tells algorithms apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#3b3b3b")
_AXES = {"steps": "steps", "seconds": "seconds of training"}
_COLUMNS = 4
_SHARE = "share of random's exploitability"
_STYLE: dict[Any, Any] = {
    "axes.edgecolor": "#9aa5a0",
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "font.size": 9,
    "grid.color": "#e8ecea",
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "svg.hashsalt": "golf",
    "text.parse_math": False,  # a $ in a user's name is only a $
}


def colours(result: BenchResult) -> dict[str, str]:
    return {name: _COLOURS[place % len(_COLOURS)] for place, name in enumerate(result.leaders)}


def draw_curves(
    result: BenchResult, rules: Sequence[str], axes: Sequence[str], form: str, metric: str | None = None
) -> bytes:
    """A panel for each set of rules against each of `axes`, as an `svg`, `png` or `pdf` file."""
    panels = [(name, axis) for axis in axes for name in rules]
    columns = min(_COLUMNS, len(rules) if len(rules) > 1 else len(axes))
    rows, width = -(-len(panels) // columns), max(10, 3 * columns) if columns > 1 else 6
    with _figure(width, 3 * rows + 0.5) as figure:
        for place, (name, axis) in enumerate(panels, 1):
            panel = figure.add_subplot(rows, columns, place)
            _draw_panel(panel, result, name, axis, metric or result.metric(name))
        keys = [Line2D([], [], **_look(result, name)) for name in result.leaders]
        names = [textwrap.fill(name, 36) for name in result.leaders]
        fitting = 12 * width // (6 + min(36, max(map(len, names))))
        across = len(names) if sum(map(len, names)) < 9 * width else fitting
        figure.legend(keys, names, loc="outside lower center", ncols=across, frameon=False)
        return _saved(figure, form)


def draw_standings(result: BenchResult, form: str) -> bytes:
    """The overall figures with their intervals, beside the performance profile."""
    finals = {name: final for name in result.leaders if (final := result.final(name))}
    runs = {name: _comparable_runs(result, name) for name in finals}
    metric, better, exact = result.metric(), result.kind.better, result.kind.exact
    unit, scale = (_SHARE, "log") if exact else (metric, "linear")
    every = np.concatenate([[1] if exact else [0, 100], *runs.values()])
    if exact:
        levels = np.geomspace(0.9 * max(every.min(), ROUNDING), 1.1 * every.max(), 500)
    else:
        levels = every.min() + np.ptp(every) * np.linspace(-0.02, 1.02, 500)
    with _figure(11, max(3.2, 0.4 * len(finals))) as figure:
        scores, profile = figure.subplots(1, 2)
        for row, (name, (value, low, high)) in enumerate(finals.items()):
            look = _look(result, name)
            if low is not None:
                scores.hlines(row, low, high, look["color"], linewidth=8, alpha=0.35)
            scores.plot(value, row, "o", color=look["color"])
            scores.annotate(
                written(value, metric), (value, row), (0, 7), textcoords="offset points", ha="center"
            )
            profile.plot(
                levels, np.mean(better * (runs[name] - levels[:, None]) > 0, 1), **look | {"marker": ""}
            )
        scores.set_yticks(range(len(finals)), [textwrap.fill(name, 28) for name in finals])
        scores.set(title="Overall", xlabel=f"overall {unit}", xscale=scale, ylim=(len(finals) - 0.4, -0.7))
        profile.set(
            title="Performance profile", xlabel=unit, xscale=scale, ylabel="runs that do better", xmargin=0
        )
        profile.yaxis.set_major_formatter(PercentFormatter(1))
        if exact:
            label_log_axis(scores.xaxis)
            label_log_axis(profile.xaxis)
        return _saved(figure, form)


def draw_sweeps(result: BenchResult, form: str) -> bytes:
    """A row for each swept hyperparameter: the final figure overall, and on each of a few problems."""
    problems = list(result.plan.problems)
    scopes = [None] * (len(problems) > 1) + problems * (len(problems) < _COLUMNS)
    rows = [(name, swept, key) for name, swept in result.plan.sweeps for key in next(iter(swept.values()))]
    columns = len(scopes) if len(scopes) > 1 else min(len(rows), 3)
    down = -(-len(rows) * len(scopes) // columns)
    with _figure(max(6, 3.6 * columns), 3.4 * down) as figure:
        for place, ((name, swept, key), rules) in enumerate(itertools.product(rows, scopes), 1):
            panel = figure.add_subplot(down, columns, place)
            _draw_sweep(panel, result, swept, key, rules)
            panel.set_title(textwrap.fill(f"{name} on {rules}" if rules else f"{name}, overall", 36))
        return _saved(figure, form)


def _draw_sweep(
    panel: Axes, result: BenchResult, swept: dict[str, Table], key: str, rules: str | None
) -> None:
    """A line for each setting of the other swept values, as far as the colours go, best first."""
    values = {printable(str(each[key])): each[key] for each in swept.values()}
    try:
        places = {label: as_number(value) for label, value in values.items()}
    except InputError:
        places = {label: place for place, label in enumerate(values)}
    if 0 < 10 * min(places.values()) <= max(places.values()):
        panel.set_xscale("log")
    lines = defaultdict(list)
    for name in result.ranking:
        if name in swept and (final := result.final(name, rules)):
            others = with_changes("", {other: it for other, it in swept[name].items() if other != key})
            lines[others].append((places[printable(str(swept[name][key]))], *final))
    for (others, points), colour in zip(sorted(list(lines.items())[: len(_COLOURS)]), _COLOURS, strict=False):
        across, middle, low, high = np.array(sorted(points, key=lambda point: point[0]), float).T
        reach, label = abs(np.array([low, high]) - middle), textwrap.fill(others, 36)
        panel.errorbar(across, middle, reach, fmt="o-", color=colour, elinewidth=0.7, capsize=4, label=label)
    if any(lines):
        panel.legend(fontsize=7.5, framealpha=0.7, edgecolor="none")
    metric, is_share = result.metric(rules), result.kind.exact and not rules
    panel.set_xticks(list(places.values()), list(places), rotation=30 * (sum(map(len, places)) > 30))
    panel.set_xticks([], minor=True)
    panel.set(xlabel=printable(key), ylabel=_SHARE if is_share else _unit(result, metric))
    if metric == "win_rate":
        panel.yaxis.set_major_formatter(PercentFormatter(1))


def _unit(result: BenchResult, metric: str) -> str:
    return textwrap.fill(_UNITS[metric].format(result.kind.vs.name), 40)


def _comparable_runs(result: BenchResult, algorithm: str) -> Any:
    strata = zip(result.scores(algorithm, result.tasks), result.tasks.values(), strict=True)
    return np.concatenate([each.shipped.comparable(runs, each.task) for runs, each in strata])


@contextmanager
def _figure(width: float, height: float) -> Iterator[Figure]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        yield Figure(figsize=(width, height), layout="constrained")


def _saved(figure: Figure, form: str) -> bytes:
    picture = io.BytesIO()
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(form, {})
    figure.savefig(picture, format=form, dpi=130, metadata={"Creator": CREATOR, **undated})
    return picture.getvalue()


def _look(result: BenchResult, algorithm: str) -> dict[str, Any]:
    marker = "o" if result.leaders.index(algorithm) < len(_COLOURS) else "^"
    look = {"color": colours(result)[algorithm], "marker": marker, "markersize": 3.5, "linewidth": 1.6}
    is_shipped = algorithm not in result.plan.algorithms
    return look | ({"marker": "", "linewidth": 1.1, "linestyle": (0, (4, 1.5))} if is_shipped else {})


def _draw_panel(panel: Axes, result: BenchResult, rules: str, axis: str, metric: str) -> None:
    draw_levels(panel, result.plan.problems[rules], metric)
    curves = {name: result.curve(name, rules, metric) for name in result.leaders}
    for name, curve in curves.items():
        panel.plot([getattr(p, axis) for p in curve], [p.score.value for p in curve], **_look(result, name))
    if len(result.plan.seeds) == 2:  # whose bands would flatten the curves
        panel.set_ylim(panel.get_ylim())
    for name, curve in curves.items():
        if band := [(getattr(p, axis), *p.score[1:]) for p in curve if p.score.low is not None]:
            panel.fill_between(*zip(*band, strict=True), color=colours(result)[name], alpha=0.14, linewidth=0)
    panel.set(
        title=textwrap.fill(rules, 30), xlabel=_AXES[axis], ylabel=_unit(result, metric), xlim=(0, None)
    )
    if axis == "steps":
        panel.xaxis.set_major_formatter(EngFormatter(sep=""))
