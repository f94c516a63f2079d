"""The report's pictures."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, PercentFormatter

from golf_training.benchmark.results import BenchResult

UNITS = {
    "margin": "margin over greedy, points per hole",
    "win_rate": "win rate against greedy",
    "exploitability": "exploitability, points per hole",
}
# Colours that stay apart for colour-blind readers. After six, the marker tells algorithms apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_AXES = {"steps": "steps", "seconds": "seconds of training"}
_COLUMNS = 4
_STYLE: dict[Any, Any] = {
    "axes.edgecolor": "#9aa5a0",
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "font.size": 9,
    "grid.color": "#e8ecea",
    "svg.hashsalt": "golf",
    "text.parse_math": False,  # a $ in a user's name is only a $
}


def colours(result: BenchResult) -> dict[str, str]:
    return {name: _COLOURS[place % len(_COLOURS)] for place, name in enumerate(result.leaders)}


def draw_curves(
    result: BenchResult, rules: Sequence[str], axes: Sequence[str], form: str, metric: str | None = None
) -> bytes:
    """A panel for each set of rules against each of `axes`, as an `svg` or `png` file."""
    panels = [(name, axis) for axis in axes for name in rules]
    columns = min(_COLUMNS, len(rules) if len(rules) > 1 else len(axes))
    rows, width = -(-len(panels) // columns), max(10, 3 * columns) if columns > 1 else 6
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(width, 3 * rows + 0.5), layout="constrained")
        for place, (name, axis) in enumerate(panels, 1):
            _draw_panel(
                figure.add_subplot(rows, columns, place), result, name, axis, metric or result.metric(name)
            )
        keys = [Line2D([], [], **_look(result, name)) for name in result.leaders]
        names = [textwrap.fill(name, 36) for name in result.leaders]
        figure.legend(keys, names, loc="outside lower center", ncols=4, frameon=False)
        picture = io.BytesIO()
        figure.savefig(picture, format=form, dpi=130, metadata={"Date": None} if form == "svg" else None)
    return picture.getvalue()


def _look(result: BenchResult, algorithm: str) -> dict[str, Any]:
    marker = "o" if result.leaders.index(algorithm) < len(_COLOURS) else "^"
    return {"color": colours(result)[algorithm], "marker": marker, "markersize": 3.5, "linewidth": 1.6}


def _draw_panel(panel: Axes, result: BenchResult, rules: str, axis: str, metric: str) -> None:
    level = 1 / result.plan.rules[rules].players if metric == "win_rate" else 0
    panel.axhline(level, color="#56615c", linewidth=0.8, linestyle=(0, (4, 3)))
    for algorithm in result.leaders:
        curve, look = result.curve(algorithm, rules, metric), _look(result, algorithm)
        panel.plot([getattr(point, axis) for point in curve], [point.score.value for point in curve], **look)
        if band := [(getattr(p, axis), *p.score[1:]) for p in curve if p.score.low is not None]:
            panel.fill_between(*zip(*band, strict=True), color=look["color"], alpha=0.16, linewidth=0)
    panel.set(title=textwrap.fill(rules, 30), xlabel=_AXES[axis], ylabel=UNITS[metric], xlim=(0, None))
    if axis == "steps":
        panel.xaxis.set_major_formatter(EngFormatter(sep=""))
    if metric == "win_rate":
        panel.yaxis.set_major_formatter(PercentFormatter(1))
