"""A compile cache that cannot go stale or be half written.

Numba's own cache misses changes to a function called from another file, trusts whatever is on disk, and
writes into the install. Here an entry is named by the kernel's fingerprint, carries a checksum, and
lives in the user's cache folder. If anything is amiss, the kernel is compiled again.
"""

import hashlib
import pickle
import sys
from typing import Any

import numba
import numpy as np
from llvmlite.binding import ObjectFileRef
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from golf_env.compiled.fingerprint import fingerprint
from golf_env.plumbing.cache import read_cached, write_cached


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        self._function = function

    def _name(self, signature: Any, codegen: Any) -> str:
        versions = (sys.version, numba.__version__, np.__version__)
        build = (signature, versions, numba.config.BOUNDSCHECK, numba.config.OPT, codegen.magic_tuple())
        key = hashlib.sha256(fingerprint(self._function) + repr(build).encode())
        return f"{key.hexdigest()[:40]}.kernel"

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (payload := read_cached(self._name(signature, context.codegen()))) is None:
            return None
        rtsys.initialize(context)
        subroutines, parts = pickle.loads(payload)
        for code in subroutines:
            context.codegen()._engine._ee.add_object_file(ObjectFileRef.from_data(code))
        result = CompileResult._rebuild(context, *parts)
        result.library.subroutines = subroutines  # for a kernel that calls this one
        return result

    def save_overload(self, signature: Any, result: Any) -> None:
        entry = result.library.subroutines, result._reduce()
        write_cached(self._name(signature, result.codegen), dumps(entry))
