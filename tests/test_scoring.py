"""Grids that cannot be scored."""

from typing import Any

import pytest

import golf_env

RULES = golf_env.load_rules("nine-card")
GRID = [["A", "2", "3"], ["4", "5", "6"], ["7", "8", "9"]]


@pytest.mark.parametrize(
    ("grids", "cause"),
    [
        ([GRID], "grid"),
        ([GRID, GRID, GRID], "grid"),
        ([GRID, GRID[:2]], "row"),
        ([GRID, [*GRID[:2], ["7", "8"]]], "row"),
        ([GRID, [*GRID[:2], ["7", "8", "Z"]]], "Z"),
        ([GRID, [*GRID[:2], ["7", "8", "S"]]], "S"),
        ([GRID, [*GRID[:2], ["7", "8", None]]], "None"),
    ],
)
def test_bad_grids(grids: Any, cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        golf_env.score(RULES, grids)
