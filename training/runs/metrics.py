"""A run's figures, as JSON Lines and for TensorBoard."""

import json
import math
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from statistics import fmean

from torch.utils.tensorboard import SummaryWriter

from golf_env.plumbing.display import Table, Tabular
from golf_env.plumbing.files import PathLike, write_atomically
from golf_training.runs.claim import writing
from golf_training.runs.folder import RunFolder, existing_run

Row = dict[str, float]
_ROWS_SHOWN = 10


class Metrics(Tabular, list[Row]):
    """A list of rows, each with `steps`, `seconds` and figures. `pandas.DataFrame` takes it as it is."""

    def series(self, name: str) -> tuple[list[float], list[float]]:
        """The steps at which a figure was noted, and its values there."""
        having = [row for row in self if name in row]
        return [row["steps"] for row in having], [row[name] for row in having]

    def as_table(self) -> Table:
        """A few evenly spaced rows, which are evaluations if the run had any."""
        rows = [row for row in self if any(name.endswith("_low") for name in row)] or self
        shown = rows[:: -math.ceil(len(rows) / _ROWS_SHOWN) or 1][::-1]
        names = [*dict.fromkeys(key for row in shown for key in row if not key.endswith(("_low", "_high")))]
        cells = [[_cell(row.get(name)) for name in names] for row in shown]
        return Table(f"Metrics: {len(shown)} of {len(self)} rows", names, cells)


def _cell(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


class MetricsLog:
    """Opening it at `steps` forgets any later rows, which a resumed run is about to make again."""

    def __init__(self, folder: RunFolder, steps: int) -> None:
        self._folder = folder
        self._pending: defaultdict[str, list[float]] = defaultdict(list)
        self.rows = [row for row in logged_rows(folder) if row["steps"] <= steps]
        write_atomically(folder.metrics, "".join(json.dumps(row) + "\n" for row in self.rows))
        with writing(folder.tensorboard):
            # TensorBoard orders its files by the second in their names, so two must not share one.
            while any(folder.tensorboard.glob(f"*.{int(time.time())}.*")):
                time.sleep(0.1)
            self._board = SummaryWriter(str(folder.tensorboard), purge_step=steps + 1)

    def add(self, metrics: Mapping[str, float]) -> None:
        for name, value in metrics.items():
            if math.isfinite(value):
                self._pending[name].append(value)

    def write_row(self, steps: int, seconds: float) -> None:
        """One row, with the mean of each figure added since the last."""
        if not self._pending:
            return
        means = {name: fmean(values) for name, values in self._pending.items()}
        self._pending.clear()
        self.rows.append({"steps": steps, "seconds": round(seconds, 3), **means})
        with writing(self._folder.path), self._folder.metrics.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(self.rows[-1]) + "\n")
            for name, value in means.items():
                self._board.add_scalar(name, value, steps)
            self._board.flush()

    def close(self) -> None:
        with suppress(OSError):  # every row was flushed, so a full disk has been reported already
            self._board.close()


def read_metrics(run: PathLike) -> Metrics:
    """The figures of a run so far, from its folder or its `TrainResult`."""
    return Metrics(logged_rows(existing_run(run)))


def logged_rows(folder: RunFolder) -> list[Row]:
    """The rows so far, less one that a kill cut short."""
    rows = []
    with writing(folder.path):
        lines = folder.metrics.read_bytes().splitlines() if folder.metrics.exists() else []
    for line in lines:
        with suppress(ValueError, RecursionError):
            row = json.loads(line)
            if (
                isinstance(row, dict)
                and "steps" in row
                and all(type(v) in (int, float) for v in row.values())
            ):
                rows.append(row)
    return rows
