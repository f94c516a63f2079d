"""The environment stands without the training stack."""

import subprocess
import sys

import pytest

import golf_env
from tests.support.cli import refusal


def test_importing_golf_env_loads_no_extra() -> None:
    extras = ("torch", "golf_training", "pyspiel", "minari")
    code = f"import sys, golf_env; print([m for m in {extras} if m in sys.modules])"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "[]"


def test_a_missing_extra_is_named(monkeypatch) -> None:
    for module in ("pyspiel", "minari"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(golf_env.InputError, match=r"\[openspiel\]"):
        golf_env.openspiel_game("mini")
    assert "[datasets]" in refusal("dataset", "greedy", "--id", "golf/test-v0")
