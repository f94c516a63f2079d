"""`scaled` is `general` under usual rules, and grows in step with the points under others."""

import numpy as np
import pytest

from golf_env import BatchEnv, load_rules, presets
from golf_env.games.golf.encodings.general import PER_MOVE, PER_NOW
from golf_env.games.golf.encodings.scaled import ADDED


def parts_along(rules, encoding="scaled", steps=60):
    """With moves that do not depend on the points."""
    batch, random = BatchEnv(rules, 4, seed=0, encoding=encoding), np.random.default_rng(0)
    out = batch.reset()
    for _ in range(steps):
        yield batch, batch.layout.split(out.observation)
        out = batch.step((random.random(out.action_mask.shape) * out.action_mask).argmax(axis=1))


@pytest.mark.parametrize("preset", sorted(set(presets()) - {"skip-bo", "mini", "bluff"}))
def test_in_a_preset_it_begins_as_general_does(preset):
    for (_, own), (_, general) in zip(parts_along(preset), parts_along(preset, "general"), strict=True):
        for name, numbers in general.items():
            assert (own[name][..., : numbers.shape[-1]] == numbers).all()


def test_points_four_times_as_large_give_numbers_four_times_as_large():
    def stakes(times):
        points = {rank: worth * times for rank, worth in load_rules().card_points.items()}
        bonuses = {"out_bonus": -3 * times, "block_bonus": -10 * times, "block_penalty": 4 * times}
        return load_rules(players=3, points=points, set_bonus=[-5 * times], place_face_up=False, **bonuses)

    for (_, low), (_, high) in zip(parts_along(stakes(8)), parts_along(stakes(32)), strict=True):
        assert (low["now"][:, 0] > 4).all()
        for (
            name,
            numbers,
        ) in low.items():  # a tie is half a point at any stakes, which moves the risk a little
            np.testing.assert_allclose(high[name] / 4, numbers, atol=0.02 * low["now"][0, 0])


@pytest.mark.parametrize(
    ("preset", "options", "can"),
    [
        ("six-card", {}, True),
        ("six-card", {"place_face_up": False}, False),  # nothing ever turns a card up
        ("six-card", {"place_face_up": False, "flip_turn": True}, True),
        ("nine-card", {"max_turns": 6, "opening_flips": 3}, True),
        ("nine-card", {"max_turns": 5, "opening_flips": 3}, False),
    ],
)
def test_it_shows_whether_a_bonus_for_going_out_can_be_had(preset, options, can):
    ((_, parts),) = parts_along(load_rules(preset, out_bonus=-14, **options), steps=1)
    rows = parts["moves"][parts["moves"][..., 0] != 0][:, PER_MOVE:]
    for added in (parts["now"][:, PER_NOW:], rows):
        assert (added[:, ADDED.can_go_out] == can - 1).all()
        assert (added[:, ADDED.own_price] < 0).all() == can


def test_the_last_word_is_a_move_after_which_the_limit_allows_no_turn():
    seen = set()
    for batch, parts in parts_along(load_rules(players=3, max_turns=2, opening_flips=0)):
        for turn, rows in zip(batch.field("turn"), parts["moves"], strict=True):
            after_a_replacement = rows[4, PER_MOVE:]
            assert after_a_replacement[ADDED.last_word] == (turn >= 3)
            seen.add(int(turn))
    assert seen == set(range(6))
