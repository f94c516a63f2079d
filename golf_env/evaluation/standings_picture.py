"""A tournament's gaps to the leader beside its cross-table, and a run's ratings against its steps."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from golf_env.evaluation.standings import Standings
from golf_env.plumbing.errors import require_extra
from golf_env.plumbing.files import PathLike, write_atomically
from golf_env.plumbing.outputs import check_output
from golf_env.plumbing.settings import choose

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LEADING, _BEHIND = "#1b6e4b", "#8a8f98"
_MOST_NUMBERED = 16  # beyond this many agents, the numbers would not fit in their cells
_LONGEST_NAME = 40
_MARKS = {"png": b"\x89PNG", "svg": b"<svg", "pdf": b"%PDF"}  # near the start of such a file


def check_picture(path: PathLike) -> str:
    """Check, before any game is played, that a picture can be drawn at `path`. Gives its format."""
    require_extra("plot", "Drawing a picture", "matplotlib")
    kind = choose("picture format", Path(path).suffix.lstrip("."), _MARKS)

    def is_picture(file: Path) -> bool:
        with file.open("rb") as stream:
            return _MARKS[kind] in stream.read(1024)

    check_output(path, f"a picture in {kind.upper()}", is_picture)
    return kind


def draw_standings(standings: Standings, path: PathLike) -> None:
    kind = check_picture(path)
    from matplotlib.figure import Figure

    names = list(dict.fromkeys([*standings.steps, *standings.names]))
    side, curve_height = min(2.2 + 0.42 * len(names), 20), 3 * bool(standings.steps)
    figure = Figure(figsize=(side + 5.5, 0.8 * side + curve_height), layout="constrained")
    panels = figure.subplot_mosaic(
        [["curve", "curve"], ["gaps", "table"]] if standings.steps else [["gaps", "table"]],
        width_ratios=[4, side],
        height_ratios=[curve_height, 0.8 * side] if standings.steps else None,
    )
    # Scales are linear within the noise and logarithmic beyond, so that one weak entrant hides nothing.
    widths = [
        cell.half_width for row in standings.cross_table for cell in row if 0 < cell.half_width < np.inf
    ]
    noise = 10.0 ** round(float(np.log10(np.median(widths or [1]))))
    if standings.steps:
        _draw_curve(panels["curve"], standings)
    _draw_table(panels["table"], standings, names, noise)
    _draw_gaps(panels["gaps"], standings, names, noise)
    image = io.BytesIO()
    figure.savefig(image, format=kind, dpi=100)
    write_atomically(path, image.getvalue())


def _style(standings: Standings, name: str) -> tuple[float, str]:
    """An entrant's error bar and colour."""
    leads = name == standings.leader or name in standings.level_with_leader
    return np.nan_to_num(standings.behind_leader[name].half_width, posinf=0), _LEADING if leads else _BEHIND


def _draw_curve(axes: "Axes", standings: Standings) -> None:
    rated = dict(zip(standings.names, standings.ratings, strict=True))
    points = {name: (steps, rated[name].mean) for name, steps in standings.steps.items()}
    axes.plot(*zip(*points.values(), strict=True), color=_BEHIND, linewidth=1)
    for name, point in points.items():
        width, colour = _style(standings, name)
        axes.errorbar(*point, yerr=width, fmt="*" if name == standings.leader else "o", ms=9, color=colour)
    for fall in standings.regressions:
        axes.annotate("regression", points[fall.later], (6, -12), textcoords="offset points", color="#b2182b")
    axes.set(title="Rating, with the 95% interval of its gap to the leader", xlabel="steps")
    axes.set_ylabel(standings.unit.replace(" of ", "\nof "))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(alpha=0.3)


def _draw_gaps(axes: "Axes", standings: Standings, names: list[str], noise: float) -> None:
    axes.set_xscale("symlog", linthresh=noise)
    for row, name in enumerate(names):
        width, colour = _style(standings, name)
        marker = "*" if name == standings.leader else "o"
        axes.errorbar(standings.behind_leader[name].mean, row, xerr=width, fmt=marker, ms=9, color=colour)
    short = [name if len(name) <= _LONGEST_NAME else f"...{name[-_LONGEST_NAME:]}" for name in names]
    labels = [f"{name}  [{number}]" for number, name in enumerate(short, 1)]
    axes.set_yticks(range(len(names)), labels, parse_math=False)
    axes.set(title="Behind the leader\ngreen: cannot be told from it", xlabel=standings.unit)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.xaxis.set_major_formatter("{x:.3g}")
    axes.grid(alpha=0.3)


def _draw_table(axes: "Axes", standings: Standings, names: list[str], noise: float) -> None:
    from matplotlib.colors import SymLogNorm

    places = [standings.names.index(name) for name in names]
    edges = np.array([[standings.cross_table[a][b].mean for b in places] for a in places])
    reach = max(float(np.abs(edges).max()), noise)
    shade = SymLogNorm(noise, vmin=-reach, vmax=reach)
    axes.imshow(edges, cmap="RdBu", norm=shade, aspect="auto")
    axes.set_xticks(range(len(names)), [str(number + 1) for number in range(len(names))])
    axes.set(yticks=[], title=f"Row against column, {standings.games:,} games each\nbold: beyond doubt")
    for (row, column), edge in np.ndenumerate(edges):
        if row != column and len(names) <= _MOST_NUMBERED:
            one, other = names[row], names[column]
            is_sure = other in standings.beaten[one] or one in standings.beaten[other]
            text = f"{edge:+.2f}" if abs(edge) < 10 else f"{edge:+.0f}"
            ink, weight = "white" if abs(shade(edge) - 0.5) > 0.33 else "black", 700 if is_sure else 400
            axes.text(column, row, text, ha="center", va="center", size=9, color=ink, weight=weight)
