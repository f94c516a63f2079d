"""Bringing a run folder into line with its latest checkpoint, without losing any of its work."""

import itertools
import shutil
import warnings
from pathlib import Path

from golf_env import InputError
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
        if folder.latest.exists() and (later or not best):
            folder.choosing.touch()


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
