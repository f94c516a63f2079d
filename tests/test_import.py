"""The environment stands without the training stack, and imports point one way."""

import subprocess
import sys

import grimp
import pytest

import golf_env
from tests.support.cli import refusal


def test_importing_golf_env_loads_no_extra() -> None:
    extras = ("torch", "golf_training", "pyspiel", "minari")
    code = f"import sys, golf_env; print([m for m in {extras} if m in sys.modules])"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "[]"


def test_no_two_modules_import_each_other() -> None:
    """Imports inside functions count, and so do those for types alone."""
    graph = grimp.build_graph("golf_env", "golf_training", cache_dir=None)
    imports = {
        (name, other) for name in graph.modules for other in graph.find_modules_directly_imported_by(name)
    }
    assert ("golf_env.positions", "golf_env.batch") in imports
    assert sorted(pair for pair in imports if pair[0] < pair[1] and pair[::-1] in imports) == []


def test_a_missing_extra_is_named(monkeypatch) -> None:
    for module in ("pyspiel", "minari"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(golf_env.InputError, match=r"\[openspiel\]"):
        golf_env.openspiel_game("mini")
    assert "[datasets]" in refusal("dataset", "greedy", "--id", "golf/test-v0")
