"""A live network plays as its file does, with or without a memory, and is left as it was."""

import shutil

import numpy as np
import onnxruntime
import pytest
import torch
from torch import nn

import golf_env
from golf_env import AgentError, BatchEnv, Game, InputError
from golf_training import Checkpoint, TorchAgent, TrainResult, export_agent
from golf_training.algorithms import learner_class
from golf_training.precision import matmul_precision
from golf_training.runs.config import resolve
from tests.support.runs import TINY

RULES = golf_env.load_rules("mini", holes=2)
FEATURES = BatchEnv(RULES, 1).layout.size


class Recurrent(nn.Module):
    def __init__(self, features=FEATURES):
        super().__init__()
        self.cell, self.head = nn.GRUCell(features, 4), nn.Linear(4, RULES.num_actions + 1)

    def forward(self, observation, action_mask, state):
        state = self.cell(observation.float() / 4, state)
        outputs = 5 * self.head(state)
        return outputs[:, 1:], outputs[:, 0], state


@pytest.fixture
def tf32():
    torch.backends.cuda.matmul.fp32_precision = "tf32"
    yield
    torch.backends.cuda.matmul.fp32_precision = "none"


def test_a_network_plays_without_dropout_and_keeps_its_modes_and_statistics():
    network = nn.Sequential(
        nn.Linear(FEATURES, RULES.num_actions), nn.BatchNorm1d(RULES.num_actions), nn.Dropout()
    )
    network[0].eval()
    positions = BatchEnv(RULES, 20, seed=0).positions()
    played = TorchAgent(network, RULES).scores(positions)
    assert [layer.training for layer in network] == [False, True, True]
    assert network[1].num_batches_tracked == 0
    observations, masks = positions.observe()
    expected = network.eval()(torch.from_numpy(observations)).detach()
    np.testing.assert_allclose(played, np.where(masks, expected, -np.inf), atol=1e-6)


def test_a_subclass_moves_by_its_own_scores():
    class Last(TorchAgent):
        def scores(self, positions):
            return positions.action_masks() * np.arange(RULES.num_actions)

    network = nn.Linear(FEATURES, RULES.num_actions)
    network.bias.data[0] = 100
    positions = BatchEnv(RULES, 4, seed=0).positions()
    assert TorchAgent(network, RULES).act_batch(positions).tolist() == [0] * 4
    assert Last(network, RULES).act_batch(positions).tolist() == [1] * 4


def test_the_rules_of_a_network_take_options(tmp_path):
    network = nn.Linear(FEATURES, RULES.num_actions)
    assert TorchAgent(network, "mini", holes=2).rules == RULES
    with pytest.raises(InputError, match="Did you mean 'state_size'"):
        export_agent(network, "mini", tmp_path / "agent.onnx", state_sise=2)
    with pytest.raises(InputError, match="fails on observations"):
        export_agent(network, "mini", tmp_path / "agent.onnx", players=3)


def test_a_compiled_network_with_memory_plays_the_same_live_in_a_file_and_alone(tmp_path, tf32):
    torch.manual_seed(0)
    tokens, path = BatchEnv(RULES, 1, encoding="table").layout.size, tmp_path / "agent.onnx"
    network = torch.compile(Recurrent(tokens), backend="eager")
    export_agent(network, RULES, path, encoding="table", state_size=4)
    live, games, again = TorchAgent(network, RULES, "table", state_size=4), [], []
    golf_env.evaluate(live, path, RULES, games=6, luck=False, on_game=games.append)
    golf_env.evaluate(path, live, RULES, games=6, luck=False, on_game=again.append)
    assert games == again and torch.backends.cuda.matmul.fp32_precision == "tf32"

    session, agent, mattered = onnxruntime.InferenceSession(path), golf_env.load_agent(path, RULES), 0
    for played in games:
        game, states = Game(RULES, played.seed, encoding="table"), np.zeros((2, 1, 4), np.float32)
        agent.reset()
        for action in played.actions:
            feed = {name: array[None] for name, array in game.observe(game.player).items()}
            scores, value, state = session.run(None, feed | {"state": states[game.player]})
            position = agent.position(game.view(game.player))
            assert agent.values(position) == pytest.approx(value, abs=1e-4)
            assert agent.scores(position).argmax() == scores.argmax() == action
            assert agent.act(game.view(game.player)) == action
            mattered += session.run(None, feed | {"state": 0 * state})[0].argmax() != action
            states[game.player] = state
            game.step(action)
    assert mattered


def test_a_network_that_does_not_fit_its_state_is_refused():
    with pytest.raises(InputError, match="give its size as state_size"):
        TorchAgent(Recurrent(), RULES)
    forgetful = Recurrent()
    forgetful.forward = lambda observation, state: observation[:, : RULES.num_actions]
    with pytest.raises(AgentError, match=r"last a state of shape \(n, 4\)"):
        TorchAgent(forgetful, RULES, state_size=4).act_batch(BatchEnv(RULES, 2).positions())


@pytest.mark.parametrize("owner", [torch.backends, torch.backends.cuda.matmul], ids=["general", "cuda"])
def test_torchs_precision_is_put_back(owner):
    def settings():
        return [it.fp32_precision for it in (torch.backends.cuda.matmul, torch.backends.mkldnn.matmul)]

    before, untouched = owner.fp32_precision, settings()
    owner.fp32_precision = "tf32"
    try:
        chosen = settings()
        with matmul_precision("medium"):
            assert torch.get_float32_matmul_precision() == "medium"
        assert settings() == chosen
    finally:
        owner.fp32_precision = before
    assert settings() == untouched


def test_checkpoints_killed_runs_and_results_are_agents(tmp_path):
    config = resolve({"algo": "ppo", "rules": "mini", "params": TINY})
    checkpoint = Checkpoint(tmp_path / "one.safetensors", 0, 0.0, config)
    checkpoint.write(
        weights=learner_class("ppo")(config.problem, config.learner_settings(), 0).network.state_dict()
    )
    (tmp_path / "checkpoints").mkdir()
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(InputError, match="no checkpoint yet"):
        golf_env.load_agent(tmp_path)
    shutil.copy(checkpoint.path, tmp_path / "checkpoints" / "latest.safetensors")
    rules = checkpoint.config.rules
    positions = BatchEnv(rules, 20, seed=0).positions()
    result = TrainResult(tmp_path, tmp_path / "agent.onnx", 0, 0.0, config, {}, None, {})
    for source in (checkpoint, checkpoint.path, str(tmp_path), result):
        assert golf_env.own_rules(source) == rules
        assert (
            golf_env.load_agent(source).scores(positions) == checkpoint.load_agent().scores(positions)
        ).all()
