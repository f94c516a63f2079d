"""Tiny training runs, for tests of what surrounds the learners."""

import json
import os
import signal
import subprocess
import sys

import pytest
import torch

import golf_training
from golf_training.runs.run import Run
from tests.support import ROOT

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


def kill_runs(runs, progress):
    """Start each of `runs`, settings by folder, in a process that is killed when it has come that far."""
    given = json.dumps({str(out): settings for out, settings in runs.items()})
    subprocess.run([sys.executable, "-m", __name__, given, str(progress)], cwd=ROOT, check=True)


def weights(run, which="latest"):
    tensors = golf_training.find_checkpoint(run, which).read("weights")
    return torch.cat([tensor.flatten() for tensor in tensors.values()])


@pytest.fixture
def without_export(monkeypatch):
    """An export takes seconds, and most tests look only at the checkpoints."""
    monkeypatch.setattr(Run, "publish", lambda it: None)


if __name__ == "__main__":
    import torch._dynamo  # every optimiser imports it, which takes seconds

    sys.path.append(str(ROOT / "examples"))
    for out, settings in json.loads(sys.argv[1]).items():
        kill = stop_at(float(sys.argv[2]), lambda: os.kill(os.getpid(), signal.SIGKILL))
        if not (child := os.fork()):
            golf_training.train(settings, out=out, report=kill)
            os._exit(0)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
