"""Episodes in Minari's HDF5 layout. Its own writer neither compresses nor survives a full disk."""

import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import DTypeLike

from golf_env.datasets.episodes import Episode

_WORTH_COMPRESSING = 4096  # bytes; a compressed array needs an index of about half as many


class _Sink(io.FileIO):
    """HDF5 can crash the process after a failed write, so it is never told of one."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        rest = whole = memoryview(data)
        try:
            while rest:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.failure = error
        return whole.nbytes

    def truncate(self, size: int | None = None) -> int:
        try:
            super().truncate(size)
        except OSError as error:
            self.failure = error
        return size or 0


def append_episodes(path: Path, episodes: list[Episode], dtype: DTypeLike) -> None:
    with ThreadPoolExecutor(1) as aside:  # where no Ctrl-C can make a write fail
        aside.submit(_append, path, episodes, dtype).result()


def _append(path: Path, episodes: list[Episode], dtype: DTypeLike) -> None:
    with _Sink(path, "r+") as sink:
        try:
            with h5py.File(sink, "r+" if path.stat().st_size else "w", track_order=True) as file:
                for number, episode in enumerate(episodes, len(file)):
                    _write(file, number, episode, dtype)
                    if sink.failure:
                        break
        finally:
            if sink.failure:
                raise sink.failure


def _write(file: Any, number: int, episode: Episode, dtype: DTypeLike) -> None:
    steps, group = len(episode.actions), file.create_group(f"episode_{number}")
    group.attrs.update(id=number, seed=episode.seed, total_steps=steps)
    arrays = {
        "observations": episode.observations.astype(dtype, copy=False),
        "actions": episode.actions,
        "rewards": episode.rewards,
        "terminations": np.arange(steps) == steps - 1,
        "truncations": np.zeros(steps, bool),
        "infos/action_mask": episode.masks,
        "infos/seat": np.full(steps + 1, episode.seat),
    }
    for name, values in arrays.items():
        packing = {"compression": "gzip", "chunks": values.shape}
        group.create_dataset(name, data=values, **packing if values.nbytes > _WORTH_COMPRESSING else {})
