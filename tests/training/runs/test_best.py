"""`best` is the latest, unless an earlier checkpoint beats it beyond doubt."""

import dataclasses
import shutil
import signal

import pytest
import torch

import golf_env
from golf_env import suite
from golf_env.evaluation.standings_picture import draw_standings
from golf_training import Interrupted, find_checkpoint, list_checkpoints, train
from golf_training.runs import run as run_module
from golf_training.runs.folder import RunFolder
from golf_training.runs.trainee import Trainee
from tests.support import FIXTURES
from tests.support.runs import stop_at, tiny_run, weights, without_export  # noqa: F401

pytestmark = pytest.mark.usefixtures("without_export")


@pytest.fixture
def collapsing(monkeypatch):
    """Runs lose what they had learnt after their first checkpoint."""
    update = Trainee.update

    def forget(trainee, progress):
        metrics = update(trainee, progress)
        for weight in trainee.learner.network.parameters() if progress > 0.45 else ():
            weight.data.zero_()
        return metrics

    monkeypatch.setattr(Trainee, "update", forget)


def best_steps(run):
    return find_checkpoint(run, "best").steps


@pytest.mark.usefixtures("collapsing")
@pytest.mark.parametrize("eval_games", [20, 0])
def test_a_collapse_leaves_the_earlier_checkpoint_best(tmp_path, eval_games):
    tiny_run(tmp_path, eval_games=eval_games)
    first = list_checkpoints(tmp_path)[0]
    assert torch.equal(weights(tmp_path, "best"), weights(tmp_path, first.steps))
    if eval_games:
        standings = golf_env.tournament(tmp_path, games=100)
        assert [fall.earlier for fall in standings.regressions] == [f"step {first.steps:,}"] * 2
        draw_standings(standings, tmp_path / "run.svg")
        assert "regression" in (tmp_path / "run.svg").read_text()


@pytest.mark.usefixtures("collapsing")
@pytest.mark.parametrize("progress", [0.38, 0.8])
def test_ctrl_c_chooses_too_and_changes_nothing_in_the_end(tmp_path, progress):
    with pytest.raises(Interrupted) as stop:
        tiny_run(tmp_path, report=stop_at(progress, lambda: signal.raise_signal(signal.SIGINT)))
    first = list_checkpoints(tmp_path)[0].steps
    assert first < stop.value.result.steps
    assert best_steps(tmp_path) == (first if progress > 0.45 else stop.value.result.steps)
    train(out=tmp_path, resume=True)
    assert best_steps(tmp_path) < 1500 and find_checkpoint(tmp_path, "best").figures


def test_a_kill_before_the_last_choice_leaves_it_to_resuming(tmp_path, monkeypatch):
    choose = run_module.choose_best
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(run_module, "choose_best", lambda *it: exit() if it[3] else choose(*it))
        tiny_run(tmp_path, steps=600)
    assert best_steps(tmp_path) < find_checkpoint(tmp_path).steps
    assert train(out=tmp_path, resume=True).steps == best_steps(tmp_path)


def test_a_better_figure_against_greedy_is_not_enough(tmp_path):
    steps = tiny_run(tmp_path, steps=600).steps
    first = list_checkpoints(tmp_path)[0]
    lucky = dataclasses.replace(first, figures={"margin": golf_env.Estimate(99, 1)})
    lucky.write(weights=find_checkpoint(tmp_path).read("weights"))
    RunFolder(tmp_path).best.unlink()
    train(out=tmp_path, resume=True)
    assert best_steps(tmp_path) == steps


def test_a_finished_run_keeps_the_best_that_it_has(tmp_path):
    folder = RunFolder(shutil.copytree(FIXTURES / "run-v1", tmp_path / "run"))
    train(out=folder, resume=True)
    shutil.copy(first := folder.snapshots()[0], folder.best)
    train(out=folder, resume=True)
    assert folder.best.read_bytes() == first.read_bytes()


@pytest.mark.parametrize("eval_games", [1, 0])
def test_on_a_self_play_task_it_is_the_least_exploitable(tmp_path, monkeypatch, eval_games):
    figures = iter([0.3, 0.1, 0.2])
    monkeypatch.setattr(suite.SelfPlayTask, "exploitability", lambda *_: next(figures))
    settings = {"steps": 768, "evaluations": 3, "eval_games": eval_games, "final_games": 0}
    train(task="bluff", algo="ppo", params={"games": 16, "rollout": 8, "hidden": 8}, out=tmp_path, **settings)
    assert best_steps(tmp_path) == list_checkpoints(tmp_path)[1].steps
