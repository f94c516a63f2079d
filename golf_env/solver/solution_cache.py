"""Solutions kept beside the compiled kernels: a checksum, the keys, and then their values.

The checksum also covers the code that made them. If anything is amiss, the game is solved again.
"""

import contextlib
import hashlib
import json
from pathlib import Path

import numpy as np

from golf_env.games.base import Rules
from golf_env.games.tree import Keys
from golf_env.plumbing.arrays import Doubles
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.files import cache_folder, write_atomically

_PACKAGE = Path(__file__).parent.parent
_SOURCES = sorted(file for part in ("games", "solver") for file in (_PACKAGE / part).rglob("*.py"))
# Read now, so that an upgrade under a running program cannot file an old solution as a new one.
_CODE = hashlib.sha256(b"".join(file.read_bytes() for file in _SOURCES)).digest()


def _path(rules: Rules) -> Path:
    hole = json.dumps([rules.shape(), rules.play_options()])
    return cache_folder() / f"{hashlib.sha256(hole.encode()).hexdigest()[:40]}.solution"


def _checksum(path: Path, payload: bytes | memoryview) -> bytes:
    checksum = hashlib.sha256(_CODE + path.name.encode())
    checksum.update(payload)
    return checksum.digest()


def load(rules: Rules) -> tuple[Keys, Doubles] | None:
    path = _path(rules)
    try:
        content = memoryview(path.read_bytes())
    except OSError:
        return None
    checksum, payload = content[: len(_CODE)], content[len(_CODE) :]
    if _checksum(path, payload) != checksum:
        return None
    keys, values = np.frombuffer(payload, "<i8").reshape(2, -1)
    return keys.astype(np.int64), values.view("<f8").astype(np.float64)


def save(rules: Rules, keys: Keys, values: Doubles) -> None:
    path, payload = _path(rules), keys.astype("<i8").tobytes() + values.astype("<f8").tobytes()
    with contextlib.suppress(InputError):  # a read-only or full disk only costs time
        write_atomically(path, _checksum(path, payload) + payload, durable=False)
