"""A run keeps what it was given, and its outputs destroy nothing."""

import hashlib
import shutil
import signal

import numpy as np
import pytest
import torch

import golf_env
from golf_env import BatchEnv, InputError, load_agent
from golf_env.agents.champions import champion_path
from golf_env.agents.players.generalist import GENERALIST
from golf_training import Interrupted, find_checkpoint, train
from golf_training.runs.config import resolve
from golf_training.runs.folder import RunFolder
from golf_training.runs.inputs import keep_inputs
from golf_training.runs.run import Run
from golf_training.runs.trainer import _settings_to_start
from tests.support import FIXTURES
from tests.support.cli import golf_json, refusal
from tests.support.runs import SETTINGS, stop_at, tiny_run, weights

MINI = golf_env.load_rules("mini")
BRIEF = {"steps": 1200, "evaluations": 0}


class Crash(BaseException):
    pass


def crash():
    raise Crash


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("role", ["init", "opponents"])
def test_a_run_plays_the_rules_of_the_agent_that_it_is_given(tmp_path, role):
    house = golf_env.load_rules("mini", points={"A": 13}, max_turns=4)
    first = tiny_run(tmp_path / "first", rules=house, steps=200, evaluations=0)
    assert _settings_to_start([{role: first}]).rules == house
    assert _settings_to_start([{role: first.agent, "holes": 2}]).rules == golf_env.load_rules(house, holes=2)
    assert _settings_to_start([{role: first, "rules": "mini"}]).rules == MINI


def test_a_run_folder_plays_its_newest_weights(tmp_path):
    with pytest.raises(Interrupted):
        tiny_run(tmp_path, **BRIEF, report=stop_at(0.2, ctrl_c))
    with pytest.raises(Crash):
        train(out=tmp_path, resume=True, checkpoint_seconds=1e-9, report=stop_at(0.7, crash))
    positions = BatchEnv(MINI, 8, seed=0).positions()
    played, newest, stale = (
        load_agent(source).scores(positions)
        for source in (tmp_path, find_checkpoint(tmp_path), tmp_path / "agent.onnx")
    )
    np.testing.assert_allclose(played, newest, atol=1e-4)
    assert not np.allclose(played, stale, atol=1e-4)


def test_only_a_finished_run_replaces_an_agent_file(tmp_path):
    good = shutil.copy(champion_path(MINI), tmp_path / "good.onnx")
    with pytest.raises(Interrupted):
        tiny_run(tmp_path / "run", **BRIEF, export=good, report=stop_at(0.2, ctrl_c))
    assert good.read_bytes() == champion_path(MINI).read_bytes()
    result = train(out=tmp_path / "run", resume=True, export=good)
    assert good.read_bytes() == result.agent.read_bytes()

    (notes := tmp_path / "notes.onnx").write_text("mine")
    for other in (notes, result.folder / "config.json", result.folder / "metrics.jsonl"):
        before = other.read_bytes()
        assert other.name in refusal("export", result.folder, "--out", other)
        with pytest.raises(InputError, match=other.name):
            find_checkpoint(result).export(other)
        with pytest.raises(InputError, match=other.name):
            tiny_run(tmp_path / "never", export=other)
        assert other.read_bytes() == before and not (tmp_path / "never").exists()


@pytest.mark.filterwarnings("ignore:.*not what this run began with")
@pytest.mark.parametrize("whole_command", [False, True])
def test_a_run_keeps_its_opponents_and_its_start(tmp_path, whole_command):
    rival = shutil.copy(champion_path(MINI), tmp_path / "rival.onnx")
    start = tiny_run(tmp_path / "start", steps=200, evaluations=0)
    settings = SETTINGS | BRIEF | {"opponents": ["league", rival], "init": start.folder}
    whole = train(settings, out=tmp_path / "whole")
    with pytest.raises(Crash):
        train(settings, out=tmp_path / "cut", checkpoint_seconds=1e-9, report=stop_at(0.5, crash))
    shutil.copy(FIXTURES / "agent-v1.onnx", rival)
    shutil.rmtree(start.folder)
    moved = shutil.move(tmp_path / "cut", tmp_path / "moved")
    assert torch.equal(
        weights(train(settings if whole_command else None, out=moved, resume=True)), weights(whole)
    )
    assert torch.equal(weights(train(moved / "config.json", out=tmp_path / "again")), weights(whole))
    assert str(tmp_path) not in (moved / "config.json").read_text()


def test_a_moved_run_is_repeated_to_the_same_figures(tmp_path):
    (here := tmp_path / "here").mkdir()
    rival = shutil.copy(FIXTURES / "agent-v1.onnx", here / "rival.onnx")
    start = tiny_run(here / "start", steps=200, evaluations=0)
    first = tiny_run(here / "run", steps=400, evaluations=1, final_games=20, init=start, opponents=[rival])
    moved = shutil.move(first.folder, tmp_path / "moved")
    shutil.rmtree(here)
    files = [file for file in moved.rglob("*") if file.is_file()]
    assert [file for file in files if str(tmp_path).encode() in file.read_bytes()] == []

    again = golf_json("train", moved / "config.json", "--out", tmp_path / "again")
    assert (again["margin"], again["win_rate"]) == (
        first.evaluation.margin.mean,
        first.evaluation.win_rate.mean,
    )
    assert again["origin"] == {"learner": "td", "steps": first.steps, "seed": 0}
    played = [
        moved / "agent.onnx",
        moved / "inputs/init/start.safetensors",
        moved / "inputs/opponent-1/rival.onnx",
    ]
    for made_by in (first.provenance, again["provenance"]):
        assert list(made_by["agents"].values()) == [
            hashlib.sha256(it.read_bytes()).hexdigest() for it in played
        ]
        assert (made_by["version"], made_by["seed"]) == (golf_env.__version__, 0)


def test_a_run_keeps_the_shipped_agents_that_it_uses(tmp_path, monkeypatch):
    monkeypatch.setattr(Run, "publish", lambda it: None)
    settings = {"rules": "mini", "steps": 100, "evaluations": 0, "final_games": 0}
    settings |= {"init": "champion", "opponents": "champion,generalist"}
    first = train(settings, out=tmp_path / "run")
    kept = [(first.folder / name).read_bytes() for name in (first.config.init, *first.config.opponents)]
    assert kept == [file.read_bytes() for file in (champion_path(MINI), champion_path(MINI), GENERALIST)]
    assert train(settings, out=first, resume=True).config == first.config

    monkeypatch.setattr("golf_env.agents.champions.CHAMPIONS", tmp_path)  # a release without that champion
    assert torch.equal(weights(train(first.folder / "config.json", out=tmp_path / "again")), weights(first))


def test_a_run_that_kept_no_copy_of_its_shipped_start_does_not_claim_todays(tmp_path):
    config, folder = _settings_to_start([{"rules": "mini", "init": "generalist"}]), RunFolder(tmp_path)
    folder.checkpoints.mkdir()
    folder.latest.touch()
    assert keep_inputs(config, folder) == config and not folder.inputs.exists()


def test_a_run_keeps_no_network_in_the_place_of_a_solved_champion(tmp_path):
    config = _settings_to_start([{"rules": "bluff", "init": "champion", "opponents": "champion"}])
    kept = keep_inputs(config, RunFolder(tmp_path))
    assert kept.opponents == ["champion"] and (tmp_path / kept.init).read_bytes() == GENERALIST.read_bytes()


def test_a_league_of_selves_that_sample_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(Run, "publish", lambda it: None)
    settings = BRIEF | {"algo": "ppo", "opponents": "league,casual", "params": {"sample": True}}
    with pytest.raises(Crash):
        tiny_run(tmp_path / "cut", **settings, checkpoint_seconds=1e-9, report=stop_at(0.5, crash))
    resumed = train(out=tmp_path / "cut", resume=True)
    assert torch.equal(weights(resumed), weights(tiny_run(tmp_path / "whole", **settings)))


def test_a_run_does_not_resume_against_an_edited_factory(tmp_path, monkeypatch):
    code = "import golf_env\ndef make(rules, seed):\n    return golf_env.load_agent('greedy', rules)\n"
    (module := tmp_path / "edited_rival.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    run = tiny_run(tmp_path / "run", steps=200, evaluations=0, opponents="edited_rival:make")
    module.write_text(code.replace("greedy", "random"))
    with pytest.raises(InputError, match=r"edited_rival\.py was edited"):
        train(out=run, resume=True)
    shutil.copy(run.folder / "inputs" / "code" / module.name, module)
    assert train(out=run, resume=True).steps == run.steps


def test_the_generalist_may_be_told_its_own_sizes():
    plain = _settings_to_start([{"init": "generalist"}])
    sizes = {name: plain.params[name] for name in ("hidden", "value_hidden")}
    assert _settings_to_start([{"init": "generalist", "params": sizes}]) == plain
    assert plain.params["encoding"] == "scaled" and plain.params != resolve().params
