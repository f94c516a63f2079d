"""Common ways to play Golf that are a preset with a few options changed."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Recipe(NamedTuple):
    """`load_rules(recipe.preset, **recipe.options)` gives its rules."""

    title: str
    preset: str
    options: Mapping[str, Any]


RECIPES: Mapping[str, Recipe] = {
    "six-card-jokers": Recipe(
        "Six-card with jokers and a last turn",
        "six-card",
        {"deck": "54", "points": {"2": 2, "X": -5}, "final_turn": True},
    ),
    "six-card-flip-turn": Recipe("Six-card where a flip is a turn", "six-card", {"flip_turn": True}),
    "six-card-hidden-only": Recipe(
        "Six-card where only hidden cards change", "six-card", {"replace": "face-down"}
    ),
    "six-card-five-each": Recipe(
        "Six-card where going out costs 5 for each who matches or beats you",
        "six-card",
        {"out_penalty": 5, "out_penalty_each": True, "out_tie": "loses"},
    ),
    "ten-card": Recipe("Ten-card", "six-card", {"columns": 5, "decks": 2}),
    "four-card-knock-ten": Recipe(
        "Four-card where a failed knock costs 10", "four-card", {"out_penalty": 10}
    ),
    "four-card-knock-double": Recipe(
        "Four-card where a failed knock doubles your score and adds 5",
        "four-card",
        {"out_double": True, "out_penalty": 5},
    ),
    "four-card-any-pair": Recipe("Four-card with pairs anywhere", "four-card", {"cancel": "any-pair"}),
    "nine-card-lines": Recipe(
        "Nine-card with rows and diagonals", "crazy-nines", {"cancel": "full-line-diagonal"}
    ),
}
