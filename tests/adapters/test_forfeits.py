"""An illegal action ends the episode, and pays no more than playing on could."""

import copy

import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from golf_env import GolfVectorEnv, SingleSeatEnv
from tests.adapters.test_adapters import ONE_TURN, same
from tests.adapters.test_vector import pick

WORTHLESS = {"deck": {"A": 20, "2": 20}, "points": {"A": 0, "2": 0}, "rows": 2, "columns": 2, "players": 3}
CASES = [
    ("mini", {"holes": 3}),
    ("mini", {"holes": 3, **ONE_TURN}),
    ("mini", {"deck": {"A": 20, "2": 20}, "points": {"A": -9, "2": -1}, "cancel": "none"}),
    ("mini", WORTHLESS | {"block_bonus": -30, "block_penalty": 7}),
    ("mini", WORTHLESS | {"block_bonus": 30, "block_penalty": -7}),
    ("mini", WORTHLESS | {"set_bonus": [40], "out_double": True}),
    ("mini", WORTHLESS | {"out_penalty": 200, "out_penalty_each": True, "out_tie": "loses"}),
    ("mini", WORTHLESS | {"out_bonus": -200}),
    ("skip-bo", {"stock_cards": 2, "players": 3, "target": 40}),
    ("skip-bo", {"stock_cards": 4, "shaping": 50}),
]


def illegal(env):
    return env.action_masks().argmin(axis=-1)


@pytest.mark.parametrize("reward", ["margin", "score", "win"])
@pytest.mark.parametrize(("preset", "options"), CASES)
def test_a_forfeit_never_pays(preset, options, reward):
    env, random = GolfVectorEnv(preset, 64, reward=reward, **options), np.random.default_rng(0)
    env.reset(seed=0)
    regrets, checked = np.full(64, np.inf), 0  # the least by which playing on has beaten a forfeit so far
    for step in range(100):
        if step % 20 == 0:
            regrets = np.minimum(regrets, -copy.deepcopy(env).step(illegal(env))[1])
        _, rewards, done, *_ = env.step(pick(env.action_masks(), random))
        regrets += rewards
        assert (regrets[done] >= -1e-3).all()
        checked += np.isfinite(regrets[done]).sum()
        regrets[done] = np.inf
    assert checked > 20


@pytest.mark.parametrize("preset", ["mini", "skip-bo"])
def test_it_terminates_the_episode_and_makes_no_move(preset):
    env = SingleSeatEnv(preset)
    before, first = env.reset(seed=0)
    state = env.game.state.copy()
    after, reward, terminated, truncated, info = env.step(illegal(env))
    assert (terminated, truncated) == (True, False) and reward < 0
    assert same((after, env.game.state, info), (before, state, first | {"illegal_action": True}))
    assert not env.reset()[1]["illegal_action"]


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_only_its_own_row_ends(mode):
    env = GolfVectorEnv("mini", 2, autoreset_mode=mode, max_episode_steps=1, seat=0)
    env.reset(seed=[5, 6])
    single = SingleSeatEnv("mini", seat=0)
    single.reset(seed=6)
    actions = [env.action_masks()[0].argmax(), illegal(single)]
    _, rewards, terminated, truncated, infos = env.step(actions)
    assert (terminated.tolist(), truncated.tolist()) == ([False, True], [True, False])
    assert infos.get("final_info", infos)["illegal_action"].tolist() == [False, True]
    assert rewards.tolist() == [0, single.step(actions[1])[1]]
