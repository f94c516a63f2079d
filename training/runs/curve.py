"""The picture of a run's learning curve."""

import io

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from golf_env.plumbing.files import PathLike
from golf_training.runs.config import TrainConfig, read_config, saved_config
from golf_training.runs.folder import existing_run
from golf_training.runs.levels import draw_levels
from golf_training.runs.metrics import Metrics, read_metrics


class Curve(Figure):
    """A matplotlib figure that a notebook shows without pyplot."""

    def as_png(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=110)
        return picture.getvalue()

    _repr_png_ = as_png


def plot_curve(run: PathLike) -> Curve:
    """The learning curve of a run so far, from its folder or its `TrainResult`."""
    return draw_curve(read_metrics(run), saved_config(read_config(existing_run(run).config)))


def draw_curve(rows: Metrics, config: TrainConfig) -> Curve:
    """The headline with its 95% interval, above the learner's losses."""
    figure, headline = Curve(figsize=(7, 6), layout="constrained"), config.problem.headline
    results, losses = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    results.set(
        title=config.title, ylabel=config.problem.label + ", points per hole" * (headline == "margin")
    )
    draw_levels(results, config.problem, headline)
    results.plot(*rows.series(headline), marker="o")
    steps, low = rows.series(f"{headline}_low")
    results.fill_between(steps, low, rows.series(f"{headline}_high")[1], alpha=0.2)

    losses.set(xlabel="steps", ylabel="loss")
    losses.xaxis.set_major_formatter(EngFormatter())
    for name in sorted({name for row in rows for name in row if "loss" in name}):
        losses.plot(*rows.series(name), label=name)
    if losses.lines:
        losses.legend()
    return figure
