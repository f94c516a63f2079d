"""What a run's curve and a benchmark's share."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import LogLocator, PercentFormatter

from golf_training.problems.base import Problem


def label_log_axis(axis: Axis) -> None:
    """With plain numbers. A short axis has few major ticks, and so labels the minor ones too."""

    def minor(value: float, _: float) -> str:
        low, high = sorted(axis.get_view_interval())
        return f"{value:g}" if high < 6 * low else ""

    axis.set_major_locator(LogLocator(subs=(1, 3)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(minor)


def draw_levels(panel: Axes, problem: Problem, metric: str) -> None:
    """The scale of a curve's panel, and the lines that it is read against."""
    for name, level in problem.levels(metric).items():
        panel.axhline(level, color="#56615c", linewidth=0.8, linestyle=(0, (4, 3)))
        where: dict[str, Any] = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points"}
        panel.annotate(name, (1, level), (0, 2), ha="right", color="#56615c", fontsize=8, **where)
    if problem.exact:
        panel.set_yscale("log")
        label_log_axis(panel.yaxis)
    if metric == "win_rate":
        panel.yaxis.set_major_formatter(PercentFormatter(1))
