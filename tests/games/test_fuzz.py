import os
import subprocess
import sys

import pytest

from tests import fuzz
from tests.support import ROOT


@pytest.mark.parametrize("target", [fuzz.fuzz_rules, fuzz.fuzz_cards, fuzz.fuzz_records])
def test_readers(target):
    fuzz.run(target, 300)


def test_the_engine_with_bounds_checks():
    command = [sys.executable, "-m", "tests.fuzz", "60", "fuzz_engine"]
    # Optimising is most of the compile time, and has no bearing on bounds.
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0"}
    result = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
