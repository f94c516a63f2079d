"""The picture of a run's learning curve."""

import io
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from golf_env.files import write_atomically
from golf_training.metrics import Row


def draw_curve(rows: Sequence[Row], title: str, path: Path) -> None:
    """The margin over greedy with its 95% interval, above the learner's losses."""
    figure = Figure(figsize=(7, 6), layout="constrained")
    margins, losses = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    margins.set(title=title, ylabel="margin over greedy, points per hole")
    margins.axhline(0, color="grey", linewidth=0.8)
    margins.plot(*_series(rows, "margin"), marker="o")
    steps, low = _series(rows, "margin_low")
    margins.fill_between(steps, low, _series(rows, "margin_high")[1], alpha=0.2)

    losses.set(xlabel="steps", ylabel="loss")
    losses.xaxis.set_major_formatter(EngFormatter())
    for name in sorted({name for row in rows for name in row if "loss" in name}):
        losses.plot(*_series(rows, name), label=name)
    if losses.lines:
        losses.legend()

    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    write_atomically(path, picture.getvalue())


def _series(rows: Sequence[Row], name: str) -> tuple[list[float], list[float]]:
    having = [row for row in rows if name in row]
    return [row["steps"] for row in having], [row[name] for row in having]
