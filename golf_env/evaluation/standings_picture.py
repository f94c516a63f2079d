"""A tournament's ratings beside its cross-table, as a picture."""

import io
from pathlib import Path

import numpy as np

from golf_env.evaluation.tournament import Standings
from golf_env.plumbing.errors import require_extra
from golf_env.plumbing.files import PathLike, write_atomically
from golf_env.plumbing.outputs import check_output
from golf_env.plumbing.settings import choose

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

    count = len(standings.names)
    side = min(2.2 + 0.42 * count, 20)
    figure = Figure(figsize=(side + 6, side), layout="constrained")
    ratings, table = figure.subplots(1, 2, sharey=True, width_ratios=[4, side - 1])
    names = [
        name if len(name) <= _LONGEST_NAME else f"...{name[-_LONGEST_NAME:]}" for name in standings.names
    ]
    widths = np.nan_to_num([rating.half_width for rating in standings.ratings], posinf=0)
    ratings.errorbar(
        [rating.mean for rating in standings.ratings], range(count), xerr=widths, fmt="o", color="#1b6e4b"
    )
    ratings.set_yticks(
        range(count), [f"{name}  {rank}" for rank, name in enumerate(names, 1)], parse_math=False
    )
    ratings.set(title="Rating, with 95% interval", xlabel=standings.unit)
    ratings.grid(alpha=0.3)

    edges = np.array([[cell.mean for cell in row] for row in standings.cross_table])
    reach = max(float(np.abs(edges).max()), 1e-9)
    table.imshow(edges, cmap="RdBu", vmin=-1.8 * reach, vmax=1.8 * reach, aspect="auto")
    table.set_xticks(range(count), [str(rank + 1) for rank in range(count)])
    table.set_title(f"Row against column, {standings.games:,} games each")
    for (row, column), edge in np.ndenumerate(edges):
        if row != column and count <= _MOST_NUMBERED:
            table.text(column, row, f"{edge:+.1f}", ha="center", va="center", fontsize=9)
    image = io.BytesIO()
    figure.savefig(image, format=kind, dpi=120)
    write_atomically(path, image.getvalue())
