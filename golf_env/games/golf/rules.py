"""Golf's options, the checks that they make a playable game, and the same in words."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from golf_env.games.base import RankTable, Rules
from golf_env.games.cards import DECKS
from golf_env.games.golf import options
from golf_env.games.golf.options import MAX_CARDS, MAX_HOLES, MAX_TURNS, Points
from golf_env.games.kernels import MAX_PLAYERS
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import AnySpelling, Flag, Whole

MAX_ROWS, MAX_COLUMNS = 3, 6
HISTORY_EACH = 5  # the opening flips and turns of each player that a hole's history has room for

Cancel = Literal["none", "adjacent-pair", "full-column", "any-pair", "full-line", "full-line-diagonal"]


_DISCARDING = {
    "always": "Discarding a drawn card turns up one of your face-down cards.",
    "except-last": "Discarding a drawn card turns up one of your face-down cards; the last may stay down.",
    "optional": "When you discard a drawn card, you may turn up one of your face-down cards.",
    "never": "Discarding a drawn card turns nothing up.",
}
_CANCELLING = {
    "adjacent-pair": "Two equal cards, one directly above the other, score 0",
    "full-column": "A column of equal cards scores 0",
    "any-pair": "Two equal cards score 0, wherever they lie",
    "full-line": "A row or column of equal cards scores 0",
    "full-line-diagonal": "A row, column or long diagonal of equal cards scores 0",
    "none": "Nothing cancels",
}
_LEADING = {"loser": "The loser of a hole leads the next.", "rotate": "The lead rotates."}
_EMPTY_STOCK = {"reshuffle": "the discards are reshuffled", "end-hole": "the hole ends"}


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
    deck: options.Deck
    players_per_deck: Annotated[Whole, Field(ge=1, le=MAX_CARDS)]
    points: options.PointsByRank
    opening_flips: Annotated[Whole, Field(ge=0)]
    peek: Flag
    place_face_up: Flag
    flip_after_discard: Annotated[Literal["always", "except-last", "optional", "never"], AnySpelling]
    knock: Flag
    final_turn: Flag
    cancel: Annotated[Cancel, AnySpelling]
    never_cancel: options.Ranks
    block_bonus: Points
    block_penalty: Points
    lead: Annotated[Literal["loser", "rotate"], AnySpelling]
    empty_stock: Annotated[Literal["reshuffle", "end-hole"], AnySpelling]
    max_turns: Annotated[Whole, Field(ge=1, le=MAX_TURNS)]
    decks: Annotated[Whole, Field(ge=1, le=MAX_CARDS)] = 0  # 0: as many as the players need
    flip_turn: Flag = False
    replace: Annotated[Literal["any", "face-down"], AnySpelling] = "any"
    set_bonus: options.Bonuses = ()
    out_penalty: Points = 0
    out_penalty_each: Flag = False
    out_double: Flag = False
    out_tie: Annotated[Literal["safe", "loses"], AnySpelling] = "safe"
    out_bonus: Points = 0

    def __post_init__(self) -> None:
        super().__post_init__()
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

    def usual_options(self) -> dict[str, int]:
        return {"decks": math.ceil(self.players / self.players_per_deck)}

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def num_actions(self) -> int:
        return 4 + 2 * self.cells

    @property
    def longest_hole(self) -> int:
        """The most opening flips and turns that one player can have."""
        each_shows_a_card = (self.replace, self.flip_after_discard) == ("face-down", "always")
        most = self.opening_flips + self.max_turns
        return min(most, self.cells) if each_shows_a_card and self.place_face_up else most

    @cached_property
    def history_length(self) -> int:
        """0 where a hole can outlast its history, which is then not kept."""
        return self.players * HISTORY_EACH if self.longest_hole <= HISTORY_EACH else 0

    @cached_property
    def pack(self) -> Mapping[str, int]:
        deck = DECKS[self.deck] if isinstance(self.deck, str) else self.deck
        return RankTable({rank: copies * self.decks for rank, copies in deck.items()})

    @cached_property
    def card_points(self) -> Mapping[str, int]:
        """The points of every rank in the pack."""
        usual = {rank: options.usual_points(rank) for rank in self.pack}
        usual |= options.OWN_POINTS.get(self.deck, {}) if isinstance(self.deck, str) else {}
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
    def drags_on(self) -> bool:
        """No turn that plays a card brings going out nearer, so a hole is likely to run to its limit."""
        return not (self.place_face_up or self.knock) and self.flip_after_discard == "never"

    @property
    def has_private_cards(self) -> bool:
        """Whether one player can know a grid card that another does not."""
        return self.peek or not self.place_face_up

    def shape(self) -> dict[str, Any]:
        grid = {"players": self.players, "rows": self.rows, "columns": self.columns}
        return {"game": self.game, **grid, "ranks": " ".join(self.ranks)}

    def play_options(self) -> dict[str, Any]:
        elsewhere = {*self.shape(), "holes", "lead", "deck", "decks", "players_per_deck"}
        others = {name: value for name, value in self.to_dict().items() if name not in elsewhere}
        return others | {
            "deck": dict(self.pack),
            "points": dict(self.card_points),
            "never_cancel": [rank for rank in self.never_cancel if rank in self.pack],
        }

    def idle_options(self) -> dict[str, str]:
        return {
            option: f"the pack has no {' or '.join(absent)}. Its ranks are {' '.join(self.ranks)}"
            for option in ("points", "never_cancel")
            if (absent := [rank for rank in getattr(self, option) if rank not in self.pack])
        }

    def explain(self) -> list[str]:
        return _in_words(self)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _sets(rules: GolfRules) -> str:
    bonuses = {count: rules.bonus_for_set(count) for count in range(2, rules.columns + 1)}
    listed = ", ".join(f"{bonus} for {count}" for count, bonus in bonuses.items() if bonus)
    return listed and f"Whole columns of the same rank, touching or not, add to your score: {listed}."


def _being_beaten(rules: GolfRules) -> str:
    added = f"you add {rules.out_penalty}{' for each who does' * rules.out_penalty_each}"
    costs = ["a score above 0 is doubled"] * rules.out_double + [added] * bool(rules.out_penalty)
    beats = "scores the same or less" if rules.out_tie == "loses" else "scores less"
    return f"If you go out and another player {beats}, {', and then '.join(costs)}." * bool(costs)


def _in_words(rules: GolfRules) -> list[str]:
    cards = sum(rules.pack.values())
    exempt = (
        f", except {' '.join(rules.never_cancel)}" if rules.never_cancel and rules.cancel != "none" else ""
    )
    sentences = [
        f"{rules.players} players, {_count(rules.holes, 'hole')}, {cards} cards. The lowest total wins.",
        f"Each player has a {rules.rows}x{rules.columns} grid of face-down cards.",
        "You may look at your bottom row." * rules.peek,
        f"Each player starts by turning up {_count(rules.opening_flips, 'card')}."
        * bool(rules.opening_flips),
        "Each turn, take the discard or draw. A taken card must replace one of yours; a drawn one may.",
        "Only a face-down card can be replaced." * (rules.replace == "face-down"),
        "The new card lies face down." * (not rules.place_face_up),
        _DISCARDING[rules.flip_after_discard],
        "Instead of drawing, you may spend your turn turning up one of your cards." * rules.flip_turn,
        f"You go out when all your cards are face up{', or by knocking' * rules.knock}.",
        "Then each other player has one more turn." if rules.final_turn else "That ends the hole at once.",
        f"Points: {', '.join(f'{rank}={points}' for rank, points in rules.card_points.items())}.",
        f"{_CANCELLING[rules.cancel]}{exempt}.",
        f"Four equal cards in a square add {rules.block_bonus} to your score." * bool(rules.block_bonus),
        f"Four equal cards in a square add {rules.block_penalty} to each other player's score."
        * bool(rules.block_penalty),
        _sets(rules),
        _being_beaten(rules),
        f"Going out adds {rules.out_bonus} to your score, win or lose." * bool(rules.out_bonus),
        f"When the stock runs out, {_EMPTY_STOCK[rules.empty_stock]}.",
        f"A hole lasts at most {_count(rules.max_turns, 'turn')} each.",
        _LEADING[rules.lead] * (rules.holes > 1),
    ]
    return [sentence for sentence in sentences if sentence]
