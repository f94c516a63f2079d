"""Threads change how soon a result comes, and nothing else."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import golf_env
from golf_env import BatchEnv, GolfVectorEnv, IllegalAction, InputError
from golf_env.agents.base import GreedyAgent
from golf_env.evaluation import deals
from golf_env.parallel.backends import open_backend
from golf_env.parallel.threaded import ThreadBackend, stop_if_abandoned
from golf_env.plumbing import threads

GAMES = 6200  # enough for three threads, which share them unevenly


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(threads, "_cores", lambda: 3)


def play(count, rules="mini", steps=40):
    batch = BatchEnv(rules, GAMES, seed=1, encoding="raw", threads=count)
    batch.reset()
    for step in range(steps):
        positions = batch.positions()
        out = batch.step(positions.greedy_actions() if step % 2 else positions.random_actions(step))
    return [array.tobytes() for array in (*out, batch.states)]


@pytest.mark.parametrize("rules", ["mini", "skip-bo"])
def test_a_batch_plays_the_same_on_any_number(rules):
    assert play(3, rules) == play(2, rules) == play(1, rules)


@pytest.mark.parametrize("opponent", ["greedy", "champion"])
def test_so_does_a_vector_environment(opponent):
    def run(count):
        envs = GolfVectorEnv("mini", GAMES, opponents=opponent, encoding="raw", threads=count)
        infos, seen = envs.reset(seed=0)[1], []
        for _ in range(8):
            *arrays, infos = envs.step(infos["action_mask"].argmax(axis=1))
            seen += [array.tobytes() for array in arrays]
        return seen

    assert run(3) == run(1)


def test_an_illegal_move_in_the_last_share_moves_no_game(monkeypatch):
    monkeypatch.setattr(golf_env.batch, "GLANCES", 1000)
    batch = BatchEnv("mini", GAMES, seed=0, encoding="raw", threads=3)
    before, actions = batch.get_state(), batch.positions().greedy_actions()
    actions[-1] = 99
    with pytest.raises(IllegalAction, match=f"in game {GAMES - 1}"):
        batch.step(actions)
    assert (batch.states == before).all()


def test_tasks_really_run_at_once():
    meeting = threading.Barrier(3, timeout=30)
    assert sorted(threads.side_by_side([meeting.wait] * 3, 3)) == [0, 1, 2]


@pytest.mark.parametrize("count", [0, -1, 1.5, "two", True])
def test_a_bad_number_is_refused(count):
    with pytest.raises(InputError, match="threads"):
        BatchEnv("mini", 4, threads=count)


def test_no_more_are_used_than_there_are_cores_and_a_worker_uses_one():
    assert len(threads.shares(10**6, 64, 100)) == 3
    with open_backend("pool", 1) as pool:
        assert list(pool.run(threads.usable_threads, [8])) == [(0, 1)]


def test_a_users_own_threads_may_each_step_a_batch():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(play, [3, 2, 3])) == [play(1)] * 3


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork")
@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_a_forked_child_has_threads_of_its_own():
    expected = play(3, steps=3)
    if (child := os.fork()) == 0:
        try:
            signal.alarm(60)
            meeting = threading.Barrier(2, timeout=30)
            threads.side_by_side([meeting.wait] * 2, 2)
            os._exit(play(3, steps=3) != expected)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


def test_ctrl_c_waits_until_every_share_is_done():
    done, handler = [], signal.getsignal(signal.SIGINT)

    def interrupted():
        signal.raise_signal(signal.SIGINT)
        done.append("first")

    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threads.side_by_side([interrupted, lambda: done.append("second")], 2)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, handler)
    assert sorted(done) == ["first", "second"]


def test_an_error_in_any_share_is_raised():
    with pytest.raises(ZeroDivisionError):
        threads.side_by_side([lambda: 1, lambda: 1 / 0], 2)


def test_an_evaluation_uses_the_cores_and_gives_the_same(monkeypatch):
    monkeypatch.setattr(deals, "GAMES_PER_JOB", 16)
    used, run = [], ThreadBackend.run
    monkeypatch.setattr(ThreadBackend, "run", lambda self, *job: used.append(self.workers) or run(self, *job))
    with open_backend("serial") as serial:
        alone = golf_env.evaluate("casual", "champion", "mini", games=80, backend=serial)
    assert golf_env.evaluate("casual", "champion", "mini", games=80) == alone and used == [3]

    class Mine(GreedyAgent):
        def act_batch(self, positions):
            assert threading.current_thread() is threading.main_thread()
            return super().act_batch(positions)

    golf_env.evaluate(Mine(golf_env.load_rules("mini")), "greedy", "mini", games=40, luck=False)
    golf_env.evaluate(golf_env.load_agent("casual", "mini"), "greedy", "mini", games=40)  # one set of dice
    assert used == [3]


def test_jobs_stop_when_nobody_waits_for_them():
    started, stopped = threading.Event(), threading.Event()

    def job(is_endless):
        if not is_endless:
            return started.wait(30)
        try:
            while not stopped.wait(0.001):
                started.set()
                stop_if_abandoned()
        finally:
            stopped.set()

    results = ThreadBackend(2).run(job, [False, True])
    assert next(results) == (0, True)
    results.close()
    assert stopped.wait(30)
