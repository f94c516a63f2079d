"""The tasks. A released one never changes: any change to a line here is a new version with a new id."""

import itertools
from typing import Any

from golf_env.suite.protocol import Task
from golf_env.suite.self_play import SelfPlayTask

Options = dict[str, Any]

_POINTS: list[Options] = [
    {"2": -2},
    {"2": -2, "K": 13, "Q": 12, "J": 11},
    {"J": 0, "Q": 0, "K": 10, "A": 11},
    {"5": -5, "10": 0, "3": 15, "4": 14},
]
_CANCELLING: list[Options] = [
    {"cancel": "adjacent-pair"},
    {"cancel": "adjacent-pair", "never_cancel": ["8", "9", "10", "J", "Q", "K"]},
    {"cancel": "none"},
]
_ENDINGS: list[Options] = [
    {"final_turn": False, "flip_after_discard": "never"},
    {"final_turn": True, "flip_after_discard": "always"},
    {"final_turn": True, "flip_after_discard": "never", "knock": True},
]


def _houses(held_out: bool) -> tuple[Options, ...]:
    """A quarter are held out, evenly: each choice is trained on, but never in those combinations."""
    choices = itertools.product(enumerate(_POINTS), enumerate(_CANCELLING), enumerate(_ENDINGS))
    return tuple(
        _hole("six-card", points=points, **cancelling, **ending)
        for (i, points), (j, cancelling), (k, ending) in choices
        if (i == (j + k) % len(_POINTS)) == held_out
    )


def _hole(preset: str, **options: Any) -> Options:
    return {"preset": preset, "holes": 1, **options}


_TASKS = (
    Task("basic", "learning at all", (_hole("six-card"),), "raw", 1_000_000, -28.73, 5.47),
    Task("blocks", "relations between cards", (_hole("nine-card"),), "raw", 1_000_000, -39.88, 6.65),
    Task(
        "crowd", "noise from other players", (_hole("eight-card", players=4),), "raw", 1_000_000, -33.09, 5.2
    ),
    Task(
        "sparse",
        "credit over a long game",
        ({"preset": "four-card", "holes": 5},),
        "raw",
        1_000_000,
        -0.9,
        0.304,
        reward="win",
    ),
    Task("recall", "short memory", (_hole("four-card"),), "table", 1_000_000, -6.67, 1.4),
    Task(
        "recall-hard",
        "longer memory",
        (_hole("four-card", columns=3, cancel="adjacent-pair"),),
        "table",
        3_000_000,
        -8.45,
        5.61,
    ),
    Task(
        "house", "unseen rules", _houses(False), "raw-rules", 1_000_000, -22.7, 2.65, held_out=_houses(True)
    ),
    Task(
        "skip-bo",
        "many actions, long turns",
        ({"preset": "skip-bo", "stock_cards": 3},),
        "raw",
        1_000_000,
        -0.99,
        0.134,
        reward="win",
    ),
)
TASKS = {task.name: task for task in _TASKS}


def _self_play(name: str, tests: str, steps: int, preset: str, **options: Any) -> SelfPlayTask:
    return SelfPlayTask(name, tests, (_hole(preset, **options),), "history", steps)


_SELF_PLAY = (
    _self_play("bluff", "mixed play", 10_000_000, "bluff"),
    _self_play(
        "bluff-long",
        "a longer history",
        10_000_000,
        "bluff",
        deck={"A": 4, "2": 12},
        max_turns=3,
        out_penalty=20,
    ),
    _self_play(
        "bluff-wide",
        "more private cards",
        10_000_000,
        "bluff",
        columns=3,
        deck={"A": 3, "2": 3, "3": 12},
        out_penalty=20,
    ),
    _self_play(
        "private",
        "size, without the bet",
        10_000_000,
        "four-card",
        deck={"A": 6, "5": 6, "9": 6},
        max_turns=2,
        empty_stock="end-hole",
    ),
)
SELF_PLAY_TASKS = {task.name: task for task in _SELF_PLAY}
