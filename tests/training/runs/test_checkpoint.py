"""The checkpoint format."""

import json

import numpy as np
import pytest
import safetensors.numpy
import torch

from golf_env import InputError
from golf_env.evaluation.statistics import Estimate
from golf_training import Checkpoint
from golf_training.runs.config import resolve
from tests.support import FIXTURES

FIXTURE = FIXTURES / "checkpoint-v1.safetensors"
STATE = {
    "tensors": {0: torch.arange(6.0).reshape(2, 3).T, 1: torch.tensor(2.5)},
    "arrays": [np.array([2**63], np.uint64), np.zeros((0, 2), bool), np.float32(0.1)],
    "plain": (None, True, 2**100, 0.1, "text", {"$tensor": "only a key"}),
}


def test_nested_state_comes_back_as_it_was(tmp_path):
    written = Checkpoint(tmp_path / "a", 12, 0.5, resolve(), {"margin": Estimate(1.5, float("inf"))})
    written.write(training=STATE)
    assert Checkpoint.open(tmp_path / "a") == written
    assert repr(written.read("training")) == repr(STATE)


def test_the_first_format_is_still_read():
    checkpoint = Checkpoint.open(FIXTURE)
    assert (checkpoint.steps, checkpoint.seconds, checkpoint.margin) == (12, 0.5, Estimate(1.5, 0.25))
    assert (checkpoint.config.algo, checkpoint.config.steps) == ("ppo", 100)
    assert repr(checkpoint.read("training")) == repr(STATE)


def with_header(**changes):
    with safetensors.safe_open(FIXTURE, "numpy") as file:
        header = json.loads(file.metadata()["golf_env.checkpoint"]) | changes
    return safetensors.numpy.save({}, {"golf_env.checkpoint": json.dumps(header)})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"", "damaged"),
        (lambda: FIXTURE.read_bytes()[:-1], "damaged"),
        (lambda: safetensors.numpy.save({"weight": np.zeros(1)}), "not from golf-env"),
        (lambda: with_header(format=4), "newer version"),
        (lambda: with_header(steps="many"), "damaged"),
        (lambda: with_header(config={"algo": "alphazero"}), "Unknown algorithm"),
        (lambda: with_header(parts={"weights": {"a": {"$tensor": "absent"}}}), "damaged"),
        (lambda: with_header(parts={"weights": {}}), "damaged"),
        (lambda: with_header(config={"Rules": "other.toml"}), "settings are damaged"),
    ],
)
def test_a_bad_file_gets_one_message(tmp_path, content, message):
    (tmp_path / "bad").write_bytes(content())
    with pytest.raises(InputError, match=f"bad is not a usable checkpoint.*{message}"):
        Checkpoint.open(tmp_path / "bad").load_agent()


def test_the_file_that_a_run_started_from_is_not_opened(tmp_path):
    (tmp_path / "a").write_bytes(with_header(config={"algo": "td", "init": "absent.onnx"}))
    assert Checkpoint.open(tmp_path / "a").config.init == "absent.onnx"
