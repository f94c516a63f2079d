"""A short seeded run of each learner and baseline ends where it always did, so stored results stay true.

Whoever moves one of these figures must raise `REVISION` in training/benchmark/job.py.
"""

import pytest
import torch

from golf_training.runs.config import resolve
from golf_training.runs.loop import Loop
from golf_training.runs.trainee import Trainee

ON_RULES = {"rules": "mini", "params": {"games": 16, "rollout": 16, "minibatch": 64, "hidden": [16]}}
ON_A_TASK = {"task": "recall", "params": {"games": 16}}


@pytest.mark.parametrize(
    ("algo", "problem", "steps", "size"),
    [
        ("td", ON_RULES, 1049, 1237.1719),
        ("ppo", ON_RULES, 768, 1250.6478),
        ("dqn", ON_RULES, 768, 153.6013),
        ("sb3-ppo", ON_RULES, 768, 1254.472),
        ("ppo", ON_A_TASK, 768, 1918.1112),
        ("dqn", ON_A_TASK, 768, 1718.8552),
        ("ppo-gru", ON_A_TASK, 768, 4791.6549),
        ("ppo-cells", ON_A_TASK, 768, 1317.1695),
        ("maskable-ppo", ON_A_TASK, 768, 6630.8057),
    ],
)
def test_the_weights_after_a_seeded_run(monkeypatch, algo, problem, steps, size):
    """In full precision, and within what processors round differently."""
    monkeypatch.setattr(torch, "set_float32_matmul_precision", lambda _: None)
    trainee = Trainee(resolve(problem, {"algo": algo, "seed": 3, "steps": 10**6 if algo == "td" else 768}))
    Loop(trainee, None, 900 if algo == "td" else 768).run([])
    weights = torch.cat([weight.flatten() for weight in trainee.learner.network.state_dict().values()])
    assert (trainee.steps, weights.double().abs().sum().item()) == (steps, pytest.approx(size, rel=1e-4))
