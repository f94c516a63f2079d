"""`golf bench` on the suite's tasks: the protocol, the kept agents, and the shipped results."""

import dataclasses
import json
import os

import gymnasium
import pytest
import torch

from golf_env import InputError, load_agent, suite
from golf_env.suite import results as suite_results
from golf_training import TorchAgent, bench
from golf_training.baselines import BASELINES
from golf_training.benchmark import final_agent, report, ship
from golf_training.benchmark.plan import plan_benchmark
from golf_training.benchmark.store import BenchFolder
from golf_training.benchmark.suite_result import SuiteResult
from golf_training.benchmark.task_worker import run_task_job
from tests.support import FIXTURES
from tests.support.cli import golf_json

SMALL = {"tasks": "basic", "seeds": 2, "steps": 100, "points": 4, "curve_games": 20, "final_games": 60}


@pytest.fixture(autouse=True)
def shipped(tmp_path, monkeypatch):
    """A file of shipped results that holds none."""
    path = tmp_path / "shipped.json"
    path.write_text('{"version": 1, "machine": {}, "baselines": {}}')
    monkeypatch.setattr(suite_results, "SHIPPED", path)
    return path


@pytest.fixture
def no_pictures(monkeypatch):
    monkeypatch.setattr(report, "draw_curves", lambda *_: b"")
    monkeypatch.setattr(report, "draw_standings", lambda *_: b"")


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
    with pytest.raises(InputError, match="Only a TorchAgent"):
        result.agent("switching", "basic")
    again = bench(config | {"keep_agents": False}, tmp_path / "out", backend="serial")
    assert (again.ran, again.summary()) == (0, result.summary())


def on_the_side(task, seed):
    envs = gymnasium.make_vec(task.id, 2 * task.steps)
    envs.reset()
    envs.step(envs.action_masks().argmax(axis=1))
    yield "greedy"


def test_steps_that_the_task_cannot_count_depart_from_the_protocol(tmp_path, no_pictures):
    result = bench(SMALL | {"algorithms": on_the_side, "seeds": 1}, tmp_path, backend="serial")
    assert "on_the_side took no step that its task could count" in result.departures[-1]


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
def test_an_algorithm_that_breaks_the_contract_is_told_how(algorithm, message):
    with pytest.raises(InputError, match=message):
        run_task_job(plan_benchmark(SMALL | {"algorithms": algorithm}).jobs[0])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tasks": ["basic", "recal"]}, "Did you mean 'recall'"),
        ({"tasks": ["basic", "Basic"]}, "listed twice"),
        ({"tasks": []}, "at least 1"),
        ({"rules": "mini"}, "rules does not go with tasks"),
        ({"seconds": 5}, "seconds does not go with tasks"),
        ({"algorithms": "td"}, "Unknown baseline 'td'"),
        ({"algorithms": {"algo": "ppo", "params": {"no_such": 1}}}, "Unknown parameter"),
        ({"algorithms": {"algo": "ppo", "opponents": "self"}}, "against greedy"),
        ({"algorithms": lambda rules, seed, budget: (yield)}, r"must take \(task, seed, \*\*params\)"),
    ],
)
def test_mistakes_are_found_before_any_work(changes, message, tmp_path):
    with pytest.raises(InputError, match=message):
        bench(SMALL | {"algorithms": switching} | changes, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_baselines_defaults_are_among_its_settings(monkeypatch):
    def key(**params):
        return plan_benchmark(SMALL | {"algorithms": {"algo": "toy", "params": params}}).jobs[0].key

    monkeypatch.setitem(BASELINES, "toy", f"{__name__}:switching")
    before = key()
    assert before == key(games=8) != key(games=4)
    monkeypatch.setattr(switching, "__defaults__", ("greedy", 4))
    assert before == key(games=8) != key()


def test_the_shipped_config_runs_every_baseline_under_the_protocol(tmp_path):
    plan = plan_benchmark("suite")
    assert (set(plan.algorithms), len(plan.jobs)) == (set(BASELINES), len(BASELINES) * 8 * 5)
    unrun = SuiteResult(plan, tmp_path, [], [], 0)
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

    result = bench(SMALL | {"algorithms": linear, "seeds": 1}, tmp_path / "out", backend="serial")
    task, file = suite.task("basic"), result.agent("linear", "basic")
    assert task.score(file, games=60).mean == pytest.approx(result.final("linear", "basic").value)
    assert result.to_dict()["jobs"][0]["agent"] == f"jobs/{file.name}"
    assert result.observation("linear") == "raw"
    job = result.plan.jobs[0]
    assert final_agent.keep(load_agent(file, task.rules), job, "raw").content == file.read_bytes()
    assert final_agent.keep(file, dataclasses.replace(job, keep_agent=False), "raw").file is None


def made_up(config, folder, level):
    """Finished jobs that score `level`, plus the seed."""
    plan = plan_benchmark(config)
    run = run_task_job(plan_benchmark(SMALL | {"algorithms": switching, "points": 1}).jobs[0])[0]
    for job in plan.jobs:
        task, point = suite.task(job.rules_name), dataclasses.replace(run.curve[0], score=level + job.seed)
        changes = {"scale": (task.random, task.reference), "seen": 99 if task.holds_out else None}
        changes["observation"] = task.encoding
        BenchFolder(folder).save(job, dataclasses.replace(run, curve=[point], code=job.code, **changes), None)


def test_results_are_shipped_and_then_stand_beside_a_users(tmp_path, shipped, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr(ship, "draw_curves", lambda *_: b"")
    monkeypatch.setattr(ship, "draw_standings", lambda *_: b"")
    monkeypatch.setattr(report, "draw_curves", lambda *_: b"")
    config = {"tasks": "suite", "algorithms": "ppo", "points": 1}
    made_up(config | {"seeds": 4}, tmp_path / "baselines", 40)
    with pytest.raises(InputError, match="8 of its 40 jobs did not finish"):
        ship.ship(tmp_path / "baselines", config, shipped, tmp_path)
    made_up(config | {"seeds": [4]}, tmp_path / "baselines", 40)
    ship.ship(tmp_path / "baselines", config, shipped, tmp_path)
    listed = golf_json("suite")
    assert listed["tasks"]["recall"]["ppo"]["score_ci"] == pytest.approx([42 - 1.963, 42 + 1.963], abs=1e-3)
    assert (listed["overall"]["ppo"]["score"], listed["tasks"]["house"]["ppo"]["seen"]) == (42, 99)

    made_up(config | {"algorithms": switching}, tmp_path / "mine", 60)
    result = bench(config | {"algorithms": switching}, tmp_path / "mine", backend="serial")
    assert (result.ran, result.departures, result.title) == (0, [], "The golf-env suite: Benchmark")
    assert result.ranking == ["switching", "ppo (shipped)"]
    assert result.to_dict()["overall"]["ppo (shipped)"] == listed["overall"]["ppo"]
    assert result.improvement("switching", "ppo (shipped)").value == 1
    assert result.gap("ppo (shipped)", "house").value == 42 - 99
    assert "ppo (shipped)" in result.report.read_text()


def test_a_stored_job_opens_and_follows_the_ends_of_its_scale(tmp_path):
    record = json.loads((FIXTURES / "bench-job-v2.json").read_text())
    (job,) = plan_benchmark(SMALL | {"algorithms": switching, "seeds": 1, "points": 1}).jobs
    task, file = suite.task("basic"), tmp_path / job.file(".json")
    file.parent.mkdir()
    record["result"]["scale"] = [task.random, (task.random + task.reference) / 2]
    file.write_text(json.dumps(record | {"settings": job.settings()}))
    assert BenchFolder(tmp_path).load(job).curve[0].score == pytest.approx(
        record["result"]["curve"][0]["score"] / 2
    )
