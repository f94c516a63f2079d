"""An exported file is its network."""

import pickle

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from torch import nn

import golf_env
from golf_env import BatchEnv, InputError
from golf_training import TorchAgent, export_agent
from golf_training.agents.export import agent_file
from golf_training.algorithms import learner_class
from golf_training.precision import torch_threads
from golf_training.runs.config import resolve
from tests.agents.test_champions import assert_value_skips_the_moves
from tests.support.runs import TINY

RULES = golf_env.load_rules("nine-card")
FEATURES = BatchEnv(RULES, 1).layout.size


def real_positions(encoding):
    """1,000 of them, from all through the holes of games between greedy players."""
    batch, seen = BatchEnv(RULES, 10, seed=5), []
    for _ in range(100):
        seen.append(batch.positions().observe(encoding))
        batch.step(batch.positions().greedy_actions())
    return [np.concatenate(arrays) for arrays in zip(*seen, strict=True)]


def assert_file_gives(path, observations, masks, scores, value=None):
    """With onnxruntime alone, so that nothing of ours can mask for the file."""
    session = onnxruntime.InferenceSession(path.read_bytes(), providers=["CPUExecutionProvider"])
    for size in (1, 64):
        parts = [slice(first, first + size) for first in range(0, len(masks), size)]
        runs = [
            session.run(None, {"observation": observations[at], "action_mask": masks[at]}) for at in parts
        ]
        outputs = [np.concatenate(arrays) for arrays in zip(*runs, strict=True)]
        assert np.abs(outputs[0] - scores.numpy())[masks != 0].max() < 1e-4
        assert masks[np.arange(len(masks)), outputs[0].argmax(axis=1)].all()
        assert len(outputs) == (1 if value is None else 2)
        if value is not None:
            np.testing.assert_allclose(outputs[1], value.numpy(), rtol=0, atol=1e-4)


@pytest.mark.parametrize("algo", ["td", "ppo", "dqn", "sb3-ppo"])
def test_each_learners_file_gives_its_networks_scores(tmp_path, algo):
    config = resolve({"algo": algo, "params": TINY})
    with torch_threads(1):
        learner = learner_class(algo)(config.problem, config.learner_settings(), 0)
        for _ in range(3):
            learner.update(0)
        (tmp_path / "agent.onnx").write_bytes(agent_file(learner.agent))
        observations, masks = real_positions(learner.encoding)
        with torch.no_grad():
            outputs = learner.network(torch.from_numpy(observations), torch.from_numpy(masks))
    outputs = outputs if isinstance(outputs, tuple) else (outputs,)
    assert_file_gives(tmp_path / "agent.onnx", observations, masks, *outputs)
    if algo == "td":
        assert_value_skips_the_moves((tmp_path / "agent.onnx").read_bytes())
    assert b".py" not in (tmp_path / "agent.onnx").read_bytes()


def test_a_users_module_of_the_observation_alone_is_masked(tmp_path):
    network = nn.Sequential(nn.Linear(FEATURES, 8), nn.Dropout(), nn.Linear(8, RULES.num_actions))
    export_agent(network, "nine-card", tmp_path / "mine.onnx")
    assert network.training
    observations, masks = real_positions("features")
    scores = network.eval()(torch.from_numpy(observations)).detach()
    assert not masks[np.arange(1000), scores.argmax(1)].all()
    assert_file_gives(tmp_path / "mine.onnx", observations, masks, scores)
    positions = BatchEnv(RULES, 600, seed=0).positions()
    played = golf_env.load_agent(tmp_path / "mine.onnx", RULES).scores(positions)
    np.testing.assert_allclose(played, TorchAgent(network, RULES).scores(positions), atol=1e-4)


class IgnoresTheMask(nn.Linear):
    def forward(self, observation, action_mask):
        scores = super().forward(observation)
        return scores, scores[:, :1]


def test_a_users_module_with_a_value_is_masked_too(tmp_path):
    network = IgnoresTheMask(FEATURES, RULES.num_actions).requires_grad_(False)
    export_agent(network, RULES, tmp_path / "mine.onnx", scores="points")
    observations, masks = real_positions("features")
    scores, value = network(torch.from_numpy(observations), None)
    assert_file_gives(tmp_path / "mine.onnx", observations, masks, scores, value[:, 0])
    agent = golf_env.load_agent(tmp_path / "mine.onnx", RULES)
    np.testing.assert_allclose(agent.run("value", observations, masks), value[:, 0], atol=1e-4)
    onnx.checker.check_model(onnx.load_from_string(agent.model), full_check=True)
    np.testing.assert_allclose(agent.run("value", observations, 0 * masks), value[:, 0], atol=1e-4)
    assert pickle.loads(pickle.dumps(agent)).has_value


def test_modules_that_are_not_agents_are_refused(tmp_path):
    broken = nn.Linear(FEATURES, RULES.num_actions)
    broken.bias.data.fill_(torch.nan)
    mixes_rows = nn.Sequential(nn.Linear(FEATURES, RULES.num_actions), nn.Softmax(dim=0))
    for network, message in [
        (nn.Linear(3, RULES.num_actions), f"fails on observations of shape .n, {FEATURES}"),
        (nn.Linear(FEATURES, 3), "must return scores of shape"),
        (broken, "NaN"),
        (mixes_rows, "that row of its input alone"),
        (len, "torch.nn.Module"),
    ]:
        with pytest.raises(InputError, match=message):
            export_agent(network, RULES, tmp_path / "mine.onnx")
    assert not list(tmp_path.iterdir())
