"""The vector operations are built differently for each kind of processor, and must agree with NumPy."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from golf_env.compiled.lanes import pick
from golf_env.compiled.transfers import load, store, store_bits


@numba.njit
def transfer(table, places, bits, count, picked, flags):
    store(picked, 1, count, pick(load(table, 0, 16), load(places, 0, count)))
    store_bits(flags, 1, count, bits)


def check_every_count():
    random = np.random.default_rng(0)
    for count in range(70):
        table, places = random.random(16, np.float32), random.permutation(16).astype(np.int8)
        bits = int(random.integers(-(2**63), 2**63))
        picked, flags = np.full(80, 7, np.float32), np.full(80, 7, np.int8)
        transfer(table, places, bits, count, picked, flags)
        lanes, width = min(count, 16), min(count, 64)
        assert picked.tolist() == [7, *table[places[:lanes]], *[7] * (79 - lanes)]
        assert flags.tolist() == [7, *(bits >> place & 1 for place in range(width)), *[7] * (79 - width)]


def test_on_this_processor():
    check_every_count()


@pytest.mark.parametrize("without", ["avx512", "avx"])
def test_on_a_lesser_processor(without):
    features = numba.core.codegen.get_host_cpu_features()
    if f"+{without}" not in features:
        pytest.skip(f"this processor has no {without} to switch off")
    lesser = {"NUMBA_CPU_FEATURES": features.replace(f"+{without}", f"-{without}")}
    subprocess.run([sys.executable, __file__], env=os.environ | lesser, check=True)


if __name__ == "__main__":
    check_every_count()
