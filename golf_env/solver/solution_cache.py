"""Solutions kept beside the compiled kernels: a checksum, the keys, and then their values.

The checksum also covers the code that made them. If anything is amiss, the game is solved again.
"""

import hashlib
import json
from pathlib import Path

import numpy as np

from golf_env.games.base import Rules
from golf_env.games.tree import Keys
from golf_env.plumbing.arrays import Doubles
from golf_env.plumbing.cache import read_cached, write_cached

_PACKAGE = Path(__file__).parent.parent
_SOURCES = sorted(file for part in ("games", "solver") for file in (_PACKAGE / part).rglob("*.py"))
# Read now, so that an upgrade under a running program cannot file an old solution as a new one.
_CODE = hashlib.sha256(b"".join(file.read_bytes() for file in _SOURCES)).digest()


def _name(rules: Rules) -> str:
    hole = json.dumps([rules.shape(), rules.play_options()])
    return f"{hashlib.sha256(hole.encode()).hexdigest()[:40]}.solution"


def load(rules: Rules) -> tuple[Keys, Doubles] | None:
    name = _name(rules)
    if (payload := read_cached(name, _CODE + name.encode())) is None:
        return None
    keys, values = np.frombuffer(payload, "<i8").reshape(2, -1)
    return keys.astype(np.int64), values.view("<f8").astype(np.float64)


def save(rules: Rules, keys: Keys, values: Doubles) -> None:
    name, payload = _name(rules), keys.astype("<i8").tobytes() + values.astype("<f8").tobytes()
    write_cached(name, payload, _CODE + name.encode())
