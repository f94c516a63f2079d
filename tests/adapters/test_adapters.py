"""The PettingZoo and Gymnasium environments: their libraries' own checks, and what those leave out."""

import copy
import functools
import pickle
import random
import warnings

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import api_test, render_test, seed_test

import golf_env
from golf_env import AgentError, Game, IllegalAction, InputError, SingleSeatEnv

every_preset = pytest.mark.parametrize("preset", golf_env.presets())
# The leader's first turn ends the hole.
ONE_TURN = {"rows": 1, "columns": 1, "final_turn": False}


def lowest(mask):
    return int(np.flatnonzero(mask)[0])


def play_aec(env):
    """What `last` gives at each step, to the end of the game."""
    trace = []
    for agent in env.agent_iter():
        trace.append((agent, *env.last()))
        env.step(None if env.terminations[agent] else lowest(env.observe(agent)["action_mask"]))
    return trace


def play_single(env):
    """What `step` gives, to the end of the game."""
    trace = [env.step(lowest(env.action_masks()))]
    while not trace[-1][2]:
        trace.append(env.step(lowest(env.action_masks())))
    return trace


def same(first, second):
    return data_equivalence(first, second, exact=True)


class Dice:
    """An agent with randomness of its own, which notes the seats that it plays."""

    def __init__(self, rules=None, seed=0):
        self.generator, self.seats = random.Random(seed), set()

    def act(self, view):
        self.seats.add(view.seat)
        return self.generator.choice(view.legal_actions)


@every_preset
# PettingZoo exempts its own masked games from these warnings by name.
@pytest.mark.filterwarnings("ignore:Observation is not a NumPy", "ignore:Observation space for each agent")
def test_pettingzoo_checks(preset):
    make = functools.partial(pettingzoo.make, "aec", f"golf/{preset}-v0")
    assert make().rules == golf_env.load_rules(preset)
    api_test(make(), num_cycles=100)
    shorter = {"holes": 2} if hasattr(make().rules, "holes") else {}
    api_test(make(players=3, max_turns=3, encoding="afterstates", **shorter))
    seed_test(make, num_cycles=50)
    render_test(make)


@every_preset
def test_gymnasium_checks(preset):
    env = gymnasium.make(f"golf/{preset}-v0").unwrapped
    assert env.rules == golf_env.load_rules(preset)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env)


def test_aec_plays_the_game_of_its_seed_and_then_those_of_a_batch():
    env, batch = golf_env.env("six-card", players=3), golf_env.BatchEnv("six-card", 1)
    env.reset(seed=7)
    batch.reset(seeds=[7])
    assert env.unwrapped.game.shuffles == Game(env.rules, seed=7).shuffles
    for _ in range(3):
        env.reset()
        batch.restart([0])
        assert env.game.seed == batch.seeds[0] != 7


@pytest.mark.parametrize("make", [golf_env.env, SingleSeatEnv])
def test_decks_stack_and_a_bad_one_changes_nothing(make):
    env = make()
    env.reset(seed=1, options={"deck": ["K", "5", "X"]})
    game = env.game
    assert game.shuffles[0][:3] == ("K", "5", "X")
    with pytest.raises(InputError):
        env.reset(options={"deck": ["X"] * 3})
    assert env.game is game
    env.step(game.legal_actions()[0])


@pytest.mark.parametrize("make", [golf_env.env, SingleSeatEnv])
@pytest.mark.parametrize("option", ["reward", "encoding", "render_mode", "colour"])
def test_unknown_settings_are_named(make, option):
    with pytest.raises(InputError, match=f"Unknown .*(blue|{option})"):
        make(**{option: "blue"})


def test_aec_pays_each_seat_its_own_reward():
    env = golf_env.env(players=3, holes=3, reward="score")
    env.reset(seed=2)
    trace = play_aec(env)
    for seat, agent in enumerate(env.possible_agents):
        own = [step for step in trace if step[0] == agent]
        total = env.game.totals[seat]
        assert sum(step[2] for step in own) == -total
        assert own[0][-1] == {"hole": 0, "score": 0, "total": 0}
        assert own[-1][-1] == {"hole": 3, "score": env.game.holes[-1][seat], "total": total}


@pytest.mark.parametrize("action", [2, -1, 999, 0.0, True, None, "0"])
def test_aec_refuses_a_bad_action_and_changes_nothing(action):
    env = golf_env.env()
    env.reset(seed=3)
    while not env.game.holes:  # so that there is a reward to lose
        env.step(env.game.legal_actions()[0])
    twin = copy.deepcopy(env)
    with pytest.raises(IllegalAction):
        env.step(action)
    assert env.rewards == twin.rewards
    assert same(env.last(), twin.last())
    assert same(env.game.state, twin.game.state)


def test_aec_checks_the_order_of_calls():
    env = golf_env.env("mini", render_mode="ansi")
    for call in (env.last, env.render, env.agent_iter, lambda: env.step(0), lambda: env.observe("player_0")):
        with pytest.raises(ResetNeeded):
            call()
    env.reset(seed=0)
    with pytest.raises(InputError, match="player_2"):
        env.observe("player_2")
    while not env.game.over:
        env.step(env.game.legal_actions()[0])
    with pytest.raises(IllegalAction, match="None"):
        env.step(0)
    assert len(play_aec(env)) == 2
    with pytest.raises(ResetNeeded):
        env.step(None)


def test_aec_hands_out_fresh_arrays_and_infos():
    env = golf_env.env()
    env.reset(seed=0)
    seen, *_, info = env.last()
    kept = copy.deepcopy(seen)
    info["total"] = 99
    env.step(0)
    assert env.last()[-1]["total"] == 0
    assert same(seen, kept)
    assert not env.observe("player_1")["action_mask"].any()


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize(
    ("make", "play"),
    [(golf_env.env, play_aec), (functools.partial(SingleSeatEnv, opponents="random"), play_single)],
)
def test_a_copy_keeps_the_position_and_the_games_to_come(clone, make, play):
    env = make(holes=2)
    env.reset(seed=4)
    for _ in range(5):
        env.step(env.game.legal_actions()[0])
    twin = clone(env)
    for _ in range(2):
        assert same(play(env), play(twin))
        env.reset()
        twin.reset()


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_a_rendering_shows_only_what_its_seat_knows(mode):
    def frame(deck, **options):
        env = golf_env.env("four-card", render_mode=mode, **options)
        env.reset(seed=0, options={"deck": list(deck)})
        return env.render()

    # Seat 0 peeks at the 3 and the 4, and seat 1 at the 7 and the 8.
    assert same(frame("A23456789"), frame("KK34QQJJ9"))
    assert not same(frame("A23456789"), frame("A23K56789"))
    assert same(frame("A23456789", render_seat=1), frame("KKQQJJ789", render_seat=1))


@pytest.mark.parametrize("preset", ["mini", "skip-bo"])
def test_pictures_keep_their_size_through_a_game(preset):
    env = golf_env.env(preset, players=3, max_turns=1, render_mode="rgb_array")
    env.reset(seed=0)
    shapes = {env.render().shape}
    while not env.game.over:
        env.step(env.game.legal_actions()[-1])
        shapes.add(env.render().shape)
    assert len(shapes) == 1


@pytest.mark.parametrize("make", [golf_env.env, SingleSeatEnv])
def test_human_mode_prints_after_a_reset_and_a_step(make, capsys):
    env = make(render_mode="human")
    env.reset(seed=0)
    env.step(0)
    assert capsys.readouterr().out.count("Hole 1 of 9") == 2


@pytest.mark.parametrize("seat", range(3))
def test_the_learner_is_paid_its_own_rewards(seat):
    env = SingleSeatEnv(players=3, holes=3, seat=seat, reward="score")
    _, first = env.reset(seed=5)
    assert env.game.shuffles[0] == Game(env.rules, seed=5).shuffles[0]
    trace = play_single(env)
    observation, *_, info = trace[-1]
    assert sum(step[1] for step in trace) == -env.game.totals[seat] == -info["total"]
    assert same(observation, env.game.observe(seat)["observation"])
    assert all(step[0] in env.observation_space and step[-1].keys() == first.keys() for step in trace)
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_the_seat_is_random_by_default():
    env = SingleSeatEnv("mini", players=3)
    env.reset(seed=0)
    assert {env.reset()[1]["seat"] for _ in range(30)} == {0, 1, 2}


def test_a_list_of_opponents_is_in_seat_order():
    opponents = [Dice(), Dice()]
    env = SingleSeatEnv("mini", players=3, seat=1, opponents=opponents)
    env.reset(seed=0)
    play_single(env)
    assert [opponent.seats for opponent in opponents] == [{0}, {2}]
    with pytest.raises(InputError, match="one per other seat"):
        SingleSeatEnv(opponents=opponents)


@pytest.mark.parametrize("opponents", ["random", golf_env.load_agent("random", "mini"), f"{__name__}:Dice"])
def test_a_seeded_reset_repeats_the_opponents(opponents):
    env = SingleSeatEnv("mini", holes=3, opponents=opponents)
    first, second = ([env.reset(seed=6), play_single(env), env.reset(), play_single(env)] for _ in range(2))
    assert same(first, second)


def test_an_illegal_action_is_replaced_on_request_and_the_one_played_is_named():
    env = SingleSeatEnv(seat=0, on_illegal="replace")
    _, info = env.reset(seed=0)
    assert (info["illegal_action"], info["played_action"]) == (False, -1)
    assert same(env.action_masks(), info["action_mask"].astype(bool))
    info = env.step(3)[-1]
    assert info["illegal_action"]
    assert env.game.history == [(0, info["played_action"])]
    info = env.step(np.array(4))[-1]
    assert (info["illegal_action"], info["played_action"]) == (False, 4)


@pytest.mark.parametrize(
    ("on_illegal", "action"),
    [("raise", 3), ("forfeit", -1), ("forfeit", 22), ("replace", 22), ("replace", 0.5)],
)
def test_an_action_that_raises_changes_nothing(on_illegal, action):
    env = SingleSeatEnv(on_illegal=on_illegal)
    env.reset(seed=0)
    before = env.game.state.copy()
    with pytest.raises(IllegalAction):
        env.step(action)
    assert same(env.game.state, before)


def test_the_learner_never_moves_for_an_opponent_that_failed():
    broken = Dice()
    broken.act = lambda view: 99
    env = SingleSeatEnv(seat=0, opponents=broken)
    env.reset(seed=0)
    env.step(0)
    with pytest.raises(AgentError):
        env.step(4)
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_a_hole_that_ends_before_the_learners_first_move_is_still_paid():
    env = SingleSeatEnv("mini", holes=2, seat=1, reward="score", **ONE_TURN)
    assert env.reset(seed=0)[1]["hole"] == 1
    assert sum(step[1] for step in play_single(env)) == -env.game.totals[1]


def test_a_game_that_ends_before_the_learners_first_move_is_skipped():
    env = SingleSeatEnv("mini", **ONE_TURN)
    for seed in range(10):
        _, info = env.reset(seed=seed)
        assert info["seat"] == 0
        assert info["action_mask"].any()
    with pytest.raises(InputError, match="no move"):
        SingleSeatEnv("mini", seat=1, **ONE_TURN).reset()


def test_stable_baselines_learners_run():
    baselines, contrib = pytest.importorskip("stable_baselines3"), pytest.importorskip("sb3_contrib")
    make = functools.partial(gymnasium.make, "golf/mini-v0")
    rollout = {"n_steps": 32, "batch_size": 32, "n_epochs": 1}
    for learner in (
        baselines.PPO("MlpPolicy", make(), seed=0, **rollout),
        baselines.A2C("MlpPolicy", make(), seed=0),
        baselines.DQN("MlpPolicy", make(), seed=0, buffer_size=100, learning_starts=16),
        contrib.MaskablePPO("MlpPolicy", make(on_illegal="raise"), seed=0, **rollout),
    ):
        learner.learn(32)
        assert learner.ep_info_buffer


@pytest.mark.parametrize("name", ["golf/mini-v0", "golf/suite-basic-v0"])
def test_frameskip_is_refused_in_the_words_that_torchrl_waits_for(name):
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'"):
        gymnasium.make(name, frameskip=1)


@pytest.mark.parametrize("preset", ["four-card", "skip-bo"])
def test_the_state_for_a_central_critic_shows_hidden_cards(preset):
    env = golf_env.env(preset, encoding="raw")
    env.reset(seed=0)
    deck, state, seen = list(env.game.shuffles[0]), env.state(), env.observe("player_0")
    other = next(place for place in range(-1, -20, -1) if deck[place] != deck[1])
    deck[1], deck[other] = deck[other], deck[1]
    env.reset(seed=0, options={"deck": deck})
    assert state in env.state_space
    assert same(env.observe("player_0"), seen) and not same(env.state(), state)


@pytest.mark.parametrize("kind", [golf_env.TableEnv, golf_env.SingleSeatEnv, golf_env.GolfVectorEnv])
def test_an_environment_suggests_its_own_arguments_and_the_rules(kind):
    for typed, meant in (("rewards", "reward"), ("colums", "columns")):
        with pytest.raises(golf_env.InputError, match=f"Did you mean '{meant}'"):
            kind("mini", **{typed: 2})
