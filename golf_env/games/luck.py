"""What a game offers so that the luck of the cards can be measured."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golf_env.plumbing.arrays import Bytes, Doubles, Floats, Indices


class Branches(NamedTuple):
    """The positions that revealed cards could have led to. They can be observed, but not played on.

    A weight is 1 for what happened and 0 otherwise, less its chance. So for any value function, the
    weighted sum of values has a mean of exactly 0.
    """

    states: Bytes
    origins: Indices  # which of the games asked about
    seats: Indices  # who sees the card
    weights: NDArray[np.float64]

    @classmethod
    def blank(cls, count: int, state_size: int) -> "Branches":
        indices = np.empty(count, np.int64)
        return cls(np.empty((count, state_size), np.uint8), indices, indices.copy(), np.empty(count))

    def first(self, count: int) -> "Branches":
        return Branches(self.states[:count], self.origins[:count], self.seats[:count], self.weights[:count])


class Outcomes(NamedTuple):
    """Every way in which some moves could turn out. These positions can be asked about in their turn."""

    states: Bytes
    origins: Indices  # which of the moves. One that ends the hole has no outcomes here
    chances: Doubles
    settled: Doubles  # for each move that ends the hole, the margin that its maker can expect


class Chance(ABC):
    """The caller has checked the rows and actions."""

    @abstractmethod
    def of_moves(
        self, states: Bytes, rows: Indices, actions: Indices, hurried: bool = False
    ) -> tuple[Branches, Floats]:
        """The branches of moves about to be made, and each seat's exact luck where one ends the hole.

        In a hurry, some branches stand in for others, and take on their weights.
        """

    @abstractmethod
    def of_deals(self, states: Bytes, rows: Indices) -> Branches:
        """The branches of holes just dealt."""

    @abstractmethod
    def outcomes(self, states: Bytes, actions: Indices) -> Outcomes:
        """Of one move in each state."""

    @abstractmethod
    def keep_to_mover(self, states: Bytes) -> None:
        """Let the other seats forget their private cards, so that the odds are those of the seat to act.

        After this, a state is fit only for that seat to observe.
        """
