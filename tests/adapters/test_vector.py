"""The Gymnasium vector environment, held against single-seat environments run side by side."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import ClipReward, NormalizeObservation, RecordEpisodeStatistics

import golf_env
from golf_env import AgentError, Game, GolfVectorEnv, IllegalAction, InputError
from tests.adapters.test_adapters import ONE_TURN, Dice, same


def pick(masks, random):
    return (masks * (1 + random.random(masks.shape))).argmax(axis=1)


def play(env, steps):
    random = np.random.default_rng(0)
    return [env.step(pick(env.action_masks(), random)) for _ in range(steps)]


@pytest.mark.parametrize("preset", golf_env.presets())
def test_every_preset_has_a_native_one(preset):
    env = gymnasium.make_vec(f"golf/{preset}-v0", num_envs=3)
    assert isinstance(env, GolfVectorEnv)
    assert env.rules == golf_env.load_rules(preset)
    assert env.metadata["autoreset_mode"] is env.autoreset_mode is AutoresetMode.SAME_STEP
    assert env.reset(seed=0)[0] in env.observation_space
    assert env.step(env.action_space.sample())[0] in env.observation_space


@pytest.mark.parametrize(
    ("count", "options", "stacking"),
    [
        (4, {"seat": 0, "holes": 2, "encoding": "afterstates"}, None),
        (4, {"seat": 1, "holes": 3, "players": 3, "reward": "score"}, {"deck": ["K", "4", "K", "9"]}),
        (4, {"seat": 1, "reward": "win"}, None),
        (4, {"seat": 1, "holes": 2, **ONE_TURN}, None),  # a hole ends before the learner's first move
        # A batch of one draws the same seats and seeds of opponents, too.
        (1, {"players": 3, "opponents": ["random", f"{__name__}:Dice"]}, None),
        (1, ONE_TURN, {"deck": ["K", "4"]}),  # half of these games end before the learner's first move
    ],
)
def test_it_agrees_with_single_seat_environments(count, options, stacking):
    native = gymnasium.make_vec("golf/mini-v0", count, **options)
    plain = gymnasium.make_vec("golf/mini-v0", count, "sync", {"autoreset_mode": "SameStep"}, **options)
    seeds = list(range(3, 3 + count))
    np.testing.assert_equal(*(env.reset(seed=seeds, options=stacking) for env in (native, plain)))
    random, games = np.random.default_rng(0), 0
    for _ in range(80):
        assert same(native.action_masks(), np.stack(plain.call("action_masks")))
        actions = pick(native.action_masks(), random)
        ours, theirs = native.step(actions), plain.step(actions)
        finals = [list(step[-1].pop("final_obs", [])) for step in (ours, theirs)]
        np.testing.assert_equal((ours, finals[0]), (theirs, finals[1]))
        games += ours[2].sum()
    assert games >= 2 * count
    np.testing.assert_equal(native.reset(), plain.reset())


def test_rewards_are_the_learners_own_in_every_seat():
    env = RecordEpisodeStatistics(GolfVectorEnv("mini", 32, players=3, holes=2, reward="score"))
    _, info = env.reset(seed=0)
    random, returns, seats = np.random.default_rng(0), np.zeros(32), set()
    for _ in range(60):
        _, rewards, done, _, info = env.step(pick(info["action_mask"], random))
        returns += rewards
        if done.any():
            assert (returns[done] == -info["final_info"]["total"][done]).all()
            seats.update(info["final_info"]["seat"][done].tolist())
            returns[done] = 0
    assert seats == {0, 1, 2}


def test_a_seed_repeats_everything_and_a_list_gives_one_to_each_game():
    env = GolfVectorEnv("mini", 3, opponents="random")
    first, second, other = ([env.reset(seed=seed), play(env, 30)] for seed in (1, 1, 2))
    assert same(first, second)
    assert not same(first, other)
    env = GolfVectorEnv("four-card", 3, seat=0)
    assert same(env.reset(seed=[9, None, 5])[0][2], Game("four-card", 5).observe(0)["observation"])
    for bad in ([1, 2], -1, 0.5):
        with pytest.raises(InputError, match="seed"):
            env.reset(seed=bad)


def test_opponents_act_in_batches():
    sizes, opponent = [], Dice()
    opponent.act_batch = lambda positions: sizes.append(len(positions)) or positions.greedy_actions()
    GolfVectorEnv("mini", 50, seat=1, opponents=opponent).reset(seed=0)
    assert sizes == [50, 50]


def test_an_illegal_action_is_replaced_and_flagged():
    env, actions = GolfVectorEnv("nine-card", 2, seat=0, on_illegal="replace"), np.array([0, 3])
    env.reset(seed=0)
    twin, info = copy.deepcopy(env), env.step(actions)[-1]
    assert info["illegal_action"].tolist() == [False, True]
    assert same(twin.step(info["played_action"])[0], env.games.observe()[0])
    assert actions.tolist() == [0, 3]


@pytest.mark.parametrize(
    ("on_illegal", "actions"),
    [
        ("raise", [0, 3]),
        ("replace", [3, 22]),
        *[("forfeit", bad) for bad in ([3, -1], [3, 22], [0.0, 0.0], [0], [[0], [0, 1]], [True, 3], None)],
    ],
)
def test_an_action_that_raises_changes_nothing(on_illegal, actions):
    env = GolfVectorEnv("nine-card", 2, on_illegal=on_illegal)
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    with pytest.raises(IllegalAction):
        env.step(actions)
    assert same(play(env, 3), play(twin, 3))


def test_a_reset_is_needed_at_first_and_after_an_opponent_fails():
    broken = Dice()
    broken.act = lambda view: 99
    env = GolfVectorEnv("nine-card", 2, seat=0, opponents=broken)
    with pytest.raises(ResetNeeded):
        env.step([0, 0])
    env.reset(seed=0)
    env.step([0, 0])
    with pytest.raises(AgentError):
        env.step([4, 4])
    with pytest.raises(ResetNeeded):
        env.step([0, 0])


def test_a_pickled_copy_keeps_the_games():
    env = GolfVectorEnv("mini", 3, opponents="random")
    env.reset(seed=0)
    play(env, 3)
    twin = pickle.loads(pickle.dumps(env))
    assert same(play(env, 30), play(twin, 30))


def test_it_renders_each_game_as_the_single_seat_environment_does():
    options = {"seat": 1, "render_mode": "ansi"}
    env, single = GolfVectorEnv("four-card", 2, **options), golf_env.SingleSeatEnv("four-card", **options)
    env.reset(seed=[0, 1])
    single.reset(seed=1)
    assert env.render()[1] == single.render() != env.render()[0]


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("limit", [None, 5])
def test_every_autoreset_mode_and_a_step_limit_agree_with_gymnasiums_own(mode, limit):
    options = {"seat": 1, "max_episode_steps": limit, "encoding": "raw"}
    native = gymnasium.make_vec("golf/mini-v0", 3, autoreset_mode=mode, **options)
    plain = gymnasium.make_vec("golf/mini-v0", 3, "sync", {"autoreset_mode": mode}, **options)
    assert native.metadata["autoreset_mode"] is mode
    np.testing.assert_equal(native.reset(seed=[1, 2, 3]), plain.reset(seed=1))
    random, cut = np.random.default_rng(0), 0
    for _ in range(30):
        actions = pick(native.action_masks(), random)
        ours, theirs = native.step(actions), plain.step(actions)
        np.testing.assert_equal(ours[:4], theirs[:4])
        cut += ours[3].sum()
        if mode is AutoresetMode.DISABLED and (ended := ours[2] | ours[3]).any():
            np.testing.assert_equal(*(env.reset(options={"reset_mask": ended})[0] for env in (native, plain)))
    assert (cut > 0) == bool(limit)


def test_gymnasiums_observation_wrappers_work_in_next_step_mode():
    env = NormalizeObservation(gymnasium.make_vec("golf/mini-v0", 4, autoreset_mode="NextStep"))
    assert env.reset(seed=0)[0].shape == env.observation_space.shape


@pytest.mark.parametrize("preset", ["mini", "skip-bo"])
def test_no_two_seeds_share_a_deal(preset):
    dealt = [golf_env.BatchEnv(preset, 64, seed).seeds for seed in (0, 1)]
    for deals in (None, 0, 1):
        env = GolfVectorEnv(preset, 64, seat=0, deals=deals)
        for seed in (0, 1, 2, None):
            env.reset(seed=seed)
            dealt.append(env.games.batch.seeds)
    assert len(np.unique(dealt)) == 14 * 64


@pytest.mark.parametrize("kind", [GolfVectorEnv, golf_env.SingleSeatEnv])
def test_a_numpy_seed_is_as_good_as_a_plain_one(kind):
    def start(seed):
        env = kind("mini")
        return env.reset(seed=seed), env.np_random_seed, env.np_random.random()

    assert same(start(np.int64(3)), start(3))


def test_episode_statistics_are_refused_where_gymnasium_would_miscount_them(monkeypatch):
    monkeypatch.setattr("golf_env.adapters.vector._MISCOUNTS", True)
    plain, remedied = (
        gymnasium.make_vec("golf/mini-v0", 2, autoreset_mode=mode) for mode in ("SameStep", "NextStep")
    )
    refused = RecordEpisodeStatistics(ClipReward(plain, -1, 1))
    for env in (plain, RecordEpisodeStatistics(remedied)):
        env.step(env.reset(seed=0)[1]["action_mask"].argmax(axis=1))
    with pytest.raises(InputError, match='autoreset_mode="NextStep"'):
        refused.step(plain.action_masks().argmax(axis=1))


def test_a_bad_deck_leaves_a_vector_environment_as_it_was():
    envs = golf_env.GolfVectorEnv("mini", 2)
    envs.reset(seed=0)
    before = envs.games.batch.get_state()
    with pytest.raises(golf_env.InputError, match="no 'Q'"):
        envs.reset(options={"deck": ["Q"]})
    assert np.array_equal(envs.games.batch.get_state(), before)
    envs.step(envs.action_masks().argmax(axis=1))
