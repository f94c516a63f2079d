"""A compile cache that cannot go stale or be half written.

Numba's own cache misses changes to a function called from another file, trusts whatever is on disk, and
writes into the install. Here an entry is named by a hash of all its sources, carries a checksum, and
lives in the user's cache folder. If anything is amiss, the kernel is compiled again.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from golf_env.errors import InputError
from golf_env.files import write_atomically

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from golf_env\.(games\.[\w.]+|compiled[\w.]*) import", re.MULTILINE)
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    chosen = os.environ.get("GOLF_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen) if chosen else platformdirs.user_cache_path("golf-env")


@functools.cache
def _sources(file: Path) -> dict[Path, bytes]:
    """The text of a file and of all the game code that it imports. Kernels may use nothing else."""
    found = {file: file.read_bytes()}
    for module in _IMPORT.findall(found[file].decode()):
        source = _PACKAGE.joinpath(*module.split("."))
        found |= _sources(source / "__init__.py" if source.is_dir() else source.with_suffix(".py"))
    return found


def _sources_of(function: Any) -> dict[Path, bytes]:
    """As `_sources`, also for the compiled functions that this one closes over."""
    found = dict(_sources(Path(function.__code__.co_filename)))
    for cell in function.__closure__ or ():
        if hasattr(cell.cell_contents, "py_func"):
            found |= _sources_of(cell.cell_contents.py_func)
    return found


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        # Read now, so that an upgrade under a running program cannot file old code under a new name.
        self._name, self._texts = function.__qualname__, list(_sources_of(function).values())

    def _path(self, signature: Any, codegen: Any) -> Path:
        build = (sys.version, numba.__version__, numba.config.BOUNDSCHECK, codegen.magic_tuple())
        key = hashlib.sha256(b"".join(self._texts) + repr((self._name, signature, build)).encode())
        return cache_folder() / f"{key.hexdigest()[:40]}.kernel"

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            content = self._path(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, result: Any) -> None:
        payload = dumps(result._reduce())
        with contextlib.suppress(InputError):  # a read-only or full disk only costs time
            content = hashlib.sha256(payload).digest() + payload
            write_atomically(self._path(signature, result.codegen), content, durable=False)
