"""Each example runs as it is, from another folder, and prints what it promises."""

import json
import re
import runpy
import subprocess
import sys

import pytest

from tests.support import ROOT
from tests.support.cli import golf_json

EXAMPLES = ROOT / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def number_after(words, text):
    return float(re.search(rf"{words} ([-+]?[\d.]+)", text)[1])


def test_pettingzoo_loop(run):
    returns = [float(figure) for figure in re.findall(r"return (\S+)", run("pettingzoo_loop.py"))]
    assert len(returns) == 3
    assert returns[0] == max(returns) > 0
    assert sum(returns) == pytest.approx(0, abs=0.2)


def test_maskable_ppo(run):
    pytest.importorskip("sb3_contrib")
    assert number_after("Margin over random:", run("maskable_ppo.py")) > 3


def test_self_play_pool(run):
    pytest.importorskip("sb3_contrib")
    printed = run("self_play_pool.py", "--snapshots=3", "--steps=6000")
    assert "Snapshot 3, against the pool of 3" in printed
    assert number_after("Margin over random:", printed) > 1


def test_own_agent(run, monkeypatch):
    assert number_after("Margin over random:", run("own_agent.py")) > 5
    monkeypatch.chdir(EXAMPLES)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    assert golf_json("eval", "own_agent:make", "--vs", "random", "--games", 20)["margin"] > 5


def test_house_rules(run):
    printed = run("house_rules.py")
    assert "house rules: [17, 26, 15]" in printed
    assert "preset: [24, 26, 25]" in printed
    assert "in 2 holes" in printed


def test_onnxruntime_agent_needs_no_torch(tmp_path):
    script = str(EXAMPLES / "onnxruntime_agent.py")
    code = f"import runpy, sys; sys.modules['torch'] = None; runpy.run_path({script!r})"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(json.loads(done.stdout.partition(":")[2])) == 2


def test_search_agent(run):
    assert number_after("Margin over greedy:", run("search_agent.py")) > 0.5


def test_openspiel_cfr(run):
    pytest.importorskip("pyspiel")
    printed = run("openspiel_cfr.py", "--turns=1", "--iterations=20", "--agent=random")
    assert number_after("Exploitability of the solution:", printed) < 0.05
    exact = number_after("margin against the solution:", printed)
    assert -number_after("Exploitability of the agent:", printed) <= exact < -1
    assert number_after("games of ours:", printed) == pytest.approx(exact, abs=0.4)


def test_clone_champion(run, monkeypatch):
    pytest.importorskip("minari")
    pytest.importorskip("torch")
    monkeypatch.setenv("MINARI_DATASETS_PATH", "")  # so that the example's own is undone
    printed = run("clone_champion.py", "--rules=mini", "--games=120", "--epochs=8")
    assert number_after("Margin over greedy:", printed) > 0.5
