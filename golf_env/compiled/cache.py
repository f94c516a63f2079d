"""A compile cache that cannot go stale or be half written.

Numba's own cache misses changes to a function called from another file, trusts whatever is on disk, and
writes into the install. Here an entry is named by the kernel's fingerprint, carries a checksum, and
lives in the user's cache folder. If anything is amiss, the kernel is compiled again.
"""

import contextlib
import hashlib
import pickle
import sys
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from golf_env.compiled.fingerprint import fingerprint
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.files import cache_folder, write_atomically

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        self._function = function

    def _path(self, signature: Any, codegen: Any) -> Path:
        versions = (sys.version, numba.__version__, np.__version__)
        build = (signature, versions, numba.config.BOUNDSCHECK, numba.config.OPT, codegen.magic_tuple())
        key = hashlib.sha256(fingerprint(self._function) + repr(build).encode())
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
