"""stable-baselines3's own checks and learners, and its native `VecEnv` against a `DummyVecEnv`."""

import subprocess
import sys

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

import golf_env
from golf_env.games import engine_for
from golf_training import GolfVecEnv
from tests.adapters.test_vector import pick


def test_importing_the_package_loads_no_torch():
    code = "import golf_training, sys; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("preset", golf_env.presets())
def test_check_env_passes_on_the_single_seat_environment(preset):
    check_env(golf_env.SingleSeatEnv(preset))


@pytest.mark.parametrize("seat", range(3))
def test_it_agrees_with_single_seat_environments(seat):
    options = {"players": 3, "holes": 2, "seat": seat}
    native = GolfVecEnv("mini", 4, **options)
    plain = DummyVecEnv([lambda: golf_env.SingleSeatEnv("mini", **options)] * 4)
    plain._seeds = native.seed(7).copy()
    for env in (native, plain):
        env.set_options([{}, {"deck": ["K"] * 4}, {}, {}])
    random, games = np.random.default_rng(0), 0
    for _ in range(2):  # the seed and the options last for one reset
        np.testing.assert_equal(native.reset(), plain.reset())
        for _ in range(30):
            np.testing.assert_equal(get_action_masks(native), get_action_masks(plain))
            actions = pick(native.action_masks(), random)
            ours, theirs = native.step(actions), plain.step(actions)
            for info in (*ours[-1], *theirs[-1]):
                assert not info.pop("TimeLimit.truncated", False)
            np.testing.assert_equal((ours, native.reset_infos), (theirs, plain.reset_infos))
            games += ours[2].sum()
    assert games >= 8


@pytest.mark.parametrize("deals", [None, 0])
def test_a_seed_deals_as_in_the_gymnasium_vector_environment(deals):
    ours, theirs = GolfVecEnv("mini", 64, deals=deals), golf_env.GolfVectorEnv("mini", 64, deals=deals)
    for seed in (0, np.int64(1)):
        ours.seed(seed)
        np.testing.assert_equal(ours.reset(), theirs.reset(seed=seed)[0])


def test_a_model_that_is_played_without_its_mask_forfeits():
    env = VecMonitor(GolfVecEnv("mini", 4))
    returns, _ = evaluate_policy(MaskablePPO("MlpPolicy", env, seed=0), env, 8, return_episode_rewards=True)
    assert returns == [engine_for(golf_env.load_rules("mini")).worst(0).margin] * 8


def test_the_suite_scores_a_learner_without_masks():
    task = golf_env.suite.task("recall")
    with pytest.warns(UserWarning, match="PPO forfeited"):
        assert task.score(PPO("MlpPolicy", task.training(0).make(), seed=0), games=8).mean < 0


def test_it_answers_what_the_library_asks():
    env = GolfVecEnv("mini", 4, render_mode="rgb_array")
    assert is_masking_supported(env)
    assert not env.has_attr("colour")
    assert env.get_attr("render_mode", [0, 2]) == ["rgb_array"] * 2
    env.reset()
    assert np.array_equal(env.env_method("action_masks", indices=3), env.action_masks()[3:])
    assert env.render().shape[0] == 2 * env.get_images()[0].shape[0]


@pytest.mark.parametrize(
    ("learner", "settings"),
    [(PPO, {"n_steps": 16, "n_epochs": 1}), (A2C, {}), (DQN, {"buffer_size": 200, "learning_starts": 16})],
)
def test_learners_without_masks_train_on_it(learner, settings):
    model = learner("MlpPolicy", VecMonitor(GolfVecEnv("mini", 4)), seed=0, **settings).learn(64)
    assert model.ep_info_buffer
