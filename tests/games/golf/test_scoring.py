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
        expected = reference.score(reference.Rules(**options), list(map(cells, grids)))
        assert golf_env.score(golf_env.load_rules("nine-card", **options), grids) == expected, options
