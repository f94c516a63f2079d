"""What a game offers so that the luck of the cards can be measured."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golf_env.arrays import Bytes, Floats, Indices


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


class Chance(ABC):
    """The caller has checked the rows and actions."""

    @abstractmethod
    def of_moves(self, states: Bytes, rows: Indices, actions: Indices) -> tuple[Branches, Floats]:
        """The branches of moves about to be made, and each seat's exact luck where one ends the hole."""

    @abstractmethod
    def of_deals(self, states: Bytes, rows: Indices) -> Branches:
        """The branches of holes just dealt."""

    @abstractmethod
    def observe_for_value(self, encoding: str, states: Bytes, seats: Indices, out: Floats) -> bool:
        """Write only the part of each observation that a `value` needs, if the encoding has such a part."""
