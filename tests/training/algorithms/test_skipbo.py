"""Training on Skip-Bo, where the win rate is the headline."""

import copy
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import golf_env
import golf_training
from golf_env.games import CONFIGS
from golf_training import find_checkpoint, list_checkpoints
from golf_training.algorithms import learner_class
from golf_training.runs.config import read_config, resolve
from golf_training.runs.folder import RunFolder
from golf_training.runs.metrics import read_metrics
from golf_training.runs.trainee import Trainee
from golf_training.runs.trainer import _settings_to_start
from tests.support.cli import golf, refusal
from tests.support.runs import TINY, without_export  # noqa: F401

SHORT = {"preset": "skip-bo", "stock_cards": 5}


def polisher(rules, seed=0, **params):
    config = resolve(read_config(CONFIGS / "train/skip-bo-polish.toml"), {"rules": rules, "params": params})
    return learner_class("dqn")(config.problem, config.learner_settings(), seed)


@pytest.mark.usefixtures("without_export")
@pytest.mark.parametrize("algo", ["ppo", "dqn", "sb3-ppo"])
def test_it_learns_to_beat_random(algo, tmp_path):
    params = TINY | {"games": 32, "rollout": 16, "learning_rate": 0.01}
    settings = {"steps": 12_000, "evaluations": 0, "final_games": 0}
    golf_training.train(algo=algo, rules=SHORT, params=params, out=tmp_path, **settings)
    agent = find_checkpoint(tmp_path).load_agent()
    assert golf_env.evaluate(agent, "random", SHORT, games=100).win_rate.mean > 0.85


def test_dqn_learns_chances_of_winning_and_resumes_exactly():
    params = TINY | {"games": 32, "rollout": 16, "learning_rate": 0.01, "minibatch": 128, "replay": 64}
    learner, twin = (polisher(SHORT, seed, **params, stock_sizes=[4, 6]) for seed in (0, 1))
    assert {learner.games.batch.rules_of(game).stock_cards for game in range(32)} == {4, 6}
    assert learner.agent.info.ranges == {"stock_cards": [4, 6]}
    for update in range(20):
        learner.update(update / 20)
    twin.load_state_dict(copy.deepcopy(learner.state_dict()))
    assert twin.update(0.9) == learner.update(0.9)
    agent = golf_training.TorchAgent(learner.network, SHORT, "chances")
    assert agent.scores_are_chances and agent.has_value
    assert golf_env.evaluate(agent, "random", SHORT, games=60).win_rate.mean > 0.85


def test_dqn_starts_from_the_champion_with_its_very_weights():
    settings = {"algo": "dqn", "rules": SHORT, "init": "champion", "params": {"haste": 0.25, "games": 4}}
    trainee = Trainee(_settings_to_start([settings]))
    positions = golf_env.BatchEnv(SHORT, 8, seed=0).positions()
    assert trainee.agent.values(positions) == pytest.approx(
        golf_env.load_agent("champion", SHORT).values(positions), abs=1e-5
    )


def test_haste_marks_down_only_a_turn_that_ends_with_the_stock_card_playable():
    batch, agents = golf_env.BatchEnv(SHORT, 64, seed=0), [polisher(SHORT, haste=it).agent for it in (0, 1)]
    positions, waiting = batch.positions(), batch.positions(batch.all_games, 1 - batch.players)
    legal = positions.action_masks() != 0
    holds = legal & legal[:, :4].any(1, keepdims=True) & (np.arange(125) >= 72)
    assert holds.any() and ((agents[1].scores(positions) < agents[0].scores(positions)) == holds).all()
    assert (agents[1].values(waiting) == agents[0].values(waiting)).all()


def test_balance_pulls_targets_towards_a_sum_of_1_and_to_0_where_all_pass():
    learner = polisher(SHORT, games=32, rollout=8, minibatches=1, stock_sizes=[5], balance=1)
    learner.update(0)
    replay, places, halves = learner.replay, np.arange(128), torch.full((128,), 0.5)

    def targets(chance):
        flat = SimpleNamespace(rate=lambda rows: torch.full((len(rows),), chance).logit())
        return replay._balanced(halves, places, flat).numpy()

    assert targets(0.5) == pytest.approx(0.5) and targets(0.7) == pytest.approx(0.4)
    replay.actions[:2, 7] = 124
    assert np.flatnonzero(targets(0.5) == 0).tolist() == [7]


@pytest.mark.parametrize("problem", [{"rules": "mini"}, {"task": "skip-bo"}])
def test_stock_sizes_are_refused_where_the_learner_cannot_choose_them(problem):
    with pytest.raises(golf_env.InputError, match="stock_sizes is for rules of Skip-Bo"):
        Trainee(resolve(problem, {"algo": "dqn", "params": {"stock_sizes": "3,5"}}))


def test_chances_are_refused_where_they_would_mean_nothing(tmp_path):
    options = [
        "--algo",
        "dqn",
        "--rules",
        "skip-bo",
        "--param",
        "encoding=chances",
        "--out",
        tmp_path / "run",
    ]
    assert "a shaping of 0" in refusal("train", *options)
    params = {"encoding": "chances", "reward": "win", "shaping": 0, "discount": 1}
    longer = resolve({"algo": "dqn", "rules": "skip-bo", "target": 500, "params": params})
    with pytest.raises(golf_env.InputError, match="a target of 0"):
        learner_class("dqn")(longer.problem, longer.learner_settings(), 0)
    with pytest.raises(golf_env.InputError, match="played for the win"):
        golf_training.TorchAgent(torch.nn.Identity(), "mini", scores="chances")


def test_sb3_ppo_hands_its_shaping_to_its_games():
    config = resolve({"algo": "sb3-ppo", "rules": SHORT, "params": TINY})
    env = learner_class("sb3-ppo")(config.problem, config.learner_settings(), 0).env
    env.set_options({"deck": ["1", "9", "9", "9", "9"] * 2})
    env.reset()
    plays_stock = env.action_masks()[:, 0]
    rewards = env.step(env.action_masks().argmax(axis=1))[1]
    assert plays_stock.any()
    assert rewards[plays_stock] == pytest.approx(config.params["shaping"])
    assert config.params["shaping"] > 0


def test_a_run_is_judged_by_its_win_rate(tmp_path):
    run = tmp_path / "run"
    options = "--algo ppo --rules skip-bo --set stock_cards=2 --steps 1500 --evaluations 3 --eval-games 20"
    params = [f"--param={key}={value}" for key, value in TINY.items()]
    printed = golf("train", *options.split(), *params, "--final-games", 20, "--out", run).out
    assert printed.splitlines()[-1].startswith("Win rate against greedy in 20 games:")
    checkpoints, folder = list_checkpoints(run), RunFolder(run)
    rows = [row for row in read_metrics(folder) if "win_rate" in row]
    assert [(row["win_rate_low"], row["win_rate_high"]) for row in rows] == [
        found.win_rate.interval for found in checkpoints
    ]
    assert find_checkpoint(run, "best").steps == checkpoints[-1].steps


def test_td_says_that_it_does_not_apply(tmp_path):
    message = refusal("train", "--algo", "td", "--rules", "skip-bo", "--out", tmp_path / "run")
    assert "does not apply to skip-bo" in message
    assert not RunFolder(tmp_path / "run").has_run()
