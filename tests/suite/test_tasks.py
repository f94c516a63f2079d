"""The suite's tasks: their environments, budgets and scores."""

import copy
import dataclasses
import hashlib
import json
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from golf_env import AgentError, InputError, suite

every_task = pytest.mark.parametrize("task", [*map(suite.task, suite.tasks())], ids=suite.tasks())

# Everything that a task's id stands for. A change to one of these is a new version of the task.
DIGESTS = {
    "golf/suite-basic-v0": "eafab7c5aafdc63b",
    "golf/suite-blocks-v0": "b28682facd5d17db",
    "golf/suite-crowd-v0": "f976d8cc7ac5d388",
    "golf/suite-sparse-v0": "70b4d94155516b27",
    "golf/suite-recall-v0": "5b424cda34304428",
    "golf/suite-recall-hard-v0": "400f744d495291e2",
    "golf/suite-house-v0": "bead9c46d1667fa7",
    "golf/suite-skip-bo-v0": "efa9ab074a399024",
}


class Dice:
    """Any legal move. It notes how it is called."""

    def __init__(self):
        self.random, self.calls = np.random.default_rng(0), []

    def predict(self, observation, state, episode_start, deterministic, action_masks):
        self.calls.append((observation, state, episode_start))
        return (action_masks * (1 + self.random.random(action_masks.shape))).argmax(axis=1), len(self.calls)


def digest_of(task):
    envs, digest = gymnasium.make_vec(task.id, 8), hashlib.sha256()
    digest.update(json.dumps([task.steps, task.random, task.reference, task.held_out]).encode())
    envs.reset(seed=0)
    for step in range(100):
        masks = envs.action_masks()
        actions = (
            masks.cumsum(axis=1) > (step * 7 + np.arange(8))[:, None] % masks.sum(axis=1)[:, None]
        ).argmax(axis=1)
        digest.update(b"".join(array.tobytes() for array in envs.step(actions)[:3]))
    return digest.hexdigest()[:16]


@every_task
def test_a_task_never_changes(task):
    assert digest_of(task) == DIGESTS[task.id]


@every_task
def test_its_id_gives_a_sound_environment(task):
    env = gymnasium.make(task.id).unwrapped
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env, skip_render_check=True)
    assert isinstance(env.observation_space, gymnasium.spaces.MultiDiscrete)
    assert sum(env.observation_space.nvec) == task.layout.width


@every_task
def test_random_play_scores_zero_as_a_model_and_as_an_agent(task):
    for model in (Dice(), "random"):
        found = task.score(model, games=1024)
        assert abs(found.mean) < 2 * found.half_width + 0.5 < 20


def test_a_model_is_called_as_stable_baselines_does():
    model, task = Dice(), suite.task("recall")
    task.score(model, games=600)
    observations, states, starts = zip(*model.calls, strict=True)
    assert states == (None, *range(1, len(states)))
    assert starts[0].all()
    for seen, start in zip(observations, starts, strict=True):
        assert np.array_equal(task.layout.split(seen)["peeked"].any(axis=1), start)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda rows: np.zeros(rows, int), r"must return \(actions, state\)"),
        (lambda rows: (np.zeros((rows, 1), int), None), r"shape \(10,\), not \(10, 1\)"),
        (lambda rows: (np.zeros(rows), None), "integer"),
        (lambda rows: (np.full(rows, 99), None), "99"),
        (lambda rows: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_faulty_model_is_named(answer, cause):
    model = Dice()
    model.predict = lambda observation, **_: answer(len(observation))
    with pytest.raises(AgentError, match=f"Dice.*{cause}"):
        suite.task("basic").score(model, games=10)


@pytest.mark.parametrize("model", [Dice(), "random"], ids=["model", "agent"])
def test_a_score_is_made_from_as_many_games_as_were_asked_for(model, monkeypatch):
    monkeypatch.setattr("golf_env.suite.protocol.Estimate.of", lambda returns, limits: len(returns))
    assert [suite.task("recall").returns(model, games=games) for games in (5, 600)] == [5, 600]


@pytest.mark.parametrize(("name", "illegal"), [("basic", 2), ("skip-bo", 124)])
def test_a_model_that_takes_no_masks_is_scored_on_its_forfeits(name, illegal):
    model, task = Dice(), suite.task(name)
    model.predict = lambda seen, state, episode_start, deterministic: (np.full(len(seen), illegal), None)
    with pytest.warns(UserWarning, match="forfeited 600 of 600 games.*MaskablePPO"):
        assert task.returns(model, games=600).mean < task.random


def test_unknown_tasks_and_changes_to_one_are_refused():
    with pytest.raises(InputError, match="Did you mean 'recall'"):
        suite.task("recal")
    with pytest.raises(InputError, match="takes no opponents"):
        gymnasium.make(suite.task("basic").id, opponents="random")


def test_the_budget_is_shared_and_never_overshot():
    training = dataclasses.replace(suite.task("basic"), steps=9).training(0)
    envs, env = training.make_vec(4), training.make()
    envs.reset(), env.reset()
    for _ in range(2):
        envs.step(envs.action_masks().argmax(axis=1))
    with pytest.raises(suite.BudgetSpent):
        envs.step(envs.action_masks().argmax(axis=1))
    copy.deepcopy(env).step(env.action_masks().argmax())
    assert (training.spent, training.progress) == (9, 1)


def test_no_two_runs_and_no_score_share_a_deal():
    task, model = suite.task("recall"), Dice()

    def deals(envs, seed):
        envs.reset(seed=seed)
        return envs.games.batch.seeds.tolist()

    runs = [task.training(seed) for seed in (0, 1)]
    dealt = [deals(run.make_vec(64), 0) for run in runs for _ in range(2)]
    dealt += [deals(gymnasium.make_vec(task.id, 64), seed) for seed in (0, 1)]
    assert deals(task.training(0).make_vec(64), 0) == dealt[0]
    assert len(np.unique(dealt)) == 6 * 64
    task.score(model, games=64)
    trained_on = gymnasium.make_vec(task.id, 64).reset(seed=0)[0]
    peeked = [task.layout.split(seen)["peeked"] for seen in (model.calls[0][0], trained_on)]
    assert (peeked[0] == peeked[1]).all(axis=1).mean() < 0.2


def test_house_is_scored_on_combinations_that_training_never_deals():
    task = suite.task("house")

    def stated(seen):
        model = Dice()
        task.score(model, games=512, seen=seen)
        return {row[task.layout.slices["points"].start :].tobytes() for row in model.calls[0][0]}

    seen, unseen = stated(True), stated(False)
    assert (len(seen), len(unseen), seen & unseen) == (27, 9, set())
