"""Worked hands, and random grids scored by both statements of the rules."""

import json
import random
from pathlib import Path
from typing import Any

import pytest

import golf_env
from tests.reference import golf as reference
from tests.reference.golf_mixes import random_options

CASES = json.loads(Path(__file__).with_name("scoring.json").read_text())

HOUSE_RULES = [
    ("a full column cancels, a pair does not", {"cancel": "full-column"}, "5 6/5 6/5 2", 14),
    ("never_cancel in a full column", {"cancel": "full-column", "never_cancel": ["5"]}, "5/5/5", 15),
    ("one card is no full column", {"cancel": "full-column"}, "5 5 5", 15),
    ("a block that does not cancel", {"cancel": "none"}, "7 7/7 7", 18),
    ("six alike, upright, are one block", {}, "7 7/7 7/7 7", 4),
    ("blocks that share a column are one", {}, "7 7 K/7 7 7/K 7 7", -3),
    ("eight alike are two blocks", {}, "7 7 7 7/7 7 7 7", -20),
    ("points for a rank the deck lacks", {"deck": "52", "points": {"X": 9, "K": 3}}, "K A", 4),
    ("pairs anywhere leave an odd one", {"cancel": "any-pair"}, "5 9 5/9 5 2", 7),
    ("never_cancel among pairs", {"cancel": "any-pair", "never_cancel": ["X"]}, "X 3/3 X", -4),
    ("lines share a card", {"cancel": "full-line"}, "4 2 6/6 6 6/9 A 6", 16),
    ("a row of one card is no line", {"cancel": "full-line"}, "4/4/9", 17),
    ("a single row is a line", {"cancel": "full-line"}, "8 8 8", 0),
    ("a diagonal is not a plain line", {"cancel": "full-line"}, "A 2 8/3 8 4/8 5 6", 45),
    ("the rising diagonal", {"cancel": "full-line-diagonal"}, "A 2 8/3 8 4/8 5 6", 21),
    ("one cell has no diagonal", {"cancel": "full-line-diagonal"}, "8", 8),
    ("two sets, apart", {"set_bonus": [-7, -30]}, "3 9 3 9/3 9 3 9", -14),
    ("past the list's end, with a block", {"set_bonus": [-7]}, "3 3 3/3 3 3", -17),
    ("a set that does not cancel", {"set_bonus": [-7], "never_cancel": ["3"]}, "3 A 3/3 2 3", 8),
    ("a set needs whole columns", {"set_bonus": [-7]}, "3 K 3/3 K 3/3 K 2", 5),
    ("one row has no sets", {"set_bonus": [-7]}, "3 3", 6),
    ("the last cells of the largest grid", {"cancel": "any-pair"}, "A 2 3 4 5 6/7 8 9 K K K/K K K K A 9", 35),
]

# Four grids that score 6, 6, 2 and -4.
TABLE = [[["2", "4"]], [["A", "5"]], [["K", "2"]], [["X", "X"]]]
GOING_OUT = [
    ({"out_penalty": 10}, 0, 16),
    ({"out_penalty": 10}, 3, -4),
    ({"out_penalty": 10, "out_penalty_each": True}, 1, 26),
    ({"out_penalty": 10, "out_penalty_each": True, "out_tie": "loses"}, 1, 36),
    ({"out_double": True, "out_penalty": 1, "out_bonus": -20}, 2, -15),
    ({"out_double": True, "out_bonus": -3}, 3, -7),
    ({"out_double": True, "points": {"K": -3}}, 2, -1),
]


def parse(text: str) -> list[list[str]]:
    return [row.split() for row in text.split("/")]


def cells(grid: list[list[str]]) -> list[str]:
    return [card for row in grid for card in row]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['rules']}: {case['why']}")
def test_worked_hand(case: dict[str, Any]) -> None:
    grids = [parse(text) for text in case["grids"]]
    assert golf_env.score(golf_env.load_rules(case["rules"], players=len(grids)), grids) == case["scores"]
    assert reference.score(reference.load_rules(case["rules"]), list(map(cells, grids))) == case["scores"]


@pytest.mark.parametrize(("why", "options", "text", "points"), HOUSE_RULES, ids=[c[0] for c in HOUSE_RULES])
def test_house_rule(why: str, options: dict[str, Any], text: str, points: int) -> None:
    grid = parse(text)
    options = options | {"rows": len(grid), "columns": len(grid[0]), "decks": 4}
    assert golf_env.score(golf_env.load_rules("nine-card", **options), [grid, grid]) == [points, points]
    assert reference.score(reference.load_rules("nine-card", **options), [cells(grid)]) == [points]


@pytest.mark.parametrize(("options", "seat", "points"), GOING_OUT, ids=str)
def test_going_out_changes_only_that_score(options: dict[str, Any], seat: int, points: int) -> None:
    options = options | {"players": 4, "rows": 1, "columns": 2}
    expected = golf_env.score("nine-card", TABLE, **options)
    expected[seat] = points
    assert golf_env.score("nine-card", TABLE, went_out=seat, **options) == expected
    model = reference.load_rules("nine-card", **options)
    assert reference.score(model, list(map(cells, TABLE)), seat) == expected


def test_random_grids_rich_in_pairs_and_blocks() -> None:
    rng = random.Random(0)
    for seed in range(150):
        options = random_options(seed)
        players, rows, columns = options["players"], options["rows"], options["columns"]
        options |= {"deck": dict.fromkeys(["K", "7", "X"], players * rows * columns), "decks": 1}
        options |= {"points": {"K": rng.randint(-3, 3)}, "never_cancel": rng.choice([[], ["X"], ["7"]])}
        grids = [
            [rng.choices(["7", "X", "K"], [6, 3, 1], k=columns) for _ in range(rows)] for _ in range(players)
        ]
        went_out, rules = rng.choice([None, *range(players)]), golf_env.load_rules("nine-card", **options)
        expected = reference.score(reference.Rules(**options), list(map(cells, grids)), went_out)
        scored = golf_env.explain_score(rules, grids, went_out=went_out)
        assert [grid.score for grid in scored] == expected, options
        for grid in scored:
            kept = [card for card, gone in zip(grid.cards, grid.cancelled, strict=True) if not gone]
            assert sum(grid.columns) == sum(map(rules.card_points.get, kept))
            assert "other rules" not in str(grid) and (grid.sets or not grid.set_bonus)
