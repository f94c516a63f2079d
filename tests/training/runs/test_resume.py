"""A run survives kills, signals, full disks and its own divergence."""

import errno
import json
import os
import signal

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from golf_env import InputError
from golf_training import Diverged, Interrupted, find_checkpoint, list_checkpoints
from golf_training.algorithms import learner_class
from golf_training.runs.run import Run
from tests.support.cli import golf, golf_json, refusal
from tests.support.runs import SETTINGS, TINY, kill_runs, stop_at, tiny_run, weights, without_export  # noqa: F401

pytestmark = pytest.mark.usefixtures("without_export")

KILLED = {"td": "league", "ppo": "greedy,random", "dqn": "self"}  # with their opponents


class Crash(BaseException):
    """Unwinds a run without letting it save."""


def crash(*_):
    raise Crash


def history(run):
    """All that a run recorded, apart from the time."""
    rows = [json.loads(line) | {"seconds": 0} for line in (run / "metrics.jsonl").read_text().splitlines()]
    margins = [(checkpoint.steps, checkpoint.margin) for checkpoint in list_checkpoints(run)]
    return rows, margins, find_checkpoint(run, "best").steps


def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    runs = {tmp_path / f"{algo} é": {"algo": algo, "opponents": others} for algo, others in KILLED.items()}
    kill_runs({killed: SETTINGS | settings for killed, settings in runs.items()}, 0.5)
    for killed, settings in runs.items():
        check_resuming(killed, tmp_path / settings["algo"], **settings)


def check_resuming(killed, whole, algo, opponents):
    steps = tiny_run(whole, algo=algo, opponents=opponents).steps
    assert 0 < find_checkpoint(killed).steps < steps / 2
    assert not torch.equal(weights(killed), weights(whole))

    with (killed / "metrics.jsonl").open("a") as stream:
        stream.write('{"steps": 12, "lo')
    (killed / "checkpoints" / ".0123.partial").write_text("half a checkpoint")
    assert golf_json("train", "--resume", "--out", killed)["steps"] == steps
    assert torch.equal(weights(killed), weights(whole))
    assert history(killed) == history(whole)
    assert not list(killed.rglob("*.partial"))
    logged = EventAccumulator(str(killed / "tensorboard")).Reload().Scalars("margin")
    assert [event.step for event in logged] == [checkpoint.steps for checkpoint in list_checkpoints(whole)]


def test_a_run_on_two_threads_resumes_to_the_same_weights_and_may_go_on_with_one(tmp_path):
    whole = tiny_run(tmp_path / "whole", threads=2)
    for threads in (2, 1):
        with pytest.raises(Crash):
            tiny_run(cut := tmp_path / str(threads), threads=2, report=stop_at(0.5, crash))
        assert "played" in find_checkpoint(cut).read("training")["learner"]
        assert golf_json("train", "--resume", "--out", cut, "--threads", threads)["steps"] >= 3000
        assert torch.equal(weights(cut), weights(whole)) == (threads == 2)


@pytest.mark.parametrize("saves", [0, 1, 2])
def test_resuming_before_the_first_checkpoint_or_between_a_snapshot_and_its_save(
    tmp_path, monkeypatch, saves
):
    tiny_run(tmp_path / "whole")
    with monkeypatch.context() as patch, pytest.raises(Crash):
        calls = iter([*[Run._save] * saves, crash])
        patch.setattr(Run, "_save", lambda it: next(calls)(it))
        tiny_run(tmp_path / "cut")
    golf_json("train", "--resume", "--out", tmp_path / "cut")
    assert torch.equal(weights(tmp_path / "cut"), weights(tmp_path / "whole"))
    assert history(tmp_path / "cut") == history(tmp_path / "whole")


def test_a_run_without_its_latest_checkpoint_keeps_the_others(tmp_path):
    tiny_run(tmp_path, steps=600, eval_games=0)
    kept, latest = list_checkpoints(tmp_path), find_checkpoint(tmp_path).path
    latest.write_bytes(b"damaged")
    assert "not a usable checkpoint" in refusal("train", "--resume", "--out", tmp_path)
    assert find_checkpoint(tmp_path, kept[0].steps) == kept[0]
    latest.unlink()
    assert "cannot resume" in refusal("train", "--resume", "--out", tmp_path)
    assert list_checkpoints(tmp_path) == kept


def test_resuming_where_nothing_was_saved_needs_the_settings(tmp_path):
    assert "needs --out" in refusal("train", "--resume")
    assert "no run to resume" in refusal("train", "--resume", "--out", tmp_path)
    with pytest.warns(UserWarning, match="starts from the beginning"):
        assert tiny_run(tmp_path, resume=True, steps=100).steps >= 100


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_stops(tmp_path, number):
    handler, seen = signal.getsignal(number), []

    def report(status):
        seen.append(status.steps)
        if len(seen) == 2:
            signal.raise_signal(number)

    with pytest.raises(Interrupted) as stop:
        tiny_run(tmp_path / "cut", report=report)
    assert (len(seen), stop.value.signal, signal.getsignal(number)) == (2, number, handler)
    assert stop.value.result.steps == find_checkpoint(tmp_path / "cut").steps == seen[-1]
    tiny_run(tmp_path / "cut", resume=True)
    tiny_run(tmp_path / "whole", evaluations=0)  # evaluating has no effect on the weights
    assert torch.equal(weights(tmp_path / "cut"), weights(tmp_path / "whole"))


def test_the_command_says_how_to_carry_on_after_ctrl_c(tmp_path, monkeypatch):
    save = Run._save_if_due
    monkeypatch.setattr(Run, "_save_if_due", lambda *both: (save(*both), signal.raise_signal(signal.SIGINT)))
    result = golf("train", "--rules", "mini", "--out", tmp_path, "--json")
    assert (result.status, json.loads(result.out)["steps"]) == (130, 0)
    assert f"golf train --resume --out {tmp_path}" in result.err


def test_sb3_ppo_resumes_with_a_league(tmp_path):
    settings = {"algo": "sb3-ppo", "opponents": "league", "steps": 1152}
    with pytest.raises(Crash):
        tiny_run(tmp_path, **settings, report=stop_at(0.5, crash))
    before = find_checkpoint(tmp_path).read("training")
    assert golf_json("train", "--resume", "--out", tmp_path)["steps"] >= 1152
    after = find_checkpoint(tmp_path).read("training")
    assert after["opponents"]["taken"] > before["opponents"]["taken"] > 1
    before, after = (
        float(state["learner"]["optimizer"]["state"][0]["step"]) / state["learner"]["steps"]
        for state in (before, after)
    )
    assert after == pytest.approx(before)  # the optimiser counted every step, before the crash too


def test_resuming_refuses_changed_settings(tmp_path):
    steps = tiny_run(tmp_path, steps=300).steps
    resume = ("train", "--resume", "--out", tmp_path)
    assert "steps: 300 there, 900 here" in refusal(*resume, "--steps", 900)
    assert "seconds: unset there" in refusal(*resume, "--seconds", 5)
    assert "algo: 'td' there, 'ppo' here" in refusal(*resume, "--algo", "ppo")
    assert "rules.holes" in refusal(*resume, "--set", "holes=7")
    assert "params.games: 16 there, 8 here" in refusal(*resume, "--param", "games=8")
    assert (
        golf_json(*resume, "--steps", "3e2", "--rules", "Mini", "--checkpoint-seconds", 5)["steps"] == steps
    )
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"seed": 5}))
    assert "seed: 0 there, 5 here" in refusal(*resume)


def test_two_runs_cannot_share_a_folder(tmp_path):
    messages = []
    intrude = lambda: messages.append(refusal("train", "--resume", "--out", tmp_path))  # noqa: E731
    tiny_run(tmp_path, steps=300, report=stop_at(0, intrude))
    assert "Another process is training" in messages[0]


def test_a_full_disk_leaves_the_last_checkpoint(tmp_path, monkeypatch):
    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space left"):
        tiny_run(tmp_path, report=stop_at(0.5, lambda: patch.setattr(os, "fsync", no_space)))
    assert 0 < find_checkpoint(tmp_path).steps < 1500
    assert tiny_run(tmp_path, resume=True).steps >= 3000


@pytest.mark.parametrize("algo", ["td", "ppo", "dqn", "sb3-ppo"])
def test_a_wild_learning_rate_stops_the_run(tmp_path, algo):
    with pytest.raises(Diverged, match="last good checkpoint"), np.errstate(all="ignore"):
        tiny_run(tmp_path, algo=algo, params=TINY | {"learning_rate": 1e30})
    assert weights(tmp_path).abs().max() < 100


def test_a_loss_that_is_not_finite_keeps_the_last_good_checkpoint(tmp_path, monkeypatch):
    spoil = lambda: monkeypatch.setattr(learner_class("td"), "update", lambda *_: {"loss": np.nan})  # noqa: E731
    with pytest.raises(Diverged):
        tiny_run(tmp_path, report=stop_at(0.5, spoil))
    assert 0 < find_checkpoint(tmp_path).steps < 1500
