"""Environments with rules of the user's own: mixed in one batch, and kept in a spec."""

import json

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

from golf_env import GolfVectorEnv, SingleSeatEnv, load_rules, suite
from tests.adapters.test_adapters import play_single, same
from tests.adapters.test_vector import play


class Suited:
    """It has a favourite move for each set of rules, and hears of every move."""

    def __init__(self, rules, seed):
        self.rules, self.heard = rules, 0

    def act(self, view):
        return view.legal_actions[-1 if self.rules.to_dict()["max_turns"] == 3 else 0]

    def inform(self, view, player, action):
        self.heard += 1


class Strict:
    def __init__(self, rules, seed):
        self.rules = rules

    def act_batch(self, positions):
        assert positions.rules == self.rules
        return positions.greedy_actions()


@pytest.mark.parametrize(
    ("preset", "options", "opponent"),
    [
        ("six-card", {"cancel": "none", "final_turn": True, "knock": True, "decks": 2}, "champion"),
        ("mini", {"max_turns": 3}, f"{__name__}:Suited"),
        ("skip-bo", {"max_turns": 3}, f"{__name__}:Suited"),
    ],
)
def test_each_games_opponent_suits_its_rules(preset, options, opponent):
    def trace(rules):
        env = GolfVectorEnv(rules, 8, opponents=opponent, seat=0, autoreset_mode="NextStep")
        env.reset(seed=0)
        own = np.array([env.games.batch.rules_of(game) == house for game in range(8)])
        return np.stack([step[0] for step in play(env, 4)], axis=1), own

    usual, house = load_rules(preset), load_rules(preset, **options)
    for listed in ([usual, house], [house, usual]):
        mixed, own = trace(listed)
        assert 0 < own.sum() < 8
        assert same(mixed[own], trace(house)[0][own])
        assert same(mixed[~own], trace(usual)[0][~own])


def test_a_seed_repeats_the_opponents_of_mixed_rules():
    env = SingleSeatEnv(["mini", load_rules("mini", holes=2)], opponents="tests.adapters.test_adapters:Dice")
    first, second = ([(env.reset(seed=seed), play_single(env)) for seed in range(6)] for _ in range(2))
    assert same(first, second)


def test_an_agent_is_scored_as_it_plays_each_set_of_a_tasks_rules():
    task = suite.task("house")
    assert task.score(f"{__name__}:Strict", games=50) == task.score("greedy", games=50)


@pytest.mark.parametrize(
    "arguments",
    [
        {"rules": load_rules("six-card", points={"K": 5}), "players": np.int64(5), "seat": np.int64(1)},
        {"rules": (load_rules("skip-bo"), load_rules("skip-bo", stock_cards=3))},
        {"points": load_rules("mini").card_points},
    ],
)
@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_a_spec_is_json_and_makes_the_same_environment(make, arguments):
    env = make("golf/mini-v0", **arguments)
    again = make(EnvSpec.from_json(env.spec.to_json()))
    assert again.unwrapped.games.batch.engine.variants == env.unwrapped.games.batch.engine.variants


def test_a_spec_outlives_its_rule_file(tmp_path):
    (file := tmp_path / "house.toml").write_text('preset = "mini"\nholes = 2')
    stored = gymnasium.make("golf/mini-v0", rules=file).spec.to_json()
    assert json.loads(stored)["kwargs"] == {"rules": load_rules(file).to_stored()}


ONE_RANK = {"deck": {"7": 60}, "points": {"7": 0}}


@pytest.mark.parametrize(
    ("preset", "encoding", "options"),
    [
        ("four-card", "features", {"out_penalty": 200, "holes": 1}),
        ("mini", "features", {"out_bonus": -1000}),
        ("mini", "afterstates", ONE_RANK | {"block_bonus": -1000}),
        ("mini", "general", ONE_RANK | {"columns": 1, "block_bonus": -1000, "set_bonus": [1000]}),
        ("mini", "general", ONE_RANK | {"rows": 3, "columns": 6, "cancel": "full-column"}),
    ],
)
def test_observations_stay_in_their_space(preset, encoding, options):
    env = GolfVectorEnv(preset, 16, encoding=encoding, autoreset_mode="NextStep", **options)
    env.reset(seed=0)
    assert all(step[0] in env.observation_space for step in play(env, 40))
