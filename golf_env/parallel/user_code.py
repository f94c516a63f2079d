"""A user's `module:function` inside a job, for a worker that cannot see the user's files."""

import atexit
import functools
import importlib
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from golf_env.agents.custom import import_callable
from golf_env.errors import InputError
from golf_env.files import read_bytes

MAX_SOURCE_BYTES = 10_000_000
_INSTALLED = {"site-packages", "dist-packages"}
_EVERYWHERE = {"golf_env", "golf_training", "__main__", "__mp_main__", *sys.stdlib_module_names}

Sources = tuple[tuple[str, bytes], ...]  # each file's relative path and content


class UserCode(str):
    """The text `module:function`. Pickling it takes the source along, and unpickling makes that importable.

    The source is the module or its whole package, and the modules beside it that have been imported.
    Installed packages are left out: workers must have them too.
    """

    folder: str
    sources: Sources

    def __new__(cls, reference: str) -> "UserCode":
        import_callable(reference)
        code = super().__new__(cls, reference)
        top = reference.partition(":")[0].partition(".")[0]
        place = _place(top)
        code.folder = str(place.parent) if place else ""
        code.sources = _sources(place.parent) if place else ()
        return code

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, (str(self), self.folder, self.sources)


def _place(name: str) -> Path | None:
    """The file or folder of an imported top-level module, unless every worker has it."""
    attributes = getattr(sys.modules.get(name), "__dict__", {})
    found = next(iter(attributes.get("__path__") or ()), attributes.get("__file__"))
    if name in _EVERYWHERE or not isinstance(found, str) or _INSTALLED & set(Path(found).parts):
        return None
    return Path(found).absolute()


def _sources(folder: Path) -> Sources:
    places = [_place(name) for name in list(sys.modules) if "." not in name]
    beside = [place for place in places if place and place.parent == folder]
    files = {file for place in beside for file in (place.rglob("*.py") if place.is_dir() else [place])}
    files = {file for file in files if file.is_file()}
    if sum(file.stat().st_size for file in files) > MAX_SOURCE_BYTES:
        raise InputError(f"The code in {folder} is over {MAX_SOURCE_BYTES:,} bytes. Install it as a package.")
    return tuple(
        (file.relative_to(folder).as_posix(), read_bytes(file, MAX_SOURCE_BYTES)) for file in sorted(files)
    )


@functools.cache
def _arrive(reference: str, folder: str, sources: Sources) -> str:
    if not sources:
        return reference
    # Where the originals are at hand, use them, so that the code finds its data files.
    if not all(
        (file := Path(folder, name)).is_file() and file.read_bytes() == text for name, text in sources
    ):
        folder = tempfile.mkdtemp(prefix="golf-code-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        for name, text in sources:
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(text)
        sys.path.insert(0, folder)
    elif folder not in sys.path:
        sys.path.append(folder)
    importlib.invalidate_caches()
    return reference
