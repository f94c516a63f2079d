"""The `sb3-ppo` learner."""

import copy

import numpy as np
import pytest
import torch

import golf_env
from golf_env.evaluation.match import evaluate
from golf_training.agents.torch_agent import NotFinite, TorchAgent
from golf_training.algorithms.sb3_ppo import SB3PPO, SB3PPOSettings
from golf_training.experience.opponents import Opponents
from golf_training.problems.on_rules import OnRules

MINI = golf_env.load_rules("mini")
SMALL = {"games": 16, "rollout": 8, "minibatch": 64}


def make(rules=MINI, seed=0, **settings):
    return SB3PPO(OnRules(rules), SB3PPOSettings(**settings), seed)


def margin_after(learner, updates):
    for update in range(updates):
        learner.update(update / updates)
    agent = TorchAgent(learner.network, learner.rules, learner.encoding)
    return evaluate(agent, "greedy", learner.rules, games=4000, seed=1).margin.mean


def test_it_learns_by_self_play():
    assert margin_after(make(games=128, minibatch=256), 20) > 0


def test_it_would_not_learn_from_the_other_seats_rewards(monkeypatch):
    """In a game for two, those are its own with the sign changed."""
    learner = make(games=128, minibatch=256)
    step = learner.env.games.step
    monkeypatch.setattr(
        learner.env.games, "step", lambda actions: (out := step(actions))._replace(rewards=-out.rewards)
    )
    assert margin_after(learner, 5) < -3


@pytest.mark.parametrize(("reward", "encoding"), [("margin", "features"), ("win", "afterstates")])
def test_it_plays_any_rules_against_the_opponents_given(reward, encoding):
    rules = golf_env.load_rules("four-card", players=3, holes=2, max_turns=2)
    learner = make(rules, reward=reward, encoding=encoding, **SMALL)
    seats, agent = set(), golf_env.load_agent("random", rules)
    agent.act_batch = lambda positions: seats.update(positions.seats.tolist()) or positions.greedy_actions()
    learner.use_opponents(Opponents(rules, [agent]))
    assert np.isfinite(list(learner.update(0).values())).all()
    assert (learner.steps, seats) == (16 * 8, {0, 1, 2})


def test_a_resumed_learner_carries_on_as_if_never_stopped():
    first, deals = make(**SMALL), set()
    for progress in (0, 0.25):
        deals.update(first.env.games.batch.seeds.tolist())
        first.update(progress)
    state = copy.deepcopy(first.state_dict())
    first.update(0.5)
    first.update(0.75)

    second = make(seed=1, **SMALL)
    second.load_state_dict(state)
    second.update(0.5)
    second.update(0.75)
    torch.testing.assert_close(second.network.state_dict(), first.network.state_dict(), rtol=0, atol=0)
    assert second.steps == second.model.num_timesteps == 4 * 16 * 8
    assert second.optimizer.param_groups[0]["lr"] == pytest.approx(second.settings.learning_rate / 4)
    assert {int(moments["step"]) for moments in second.optimizer.state.values()} == {4 * 2}
    assert deals.isdisjoint(second.env.games.batch.seeds.tolist())


def test_divergence_is_reported():
    learner = make(**SMALL)
    for weight in learner.network.parameters():
        weight.data.fill_(torch.nan)
    with pytest.raises(NotFinite):
        learner.update(0)
