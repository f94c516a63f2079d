"""The actions, decks, presets and options."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any

DRAW, TAKE, DISCARD, KNOCK, REPLACE = range(5)

_PRESET_TABLE: dict[str, tuple[Any, ...]] = {
    "name": ("nine-card", "eight-card", "six-card", "four-card", "mini"),
    "players": (2, 2, 2, 2, 2),
    "holes": (9, 9, 9, 9, 1),
    "rows": (3, 2, 2, 2, 2),
    "columns": (3, 4, 3, 2, 2),
    "deck": ("54", "54", "52", "52", {"K": 6, "4": 6, "9": 6}),
    "players_per_deck": (3, 2, 4, 8, 2),
    "points": ({}, {}, {"2": -2}, {}, {}),
    "opening_flips": (0, 2, 2, 0, 0),
    "peek": (False, False, False, True, False),
    "place_face_up": (True, True, True, False, True),
    "flip_after_discard": ("always", "except-last", "never", "never", "always"),
    "knock": (False, False, False, True, False),
    "final_turn": (False, True, False, True, True),
    "cancel": ("adjacent-pair", "adjacent-pair", "adjacent-pair", "none", "adjacent-pair"),
    "never_cancel": ([], ["X"], [], [], []),
    "block_bonus": (-10, 0, 0, 0, 0),
    "block_penalty": (0, 20, 0, 0, 0),
    "lead": ("loser", "rotate", "rotate", "rotate", "rotate"),
    "empty_stock": ("reshuffle", "reshuffle", "reshuffle", "reshuffle", "end-hole"),
    "max_turns": (50, 50, 50, 50, 5),
}
PRESETS = {
    name: {option: values[i] for option, values in _PRESET_TABLE.items() if option != "name"}
    for i, name in enumerate(_PRESET_TABLE["name"])
}
PRESETS["skip-bo-golf"] = PRESETS["nine-card"] | {"deck": "skip-bo", "players_per_deck": 8}
PRESETS["crazy-nines"] = PRESETS["nine-card"] | {
    "deck": "52",
    "decks": 2,
    "points": {"2": -2},
    "opening_flips": 3,
    "flip_after_discard": "never",
    "cancel": "full-column",
    "block_bonus": 0,
    "lead": "rotate",
}
PRESETS["play-nine"] = PRESETS["eight-card"] | {
    "deck": "play-nine",
    "players_per_deck": 6,
    "block_penalty": 0,
    "set_bonus": [-10, -15, -20],
}
PRESETS["bluff"] = PRESETS["four-card"] | {
    "holes": 1,
    "rows": 1,
    "deck": {"A": 4, "2": 8},
    "max_turns": 2,
    "empty_stock": "end-hole",
    "final_turn": False,
    "out_bonus": -10,
    "out_penalty": 15,
    "out_tie": "loses",
}

SUIT = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
DECKS = {
    "52": dict.fromkeys(SUIT, 4),
    "54": dict.fromkeys(SUIT, 4) | {"X": 2},
    "skip-bo": {str(n): 12 for n in range(1, 13)} | {"S": 18},
    "play-nine": {str(n): 8 for n in range(13)} | {"X": 4},
}
POINTS = {str(n): n for n in range(13)} | {"A": 1, "J": 10, "Q": 10, "K": 0, "X": -2, "S": 0}

Grid = Sequence[str | None]  # cell by cell; None is a card that is not known


@dataclass
class Rules:
    players: int
    holes: int
    rows: int
    columns: int
    deck: str | dict[str, int]
    players_per_deck: int
    points: dict[str, int]
    opening_flips: int
    peek: bool
    place_face_up: bool
    flip_after_discard: str
    knock: bool
    final_turn: bool
    cancel: str
    never_cancel: list[str]
    block_bonus: int
    block_penalty: int
    lead: str
    empty_stock: str
    max_turns: int
    decks: int | None = None
    flip_turn: bool = False
    replace: str = "any"
    set_bonus: list[int] = field(default_factory=list)
    out_penalty: int = 0
    out_penalty_each: bool = False
    out_double: bool = False
    out_tie: str = "safe"
    out_bonus: int = 0

    def __post_init__(self) -> None:
        deck = DECKS[self.deck] if isinstance(self.deck, str) else self.deck
        decks = self.decks or ceil(self.players / self.players_per_deck)
        self.pack = Counter({rank: copies * decks for rank, copies in deck.items()})
        usual = POINTS | ({"X": -5} if self.deck == "play-nine" else {})
        self.card_points = {rank: self.points.get(rank, usual[rank]) for rank in deck}
        self.cells = self.rows * self.columns
        self.first_flip = REPLACE + self.cells
        self.stock_after_deal = self.pack.total() - self.players * self.cells - 1


def load_rules(preset: str, **options: Any) -> Rules:
    return Rules(**(PRESETS[preset] | options))
