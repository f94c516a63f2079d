"""Trained responses, and training on from an agent file."""

from pathlib import Path

import numpy as np
import pytest

import golf_training
from golf_env import BatchEnv, InputError, exploit, load_agent, load_rules
from tests.support.cli import golf, golf_json
from tests.support.runs import without_export  # noqa: F401

BLUFF_TD = Path(__file__).with_name("bluff-td.onnx")  # golf train --rules bluff --steps 1000000
SHORT = load_rules("mini", max_turns=3)
ONE_COLUMN = ["--rules", "mini", "--set", "columns=1", "--set", "max_turns=2"]


@pytest.mark.usefixtures("without_export")
def test_training_starts_from_the_weights_in_an_agent_file(tmp_path):
    settings = {"rules": "mini", "init": "Champion", "steps": 1, "evaluations": 0, "final_games": 0}
    golf_training.train(settings, out=tmp_path, params={"learning_rate": 0, "games": 16})
    positions = BatchEnv("mini", 64, seed=0).positions()
    started = golf_training.find_checkpoint(tmp_path).load_agent()
    np.testing.assert_allclose(
        started.scores(positions), load_agent("champion", "mini").scores(positions), atol=1e-3
    )
    with pytest.raises(InputError, match="another shape"):
        golf_training.train(settings, out=tmp_path / "narrow", params={"hidden": [8]})
    with pytest.raises(InputError, match="td takes its own"):
        golf_training.train(settings, out=tmp_path / "ppo", algo="ppo")
    with pytest.raises(InputError, match="does not exist"):
        golf_training.train(settings, init=tmp_path / "lost.onnx")


@pytest.mark.filterwarnings("ignore:.*trained on other rules")
def test_a_trained_response_finds_most_of_what_the_exact_one_wins():
    exact = exploit("greedy", SHORT).exploitability
    result = exploit(load_agent("greedy", SHORT), SHORT, method="trained", steps=500_000, games=8000)
    low, high = result.interval
    assert not result.exact and result.response.started_from == "champion"
    assert result.response.improved and result.exploitability > 0.8 * exact
    assert low < exact and high - low < 0.3


def test_a_response_finds_the_weakness_that_fine_tuning_misses():
    result = exploit(BLUFF_TD, method="trained", steps=600_000, games=8000)
    exact = exploit(BLUFF_TD).exploitability
    assert 0.5 * exact < result.interval[0] < exact
    assert result.response.started_from is None and result.response.improved
    assert result.response.steps == pytest.approx(600_000, rel=0.05)


def test_the_command_labels_a_lower_bound_and_can_keep_the_run(tmp_path):
    arguments = ["exploit", "random", *ONE_COLUMN, "--method", "trained", "--steps", 20_000]
    report = golf_json(*arguments, "--out", tmp_path)
    low, high = report["exploitability_ci"]
    assert report["exact"] is False and report["started_from"] == "champion"
    assert report["games"] == 36_000
    assert 0 < low < report["exploitability"] < high
    assert low < golf_json("exploit", "random", *ONE_COLUMN)["exploitability"]
    reshuffled = ["--set", "empty_stock=reshuffle", "--set", "max_turns=9"]
    text = golf("exploit", tmp_path, *ONE_COLUMN, *reshuffled, "--steps", 400, "--games", 100).out
    assert "lower bound" in text and "reshuffle" in text
    assert any(origin in text for origin in (f"from {tmp_path}", "from champion", "champion, as"))
