"""Training from Python: budgets, results that print and that stand for agents, and errors."""

import pydoc
import re

import pytest
import torch

import golf_env
import golf_training
from golf_env import InputError
from golf_training import plot_curve, read_metrics, train
from golf_training.algorithms import LEARNERS
from golf_training.runs.config import resolve
from golf_training.runs.run import Run
from tests.support.runs import TINY, tiny_run, weights, without_export  # noqa: F401

pytestmark = pytest.mark.usefixtures("without_export")


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Run, "publish", lambda it: None)
        return tiny_run(tmp_path_factory.mktemp("run"))


@pytest.mark.parametrize("algo", ["td", "ppo", "dqn", "sb3-ppo"])
def test_a_small_budget_is_kept(tmp_path, algo):
    cheap = {"params": {"hidden": 8, "minibatch": 64}, "final_games": 0, "out": tmp_path}
    run = train(rules="mini", algo=algo, steps=10_000, evaluations=2, **cheap)
    assert 10_000 <= run.steps < 11_000
    half, whole = run.checkpoints()
    assert 5000 <= half.steps < 6000 and half.margin and whole.margin
    assert 0 < half.seconds < whole.seconds == run.seconds


def test_only_a_small_budget_changes_the_number_of_games():
    assert resolve({"steps": 1e6}).params == resolve({"seconds": 1}).params
    assert resolve({"steps": 100, "params": {"games": 256}}).params["games"] == 256
    assert resolve({"steps": 1000, "rules": "skip-bo"}).params["games"] == 1


@pytest.mark.parametrize("algo", LEARNERS)
@pytest.mark.parametrize("problem", [{"rules": "mini"}, {"task": "recall"}], ids=["rules", "task"])
def test_any_number_of_games_gets_the_same_budget(tmp_path, algo, problem):
    if algo == "td" and "task" in problem:
        with pytest.raises(InputError, match="a task does not show"):
            train(algo=algo, out=tmp_path, **problem)
        return
    cheap = {"algo": algo, "steps": 5000, "evaluations": 0, "final_games": 0, **problem}
    for games in (64, 125):
        run = train(out=tmp_path / str(games), params={"games": games}, **cheap)
        assert 4750 <= run.steps <= (5000 if "task" in problem else 5250) and run.seconds > 0


def test_results_print_as_tables(result):
    checkpoints = result.checkpoints()
    assert re.search(rf"steps +{result.steps:,}\n", repr(result))
    assert len(repr(checkpoints).splitlines()) == len(repr(result.metrics()).splitlines()) == 2 + 3
    assert str(checkpoints[0].margin) in repr(checkpoints[0]) and str(checkpoints[0].path) in repr(
        checkpoints[0]
    )
    assert f"<td>{result.steps:,}</td>" in result._repr_html_()


def test_the_metrics_and_the_curve_are_a_call_away(result, tmp_path):
    expected = [(found.steps, found.margin.mean) for found in result.checkpoints()]
    assert result.metrics() == read_metrics(result) == read_metrics(str(result.folder))
    assert list(zip(*result.metrics().series("margin"), strict=True)) == expected
    curve = result.curve()
    assert list(map(tuple, curve.axes[0].lines[-1].get_xydata())) == expected
    assert curve._repr_png_().startswith(b"\x89PNG")
    for read in (read_metrics, plot_curve):
        with pytest.raises(InputError, match="not a run folder"):
            read(tmp_path)


def test_a_result_or_a_checkpoint_serves_as_a_start_and_as_an_opponent(result, tmp_path):
    first, still = result.checkpoints()[0], TINY | {"learning_rate": 0}
    for name, source, opponents in (("a", result, first), ("b", first, ["league", result])):
        run = tiny_run(tmp_path / name, init=source, opponents=opponents, steps=600, params=still)
        assert torch.equal(weights(run), weights(source))
        assert train(out=run, resume=True).steps == run.steps


def test_options_of_the_rules_go_by_name():
    config = resolve({"rules": "six-card", "players": 3, "holes": 2, "Max-Turns": 9})
    assert config.rules == golf_env.load_rules("six-card", players=3, holes=2, max_turns=9)


@pytest.mark.parametrize(
    ("typed", "widths"), [(64, [64]), ("64", [64]), ("64, 32", [64, 32]), ((8, 4), [8, 4])]
)
def test_layer_widths_as_people_type_them(typed, widths):
    assert resolve({"params": {"hidden": typed}}).params["hidden"] == widths


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"hidden": 64}, "params={'hidden': 64}"),
        ({"params": {"steps": 64}}, "Give it as steps="),
        ({"params": {"hidden": 0}}, "hidden.0 must"),
        ({"hole": 2}, "Did you mean 'holes'"),
        ({"resume": True}, "resume=True needs out="),
        ({"algo": "td", "rules": "skip-bo"}, "algo='ppo'"),
    ],
)
def test_errors_speak_of_arguments(tmp_path, monkeypatch, settings, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=re.escape(message)):
        train(**settings)


def test_dir_and_help_show_what_is_on_offer():
    assert dir(golf_training) == sorted(golf_training.__all__)
    assert "train(config" in pydoc.render_doc(golf_training, renderer=pydoc.plaintext)
