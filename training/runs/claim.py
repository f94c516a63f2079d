"""Holding the folder of a run or a benchmark against other processes."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import filelock

from golf_env import InputError
from golf_env.plumbing.files import PathLike

LOCK = ".lock"
DRAFTS = ".*.partial"  # what a kill in the middle of `write_atomically` leaves


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write in {path}: {error.strerror}.") from None


@contextmanager
def claim(folder: Path, busy: str, *others: Path) -> Iterator[None]:
    """Lock `folder`, and clear it and `others` of drafts. The system lets go if this process is killed."""
    with ExitStack() as held:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                held.enter_context(filelock.FileLock(folder / LOCK, timeout=0))
            except filelock.Timeout:
                raise InputError(busy) from None
            for draft in [file for each in (folder, *others) for file in each.glob(DRAFTS)]:
                draft.unlink()
        yield
