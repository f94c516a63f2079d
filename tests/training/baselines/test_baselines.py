"""Each baseline learns, and a network with memory plays alike however it is asked."""

import dataclasses
import runpy

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

import golf_env
from golf_env import suite
from golf_env.games.golf.core.state import KNOCK
from golf_env.parallel.user_code import load_function
from golf_training import export_agent
from golf_training.baselines import BASELINES
from golf_training.baselines.gru import GRUSettings, RecurrentPolicy
from golf_training.token_layer import TokenLayer
from tests.support import ROOT


def trained(algorithm, name, steps, **params):
    training = dataclasses.replace(suite.task(name), steps=steps).training(0)
    *_, model = algorithm(training, 0, **params)
    assert 0.9 * steps < training.spent <= steps
    return model


@pytest.mark.parametrize("name", BASELINES)
def test_each_baseline_learns(name):
    model = trained(load_function(BASELINES[name]), "recall", 60_000, games=128)
    assert suite.task("recall").score(model, games=2048).interval[0] > 10


def test_the_example_learns():
    train = runpy.run_path(str(ROOT / "examples" / "suite_algorithm.py"))["train"]
    assert (
        suite.task("recall").score(trained(train, "recall", 60_000, num_envs=128), games=2048).interval[0]
        > 10
    )


def test_an_unchanged_maskable_ppo_is_scored_with_no_glue():
    task = suite.task("blocks")
    model = MaskablePPO("MlpPolicy", gymnasium.make(task.id), n_steps=32, batch_size=32, seed=0).learn(32)
    assert -30 < task.score(model, games=32).mean < 50


@pytest.mark.parametrize("units", [8, 96])
def test_the_token_layer_is_a_linear_layer_on_one_hots(units):
    batch = golf_env.BatchEnv("mini", 16, seed=0, encoding="raw")
    tokens, layer = batch.reset().observation, TokenLayer(batch.layout.sizes, units)
    outputs = layer(torch.from_numpy(tokens)), torch.from_numpy(batch.layout.one_hot(tokens)) @ layer.weight
    torch.testing.assert_close(*outputs)
    torch.testing.assert_close(*(torch.autograd.grad(each.square().sum(), layer.weight) for each in outputs))


class Recalling:
    """A recurrent network behind `predict`."""

    def __init__(self, network):
        self.network = network

    @torch.no_grad()
    def predict(self, observation, state, episode_start, deterministic, action_masks):
        state = (
            torch.zeros(len(observation), 64)
            if state is None
            else state * ~torch.tensor(episode_start)[:, None]
        )
        scores, state = self.network(torch.tensor(observation), torch.tensor(action_masks), state)
        return scores.argmax(1).numpy(), state


def test_a_recurrent_agent_plays_alike_through_predict_as_a_file_and_one_game_at_a_time(tmp_path):
    task, file = suite.task("recall"), tmp_path / "gru.onnx"
    torch.manual_seed(0)
    network = RecurrentPolicy(task.layout.sizes, task.rules.num_actions, GRUSettings())
    network.recall.weight.data *= 300  # so that its moves hang on its memory
    network.actor[-1].bias.data[:] = 0
    network.actor[-1].bias.data[KNOCK] = -100  # and its games last long enough to show it
    export_agent(network, task.rules, file, encoding="table", state_size=64)
    model, agent = Recalling(network), golf_env.load_agent(file)
    env, forgetful = gymnasium.make(task.id).unwrapped, 0
    for seed in range(20):
        (observation, _), state, over = env.reset(seed=seed), None, False
        agent.reset()
        while not over:
            asked = {
                "episode_start": np.zeros(1, bool),
                "deterministic": True,
                "action_masks": env.action_masks()[None],
            }
            (action,), state = model.predict(observation[None], state, **asked)
            assert agent.act(env.game.view(env.seat)) == action
            forgetful += model.predict(observation[None], None, **asked)[0][0] != action
            observation, _, over, _, _ = env.step(action)
    assert forgetful > 10
    found = [task.returns(each, games=2048) for each in (model, file)]
    found.append(golf_env.evaluate(file, "greedy", task.rules, games=2048, luck=False).margin)
    assert np.ptp([each.mean for each in found]) < 2 * found[0].half_width
