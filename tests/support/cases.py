"""What the game-agnostic tests need to know about each game. A new game adds a class and its cases."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import golf_env
from tests.reference import golf, skipbo


@dataclass
class Setup:
    name: str
    preset: str
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def encodings(self) -> tuple[str, ...]:
        return tuple(golf_env.Game(self.rules, 0).engine.encodings)

    @cached_property
    def rules(self) -> Any:
        return golf_env.load_rules(self.preset, **self.options)


@dataclass
class Golf(Setup):
    legend: ClassVar = "Cards: 5 face up, ? not known, (5) known but face down, * placed, @0 known to seat 0."

    @property
    def phases(self) -> set[str]:
        return {"choose", "drawn", "taken", "over"} | ({"opening"} if self.rules.opening_flips else set())

    @property
    def most_steps(self) -> int:
        rules = self.rules
        return int(rules.holes * rules.players * (rules.opening_flips + 2 * rules.max_turns))

    def phase(self, view: Any) -> str:
        return str(view.phase)

    def stall(self, legal: Sequence[int]) -> int:
        """A move that makes no progress: swap the top discard into the same cell for ever."""
        return golf.TAKE if golf.TAKE in legal else legal[0]

    def rewards(self, kind: str, holes: Sequence[Sequence[int]], over: bool) -> list[float]:
        return golf.rewards(kind, holes, over)

    def pays_off_turn(self, kind: str) -> bool:
        """Whether random play pays a seat for another's move."""
        return True

    def unknown_places(
        self, shuffles: Sequence[Sequence[str]], actions: Sequence[int], seat: int
    ) -> list[tuple[int, int]]:
        """(shuffle, place) of each card that the seat does not know, in this hole or an earlier one."""
        model = golf.Game(golf.load_rules(self.preset, **self.options), shuffles.__getitem__)
        never_drawn = []
        for action in actions:
            stock, holes = model.stock, len(model.holes)
            model.step(action)
            if len(model.holes) > holes and not model.over:
                never_drawn += stock
        return [card.origin for card in never_drawn + model.unknown_cards(seat)]

    def describe(self, view: Any) -> dict[str, str]:
        """Every field of a view but `seat`, as short text."""

        def card(owner: int, cell: int) -> str:
            rank, knowers = view.grids[owner][cell], view.known_by[owner][cell]
            mark = "*" if view.placed[owner][cell] else ""
            if view.face_up[owner][cell]:
                return f"{rank}{mark}"
            return ("?" if rank is None else f"({rank})") + mark + "".join(f"@{seat}" for seat in knowers)

        rows, columns = self.rules.rows, self.rules.columns
        grids = [
            "/".join(" ".join(card(owner, r * columns + c) for c in range(columns)) for r in range(rows))
            for owner in range(self.rules.players)
        ]
        plain = ("hole", "turn", "leader", "player", "phase", "went_out", "stock_size", "held")
        lists = ("totals", "discards", "legal_actions")
        return (
            {name: str(getattr(view, name)) for name in plain}
            | {name: f"[{' '.join(map(str, getattr(view, name)))}]" for name in lists}
            | {"grids": f"[{' | '.join(grids)}]"}
        )


@dataclass
class SkipBo(Setup):
    gets_won: bool = True  # by random play, before the turn limit

    legend: ClassVar = "Piles are listed from the bottom, with / between piles and | between seats."

    @property
    def phases(self) -> set[str]:
        return {"full hand", "part of a hand", "over"}

    @property
    def most_steps(self) -> int:
        """Far above real play: a turn takes a few steps, and a round scores at least 30."""
        rules = self.rules
        return int((1 + rules.players * rules.target // 30) * rules.players * rules.max_turns * 20)

    def phase(self, view: Any) -> str:
        return "over" if view.over else "full hand" if view.hand_sizes[view.player] == 5 else "part of a hand"

    def stall(self, legal: Sequence[int]) -> int:
        """Discard or pass, and never play a card."""
        return legal[-1]

    def rewards(self, kind: str, holes: Sequence[Sequence[int]], over: bool) -> list[float]:
        return skipbo.rewards(kind, holes, over)

    def pays_off_turn(self, kind: str) -> bool:
        """Only the seat that moves can score."""
        return self.gets_won and kind != "score"

    def unknown_places(
        self, shuffles: Sequence[Sequence[str]], actions: Sequence[int], seat: int
    ) -> list[tuple[int, int]]:
        """(shuffle, place) of each card that the seat does not know, in this round or an earlier one."""
        model = skipbo.Game(skipbo.load_rules(self.preset, **self.options), shuffles.__getitem__)
        never_seen = []
        for action in actions:
            unknown, holes = model.unknown_cards(seat), len(model.holes)
            model.step(action)
            if len(model.holes) > holes and not model.over:
                never_seen += unknown
        return [card.origin for card in never_seen + model.unknown_cards(seat)]

    def describe(self, view: Any) -> dict[str, str]:
        """Every field of a view but `seat`, as short text."""

        def piles(each: Sequence[Sequence[str]]) -> str:
            return "/".join(" ".join(pile) for pile in each)

        plain = ("hole", "turn", "player", "over", "draw_size")
        lists = ("totals", "stock_tops", "stock_sizes", "hand_sizes", "set_aside", "hand", "legal_actions")
        return (
            {name: str(getattr(view, name)) for name in plain}
            | {name: f"[{' '.join(map(str, getattr(view, name)))}]" for name in lists}
            | {
                "building": f"[{piles(view.building)}]",
                "discards": f"[{' | '.join(map(piles, view.discards))}]",
            }
        )


Case = Golf | SkipBo

THIN_STOCK = {"deck": {"K": 5, "4": 4, "9": 4, "X": 3}, "decks": 1}

CASES: list[Case] = [
    Golf("nine-card", "nine-card", {"holes": 2}),
    Golf("eight-card", "eight-card", {"players": 3, "holes": 2, "max_turns": 8}),
    Golf("six-card", "six-card", {"players": 5, "holes": 2, "max_turns": 3}),
    Golf("four-card", "four-card", {"players": 4, "holes": 3}),
    Golf("skip-bo-golf", "skip-bo-golf", {"players": 8, "holes": 2, "max_turns": 2}),
    Golf("mini", "mini"),
    Golf(
        "secret-reshuffles",
        "four-card",
        THIN_STOCK
        | {"players": 3, "holes": 2, "knock": False, "max_turns": 6, "lead": "loser"}
        | {"opening_flips": 1, "flip_after_discard": "optional", "cancel": "full-column"},
    ),
    Golf(
        "house-rules",
        "play-nine",
        {"players": 3, "holes": 2, "max_turns": 8, "flip_turn": True, "replace": "face-down"}
        | {"cancel": "any-pair", "out_penalty": 5, "out_double": True},
    ),
    Golf("history", "bluff", {"holes": 3, "columns": 3, "opening_flips": 1, "flip_turn": True}),
    SkipBo("skip-bo", "skip-bo", {"stock_cards": 3}),
    SkipBo("skip-bo-rounds", "skip-bo", {"players": 3, "stock_cards": 1, "target": 60, "deck": "54"}),
    SkipBo(
        "skip-bo-thin-draw", "skip-bo", {"players": 6, "stock_cards": 19, "max_turns": 12}, gets_won=False
    ),
]

PLAYTHROUGHS: list[Case] = [
    Golf("nine-card", "nine-card", {"holes": 2}),
    Golf("eight-card", "eight-card", {"holes": 1}),
    Golf("six-card", "six-card", {"holes": 1}),
    Golf("four-card", "four-card", {"players": 3, "holes": 2}),
    Golf("skip-bo-golf", "skip-bo-golf", {"holes": 1}),
    Golf("mini", "mini"),
    Golf("crazy-nines", "crazy-nines", {"holes": 1}),
    Golf("play-nine", "play-nine", {"holes": 1}),
    Golf("bluff", "bluff", {"holes": 3}),
    SkipBo("skip-bo", "skip-bo", {"stock_cards": 3, "target": 50}),
]
