"""Rules that are refused, with a message that names the cause."""

import dataclasses
from pathlib import Path
from typing import Any

import pytest

import golf_env

RULES = golf_env.load_rules("nine-card")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"colums": 3}, "colums"),
        ({"players": 1}, "players"),
        ({"players": 9}, "players"),
        ({"players": 2.5}, "players"),
        ({"players": "two"}, "players"),
        ({"holes": 0}, "holes"),
        ({"holes": True}, "holes"),
        ({"rows": 0}, "rows"),
        ({"rows": 4}, "rows"),
        ({"columns": 7}, "columns"),
        ({"deck": "53"}, "53"),
        ({"deck": {}}, "deck"),
        ({"deck": {"K": 30, "Z": 30}}, "Z"),
        ({"deck": {"K": 30, "S": 30}}, "S"),
        ({"deck": {"K": 30, "4": -1}}, "deck"),
        ({"deck": {"K": 30.5}}, "deck"),
        ({"decks": 0}, "decks"),
        ({"players_per_deck": 0}, "players_per_deck"),
        ({"points": {"Z": 1}}, "Z"),
        ({"points": {"K": 0.5}}, "points"),
        ({"points": [1]}, "points"),
        ({"points": {"K": 10**30}}, "points"),
        ({"never_cancel": ["Z"]}, "Z"),
        ({"opening_flips": -1}, "opening_flips"),
        ({"opening_flips": 9}, "opening_flips"),
        ({"peek": "maybe"}, "peek"),
        ({"flip_after_discard": "sometimes"}, "flip_after_discard"),
        ({"cancel": "rows"}, "cancel"),
        ({"block_bonus": 1.5}, "block_bonus"),
        ({"block_penalty": 10**30}, "block_penalty"),
        ({"lead": "winner"}, "lead"),
        ({"empty_stock": "wait"}, "empty_stock"),
        ({"max_turns": 0}, "max_turns"),
        ({"players": 8, "decks": 1}, "stock"),
        ({"deck": {"K": 19}}, "stock"),
    ],
    ids=str,
)
def test_bad_rules(options: dict[str, Any], cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        golf_env.load_rules("nine-card", **options)


@pytest.mark.parametrize(
    "change", [{"rows": 4}, {"holes": 0}, {"cancel": "rows"}, {"max_turns": 2**40}], ids=str
)
def test_rules_made_by_replace_are_checked_before_a_kernel_sees_them(change: dict[str, Any]) -> None:
    with pytest.raises(golf_env.InputError, match=next(iter(change))):
        golf_env.Game(dataclasses.replace(RULES, **change))


def test_good_rules_made_by_replace_play() -> None:
    game = golf_env.Game(dataclasses.replace(RULES, points={"k": 3}))
    assert game.rules == golf_env.load_rules(points={"K": 3})


def test_one_stock_card_is_enough() -> None:
    assert golf_env.Game(golf_env.load_rules("nine-card", deck={"K": 20}), seed=0).view(0).stock_size == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('preset = "nine-card"\ncolums = 4', "colums"),
        ('preset = "ten-card"', "ten-card"),
        ('preset = "nine-card"\npoints = { Z = 1 }', "Z"),
        ("players = = 3", "house.toml"),
        (None, "house.toml"),
        (" \n", "house.toml is empty"),
        ("holes = 3\npreset = six-card", "line 2.*preset = six-card.*straight quotes"),
        ("preset = “six-card”", "straight quotes"),
        ('prest = "six-card"', "Did you mean 'preset'"),
        ('preset = "skip-bo"\ngame = "golf"', "for skip-bo"),
    ],
)
def test_bad_rule_file(tmp_path: Path, text: str | None, cause: str) -> None:
    path = tmp_path / "house.toml"
    if text is not None:
        path.write_text(text)
    with pytest.raises(ValueError, match=cause):
        golf_env.load_rules(str(path))
