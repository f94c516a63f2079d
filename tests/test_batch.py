"""What a batch and its positions refuse, and what they keep from an agent."""

from typing import Any

import numpy as np
import pytest

import golf_env

RULES = golf_env.load_rules("nine-card")
DRAW, KNOCK = 0, 3


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ([0, 0], "shape"),
        ([0, 0, 0, 0], "shape"),
        ([[0], [0], [0]], "shape"),
        (0, "shape"),
        ([0.0, 0.0, 0.0], "integer"),
        ([True, False, True], "integer"),
        (["0", "0", "0"], "integer"),
        ([0, 0, KNOCK], "3"),
        ([0, 0, -1], "-1"),
        ([0, 0, 22], "22"),
        ([0, 0, 2**32], str(2**32)),
    ],
    ids=str,
)
def test_bad_batch_of_actions(actions: Any, cause: str) -> None:
    batch, fresh = golf_env.BatchEnv(RULES, 3, seed=0), golf_env.BatchEnv(RULES, 3, seed=0)
    batch.reset()
    fresh.reset()
    with pytest.raises(ValueError, match=cause):
        batch.step(np.array(actions))
    assert [batch.view(i, 0) for i in range(3)] == [fresh.view(i, 0) for i in range(3)]
    draws = np.full(3, DRAW)
    assert np.array_equal(batch.step(draws).observation, fresh.step(draws).observation)


def test_bad_batch_setup() -> None:
    with pytest.raises(ValueError, match="0"):
        golf_env.BatchEnv(RULES, 0)
    batch = golf_env.BatchEnv(RULES, 3)
    batch.reset()
    before = batch.view(0, 0)
    with pytest.raises(ValueError, match="seed"):
        batch.reset(seeds=[1, 2])
    with pytest.raises(ValueError, match="3"):
        batch.view(3, 0)
    assert batch.view(0, 0) == before


def test_a_waiting_seat_learns_nothing_of_the_movers_hand():
    positions = golf_env.BatchEnv("skip-bo", 2, seed=0).positions([0, 1], seats=[0, 1])
    assert positions.action_masks().any(axis=1).tolist() == [True, False]
    for choose in (positions.greedy_actions, lambda: positions.random_actions(0)):
        with pytest.raises(golf_env.InputError, match="Seat 1 has no move"):
            choose()


def test_an_agent_cannot_change_whose_cards_it_sees():
    positions = golf_env.BatchEnv("four-card", 2, seed=0).positions(seats=[0, 0])
    before = positions.views()
    positions.seats[:] = 1
    assert positions.views() == before


def test_positions_refuse_a_bad_seed_or_index():
    positions = golf_env.BatchEnv("mini", 2, seed=0).positions()
    with pytest.raises(golf_env.InputError, match="seed"):
        positions.random_actions(-1)
    with pytest.raises(golf_env.InputError, match="flat"):
        positions[np.array([[0, 1]])]
