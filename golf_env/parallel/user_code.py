"""A user's function or class inside a job, for a worker that cannot see the user's files.

cloudpickle sends whatever has no file. A module travels as source, because one pickled by value is not there
for an import inside a function, and has no folder for its data. Ray's `py_modules` would serve only Ray.
"""

import atexit
import functools
import importlib
import importlib.util
import pickle
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import cloudpickle

from golf_env.agents.custom import import_callable
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.files import read_bytes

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
        place = own_place(reference.partition(":")[0].partition(".")[0])
        code.folder = str(place.parent) if place else ""
        code.sources = _sources(place.parent) if place else ()
        return code

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, (str(self), self.folder, self.sources)


class UserFunction(str):
    """The name of a function that workers cannot import, as in a notebook. It is pickled by value."""

    function: Callable[..., Any]
    sources: Sources = ()

    def __new__(cls, reference: str, function: Callable[..., Any]) -> "UserFunction":
        named = super().__new__(cls, reference)
        named.function = function
        return named

    def __reduce__(self) -> tuple[Any, ...]:
        home = sys.modules.get(self.function.__module__)
        by_value = home is not None and not _has_file(home.__name__)
        if by_value:
            cloudpickle.register_pickle_by_value(home)
        try:
            packed = cloudpickle.dumps(self.function)
        finally:
            if by_value:
                cloudpickle.unregister_pickle_by_value(home)
        file = getattr(home, "__file__", None)
        folder = Path(file).absolute().parent if file else Path.cwd()
        return _arrive_by_value, (str(self), str(folder), _sources(folder), packed)


def user_function(given: str | Callable[..., Any]) -> UserCode | UserFunction:
    """A function, or its `module:function`, in the form in which it can reach a worker."""
    if isinstance(given, str):
        reference, function = given, import_callable(given)
    else:
        reference, function = f"{given.__module__}:{given.__name__}", given
    module, _, name = reference.partition(":")
    if _has_file(module) and getattr(sys.modules[module], name, None) is function:
        return UserCode(reference)
    return UserFunction(reference, function)


def load_function(reference: str) -> Callable[..., Any]:
    return reference.function if isinstance(reference, UserFunction) else import_callable(reference)


def _has_file(module: str) -> bool:
    """Whether another process could import it by this name."""
    file = Path(getattr(sys.modules.get(module), "__file__", None) or "")
    stem = file.parent.name if file.stem == "__init__" else file.name.partition(".")[0]
    return module != "__main__" and stem == module.rpartition(".")[2]


def own_place(name: str, even_if_installed: bool = False) -> Path | None:
    """The file or folder of a top-level module, unless every worker has it. Nothing is imported."""
    if name in _EVERYWHERE:
        return None
    attributes = getattr(sys.modules.get(name), "__dict__", {})
    if not attributes:
        with suppress(ImportError, ValueError):
            if spec := importlib.util.find_spec(name):
                attributes = {"__path__": spec.submodule_search_locations, "__file__": spec.origin}
    found = next(iter(attributes.get("__path__") or ()), attributes.get("__file__"))
    if not isinstance(found, str) or (_INSTALLED & set(Path(found).parts) and not even_if_installed):
        return None
    return Path(found).absolute()


def python_files(place: Path) -> list[Path]:
    return sorted(file for file in (place.rglob("*.py") if place.is_dir() else [place]) if file.is_file())


def _sources(folder: Path) -> Sources:
    places = [own_place(name) for name in list(sys.modules) if "." not in name]
    files = {file for place in places if place and place.parent == folder for file in python_files(place)}
    if sum(file.stat().st_size for file in files) > MAX_SOURCE_BYTES:
        raise InputError(f"The code in {folder} is over {MAX_SOURCE_BYTES:,} bytes. Install it as a package.")
    return tuple(
        (file.relative_to(folder).as_posix(), read_bytes(file, MAX_SOURCE_BYTES)) for file in sorted(files)
    )


def _arrive_by_value(reference: str, folder: str, sources: Sources, packed: bytes) -> UserFunction:
    return UserFunction(_arrive(reference, folder, sources), pickle.loads(packed))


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
