"""Golf's options, and the checks that they make a playable game."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, PlainValidator

from golf_env.games.base import RankTable, Rules
from golf_env.games.cards import ALL_RANKS, DECKS, STANDARD_RANKS, parse_rank
from golf_env.games.kernels import MAX_PLAYERS
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import AnySpelling, Flag, Whole, check_whole, choose, unambiguous_list

MAX_ROWS, MAX_COLUMNS = 3, 6
# Together these keep every total within 32 bits.
MAX_CARDS, MAX_POINTS, MAX_HOLES, MAX_TURNS = 10_000, 1_000, 10_000, 100_000

_NAMED_POINTS = {"A": 1, "J": 10, "Q": 10, "K": 0, "X": -2, "S": 0}
_OWN_POINTS = {"play-nine": {"X": -5}}  # where a deck departs from those

Cancel = Literal["none", "adjacent-pair", "full-column", "any-pair", "full-line", "full-line-diagonal"]


def _rank_table(table: object, noun: str, low: int, high: int) -> RankTable:
    if not isinstance(table, Mapping):
        raise InputError("must be a table of ranks, such as {K = 6, 4 = 6}")
    numbers: dict[str, int] = {}
    for card, number in table.items():
        if (rank := parse_rank(card)) in numbers:
            raise InputError(f"Rank {rank} is given twice.")
        numbers[rank] = check_whole(f"The {noun} of {rank}", number, low, high)
    return RankTable({rank: numbers[rank] for rank in ALL_RANKS if rank in numbers})


def _deck(deck: object) -> str | RankTable:
    if not isinstance(deck, Mapping):
        return choose("deck", deck, DECKS)
    table = _rank_table(deck, "copies", 0, MAX_CARDS)
    for rank in table:
        if rank not in STANDARD_RANKS:
            raise InputError(f"A deck's ranks are A to X, not {rank}.")
    return RankTable({rank: copies for rank, copies in table.items() if copies})


def _points(points: object) -> RankTable:
    return _rank_table(points, "points", -MAX_POINTS, MAX_POINTS)


def merged_points(points: object, changes: object) -> RankTable:
    """Rank by rank. A rank that is set back to its usual points is no longer listed."""
    before, after = _points(points), _points(changes)
    varying = {rank for own in _OWN_POINTS.values() for rank in own}
    undone = {rank for rank in before.keys() - varying if after.get(rank) == _usual_points(rank)}
    return _points({rank: worth for rank, worth in {**before, **after}.items() if rank not in undone})


def reset_points(points: object, changes: object) -> dict[str, int]:
    """The entries of `points` that are lost if `changes` take their place."""
    return {rank: worth for rank, worth in _points(points).items() if rank not in _points(changes)}


def _usual_points(rank: str) -> int:
    return int(rank) if rank.isdigit() else _NAMED_POINTS[rank]


def _listed(items: object, noun: str) -> Iterable[object]:
    """A list, also when it is typed as text or is one item alone."""
    if isinstance(items, str | int):
        return re.findall(r"[^\s,\[\]]+", str(items))
    if isinstance(items, Mapping | bytes) or not isinstance(items, Iterable):
        raise InputError(f"must be a list of {noun}")
    return items


def _rank_list(cards: object) -> tuple[str, ...]:
    ranks = {parse_rank(card) for card in _listed(cards, "ranks")}
    return tuple(rank for rank in ALL_RANKS if rank in ranks)


def _bonus_list(bonuses: object) -> tuple[int, ...]:
    bonuses = unambiguous_list(bonuses) if isinstance(bonuses, str) else bonuses
    listed = _listed(bonuses, "whole numbers, such as [-10, -15]")
    return tuple(check_whole("Each entry", bonus, -MAX_POINTS, MAX_POINTS) for bonus in listed)


Points = Annotated[Whole, Field(ge=-MAX_POINTS, le=MAX_POINTS)]


@dataclass(frozen=True)
class GolfRules(Rules):
    """docs/rules.md describes each option."""

    game: ClassVar[str] = "golf"
    default_reward: ClassVar[str] = "margin"
    lowest_wins: ClassVar[bool] = True

    players: Annotated[Whole, Field(ge=2, le=MAX_PLAYERS)]
    holes: Annotated[Whole, Field(ge=1, le=MAX_HOLES)]
    rows: Annotated[Whole, Field(ge=1, le=MAX_ROWS)]
    columns: Annotated[Whole, Field(ge=1, le=MAX_COLUMNS)]
    deck: Annotated[str | Mapping[str, int], PlainValidator(_deck)]
    players_per_deck: Annotated[Whole, Field(ge=1, le=MAX_CARDS)]
    points: Annotated[Mapping[str, int], PlainValidator(_points)]
    opening_flips: Annotated[Whole, Field(ge=0)]
    peek: Flag
    place_face_up: Flag
    flip_after_discard: Annotated[Literal["always", "except-last", "optional", "never"], AnySpelling]
    knock: Flag
    final_turn: Flag
    cancel: Annotated[Cancel, AnySpelling]
    never_cancel: Annotated[tuple[str, ...], PlainValidator(_rank_list)]
    block_bonus: Points
    block_penalty: Points
    lead: Annotated[Literal["loser", "rotate"], AnySpelling]
    empty_stock: Annotated[Literal["reshuffle", "end-hole"], AnySpelling]
    max_turns: Annotated[Whole, Field(ge=1, le=MAX_TURNS)]
    decks: Annotated[Whole, Field(ge=1, le=MAX_CARDS)] = 0  # 0: as many as the players need
    flip_turn: Flag = False
    replace: Annotated[Literal["any", "face-down"], AnySpelling] = "any"
    set_bonus: Annotated[tuple[int, ...], PlainValidator(_bonus_list)] = ()
    out_penalty: Points = 0
    out_penalty_each: Flag = False
    out_double: Flag = False
    out_tie: Annotated[Literal["safe", "loses"], AnySpelling] = "safe"
    out_bonus: Points = 0

    def __post_init__(self) -> None:
        if not self.decks:
            object.__setattr__(self, "decks", self._decks_needed)
        if self.opening_flips >= self.cells:
            raise InputError(
                f"opening_flips must leave a card face down: at most {self.cells - 1} of {self.cells} "
                f"cells, not {self.opening_flips}."
            )
        if self.cancel == "full-line-diagonal" and self.rows != self.columns:
            raise InputError(
                f"cancel = full-line-diagonal needs a square grid, and {self.rows}x{self.columns} has no "
                "long diagonals. Use full-line."
            )
        cards, needed = sum(self.pack.values()), self.players * self.cells + 2
        if cards < needed:
            raise InputError(
                f"The deal leaves no card in the stock: {self.players} players with {self.cells} cells "
                f"need {needed} cards, and the pack has {cards}. Add decks."
            )
        if cards > MAX_CARDS:
            raise InputError(f"The pack has {cards:,} cards, and the limit is {MAX_CARDS:,}.")

    @property
    def _decks_needed(self) -> int:
        return math.ceil(self.players / self.players_per_deck)

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def num_actions(self) -> int:
        return 4 + 2 * self.cells

    @cached_property
    def pack(self) -> Mapping[str, int]:
        deck = DECKS[self.deck] if isinstance(self.deck, str) else self.deck
        return RankTable({rank: copies * self.decks for rank, copies in deck.items()})

    @cached_property
    def card_points(self) -> Mapping[str, int]:
        """The points of every rank in the pack."""
        usual = {rank: _usual_points(rank) for rank in self.pack}
        usual |= _OWN_POINTS.get(self.deck, {}) if isinstance(self.deck, str) else {}
        return RankTable({rank: self.points.get(rank, points) for rank, points in usual.items()})

    @cached_property
    def lines(self) -> tuple[tuple[int, ...], ...]:
        """The cells of each row, column and diagonal that cancels under `full-line` or its diagonal kind."""
        cells, width = tuple(range(self.cells)), self.columns
        lines = [cells[first : first + width] for first in cells[::width]]
        lines += [cells[column::width] for column in range(width)]
        if self.cancel == "full-line-diagonal" and width > 1:
            lines += [cells[:: width + 1], cells[width - 1 : -1 : width - 1]]
        return tuple(line for line in lines if len(line) > 1 and self.cancel.startswith("full-line"))

    def bonus_for_set(self, columns: int) -> int:
        """What `set_bonus` adds for this many whole columns of one rank."""
        earned = self.set_bonus[: max(columns - 1, 0)]
        return earned[-1] if earned and self.rows > 1 else 0

    @property
    def scores_going_out(self) -> bool:
        return bool(self.out_penalty or self.out_double or self.out_bonus)

    @property
    def has_private_cards(self) -> bool:
        """Whether one player can know a grid card that another does not."""
        return self.peek or not self.place_face_up

    def shape(self) -> dict[str, Any]:
        grid = {"players": self.players, "rows": self.rows, "columns": self.columns}
        return {"game": self.game, **grid, "ranks": " ".join(self.ranks)}

    def play_options(self) -> dict[str, Any]:
        elsewhere = {*self.shape(), "holes", "lead", "deck", "decks", "players_per_deck"}
        options = {name: value for name, value in self.to_dict().items() if name not in elsewhere}
        return options | {
            "deck": dict(self.pack),
            "points": dict(self.card_points),
            "never_cancel": [rank for rank in self.never_cancel if rank in self.pack],
        }

    def given_options(self) -> dict[str, Any]:
        options = self.to_dict()
        if self.decks == self._decks_needed:
            del options["decks"]
        return options

    def idle_options(self) -> dict[str, str]:
        return {
            option: f"the pack has no {' or '.join(absent)}. Its ranks are {' '.join(self.ranks)}"
            for option in ("points", "never_cancel")
            if (absent := [rank for rank in getattr(self, option) if rank not in self.pack])
        }

    def explain(self) -> list[str]:
        from golf_env.games.golf.explain import explain_rules  # it needs this class

        return explain_rules(self)
