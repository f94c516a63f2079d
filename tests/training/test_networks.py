"""The networks of `ppo` and `dqn`."""

from pathlib import Path

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import golf_env
from golf_env.agents import NetworkAgent
from golf_env.games.encoding import Layout
from golf_training.agents.export import export_agent
from golf_training.networks.policies import ActorCritic
from golf_training.networks.scorers import ILLEGAL_SCORE, RowScorer, make_scorer, mlp, sample_actions
from golf_training.networks.sparse_layers import after_relu

ENCODINGS = ["features", "afterstates"]


def real_positions(encoding: str) -> tuple[Layout, torch.Tensor, torch.Tensor]:
    batch = golf_env.BatchEnv("nine-card", 50, seed=0, encoding=encoding)
    seen = []
    for step in range(20):
        batch.step(batch.positions().random_actions(step))
        seen.append(batch.positions().observe(encoding))
    observation, mask = (torch.from_numpy(np.concatenate(arrays)) for arrays in zip(*seen, strict=True))
    return batch.layout, observation, mask


def test_a_legal_action_without_a_row_is_worth_the_best_row_that_is_not_legal() -> None:
    scorer = RowScorer(Layout(context=(1,), now=(1,), moves=(4, 2)), hidden=[1])
    with torch.no_grad():  # a row's score is its second number, less 10
        for weight, value in zip(scorer.parameters(), (0, 0, [0, 1], 1, -10), strict=True):
            weight[:] = torch.tensor(value)
    observation = torch.tensor([[0.0, 0, 0, 0, 1, 9, 1, 2, 1, 3]] * 3)
    mask = torch.tensor([[1, 1, 0, 0], [1, 0, 0, 1], [1, 1, 1, 1]], dtype=torch.int8)
    no = ILLEGAL_SCORE
    assert scorer(observation, mask).tolist() == [[-7, -1, no, no], [-1, no, no, -7], [0, -1, -8, -7]]


def test_scoring_one_action_agrees_with_scoring_them_all() -> None:
    layout, observation, mask = real_positions("afterstates")
    scorer = make_scorer(layout, mask.shape[1], [16, 8])
    actions = sample_actions(np.zeros(mask.shape, np.float32), mask.numpy(), 1, np.random.default_rng(0))
    expected = scorer(observation, mask)[np.arange(len(mask)), actions]
    torch.testing.assert_close(scorer.score_of(observation, mask, torch.from_numpy(actions)), expected)


def test_sampling_follows_the_softmax_over_legal_moves() -> None:
    scores = np.tile(2 * np.log(np.array([1, 100, 3, 6], np.float32)), (20_000, 1))
    mask = np.tile(np.array([1, 0, 1, 1], np.int8), (20_000, 1))
    counts = np.bincount(sample_actions(scores, mask, 2, np.random.default_rng(0)))
    assert counts[1] == 0
    assert_allclose(counts / 20_000, [0.1, 0, 0.3, 0.6], atol=0.015)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_agent_file_gives_the_policys_scores_and_leaves_out_the_critic(
    encoding: str, tmp_path: Path
) -> None:
    layout, observation, mask = real_positions(encoding)
    network, path = ActorCritic(make_scorer(layout, mask.shape[1], [16, 8]), [512]), tmp_path / "agent.onnx"
    export_agent(network, "nine-card", path, encoding=encoding)
    agent = NetworkAgent.from_file(path)
    assert not agent.has_value and path.stat().st_size < 4 * network.critic[0].weight.numel()
    expected = network(observation, mask).detach().numpy()
    for size in (1, 64):
        parts = zip(observation.split(size), mask.split(size), strict=True)
        scores = np.concatenate([agent.run("scores", seen.numpy(), legal.numpy()) for seen, legal in parts])
        assert_allclose(scores[mask.numpy() != 0], expected[mask.numpy() != 0], atol=1e-4, rtol=0)
        assert mask[np.arange(len(mask)), scores.argmax(1)].all()


@pytest.mark.parametrize("widths", [(64, 1), (128, 64, 22), (64, 192, 64, 70), (64, 32, 5)])
def test_layers_that_skip_zeros_give_what_torch_does(widths):
    torch.manual_seed(0)
    layers, features = mlp(*widths), torch.randn(37, widths[0], requires_grad=True)
    slopes = torch.randn(37, widths[-1]) * (torch.rand(37, widths[-1]) < 0.5)
    found, expected = (
        (outputs, *torch.autograd.grad(outputs, [features, *layers.parameters()], slopes))
        for outputs in (after_relu(layers, features), layers(features.relu()))
    )
    torch.testing.assert_close(found, expected)
    assert after_relu(layers, features * torch.nan).isnan().all()
