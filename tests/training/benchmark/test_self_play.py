"""`golf bench` and `golf train` on the self-play tasks."""

import runpy

import pytest

from golf_env import InputError, suite
from golf_env.suite import self_play_results
from golf_training import bench, list_checkpoints, train
from golf_training.benchmark.planning.plan import plan_benchmark
from golf_training.runs.config import resolve
from golf_training.runs.trainee import Trainee
from tests.support import ROOT
from tests.support.cli import golf, golf_json

RANDOM, GREEDY = 4.3532, 2.5919
SMALL = {"tasks": "bluff", "seeds": 2, "steps": 40, "points": 2, "keep_agents": False}


def switching(task, seed, late=None):
    def uniform(observations, masks):
        return masks / masks.sum(axis=1, keepdims=True)

    batch = task.make_batch(8)
    while True:
        batch.step(batch.positions().random_actions(seed))
        yield late if late and task.progress > 0.7 else uniform


def test_generators_are_counted_exploited_ranked_and_shipped(tmp_path, monkeypatch, no_pictures):
    (file := tmp_path / "shipped.json").write_text(self_play_results.SelfPlayResults.shipped().to_json())
    monkeypatch.setattr(self_play_results, "SHIPPED", file)
    entries = [{"algo": switching, "name": "flat"}, {"algo": switching, "params": {"late": "greedy"}}]
    result = bench(config := SMALL | {"algorithms": entries}, tmp_path / "out", backend="serial")
    assert [name for name in result.ranking if "shipped" not in name] == ["switching", "flat"]
    curve = [(point.steps, round(point.score.value, 4)) for point in result.curve("switching", "bluff")]
    assert curve == [(24, RANDOM), (40, GREEDY)]
    assert result.final("switching").value == pytest.approx(GREEDY / RANDOM, abs=1e-4)
    assert result.improvement("switching", "flat").value == 1
    assert (result.observation("flat"), result.observation("switching")) == ("history", "none")
    assert "Lower is better" in result.report.read_text()
    assert bench(config, tmp_path / "out", backend="serial").ran == 0

    ship = runpy.run_path(str(ROOT / "benchmarks/ship_suite.py"))["ship"]
    ship.__globals__.update(draw_curves=lambda *_: b"", draw_standings=lambda *_: b"")
    ship(tmp_path / "out", config, None, tmp_path, anyway=True)
    listed = golf_json("suite")["self_play"]["bluff"]["switching"]
    assert [listed["exploitability"], *listed["exploitability_ci"]] == pytest.approx([GREEDY] * 3, abs=1e-4)
    assert "switching" in golf("suite").out and (tmp_path / "self-play-curves.png").exists()


def test_the_family_is_planned_whole_and_apart():
    plan = plan_benchmark({"tasks": "self-play", "algorithms": "ppo"})
    assert list(plan.problems) == suite.tasks("self-play") and len(plan.jobs) == 20
    assert all(job.steps == suite.task(job.rules_name).steps for job in plan.jobs)
    for wrong, words in (
        ({"tasks": ["bluff", "basic"]}, "Run them apart"),
        ({"algorithms": "ppo-gru"}, "with memory"),
        ({"final_games": 10}, "measured exactly"),
        ({"algorithms": {"algo": "ppo", "opponents": "greedy"}}, "played against self"),
    ):
        with pytest.raises(InputError, match=words):
            plan_benchmark({"tasks": "bluff", "algorithms": "ppo"} | wrong)


def test_a_run_measures_no_weights_twice_and_its_file_is_as_exploitable(tmp_path, monkeypatch):
    measured, measure = [], suite.SelfPlayTask.exploitability
    monkeypatch.setattr(suite.SelfPlayTask, "exploitability", lambda *it: measured.append(it) or measure(*it))
    params = {"games": 16, "rollout": 8, "hidden": 8}
    run = train(task="bluff", algo="ppo", steps=512, evaluations=2, params=params, out=tmp_path / "run")
    figures = run.metrics().series("exploitability")[1]
    assert len(measured) == len(figures) == 2 and run.steps == 512
    assert run.to_dict()["exploitability"] == figures[-1] == list_checkpoints(run)[-1].headline.mean
    assert suite.task("bluff").exploitability(run.agent) == pytest.approx(figures[-1], abs=1e-4)


def test_a_learner_of_one_seat_pays_for_the_others_decisions_too():
    spent = {}
    for name, played in (("task", {"task": "bluff"}), ("rules", {"rules": "bluff"})):
        params = {"games": 8, "n_steps": 8, "batch_size": 32}
        trainee = Trainee(resolve({"algo": "maskable-ppo", "steps": 10_000, "params": params} | played))
        trainee.update(0)
        spent[name] = trainee.steps
    assert spent["rules"] == 64 and spent["task"] > 100
