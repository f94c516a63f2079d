"""Bringing a run folder into line with its latest checkpoint, without losing any of its work."""

import itertools
import shutil
import warnings
from collections.abc import Iterable
from pathlib import Path

from golf_env import InputError
from golf_env.plumbing.files import write_atomically
from golf_training.runs.checkpoint import Checkpoint
from golf_training.runs.claim import writing
from golf_training.runs.folder import RunFolder, open_or_warn
from golf_training.runs.metrics import logged_rows


def refuse_starting_over(folder: RunFolder) -> None:
    """A run saves before its first snapshot, so snapshots alone mean that `latest` was taken away."""
    if not folder.latest.exists() and (folder.snapshots() or folder.best.exists() or folder.agent.exists()):
        raise InputError(f"{folder.latest} is missing, so this run cannot resume. {folder.what_is_left()}")


def rewind(folder: RunFolder, steps: int) -> None:
    """Go back to `steps`. A run has gone further if it was killed, or given an older `latest`."""
    best = open_or_warn(folder.best) if folder.best.exists() else None
    later = [path for path in folder.snapshots() if path > folder.snapshot(steps)]
    if best and best.steps > steps:
        later.append(folder.best)
    went_further = later or any(row["steps"] > steps for row in logged_rows(folder))
    with writing(folder.path):
        if later or (went_further and folder.agent.exists()):
            kept = _set_aside(folder, later)
            warnings.warn(
                f"This run had gone beyond its latest checkpoint, and goes back to step {steps:,}. "
                f"What it had made is kept in {kept}.",
                stacklevel=2,
            )
        choose_best(folder, folder.whole_snapshots())


def _set_aside(folder: RunFolder, later: list[Path]) -> Path:
    places = (folder.path / "superseded" / str(number) for number in itertools.count(1))
    place = next(place for place in places if not place.exists())
    place.mkdir(parents=True)
    for file in (folder.agent, folder.metrics, folder.curve):  # the run is about to write over these
        if file.exists():
            shutil.copy2(file, place)
    for file in later:
        file.rename(place / file.name)
    return place


def choose_best(folder: RunFolder, snapshots: Iterable[Checkpoint]) -> None:
    """The best so far competes too, since its snapshot may have been damaged or cleared away."""
    so_far = open_or_warn(folder.best) if folder.best.exists() else None
    rated = [
        (found.config.problem.better * found.headline.mean, found.steps, found.path)
        for found in [*([so_far] if so_far else []), *snapshots]
        if found.headline
    ]
    if not rated:
        folder.best.unlink(missing_ok=True)  # it is damaged, if it is there
    elif (path := max(rated, key=lambda entry: entry[:2])[2]) != folder.best:
        write_atomically(folder.best, path.read_bytes())
