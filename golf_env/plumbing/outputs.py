"""Checking, before the work, that its result can be saved and will destroy nothing."""

import os
from collections.abc import Callable
from pathlib import Path

from golf_env.plumbing.errors import InputError
from golf_env.plumbing.files import PathLike, user_path


def check_output(path: PathLike, kind: str, is_own_kind: Callable[[Path], object]) -> Path:
    """Refuse a path that cannot be written, or whose file is not `kind`, as in "an agent file".

    For a file of another kind, `is_own_kind` gives something false or raises `InputError`.
    """
    file = Path(os.path.realpath(user_path(path)))
    try:
        folder = next(parent for parent in file.parents if parent.exists()) if file.name else file
        if file.exists() and not file.is_file():
            raise InputError(f"Cannot write {path}: it is {'a folder' if file.is_dir() else 'not a file'}.")
        if not folder.is_dir():
            raise InputError(f"Cannot write {path}: {folder} is not a folder.")
        if not os.access(folder, os.W_OK | os.X_OK):
            raise InputError(f"Cannot write {path}: {folder} is read-only.")
        holds_something = file.exists() and file.stat().st_size > 0
        if holds_something and not _passes(is_own_kind, file):
            raise InputError(f"{path} is not {kind}, so it is not replaced. Choose another name.")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    return user_path(path)


def _passes(is_own_kind: Callable[[Path], object], file: Path) -> bool:
    try:
        return bool(is_own_kind(file))
    except InputError:
        return False
