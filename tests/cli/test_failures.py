"""Ctrl-C and a machine out of room end any command without a traceback."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from golf_env.cli import main
from tests.support.cli import golf, refusal

FULL = Path("/dev/full")


def fail_with(monkeypatch, failure):
    monkeypatch.setattr(sys.modules["golf_env.cli.rules"], "presets", failure)


def test_torch_out_of_memory(monkeypatch):
    import torch

    fail_with(monkeypatch, lambda: torch.empty(2**58))
    assert "not enough memory" in refusal("rules")


def test_a_bug_keeps_its_traceback(monkeypatch):
    fail_with(monkeypatch, lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        golf("rules")


def test_an_import_that_ctrl_c_broke(monkeypatch):
    def half_imported():
        try:
            raise KeyboardInterrupt
        except KeyboardInterrupt as interrupt:
            raise ImportError("initialization failed") from interrupt

    fail_with(monkeypatch, half_imported)
    assert golf("rules") == (130, "", "")


@pytest.mark.skipif(not FULL.exists(), reason="needs /dev/full")
def test_output_to_a_full_disk(capsys):
    with (
        FULL.open("w") as full,
        contextlib.redirect_stdout(full),
        pytest.raises(SystemExit, match="2"),
    ):
        main(["rules"])
    assert capsys.readouterr().err == "Error: Cannot write the output: No space left on device.\n"


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_ctrl_c_during_the_first_imports(tmp_path):
    (tmp_path / "gymnasium.py").write_text("import signal; signal.raise_signal(signal.SIGINT)")
    result = subprocess.run(
        [sys.executable, "-m", "golf_env", "rules"],
        cwd=tmp_path,
        capture_output=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    assert (result.returncode, result.stderr) == (-signal.SIGINT, b"")
