"""Whatever has happened to a run folder, resuming loses none of its work."""

import shutil
import signal

import numpy as np
import pytest
import torch

from golf_env import InputError, load_rules
from golf_env.agents.base import GreedyAgent
from golf_env.agents.champions import champion_path
from golf_env.games import engine_for
from golf_training import Checkpoint, Interrupted, find_checkpoint, list_checkpoints, read_metrics, train
from golf_training.runs.folder import RunFolder
from golf_training.runs.run import Run
from tests.support import FIXTURES
from tests.support.runs import stop_at, tiny_run, weights, without_export  # noqa: F401

pytestmark = pytest.mark.usefixtures("without_export")

MINI = load_rules("mini")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A finished run, with a copy of the `latest` that it had halfway."""
    folder = RunFolder(tmp_path_factory.mktemp("finished"))
    backup = stop_at(0.5, lambda: shutil.copy(folder.latest, folder.path / "backup"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Run, "publish", lambda it: folder.agent.write_text("the finished agent"))
        tiny_run(folder.path, report=backup)
    return folder


@pytest.fixture
def run(finished, tmp_path):
    return RunFolder(shutil.copytree(finished.path, tmp_path / "run"))


def truncate(path):
    path.write_bytes(path.read_bytes()[:-100])


def margins(run):
    return [(found.steps, found.margin) for found in list_checkpoints(run)]


@pytest.mark.parametrize("with_snapshots", [True, False])
def test_an_older_latest_sets_the_later_work_aside(run, finished, with_snapshots):
    later = run.snapshots()[1:]
    if not with_snapshots:
        for path in (*later, run.best):
            path.unlink()
    before = {path.name: path.read_bytes() for path in (run.agent, run.metrics, *later) if path.exists()}
    shutil.copy(run.path / "backup", run.latest)
    with pytest.warns(UserWarning, match=r"goes back to step.*superseded"):
        train(out=run.path, resume=True)
    assert {name: (run.path / "superseded/1" / name).read_bytes() for name in before} == before
    assert margins(run) == margins(finished)
    assert find_checkpoint(run, "best").steps == find_checkpoint(finished, "best").steps


def test_the_best_weights_outlive_their_snapshot(run, finished):
    for path in run.snapshots():
        path.unlink()
    train(out=run.path, resume=True)
    assert run.best.read_bytes() == finished.best.read_bytes()
    assert not (run.path / "superseded").exists()


@pytest.mark.parametrize("which", ["snapshot", "best"])
def test_a_damaged_old_checkpoint_is_no_obstacle(run, finished, which):
    best = find_checkpoint(finished, "best").steps
    damaged = run.best if which == "best" else next(it for it in run.snapshots() if it != run.snapshot(best))
    truncate(damaged)
    with pytest.warns(UserWarning, match=f"{damaged.name} is not a usable checkpoint"):
        assert train(out=run.path, resume=True).steps == find_checkpoint(finished).steps
        assert {found.path for found in list_checkpoints(run)} >= set(run.snapshots()) - {damaged}
    assert find_checkpoint(run, "best").steps == best and damaged.exists()


@pytest.mark.parametrize("spoil", [truncate, lambda path: path.unlink()])
def test_without_a_whole_latest_the_good_snapshots_are_named(run, spoil):
    first, second, third = run.snapshots()
    truncate(third)
    spoil(run.latest)
    with pytest.raises(InputError, match=rf"whole: {first.name}, {second.name}\..*init=.*{second.name}"):
        train(out=run.path, resume=True)


def interrupt_greedy(monkeypatch, when):
    """Ctrl-C at greedy's first move with `when` true. Returns the list of its moves from then on."""
    moves, act = [], GreedyAgent.act_batch

    def act_batch(agent, positions):
        if when():
            moves.append(len(positions))
            if len(moves) == 1:
                signal.raise_signal(signal.SIGINT)
        return act(agent, positions)

    monkeypatch.setattr(GreedyAgent, "act_batch", act_batch)
    return moves


@pytest.mark.parametrize("evaluations_done", [0, 2])  # the third comes when the budget is spent
def test_ctrl_c_cuts_an_evaluation_short_and_resuming_repeats_it(
    finished, tmp_path, monkeypatch, evaluations_done
):
    with monkeypatch.context() as patch, pytest.raises(Interrupted, match="resume=True") as stop:
        moves = interrupt_greedy(patch, lambda: len(RunFolder(tmp_path).snapshots()) == evaluations_done)
        tiny_run(tmp_path)
    assert len(moves) == 1
    assert (
        stop.value.result.steps == find_checkpoint(tmp_path).steps == margins(finished)[evaluations_done][0]
    )
    train(out=tmp_path, resume=True)
    assert torch.equal(weights(tmp_path), weights(finished)) and margins(tmp_path) == margins(finished)
    assert read_metrics(tmp_path).series("margin") == read_metrics(finished).series("margin")


def test_ctrl_c_cuts_the_closing_evaluation_short(tmp_path, monkeypatch):
    monkeypatch.setattr(Run, "publish", lambda it: shutil.copy(champion_path(MINI), it.folder.agent))
    moves = interrupt_greedy(monkeypatch, lambda: True)
    with pytest.raises(Interrupted) as stop:
        tiny_run(tmp_path, steps=300, evaluations=0, final_games=100)
    assert len(moves) == 1 and stop.value.result.steps >= 300 and stop.value.result.evaluation is None


def test_a_run_of_the_first_release_resumes(tmp_path):
    run = shutil.copytree(FIXTURES / "run-v1", tmp_path / "run")
    before, rows = margins(run), read_metrics(run)
    assert 200 <= before[-1][0] < 400
    assert train(out=run, resume=True, rules="mini").steps >= 400
    assert margins(run)[: len(before)] == before and len(margins(run)) == 4
    assert read_metrics(run)[: len(rows)] == rows


@pytest.mark.parametrize("version", [1, 2])
def test_a_replay_of_each_format_resumes(tmp_path, version):
    stored, folder = Checkpoint.open(FIXTURES / f"checkpoint-dqn-v{version}.safetensors"), RunFolder(tmp_path)
    folder.describe(stored.config)
    folder.checkpoints.mkdir(exist_ok=True)
    shutil.copy(stored, folder.latest)
    saved, replay = (
        stored.read("training")["learner"]["replay"],
        Run(stored.config, folder).trainee.learner.replay,
    )
    fields = engine_for(MINI).fields(replay.states)
    assert len(replay) and np.array_equal(fields["player"], saved["players"])
    assert fields["last_turns"].any() == (version == 2)
    assert train(out=tmp_path, resume=True).steps == 128 > stored.steps
