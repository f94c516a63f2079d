"""Tiny training runs, for tests of what surrounds the learners."""

import pytest
import torch

import golf_training
from golf_training.runs.run import Run

TINY = {"games": 16, "rollout": 12, "minibatch": 64, "hidden": [16]}
SETTINGS = {
    "rules": "mini",
    "steps": 3000,
    "params": TINY,
    "evaluations": 3,
    "eval_games": 20,
    "final_games": 0,
}


def tiny_run(out, **settings):
    return golf_training.train(SETTINGS, out=out, **settings)


def stop_at(progress, action):
    """A `report` that calls `action` once, when the run has come that far."""
    waiting = [action]
    return lambda status: status.progress >= progress and waiting and waiting.pop()()


def weights(run, which="latest"):
    tensors = golf_training.find_checkpoint(run, which).read("weights")
    return torch.cat([tensor.flatten() for tensor in tensors.values()])


@pytest.fixture
def without_export(monkeypatch):
    """An export takes seconds, and most tests look only at the checkpoints."""
    monkeypatch.setattr(Run, "publish", lambda it: None)
