"""A run's figures, as JSON Lines and for TensorBoard."""

import json
import math
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from statistics import fmean

from torch.utils.tensorboard import SummaryWriter

from golf_env.files import write_atomically
from golf_training.runs.folder import RunFolder, writing

Row = dict[str, float]


class MetricsLog:
    """Opening it at `steps` forgets any later rows, which a resumed run is about to make again."""

    def __init__(self, folder: RunFolder, steps: int) -> None:
        self._folder = folder
        self._pending: defaultdict[str, list[float]] = defaultdict(list)
        self.rows = [row for row in read_metrics(folder) if row["steps"] <= steps]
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


def read_metrics(folder: RunFolder) -> list[Row]:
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
