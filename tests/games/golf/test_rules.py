"""The engine against the plain-Python reference, step for step."""

import random
from collections import Counter
from functools import cache
from typing import Any

import pytest

import golf_env
from tests.reference import golf as reference
from tests.reference import skipbo
from tests.reference.golf_mixes import random_options

MIXES = range(84)


def assert_same(game: golf_env.Game, model: reference.Game) -> None:
    assert game.over == model.over
    assert game.legal_actions() == model.legal_actions()
    assert [list(scores) for scores in game.holes] == model.holes
    assert [[list(grid) for grid in grids] for grids in game.revealed] == model.revealed
    assert list(game.totals) == model.totals
    assert len(game.shuffles) == model.shuffles_used
    assert model.over or game.player == model.player
    for seat in model.seats:
        view, expected = game.view(seat), model.view(seat)
        if model.over:
            del expected["player"]  # the rules name nobody to act
        assert {name: getattr(view, name) for name in expected} == expected
        from_before = [card for card in model.unknown_cards(seat) if card.origin[0] < model.shuffles_used - 1]
        assert sorted(view.outlasted_ranks) == sorted(card.rank for card in from_before)


def lockstep(preset: str, options: dict[str, Any], seed: int, greedy_share: float) -> Counter[str]:
    """Play one game in both, mixing greedy and random moves, and return what happened in it."""
    rules, model_rules = golf_env.load_rules(preset, **options), reference.load_rules(preset, **options)
    assert dict(rules.pack) == dict(model_rules.pack)
    assert dict(rules.card_points) == model_rules.card_points
    game = golf_env.Game(rules, seed=seed)
    model = reference.Game(model_rules, lambda number: game.shuffles[number])
    greedy = golf_env.load_agent("greedy", rules)
    rng = random.Random(seed)
    assert_same(game, model)
    while not model.over:
        action = reference.greedy(model_rules, model.view(model.player))
        assert greedy.act(game.view(game.player)) == action, game.view(game.player)
        model.events["greedy knock"] += action == reference.KNOCK
        if rng.random() >= greedy_share:
            action = rng.choice(model.legal_actions())
        game.step(action)
        model.step(action)
        assert_same(game, model)
    return model.events


@cache
def play_mix(seed: int) -> Counter[str]:
    return lockstep("nine-card", random_options(seed), seed, greedy_share=[0.0, 0.5, 0.9][seed // 3 % 3])


def test_the_references_cover_every_preset() -> None:
    assert {*reference.PRESETS, *skipbo.PRESETS} == set(golf_env.presets())


@pytest.mark.parametrize("preset", reference.PRESETS)
def test_preset_options(preset: str) -> None:
    options = golf_env.load_rules(preset).to_dict()
    assert {name: options[name] for name in reference.PRESETS[preset]} == reference.PRESETS[preset]


@pytest.mark.parametrize("preset", reference.PRESETS)
def test_preset_in_lockstep(preset: str) -> None:
    lockstep(preset, {}, seed=0, greedy_share=0.8)
    lockstep(preset, {"players": 3, "holes": 2}, seed=1, greedy_share=0.0)
    lockstep(preset, {"players": 5 if preset == "bluff" else 8, "holes": 1}, seed=2, greedy_share=1.0)


@pytest.mark.parametrize("seed", MIXES)
def test_random_mix_in_lockstep(seed: int) -> None:
    play_mix(seed)


@pytest.mark.parametrize(
    "event",
    [
        "went out",
        "reshuffle",
        "empty stock",
        "empty stock in the final turns",
        "turn limit",
        "turn limit in the final turns",
        "knock",
        "greedy knock",
        "block",
        "set",
        "flip turn",
        "scored for going out",
        "lead tie",
        "lead tie not won by the lowest seat",
    ],
)
def test_the_mixes_reach(event: str) -> None:
    assert any(play_mix(seed)[event] for seed in MIXES)


def test_greedy_with_no_card_unseen() -> None:
    """Holding the last stock card, with every grid card known, it still improves its grid."""
    options: dict[str, Any] = {"rows": 1, "columns": 1, "deck": {"K": 1, "4": 1, "9": 1, "Q": 1}}
    rules = golf_env.load_rules("four-card", **options)
    game = golf_env.Game(rules, seed=0, deck=["4", "Q", "9", "K"])
    for action in (reference.TAKE, reference.REPLACE, reference.DRAW):
        game.step(action)
    view = game.view(1)
    assert (view.grids, view.discards, view.held, view.stock_size) == ((("9",), ("Q",)), ("4",), "K", 0)
    assert golf_env.load_agent("greedy", rules).act(view) == reference.REPLACE


def test_a_stacked_deck_starts_the_first_deal_only() -> None:
    rules = golf_env.load_rules("six-card", holes=2, max_turns=1)
    top = ["K", "5", "K", "A"]
    stacked, plain = golf_env.Game(rules, seed=3, deck=top), golf_env.Game(rules, seed=3)
    assert list(stacked.shuffles[0][:4]) == top
    assert Counter(stacked.shuffles[0]) == dict(rules.pack)
    assert stacked.shuffles[0] == golf_env.Game(rules, seed=3, deck=top).shuffles[0]
    assert stacked.shuffles[0] != golf_env.Game(rules, seed=4, deck=top).shuffles[0]
    for game in (stacked, plain):
        while not game.over:
            game.step(game.legal_actions()[0])
    assert stacked.shuffles[1] == plain.shuffles[1]


def test_a_resampled_game_holds_the_whole_pack() -> None:
    rules = golf_env.load_rules("four-card", holes=1, empty_stock="end-hole", deck={"K": 6, "4": 6, "9": 6})
    game = golf_env.Game(rules, seed=0)
    for action in (reference.TAKE, reference.REPLACE, reference.DRAW, reference.REPLACE, reference.DRAW):
        game.step(action)
    for seed in range(20):
        twin = game.resample(seed % 2, seed)
        while not twin.over:
            twin.step(twin.legal_actions()[0])  # draw and discard until the stock is gone
        grids = [card for grid in twin.revealed[0] for card in grid]
        assert Counter([*grids, *twin.view(0).discards]) == dict(rules.pack)
