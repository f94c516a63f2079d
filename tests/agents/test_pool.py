"""A pool is an agent in which each seat of each game draws one member."""

import copy
import shutil

import gymnasium
import numpy as np
import pytest

import golf_env
from golf_env import Game, InputError, Pool, Seat, evaluate, load_agent, load_rules
from golf_env.agents.champions import champion_path
from golf_env.play.session import Session
from tests.agents import remembering

MINI = load_rules("mini")


class Noting:
    """Plays as greedy, and notes the seats of the games in which it was asked."""

    def __init__(self):
        self.seats = set()

    def act_batch(self, positions):
        self.seats.update(zip(positions.slots.tolist(), positions.game_ids.tolist(), strict=True))
        return positions.greedy_actions()


class End:
    def __init__(self, end):
        self.end = end

    def act(self, view):
        return view.legal_actions[self.end]


def ends(rules, seed):
    return Pool([End(0), End(-1)])


def first_legal(infos):
    return infos["action_mask"].argmax(axis=-1)


def games_of(*players, games=40, **options):
    played = []
    evaluate(*players, MINI, games=games, luck=False, on_game=played.append, **options)
    return sorted(played)


def test_each_seat_of_each_game_draws_one_member_by_weight():
    rare, often, never = members = Noting(), Noting(), Noting()
    evaluate("greedy", Pool(members, weights=[1, 3, 0]), MINI, games=600, players=3, holes=2, luck=False)
    assert not rare.seats & often.seats and not never.seats
    assert len(rare.seats) + len(often.seats) == 1200
    assert len(rare.seats) == pytest.approx(300, abs=45)


def test_a_seed_repeats_its_games_on_any_back_end():
    pool = Pool(["random", "casual", champion_path(MINI), "tests.agents.remembering:counter"])
    games = games_of(pool, "greedy")
    with golf_env.open_backend("pool", 1) as workers:
        assert games == games_of(pool, "greedy", backend=workers)
    assert games != games_of(pool, "greedy", seed=1)


@pytest.mark.parametrize("rules", [MINI, [MINI, load_rules(MINI, max_turns=4)]])
def test_a_new_member_counts_from_each_rows_next_game(rules):
    old, new = Noting(), Noting()
    pool = Pool([old], weights=[1e-9])
    envs = gymnasium.make_vec("golf/mini-v0", num_envs=16, rules=rules, opponents=pool, seat=0)
    _, infos = envs.reset(seed=0)  # the opponent has yet to move
    pool.add(new)
    ended = np.zeros(16, bool)
    while not ended.all():
        assert len(new.seats) <= 16 * ended.any()
        *_, done, _, infos = envs.step(first_legal(infos))
        ended |= done
    for _ in range(3):
        *_, infos = envs.step(first_legal(infos))
    assert len(old.seats) == len({slot for slot, _ in new.seats}) == 16


def test_a_single_environment_repeats_a_seed_and_takes_a_member_that_listens():
    def episode(env, seed):
        (_, info), done, seen = env.reset(seed=seed), False, []
        while not done:
            observation, _, done, _, info = env.step(first_legal(info))
            seen.append(observation.tobytes())
        return seen

    env = gymnasium.make("golf/mini-v0", opponents=(pool := Pool(["greedy", "random"])))
    before = [episode(env, seed) for seed in range(6)]
    assert before == [episode(copy.deepcopy(env), seed) for seed in range(6)]
    pool.add(remembering.Listener(), weight=100)  # which raises if it misses a move
    episode(env, None)
    assert before != [episode(env, seed) for seed in range(6)]


@pytest.mark.parametrize("member", [remembering.Listener, remembering.BatchedCounter])
def test_members_remember_as_they_do_alone(member):
    assert games_of(Pool([member(), member()]), "greedy") == games_of(member(), "greedy")


def test_in_a_loop_of_ones_own_it_draws_for_each_game():
    agent, kinds = load_agent(ends(MINI, 0), MINI), set()
    for seed in range(40):
        game, firsts = Game(MINI, seed), (set(), set())
        agent.reset()
        while not game.over:
            view = game.view(game.player)
            game.step(action := agent.act(view))
            if len(view.legal_actions) > 1:
                firsts[view.seat].add(action == view.legal_actions[0])
        kinds.add(tuple(map(tuple, firsts)))
    assert kinds == {((one,), (other,)) for one in (True, False) for other in (True, False)}


def test_a_move_taken_back_meets_the_same_member(tmp_path):
    session = Session.start(MINI, [Seat("Ann"), Seat("Pool", f"{__name__}:ends")], 0, tmp_path / "game.json")
    replies = set()
    for _ in range(8):
        while not session.agent_to_act:
            session.play(session.game.view(0).legal_actions[0])
        session.play_agent()
        replies.add(session.record.moves[-1])
        session.take_back()
    assert len(replies) == 1


def test_a_file_is_read_as_it_joins_and_brings_its_rules(tmp_path):
    file = shutil.copy(champion_path(MINI), tmp_path / "snapshot.onnx")
    pool = Pool(["random", file])
    file.unlink()
    standings = golf_env.tournament([pool, "greedy"], games=10, luck=False)
    assert standings.rules == MINI and "pool" in repr(standings)
    pool.add(champion_path(load_rules("four-card")))
    with pytest.raises(InputError, match="different rules"):
        evaluate(pool)


def test_a_member_that_cannot_play_is_refused_and_changes_nothing():
    env = golf_env.SingleSeatEnv(MINI, opponents=(pool := Pool(["greedy"])))
    for member, weight, message in [
        (champion_path(load_rules("four-card")), 1, "does not fit"),
        ("gredy", 1, "greedy"),
        ("gone.onnx", 1, "gone.onnx"),
        ("random", float("nan"), "weight"),
        (pool, 1, "own member"),
    ]:
        with pytest.raises(InputError, match=message):
            pool.add(member, weight)
    assert repr(pool) == "Pool(['greedy'], weights=[1.0])" and env.reset(seed=0)


@pytest.mark.parametrize(
    ("members", "weights"),
    [([], None), ("greedy", None), (["greedy"], [1, 2]), (["greedy"], [0]), (["greedy"], [-1])],
)
def test_a_bad_pool_is_refused(members, weights):
    with pytest.raises(InputError):
        Pool(members, weights)
