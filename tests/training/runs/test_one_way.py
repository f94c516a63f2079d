"""A user's learner and every baseline train, resume, export and play alike, on rules and on tasks."""

import shutil
import subprocess
import sys
from dataclasses import dataclass, field, make_dataclass

import numpy as np
import pytest
import torch
from torch import nn

import golf_env
import golf_training
from golf_env import BatchEnv, InputError, suite
from golf_training import find_checkpoint, train
from golf_training.algorithms import learner_class
from golf_training.runs.config import resolve
from golf_training.runs.trainee import Trainee
from tests.support import FIXTURES, ROOT
from tests.support.cli import golf_json, refusal
from tests.support.runs import kill_runs, stop_at, weights, without_export  # noqa: F401

OWN = "own_learner:Reinforce"
RUNS = {
    "own": {"algo": OWN, "rules": "mini", "steps": 4000},
    "gru": {"algo": "ppo-gru", "task": "recall", "steps": 1500, "params": {"games": 16}},
    "cells": {
        "algo": "ppo",
        "rules": "mini",
        "steps": 1500,
        "params": {"encoding": "raw", "network": "cells", "memory": 64, "games": 8},
    },
    "stock": {"algo": "maskable-ppo", "task": "house", "steps": 1500, "params": {"games": 16}},
}
QUIET = {"evaluations": 2, "eval_games": 8, "final_games": 0}


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    home = tmp_path_factory.mktemp("killed")
    kill_runs({home / name: settings | QUIET for name, settings in RUNS.items()}, 0.7)
    return home


@pytest.fixture(autouse=True)
def examples(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")


@pytest.mark.parametrize("name", RUNS)
def test_a_killed_run_resumes_to_the_same_weights_and_plays_as_its_file(killed, tmp_path, name):
    cut = shutil.copytree(killed / name, tmp_path / "cut")
    assert 0 < find_checkpoint(cut).steps < 0.7 * RUNS[name]["steps"]
    report = golf_json("train", "--resume", "--out", cut)
    whole = Trainee(config := resolve(RUNS[name]))
    while not whole.finished and whole.steps < config.steps:
        whole.update(whole.steps / config.steps)
    assert report["steps"] == whole.steps
    torch.testing.assert_close(
        find_checkpoint(cut).read("weights"), whole.learner.network.state_dict(), rtol=0, atol=0
    )

    live, file = (golf_env.load_agent(it, seed=1) for it in (find_checkpoint(cut), cut / "agent.onnx"))
    assert (file.info.sampled, file.remembers) == (name == "own", name in ("gru", "cells"))
    batches, moves = [BatchEnv(file.rules, 32, seed=0) for _ in range(2)], []
    for _ in range(12):
        moves.append(
            [agent.act_batch(batch.positions()) for agent, batch in zip((live, file), batches, strict=True)]
        )
        for batch in batches:
            batch.step(moves[-1][0])
    assert np.mean([ours == theirs for ours, theirs in moves]) > 0.99


def test_a_users_checkpoint_plays_without_its_code_and_resumes_from_the_copy(killed, tmp_path):
    cut = shutil.copytree(killed / "own", tmp_path / "cut")
    code = """
import sys, golf_env, golf_training
golf_env.evaluate(sys.argv[1], games=4, luck=False)
golf_training.list_checkpoints(sys.argv[1])[0].export("first.onnx")
golf_training.plot_curve(sys.argv[1])
assert "own_learner" not in sys.modules
assert golf_training.train(out=sys.argv[1], resume=True).steps >= 4000
"""
    subprocess.run([sys.executable, "-c", code, cut], cwd=tmp_path, check=True)
    assert golf_env.load_agent(tmp_path / "first.onnx").info.origin.learner == OWN


def test_a_learner_that_no_longer_fits_its_run_leaves_the_runs_copy_alone(killed, tmp_path, monkeypatch):
    cut = shutil.copytree(killed / "own", tmp_path / "cut")
    (copy := cut / "inputs/code/own_learner.py").write_text("# as it was")
    with monkeypatch.context() as patch, pytest.raises(InputError, match="does not fit own_learner"):
        patch.setattr(learner_class(OWN), "make_network", staticmethod(lambda *_: nn.Linear(1, 1)))
        train(out=cut, resume=True)
    assert copy.read_text() == "# as it was"
    monkeypatch.setattr(Trainee, "exported", lambda trainee: b"a graph")
    with pytest.raises(Crash):
        train(out=cut, resume=True, report=stop_at(0, crash))
    assert (
        "Reinforce" in copy.read_text() and next(copy.parent.glob("*.until-*")).read_text() == "# as it was"
    )


@pytest.mark.parametrize(("name", "default"), [("seed", 1), ("K", 1), ("weights", {"value": 1})])
def test_settings_that_a_run_could_not_store_are_refused_at_once(monkeypatch, name, default):
    kind = make_dataclass("Settings", [(name, type(default), field(default_factory=lambda: default))])
    monkeypatch.setattr(Counting, "Settings", kind)
    with pytest.raises(InputError, match=name):
        resolve({"algo": Counting, "rules": "mini"})


def test_a_tiny_budget_on_a_task_is_kept_or_refused():
    trainee = Trainee(resolve({"task": "bluff", "steps": 1000}))
    while not trainee.finished:
        trainee.update(0)
    assert 950 <= trainee.steps <= 1000
    assert "too few for one update" in refusal(
        "train", "--task", "bluff", "--steps", 9, "--param", "games=64"
    )


def test_on_a_self_play_task_every_policy_is_sampled():
    assert all(
        resolve({"task": "bluff", "algo": it}).params["sample"]
        for it in ("ppo-cells", "sb3-ppo", "maskable-ppo")
    )


def test_the_example_is_short_and_learns():
    assert len((ROOT / "examples" / "own_learner.py").read_text().splitlines()) < 80
    trainee = Trainee(resolve({"algo": OWN, "rules": "mini"}))
    for update in range(12):
        trainee.update(update / 12)
    assert golf_env.evaluate(trainee.agent, "random", games=1000, luck=False).margin.interval[0] > 4


def test_a_run_on_a_task_has_its_budget_and_reports_its_score(tmp_path):
    assert resolve({"task": "recall-hard"}).steps == suite.task("recall-hard").steps
    options = ("--steps", 600, "--param", "games=16", "--evaluations", 0, "--final-games", 64, "--seed", 4)
    report = golf_json("train", "--task", "Recall", "--out", tmp_path, *options)
    score = suite.task("recall").score(tmp_path, seed=4, games=64)
    assert (report["task"], report["score"]) == (suite.task("recall").id, score.mean)
    assert "its own rules" in refusal("train", "--task", "recall", "--players", 3)
    assert "fixes encoding as table" in refusal("train", "--task", "recall", "--param", "encoding=raw")


class Counting(golf_training.Learner):
    """It has no `games` or `rollout` among its settings, and keeps state of several kinds."""

    @dataclass
    class Settings:
        memory: int = 1

    @staticmethod
    def make_network(rules, layout, settings):
        return Recalling(layout.size, rules.num_actions)

    def setup(self):
        self.critic, self._trace, self.history = nn.Linear(1, 1), torch.zeros(2), []
        self.rollout, self.visits, self.seen = np.zeros(3), {}, self.games.observe()
        self.tail, self.extra = self.rollout[1:], {"bias": torch.zeros(1, requires_grad=True)}
        self.second = torch.optim.SGD(self.extra.values(), 0.1)

    def update(self, progress):
        seen = self.seen
        self.games.step(seen.action_mask.argmax(1), seen.memory + 1)
        self.seen, self.visits[self.steps, 0] = self.games.observe(), 1
        self.tail += len(self.visits)
        self.second.zero_grad()
        (self.extra["bias"] - self.rollout.sum()).square().sum().backward()
        self.second.step()
        self.history.append(float(seen.memory.sum()) + self.random.random())
        self._trace += torch.rand(2)
        self.critic.bias.data += self._trace.sum()
        self.network.layer.bias.data += self.critic.bias.data + sum(self.history) + self.extra["bias"].data


class Recalling(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.layer = nn.Linear(inputs, actions)

    def forward(self, observation, state):
        return self.layer(observation.float()), state + 1


class Crash(BaseException):
    pass


def crash():
    raise Crash


def test_the_base_class_saves_whatever_a_learner_keeps(tmp_path, monkeypatch):
    monkeypatch.setattr(Trainee, "exported", lambda trainee: b"a graph")
    settings = {"algo": Counting, "task": "recall", "steps": 2000, "evaluations": 0, "final_games": 0}
    whole = train(settings, out=tmp_path / "whole")
    with pytest.raises(Crash):
        train(settings, out=tmp_path / "cut", checkpoint_seconds=1e-9, report=stop_at(0.5, crash))
    assert train(out=tmp_path / "cut", resume=True).steps == whole.steps == 7 * 256
    assert torch.equal(weights(tmp_path / "cut"), weights(whole))

    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"late could not be restored"):
        update = Counting.update
        patch.setattr(
            Counting, "update", lambda it, at: setattr(it, "late", nn.Linear(1, 1)) or update(it, at)
        )
        train(settings, out=tmp_path / "late")
    monkeypatch.setattr(Counting, "setup", lambda learner: setattr(learner, "seen", {1, 2}))
    with pytest.raises(InputError, match=r"cannot hold seen.*scratch"):
        train(settings, out=tmp_path / "odd")


@pytest.mark.parametrize(
    ("algo", "message"),
    [
        ("own_algorithm:train", "not a subclass"),
        ("golf_training:Learner", "needs `Settings`"),
        ("absent:Learner", "Cannot load"),
        ("a b:c", "module:Class"),
    ],
)
def test_what_is_no_learner_is_refused(algo, message):
    assert message in refusal("train", "--algo", algo)


@pytest.mark.usefixtures("without_export")
def test_a_run_of_the_third_format_resumes(tmp_path):
    run = shutil.copytree(FIXTURES / "run-v3", tmp_path / "run")
    before = find_checkpoint(run)
    assert before.read("training")["learner"]["rollout"]["memory"].any()
    assert find_checkpoint(run, "best").figures.keys() == {"score"}
    assert train(out=run, resume=True).steps == 128 > before.steps
