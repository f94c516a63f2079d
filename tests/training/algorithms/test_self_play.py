"""The algorithms of self-play, measured exactly on `bluff`."""

import copy
import dataclasses
import runpy

import numpy as np
import pytest
import torch

from golf_env import suite
from golf_training.algorithms.nfsp import Reservoir
from golf_training.runs.config import resolve
from golf_training.runs.loop import Loop
from golf_training.runs.trainee import Trainee
from tests.support import ROOT

BLUFF = suite.task("bluff")
RANDOM = 4.3532


def trainee(algo, steps, **params):
    return Trainee(resolve({"algo": algo, "task": "bluff", "steps": steps, "params": params}))


@pytest.mark.parametrize("algo", ["ppo", "mmd", "nfsp", "dqn"])
def test_each_baseline_learns(algo):
    Loop(trained := trainee(algo, 100_000, games=256, minibatch=256), None, 100_000).run([])
    assert BLUFF.exploitability(trained.agent) < 0.8 * RANDOM
    assert trained.agent.info.sampled == (algo != "dqn")


def test_the_example_is_short_and_learns():
    example = ROOT / "examples" / "self_play_algorithm.py"
    assert len(example.read_text().splitlines()) < 120
    training = dataclasses.replace(BLUFF, steps=60_000).training(0)
    *_, policy = runpy.run_path(str(example))["train"](training, 0, games=128, minibatch=256)
    assert BLUFF.exploitability(policy) < 0.8 * RANDOM


def test_the_anchor_holds_a_policy_near_the_one_that_played():
    moved = [trainee("ppo", 10**6, games=256, minibatch=64, anchor=it).update(0)["kl"] for it in (0, 20)]
    assert moved[1] < moved[0] / 3


def test_nfsp_resumes_to_the_same_weights():
    whole, resumed = (trainee("nfsp", 10**6, games=32, reservoir=50) for _ in range(2))
    for _ in range(3):
        whole.update(0)
    resumed.load_state_dict(copy.deepcopy(whole.state_dict()))
    assert whole.update(0.5) == resumed.update(0.5)
    torch.testing.assert_close(whole.learner.network.state_dict(), resumed.learner.network.state_dict())


def test_a_reservoir_keeps_early_and_late_rows_alike():
    reservoir, random = Reservoir(2000, np.zeros(1, int)), np.random.default_rng(0)
    for rows in np.arange(20_000).reshape(-1, 100):
        reservoir.add(random, rows)
    (kept,) = reservoir.state_dict()["columns"]
    assert len(set(kept)) == 2000
    np.testing.assert_allclose(np.bincount(kept // 5000), 500, atol=70)
