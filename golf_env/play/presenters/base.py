"""What a game supplies so that its moves and scores can be put into words, for any front end."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from golf_env.games.base import Rules
from golf_env.plumbing.arrays import Floats

Chooser = Callable[[Any], int]  # the coach's move in a view


@dataclass(frozen=True)
class HoleResult:
    """A finished hole. All of it is public, and its lists are by seat."""

    number: int  # from 1
    scores: list[int]
    totals: list[int]
    reasons: list[str]  # each score in words
    details: list[Any]  # for drawing; in Golf, the `ScoredGrid`s of `explain_score`


@dataclass(frozen=True)
class Narration:
    """One move, told to one seat. It holds nothing that this seat does not know."""

    number: int  # from 1; `History.view(seat, number)` is the position after it
    seat: int  # who moved
    action: int
    text: str
    hole: HoleResult | None  # if the move ended one


class Presenter(ABC):
    """It is given views and never a game, so it cannot tell a seat more than that seat knows."""

    hole_word: ClassVar[str] = "hole"
    greedy_basis: ClassVar[str | None] = None  # what `greedy_scores` measures, in a game that has them

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    @abstractmethod
    def describe(self, view: Any, action: int) -> str:
        """A legal move as advice to the seat to act, whose view this is: `take the 5`."""

    @abstractmethod
    def reasons(
        self, view: Any, actions: Sequence[int], names: Sequence[str], choose: Chooser | None = None
    ) -> list[str]:
        """For each legal move of the seat to act, a few true words that follow "This move".

        `actions` are best first. Words on what a move leads to follow that order, or else `choose`.
        """

    @abstractmethod
    def progress(self, view: Any) -> str:
        """How far an unfinished game has got, in what is public: `hole 2 of 9, turn 5`."""

    def effect(self, view: Any, action: int) -> Hashable:
        """Equal for legal moves that come to the same thing, which the coach then treats as one."""
        return action

    @abstractmethod
    def narrate(self, before: Any, action: int, after: Any, hole: HoleResult | None, name: str) -> str:
        """A move by `name`, in the past tense, from one seat's views and the hole that it ended, if any."""

    def in_hindsight(self, before: Any, movers: Any, cards: list[list[str]]) -> Any:
        """The view `before` a hole's last move, with what that move and the scoring then showed to all.

        `movers` is the mover's view of the same position, and `cards` are every seat's in it.
        """
        return before

    @abstractmethod
    def shows_card(self, before: Any, action: int, after: Any) -> bool:
        """Whether a move that did not end the hole showed a new card to the seat whose views these are."""

    @abstractmethod
    def explain_hole(
        self, scores: Sequence[int], revealed: list[list[str]], before: Any
    ) -> tuple[list[str], list[Any]]:
        """The `reasons` and `details` of a `HoleResult`. Of the view `before`, use only what is public."""

    def greedy_scores(self, view: Any) -> Floats:
        """Each action's worth in points by `greedy`'s reckoning. Only the legal ones are read."""
        raise NotImplementedError
