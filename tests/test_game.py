"""What `Game` refuses, and that a refusal changes nothing."""

import copy
from typing import Any

import numpy as np
import pytest

import golf_env

RULES = golf_env.load_rules("nine-card")
DRAW, KNOCK = 0, 3


def test_unknown_names() -> None:
    with pytest.raises(ValueError, match="ten-card"):
        golf_env.load_rules("ten-card")
    with pytest.raises(ValueError, match="gready"):
        golf_env.load_agent("gready", RULES)
    with pytest.raises(ValueError, match="pixels"):
        golf_env.Game(RULES, seed=0, encoding="pixels")
    with pytest.raises(ValueError, match="pixels"):
        golf_env.Game(RULES, seed=0).observe(0, encoding="pixels")
    with pytest.raises(ValueError, match="fame"):
        golf_env.BatchEnv(RULES, 2, reward="fame")


@pytest.mark.parametrize(("deck", "cause"), [(["K", "Z"], "Z"), (["S"], "S"), (["X"] * 3, "X")])
def test_bad_stacked_deck(deck: list[str], cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        golf_env.Game(RULES, seed=0, deck=deck)


def test_bad_shuffles() -> None:
    with pytest.raises(ValueError, match="Shuffle 1"):
        golf_env.Game(RULES, shuffles=[("K",) * 54])


@pytest.mark.parametrize("action", [KNOCK, 2, 4, -1, 22, 2**32, 2**70], ids=str)
def test_illegal_action(action: int) -> None:
    game = golf_env.Game(RULES, seed=0)
    with pytest.raises(golf_env.IllegalAction, match=str(action)):
        game.step(action)
    assert_untouched(game)


@pytest.mark.parametrize("action", [0.0, 0.5, True, np.True_, np.float32(1), "0", None, [0]], ids=repr)
def test_non_integer_action(action: Any) -> None:
    game = golf_env.Game(RULES, seed=0)
    with pytest.raises(ValueError, match="integer"):
        game.step(action)
    assert_untouched(game)


def assert_untouched(game: golf_env.Game) -> None:
    fresh = golf_env.Game(RULES, seed=0)
    assert game.view(0) == fresh.view(0)
    for each in (game, fresh):
        each.step(np.int64(DRAW))
    assert game.view(0) == fresh.view(0)


def test_a_step_after_the_end() -> None:
    game = golf_env.Game(golf_env.load_rules("mini"), seed=0)
    while not game.over:
        game.step(game.legal_actions()[0])
    before = copy.deepcopy((game.view(0), game.holes))
    with pytest.raises(golf_env.IllegalAction, match="over"):
        game.step(DRAW)
    assert (game.view(0), game.holes) == before


@pytest.mark.parametrize("seat", [-1, 2, 0.5, True, "north"], ids=repr)
def test_bad_seat(seat: Any) -> None:
    game, batch = golf_env.Game(RULES, seed=0), golf_env.BatchEnv(RULES, 2)
    batch.reset()
    for call in (
        game.view,
        game.observe,
        game.render,
        lambda s: game.resample(s, 0),
        lambda s: batch.view(0, s),
    ):
        with pytest.raises(ValueError, match="seat"):
            call(seat)


def test_a_rendering_needs_a_name_for_each_seat():
    with pytest.raises(golf_env.InputError, match="2 names"):
        golf_env.Game("mini").render(0, ["Ann"])
