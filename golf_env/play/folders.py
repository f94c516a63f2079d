"""Where games are saved, what their files are called, and who may write one."""

import contextlib
import os
import secrets
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

import filelock
import platformdirs

from golf_env.plumbing.errors import InputError
from golf_env.plumbing.files import PathLike, user_path
from golf_env.plumbing.settings import as_name

LAST = "last"
NAME_TIME = "%Y-%m-%d-%H%M%S"  # how a saved game's name begins
RECEIVED = "-received"  # ends the name of a game that somebody sent


def private_folder() -> Path:
    """The user's data folder, closed to the computer's other users."""
    folder = platformdirs.user_data_path("golf-env")
    with contextlib.suppress(OSError):  # whatever is saved there will fail too, and say why
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
    return folder


def records_folder() -> Path:
    """Where games are saved: GOLF_RECORDS_DIR, or else the user's data folder."""
    folder = os.environ.get("GOLF_RECORDS_DIR")
    return user_path(folder) if folder else private_folder() / "games"


def new_record_path(folder: PathLike | None = None) -> Path:
    name = f"{time.strftime(NAME_TIME)}-{secrets.token_hex(3)}.json"
    return (records_folder() if folder is None else user_path(folder)) / name


def another_name(path: Path) -> Path:
    """For a game whose name is taken. It still tells the date, and whether the game was received."""
    mark = RECEIVED if path.stem.endswith(RECEIVED) else ""
    return path.with_name(f"{path.stem.removesuffix(mark)[:50]}-{secrets.token_hex(3)}{mark}.json")


def json_files(folder: Path) -> dict[str, Path]:
    """By name without `.json`, in any case. Of `a.json` and `a.JSON`, the second keeps its whole name."""
    try:
        paths = sorted(folder.iterdir(), key=lambda path: path.suffix != ".json")
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from None
    files: dict[str, Path] = {}
    for path in paths:
        if path.suffix.lower() == ".json":
            files[path.name if path.stem in files else path.stem] = path
    return files


def find_record(name: str) -> Path:
    """The file of that name, or the saved game with that id, or for `last`, the one saved most recently."""
    if os.path.isfile(path := user_path(name)) or path.name != name:  # noqa: PTH113
        return path
    files = json_files(records_folder())
    if as_name(name) != LAST:
        return files.get(name, path)
    try:
        return max(filter(Path.is_file, files.values()), key=lambda file: file.stat().st_mtime_ns)
    except ValueError:
        raise InputError(f"There is no saved game in {records_folder()}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps this user's other processes from writing at `path`. A few lock files serve all paths."""
    number = zlib.crc32(os.fsencode(os.path.realpath(path).lower())) % 64
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # a read-only home must not stop a game from being saved elsewhere
            stack.enter_context(filelock.FileLock(private_folder() / "locks" / f"{number}.lock"))
        yield
