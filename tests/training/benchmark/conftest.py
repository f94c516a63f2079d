import shutil
import sys
from pathlib import Path

import pytest

from golf_training.benchmark import runner
from golf_training.benchmark.reporting import report


@pytest.fixture
def toys(monkeypatch, tmp_path):
    shutil.copy(Path(__file__).with_name("toy_algorithms.py"), tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("toy_algorithms", "mine"):
        monkeypatch.setitem(sys.modules, name, None)  # so that it is also forgotten afterwards
        del sys.modules[name]


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr(runner, "write_report", lambda result: None)


@pytest.fixture
def no_pictures(monkeypatch):
    for name in ("draw_curves", "draw_standings", "draw_sweeps"):
        monkeypatch.setattr(report, name, lambda *_, **__: b"")
