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
from golf_training import export_agent
from golf_training.algorithms.ppo import PPO, PPOSettings
from golf_training.networks.token_layer import TokenLayer
from golf_training.runs.config import resolve
from golf_training.runs.loop import Loop
from golf_training.runs.trainee import Trainee
from tests.support import ROOT

RECALL = suite.task("recall")


@pytest.mark.parametrize("name", ["ppo", "dqn", "ppo-gru", "ppo-cells", "maskable-ppo"])
def test_each_baseline_learns(name):
    trainee = Trainee(resolve({"algo": name, "task": "recall", "steps": 60_000, "params": {"games": 128}}))
    Loop(trainee, None, 60_000).run([])
    assert 57_000 <= trainee.steps <= 60_000
    assert RECALL.score(trainee.agent, games=2048).interval[0] > 10


def test_the_example_learns():
    train = runpy.run_path(str(ROOT / "examples" / "suite_algorithm.py"))["train"]
    *_, model = train(dataclasses.replace(RECALL, steps=60_000).training(0), 0, num_envs=128)
    assert RECALL.score(model, games=2048).interval[0] > 10


@pytest.mark.parametrize("network", ["mlp", "cells"])
@pytest.mark.parametrize("opponents", ["self", "greedy"])
def test_a_memory_is_trained_as_each_seat_played_by_it(network, opponents):
    """With weights that stand still, learning must meet the very chances that the moves were drawn with."""
    params = {"network": network, "memory": 8, "games": 8, "rollout": 23, "minibatch": 80, "learning_rate": 0}
    table = {"algo": "ppo", "rules": "mini", "players": 3, "holes": 2, "max_turns": 2, "opponents": opponents}
    learner = Trainee(resolve(table, {"params": params})).learner
    learner.network.recall.weight.data *= 30
    remembering = set()
    for _ in range(3):
        assert learner.update(0)["kl"] < 1e-7
        remembering.update(learner.games.memory.any(2).sum(1).tolist())
    assert max(remembering) == (3 if opponents == "self" else 1)
    learner._first_memory[:] = 1
    assert learner._learn(0)["kl"] > 1e-5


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
    network = PPO.make_network(task.rules, task.layout, PPOSettings(memory=64))
    network.recall.weight.data *= 300  # so that its moves hang on its memory
    network.policy.actor[-1].bias.data[:] = 0
    network.policy.actor[-1].bias.data[KNOCK] = -100  # and its games last long enough to show it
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
