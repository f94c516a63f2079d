"""`scaled` is `general` under usual rules, and grows in step with the points under others."""

import numpy as np
import pytest

from golf_env import BatchEnv, load_rules, presets
from golf_env.games.golf.core.state import DRAW, KNOCK, NOBODY
from golf_env.games.golf.encodings.general import PER_MOVE, PER_NOW, STANDING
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
        for name, numbers in low.items():  # a tie is half a point at any stakes, which shifts the risk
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


@pytest.mark.parametrize(
    ("options", "idle"),
    [
        ({"place_face_up": False}, {"out_bonus": -99, "out_penalty": 7, "out_double": True}),
        ({"max_turns": 3}, {"out_bonus": -99, "out_penalty": 7, "out_tie": "loses"}),
        ({"columns": 1, "opening_flips": 0}, {"block_bonus": -99, "set_bonus": [-99]}),
    ],
)
def test_points_that_nobody_can_get_change_nothing(options, idle):
    plain = load_rules("six-card", **options)
    for (_, own), (_, other) in zip(parts_along(plain), parts_along(load_rules(plain, **idle)), strict=True):
        for name, numbers in own.items():
            np.testing.assert_allclose(other[name], numbers, atol=1e-5)


def test_a_move_that_the_limit_makes_the_last_pays_for_going_out_only_if_it_does():
    plain, paid = load_rules("four-card", max_turns=2), set()
    along = zip(parts_along(plain), parts_along(load_rules(plain, out_bonus=-5)), strict=True)
    for (batch, own), (_, other) in along:
        last = (batch.field("turn") == 3) & (batch.field("went_out") == NOBODY) & (batch.field("phase") == 1)
        bonus = (other["moves"] - own["moves"])[last, :, STANDING.final_lead] * 10
        np.testing.assert_allclose(bonus[:, KNOCK], 5, atol=1e-4)
        np.testing.assert_allclose(np.delete(bonus, KNOCK, axis=1), 0, atol=1e-4)
        paid |= {*np.flatnonzero(last)}
    assert len(paid) == 4


@pytest.mark.parametrize(
    ("options", "card", "turn"),
    [
        ({"replace": "any"}, False, False),
        ({"replace": "face-down", "flip_after_discard": "optional"}, True, False),
        ({"replace": "face-down", "flip_after_discard": "always"}, True, True),
    ],
)
def test_a_draw_shows_the_price_of_going_out_where_the_turn_leads_there(options, card, turn):
    along = parts_along(load_rules("six-card", opening_flips=5, out_bonus=9, **options))
    parts = next(parts for batch, parts in along if batch.field("phase").all())
    draw = parts["moves"][:, DRAW, PER_MOVE:]
    assert draw[:, ADDED.price_of_a_card] == pytest.approx([0.9 * card] * 4)
    assert draw[:, ADDED.price_of_a_turn] == pytest.approx([0.9 * turn] * 4)


def test_one_rank_with_large_bonuses_gives_no_huge_number():
    rules = load_rules(deck={"K": 80}, columns=6, cancel="any-pair", set_bonus=[-90, -180], block_bonus=-99)

    def largest(encoding):
        return max(np.abs(it["now"] / it["now"][:, :1]).max() for _, it in parts_along(rules, encoding))

    assert largest("scaled") < 16 < 100 < largest("general")


def test_the_last_word_is_a_move_after_which_the_limit_allows_no_turn():
    seen = set()
    for batch, parts in parts_along(load_rules(players=3, max_turns=2, opening_flips=0)):
        for turn, rows in zip(batch.field("turn"), parts["moves"], strict=True):
            after_a_replacement = rows[4, PER_MOVE:]
            assert after_a_replacement[ADDED.last_word] == (turn >= 3)
            seen.add(int(turn))
    assert seen == set(range(6))
