"""On a version of Numba that has not been tried, the games are compiled plainly and play the same."""

import os
import subprocess
import sys

import numba
import pytest

import golf_env
from golf_env.compiled import kernel
from golf_env.compiled.versions import FIRST_UNTRIED, trust_internals

# Lanes, structs, bits and a view of an array, without the wait for a whole game to compile.
PROGRAM = """
import sys
import numpy as np
from golf_env.compiled import array_view, inline, kernel, struct_in
from golf_env.compiled.bits import nth_bit
from golf_env.compiled.lanes import counting, total

PAIR = np.dtype([("numbers", np.uint8, 2)])
numbers = array_view(lambda pair: pair.numbers[:])
scaled = inline(lambda factor: counting() * factor * {factor})
ask = kernel(lambda data: total(scaled(nth_bit(numbers(struct_in(data, PAIR))[1], 1))))
print(ask(np.array([0, 0b1010], np.uint8)), "golf_env.compiled.inlining" in sys.modules)
"""


def test_the_plain_way_uses_no_risky_piece_and_keeps_nothing_to_go_stale(tmp_path):
    environment = os.environ | {"GOLF_PLAIN_NUMBA": "1", "GOLF_CACHE_DIR": str(tmp_path / "cache")}
    for factor in (1, 2):
        (script := tmp_path / "ask.py").write_text(PROGRAM.format(factor=factor))
        printed = subprocess.check_output([sys.executable, "-B", script], env=environment, text=True)
        assert printed.split() == [f"{sum(range(16)) * 3 * factor}.0", "False"]
    assert list(tmp_path.rglob("*")) == [script]


def test_only_tried_versions_are_trusted(monkeypatch):
    monkeypatch.delenv("GOLF_PLAIN_NUMBA", raising=False)
    major, minor = FIRST_UNTRIED
    assert trust_internals("0.61.2") and trust_internals(f"{major}.{minor - 1}.9")
    for version in (f"{major}.{minor}.0rc1", f"{major}.{minor + 100}.0", f"{major + 1}.0.0", "0+unknown"):
        with pytest.warns(UserWarning, match=f"pip install 'numba<{major}.{minor}'"):
            assert not trust_internals(version)


def test_switching_the_compiler_off_is_explained(monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)
    with pytest.raises(golf_env.InputError, match="NUMBA_DISABLE_JIT"):
        kernel(lambda: 1)()
