"""The picture of a run's learning curve."""

import io
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from golf_env.files import write_atomically
from golf_training.runs.config import TrainConfig
from golf_training.runs.metrics import Row


def draw_curve(rows: Sequence[Row], config: TrainConfig, path: Path) -> None:
    """The headline against greedy with its 95% interval, above the learner's losses."""
    figure, headline, players = (
        Figure(figsize=(7, 6), layout="constrained"),
        config.headline,
        config.rules.players,
    )
    results, losses = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    results.set_title(f"{config.algo}, {players} players, seed {config.seed}")
    if headline == "win_rate":
        results.set_ylabel("win rate against greedy")
        results.yaxis.set_major_formatter(PercentFormatter(1))
    else:
        results.set_ylabel("margin over greedy, points per hole")
    results.axhline(
        1 / players if headline == "win_rate" else 0, color="grey", linewidth=0.8
    )  # an even match
    results.plot(*_series(rows, headline), marker="o")
    steps, low = _series(rows, f"{headline}_low")
    results.fill_between(steps, low, _series(rows, f"{headline}_high")[1], alpha=0.2)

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
