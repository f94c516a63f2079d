"""`golf bench` on the suite's tasks: the protocol, the kept agents, and the shipped results."""

import os
import runpy

import gymnasium
import pytest
import torch

from golf_env import InputError, suite
from golf_env.suite import results as suite_results
from golf_training import TorchAgent, bench
from golf_training.benchmark.job import REVISION, JobResult, Point
from golf_training.benchmark.planning.plan import plan_benchmark
from golf_training.benchmark.reporting.results import BenchResult
from golf_training.benchmark.running import final_agent
from golf_training.benchmark.running.store import BenchFolder
from golf_training.benchmark.running.worker import run_job
from tests.support import ROOT
from tests.support.cli import golf_json

SMALL = {"tasks": "basic", "seeds": 2, "steps": 100, "points": 4, "curve_games": 20, "final_games": 60}
SMALL |= {"keep_agents": False}


@pytest.fixture(autouse=True)
def shipped(tmp_path, monkeypatch):
    """A file of shipped results that holds none."""
    path = tmp_path / "shipped.json"
    path.write_text('{"version": 1, "machine": {}, "baselines": {}}')
    monkeypatch.setattr(suite_results, "SHIPPED", path)
    return path


def switching(task, seed, late="greedy", games=8):
    """Plays on until the task stops it."""
    envs = task.make_vec(games)
    envs.reset()
    while True:
        yield late if task.progress > 0.6 else "random"
        envs.step(envs.action_masks().argmax(axis=1))


def test_the_task_counts_the_steps_and_the_last_model_is_scored(tmp_path, no_pictures):
    config = SMALL | {"algorithms": switching, "tasks": ["Basic", "house"]}
    result = bench(config, tmp_path / "out", backend="serial")
    for job, run in result.finished:
        task = suite.task(job.rules_name)
        assert [point.steps for point in run.curve] == [32, 56, 80, 96]
        assert run.curve[0].score == task.score("random", seed=job.seed, games=20).mean
        assert run.curve[-1].score == task.score("greedy", seed=job.seed, games=60).mean
        seen = task.score("greedy", seed=job.seed, games=60, seen=True).mean
        assert (run.seen, run.observation) == (seen if task.name == "house" else None, "none")
    assert result.title == "Benchmark (off protocol)"
    page = result.report.read_text()
    for words in (
        "2 of the 8 tasks",
        "2 of the 5 seeds",
        "budget of 100",
        "on 60 games",
        "did not play from the task",
        "unseen rules on house",
    ):
        assert words in page
    assert "took no step" not in page
    with pytest.raises(InputError, match="keep_agents is off"):
        result.agent("switching", "basic")
    again = bench(config | {"keep_agents": True}, tmp_path / "out", backend="serial")
    assert (again.ran, again.summary()) == (0, result.summary())


def on_the_side(task, seed):
    envs = gymnasium.make_vec(task.id, 2 * task.steps)
    envs.reset()
    envs.step(envs.action_masks().argmax(axis=1))
    yield "greedy"


def test_steps_that_the_task_cannot_count_depart_from_the_protocol(tmp_path, no_pictures):
    result = bench(SMALL | {"algorithms": on_the_side, "seeds": 1}, tmp_path, backend="serial")
    assert "on_the_side took no step that its task could count" in result.departures[-1]


class Peeking:
    """It observes what the task shows, and after a few moves takes more."""

    def __init__(self, more):
        self.more, self.moves = more, 0

    def act_batch(self, positions):
        self.moves += 1
        if self.moves > 3:
            self.more(positions[:])
        return positions.observe("table")[1].argmax(axis=1)


@pytest.mark.parametrize(
    ("more", "observation"),
    [
        (lambda shown: (shown.slots, shown.fresh, shown.action_masks(), shown.observe("Table")), "table"),
        (lambda shown: shown.views(), "table and views"),
        (lambda shown: shown.greedy_actions(), "greedy_actions and table"),
        (lambda shown: shown.imagine(), "imagine and table"),
        (lambda shown: [each.observe("raw") for _, each in shown.by_rules()], "raw and table"),
    ],
)
def test_an_agent_that_takes_more_than_the_tasks_observation_is_off_protocol(more, observation, tmp_path):
    def peeking(task, seed):
        yield Peeking(more)

    plan = plan_benchmark(SMALL | {"algorithms": peeking, "tasks": "recall", "seeds": 1})
    result = BenchResult(plan, tmp_path, [(plan.jobs[0], run_job(plan.jobs[0])[0])])
    assert result.observation("peeking") == observation
    assert any(f"but had: {observation}." in each for each in result.departures) == (observation != "table")


def test_a_model_that_is_yielded_after_the_last_step_counts():
    def polishing(task, seed):
        task.spend(task.steps)
        yield from ("random", "greedy")

    result, _ = run_job(plan_benchmark(SMALL | {"algorithms": polishing}).jobs[0])
    assert result.final("score") == suite.task("basic").score("greedy", games=60).mean


def yields_nothing(task, seed):
    yield from ()


def yields_steps(task, seed):
    yield 0, "greedy"


def never_steps(task, seed):
    while True:
        yield "greedy"


@pytest.mark.parametrize(
    ("algorithm", "message"),
    [
        (yields_nothing, "yielded no model"),
        (yields_steps, "its model alone"),
        (never_steps, "without taking a step"),
    ],
)
def test_an_algorithm_that_breaks_the_contract_is_told_how(algorithm, message, monkeypatch):
    monkeypatch.setattr("golf_training.benchmark.running.trained._MOST_IDLE_YIELDS", 100)
    with pytest.raises(InputError, match=message):
        run_job(plan_benchmark(SMALL | {"algorithms": algorithm}).jobs[0])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tasks": ["basic", "recal"]}, "Did you mean 'recall'"),
        ({"tasks": ["basic", "Basic"]}, "listed twice"),
        ({"tasks": []}, "at least 1"),
        ({"rules": "mini"}, "rules does not go with tasks"),
        ({"seconds": 5}, "seconds does not go with tasks"),
        ({"algorithms": "td"}, "td on basic: td"),
        ({"algorithms": {"algo": "ppo", "params": {"learning_rate": -1}}}, "learning_rate must"),
        ({"algorithms": {"algo": "maskable-ppo", "params": {"learning_rate": "fast"}}}, "learning_rate must"),
        ({"algorithms": {"algo": "ppo", "params": {"no_such": 1}}}, "Unknown parameter"),
        ({"algorithms": {"algo": "ppo", "opponents": "self"}}, "against greedy"),
        ({"algorithms": lambda rules, seed, budget: (yield)}, r"must take \(task, seed, \*\*params\)"),
    ],
)
def test_mistakes_are_found_before_any_work(changes, message, tmp_path):
    with pytest.raises(InputError, match=message):
        bench(SMALL | {"algorithms": switching} | changes, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_shipped_config_runs_every_baseline_under_the_protocol(tmp_path):
    plan = plan_benchmark("suite")
    baselines = {file.stem for file in (ROOT / "configs/baselines/suite").glob("*.toml")}
    assert (set(plan.algorithms), len(plan.jobs)) == (baselines, len(baselines) * 8 * 5)
    unrun = BenchResult(plan, tmp_path)
    assert unrun.departures == [f"{len(plan.jobs)} of its {len(plan.jobs)} jobs did not finish."]


class Counting(torch.nn.Linear):
    """Its moves depend on how many it has made."""

    def forward(self, observation, state):
        return (super().forward(observation.float()) * (1 + state)).sin(), state + 1


def test_a_torch_agent_is_kept_as_a_file_that_scores_the_same(tmp_path, no_pictures):
    def linear(task, seed):
        torch.manual_seed(seed)
        network = Counting(task.observation_space.shape[0], task.action_space.n)
        yield TorchAgent(network, task.rules, "raw", state_size=1)

    result = bench(
        SMALL | {"algorithms": linear, "seeds": 1, "keep_agents": True}, tmp_path / "out", backend="serial"
    )
    task, file = suite.task("basic"), result.agent("linear", "basic")
    assert task.score(file, games=60).mean == pytest.approx(result.final("linear", "basic").value)
    assert result.to_dict()["jobs"][0]["agent"] == f"jobs/{file.name}"
    assert result.observation("linear") == "raw"
    assert final_agent.agent_file_of(file, task.rules, "raw") == file.read_bytes()


def made_up(config, folder, level):
    """Finished jobs that score `level`, plus the seed."""
    for job in plan_benchmark(config).jobs:
        task, curve = job.problem.task, [Point(job.steps, 1, score=level + job.seed)]
        seen = 99 if task.holds_out else None
        run = JobResult(curve, 1, {}, REVISION, job.code, observation=task.encoding, seen=seen)
        BenchFolder(folder).save(job, run, None)


def test_results_are_shipped_and_then_stand_beside_a_users(tmp_path, shipped, monkeypatch, no_pictures):
    ship = runpy.run_path(str(ROOT / "benchmarks/ship_suite.py"))["ship"]
    ship.__globals__.update(draw_curves=lambda *_: b"", draw_standings=lambda drawn, _: str(drawn.leaders))
    monkeypatch.setattr(os, "fsync", lambda _: None)
    config = {"tasks": "suite", "algorithms": "ppo", "points": 1}
    made_up(config | {"seeds": 4}, tmp_path / "baselines", 40)
    with pytest.raises(InputError, match="8 of its 40 jobs did not finish"):
        ship(tmp_path / "baselines", config, shipped, tmp_path)
    for name, level in (("dqn", 20), ("ppo", 40), ("dqn", 10)):
        made_up(config | {"algorithms": name}, tmp_path / "baselines", level)
        ship(tmp_path / "baselines", config | {"algorithms": name}, shipped, tmp_path)
    listed = golf_json("suite")
    assert {name: round(found["score"]) for name, found in listed["overall"].items()} == {
        "ppo": 42,
        "dqn": 12,
    }
    assert (tmp_path / "suite-scores.png").read_text() == "['ppo', 'dqn']"
    assert listed["tasks"]["recall"]["ppo"]["score_ci"] == pytest.approx([42 - 1.963, 42 + 1.963], abs=1e-3)

    made_up(config | {"algorithms": switching}, tmp_path / "mine", 60)
    result = bench(config | {"algorithms": switching}, tmp_path / "mine", backend="serial")
    assert (result.ran, result.departures, result.title) == (0, [], "The golf-env suite: Benchmark")
    assert result.ranking == ["switching", "ppo (shipped)", "dqn (shipped)"]
    assert result.to_dict()["overall"]["ppo (shipped)"] == listed["overall"]["ppo"]
    assert result.improvement("switching", "ppo (shipped)").value == 1
    assert result.gap("ppo (shipped)", "house").value == 42 - 99
    assert "ppo (shipped)" in result.report.read_text()
