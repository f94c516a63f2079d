"""`golf train` and `golf export`: the run folder, and starting from another run."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

import golf_env
import golf_training
from golf_env import BatchEnv, InputError
from golf_training import find_checkpoint, list_checkpoints
from golf_training.problems.base import Seeds
from golf_training.runs.config import read_config, resolve
from golf_training.runs.folder import RunFolder
from golf_training.runs.run import Run
from golf_training.runs.trainee import Trainee
from tests.support import ROOT
from tests.support.cli import golf, golf_json, refusal
from tests.support.runs import SETTINGS, tiny_run, weights, without_export  # noqa: F401

CONFIG = """
rules = "mini"
steps = 3000
evaluations = 3
eval-games = 20
final-games = 50
[params]
games = 16
rollout = 12
minibatch = 64
"""


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The folder that the command ran in, the run's folder, and what it printed."""
    home = tmp_path_factory.mktemp("home")
    (home / "my run.toml").write_text(CONFIG)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        result = golf("train", "my run.toml", "--param", "hidden=[16]", "--export", "copy.onnx")
    assert result.status == 0, result.err
    (run,) = (home / "runs").iterdir()
    return home, run, result.out


@pytest.fixture
def run(trained):
    return trained[1]


def assert_same_scores(path, checkpoint):
    positions = BatchEnv("mini", 64, seed=1).positions()
    exported = golf_env.load_agent(path, "mini").scores(positions)
    np.testing.assert_allclose(exported, checkpoint.load_agent().scores(positions), atol=1e-4)


def test_a_run_folder_explains_itself(trained):
    home, run, printed = trained
    assert "Margin over greedy in 50 games" in printed and "95% interval" in printed
    assert (home / "copy.onnx").read_bytes() == (run / "agent.onnx").read_bytes()
    assert_same_scores(run, find_checkpoint(run))
    config = json.loads((run / "config.json").read_text())
    assert (config["seed"], config["algo"], config["params"]["hidden"]) == (0, "td", [16])
    assert "learning_rate" in config["params"]
    assert json.loads((run / "versions.json").read_text())["torch"].startswith(torch.__version__[:4])
    assert Image.open(run / "curve.png").format == "PNG"

    rows = [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]
    checkpoints = list_checkpoints(run)
    assert [checkpoint.steps // 1000 for checkpoint in checkpoints] == [1, 2, 3]
    assert [row["margin"] for row in rows if "margin" in row] == [found.margin.mean for found in checkpoints]
    assert 0 < checkpoints[0].seconds < checkpoints[1].seconds
    assert find_checkpoint(run, "best").figures == checkpoints[-1].figures


@pytest.mark.usefixtures("without_export")
def test_a_runs_config_repeats_it_and_another_seed_does_not(run, tmp_path):
    assert resolve(read_config(run / "config.json")) == find_checkpoint(run).config
    for seed in (0, 1):
        out = tmp_path / str(seed)
        assert (
            golf("train", run / "config.json", "--out", out, "--seed", seed, "--final-games", 0).status == 0
        )
        assert torch.equal(weights(out), weights(run)) == (seed == 0)


def test_exporting_an_earlier_checkpoint(run, tmp_path):
    first = list_checkpoints(run)[0]
    assert golf("export", run, "--checkpoint", first.steps, "--out", tmp_path / "first.onnx").status == 0
    assert_same_scores(tmp_path / "first.onnx", first)
    assert find_checkpoint(first.path) == first


def test_a_tournament_of_a_run_rates_its_checkpoints_on_its_rules(run):
    report = golf_json("tournament", run, "--games", 4)
    names = {f"step {checkpoint.steps:,}" for checkpoint in list_checkpoints(run)}
    assert report["ratings"].keys() == names | {"greedy"} and report["rules"]["rows"] == 2


def test_the_json_has_the_runs_seed_and_none_of_an_opponents_prints(run, tmp_path, monkeypatch):
    (tmp_path / "chatty_opponent.py").write_text(
        "import golf_env\ndef make(rules, seed):\n    print('hello')\n"
        "    return golf_env.load_agent('greedy', rules)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(Run, "publish", lambda it: shutil.copy(run / "agent.onnx", it.folder.agent))
    options = ("--steps", 1, "--seed", 7, "--opponents", "chatty_opponent:make", "--out", tmp_path / "run")
    report = golf_json("train", run / "config.json", *options)
    assert (report["seed"], report["final_seed"]) == (7, Seeds.of(7).final)


def test_export_refusals(run, tmp_path):
    out = ("--out", tmp_path / "a.onnx")
    assert "latest, best or the steps" in refusal("export", run, "--checkpoint", "worst", *out)
    assert "holes" in refusal("export", run, "--set", "holes=7", *out)
    assert "not a run folder" in refusal("export", tmp_path, *out)
    assert "does not exist" in refusal("export", tmp_path / "absent", *out)
    assert "not a usable checkpoint" in refusal("export", run / "agent.onnx", *out)
    assert "place of a .safetensors file" in refusal("export", run, "--out", RunFolder(run).latest)
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten(run, tmp_path):
    before = RunFolder(run).latest.read_bytes()
    assert "holds a run already" in refusal("train", "--out", run)
    assert RunFolder(run).latest.read_bytes() == before
    (tmp_path / "notes.txt").write_text("mine")
    assert "is not empty" in refusal("train", "--out", tmp_path)
    assert "Cannot write" in refusal("train", "--out", tmp_path / "notes.txt")
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]


def test_default_folders_differ(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len({RunFolder.new("td").path for _ in range(3)}) == 3


@pytest.mark.usefixtures("without_export")
def test_a_run_that_cannot_start_leaves_no_run(tmp_path):
    train = ("train", "--rules", "mini", "--out", tmp_path)
    assert "Did you mean 'greedy'" in refusal(*train, "--opponents", "gredy")
    assert "There is no device" in refusal(*train, "--device", "cuda:99")
    assert "is a folder" in refusal(*train, "--export", tmp_path)
    assert "Cannot write" in refusal(*train, "--export", Path(__file__, "agent.onnx"))
    assert "place of a .safetensors file" in refusal(*train, "--export", RunFolder(tmp_path).latest)
    assert tiny_run(tmp_path, steps=100, device="auto").steps >= 100


@pytest.mark.usefixtures("without_export")
def test_starting_from_another_runs_weights(run, tmp_path):
    rules = golf_env.load_rules("mini", holes=2)
    tiny_run(tmp_path / "a", init=run, rules=rules, steps=100, seed=3, params={"learning_rate": 1e-6})
    assert 0 < (weights(tmp_path / "a") - weights(run)).abs().max() < 0.05
    golf_training.train(
        out=tmp_path / "alike", init=run, rules=rules, steps=100, evaluations=0, final_games=0
    )
    assert weights(tmp_path / "alike").shape == weights(run).shape  # without being told the layers
    with pytest.raises(InputError, match=r"does not fit.*columns"):
        tiny_run(tmp_path / "b", init=run, rules="nine-card")
    with pytest.raises(InputError, match=r"another shape.*hidden: \[16\] there, \[8\] here"):
        tiny_run(tmp_path / "b", init=run, params={"hidden": [8]})
    with pytest.raises(InputError, match="trained by td"):
        tiny_run(tmp_path / "b", init=run, algo="ppo")


@pytest.mark.usefixtures("without_export")
def test_training_for_a_time_against_another_run(run, tmp_path):
    threads, seen = torch.get_num_threads(), []
    report = lambda status: seen.append((torch.get_num_threads(), torch.get_float32_matmul_precision()))  # noqa: E731
    result = tiny_run(tmp_path, seconds=0.05, opponents=run, eval_games=0, report=report)
    assert result.seconds >= 0.05 and result.steps == list_checkpoints(tmp_path)[-1].steps
    assert set(seen) == {(1, "highest")} and torch.get_num_threads() == threads
    assert find_checkpoint(tmp_path, "best").steps > 0


def test_evaluation_seeds_are_apart_from_typed_ones():
    seeds = [seed for run_seed in range(50) for seed in Seeds.of(run_seed)]
    assert len(set(seeds)) == len(seeds) and min(seeds) >= 2**63


def test_the_league_keeps_its_newest_snapshots():
    table = {"opponents": "league", "league": {"size": 2, "snapshots": 4, "bots": 0.5}}
    trainee = Trainee(resolve(SETTINGS, table))
    league, weight = trainee.opponents, next(trainee.learner.network.parameters())
    assert league.pool.weights == [0.5, 0, 0.25, 0.25]
    for progress in (0.3, 0.4, 0.6, 0.7):
        weight.data.fill_(progress)
        league.follow(progress)
    kept = [next(agent.network.parameters()).max().item() for agent in league.agents[:2]]
    assert kept == pytest.approx([0.6, 0.3])
    assert [agent.name for agent in league.agents[2:]] == ["greedy", "random"]
    seating = league.draw_seating(4000, np.random.default_rng(0))
    assert ((seating < 0).sum(axis=1) == 1).all()
    np.testing.assert_allclose((seating < 0).mean(axis=0), 0.5, atol=0.04)
    np.testing.assert_allclose(np.bincount(seating[seating >= 0]) / 4000, 0.25, atol=0.04)


def test_without_the_extra_the_program_works_and_says_what_to_add():
    code = """
import sys
sys.modules["torch"] = None  # importing it now fails
from tests.support.cli import golf, refusal
assert golf("--help").status == golf("train", "--help").status == 0
assert "[train]" in refusal("train") and "[train]" in refusal("export", "a", "--out", "b")
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


@pytest.mark.parametrize("out", [[], ["--out", "new/deeper/run"]])
def test_a_refused_run_leaves_no_folder(out, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "no device" in refusal("train", "--rules", "mini", "--device", "abacus", *out)
    assert not list(tmp_path.iterdir())


def test_settings_too_large_for_the_memory_get_one_message(tmp_path, monkeypatch):
    monkeypatch.setattr(Run, "__init__", lambda *_: np.empty(2**60, np.uint8))
    assert "more memory" in refusal("train", "--rules", "mini", "--out", tmp_path / "run")
    assert not list(tmp_path.iterdir())
