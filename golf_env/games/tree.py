"""What a game offers so that one hole for two players can be solved.

Where both know the same, that is a `Tree` of numbered positions. With private cards it is a `PublicTree`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golf_env.plumbing.arrays import Bytes, Doubles, Flags, Indices

Keys = NDArray[np.int64]  # each names a position, and is never negative

LEADER, FOLLOWER = range(2)  # the seats of a tree, whichever seats they have in a game
UNREACHABLE = "No hole of these rules reaches this position."


class Sight(IntEnum):
    """How much of a position an agent reads. Positions that it cannot tell apart share a key."""

    ESSENCE = 0  # only what bears on the value
    OWN_CELLS = 1  # and where its own cards lie
    OUTLINE = 2  # and as much of where its opponent's lie as the plainest encoding shows
    OBSERVATION = 3  # all that any encoding shows of it
    VIEW = 4


class Moves(NamedTuple):
    """Where some positions' actions lead. An edge is an action together with the card that it reveals."""

    payoffs: Doubles  # (positions, actions): the leader's mean margin if it ends the hole, else 0, or NaN
    slots: Indices  # each edge's place in the flattened `payoffs`
    children: Keys
    chances: Doubles


class Hole(ABC):
    """Either kind of tree. Making one raises `InputError`, at once, if the rules cannot be solved."""

    holes_are_independent: bool  # the result of one does not change how the next starts

    @abstractmethod
    def sight_of(self, encoding: str) -> Sight | None:
        """None if the encoding shows the last turns, which no `Tree` holds."""

    @abstractmethod
    def same_in_every_hole(self, sight: Sight, reads_seats: bool) -> bool:
        """Whether an agent that reads this much must play every hole of a game as it would the first."""

    @abstractmethod
    def read(self, states: Bytes, rows: Indices, seats: Indices) -> tuple[Keys, Indices]:
        """A key for what each seat knows, and whether it is `LEADER` or `FOLLOWER`."""


class Tree(Hole):
    """Its `read` has the sight of `OWN_CELLS`."""

    @abstractmethod
    def has_keys_for(self, sight: Sight) -> bool:
        """Whether keys are long enough to hold that much."""

    @abstractmethod
    def deals(self) -> tuple[Keys, Doubles]:
        """The positions that a hole can start in, and their chances."""

    @abstractmethod
    def stages(self, keys: Keys) -> Indices:
        """Deals are at stage 0, and every move leads to a later one."""

    @abstractmethod
    def movers(self, keys: Keys) -> Indices:
        """All the positions of one stage have the same mover."""

    @abstractmethod
    def lookalikes(self, keys: Keys, sight: Sight) -> Keys:
        """One key for all the positions that look alike to their mover now, though they may not later."""

    @abstractmethod
    def moves(self, keys: Keys, wanted: Flags | None, sight: Sight, seat: int, *, payoffs: bool) -> Moves:
        """The legal actions, or the `wanted` ones. The children keep what `seat` reads with `sight`."""

    @abstractmethod
    def states(self, keys: Keys) -> Bytes:
        """A state of a game's first hole for each position."""

    @abstractmethod
    def invent_last_turns(self, states: Bytes) -> None:
        """Give those states a recent past, which they lack, to find out whether an agent reads it."""

    @abstractmethod
    def possibilities(self, keys: Keys) -> Moves:
        """The essence of what `read` gave, as if by one action that shows any card in the mover's hand."""


# A public history. A hand is what one seat holds privately there, and a sequence is a hand with one of its
# legal actions: they are numbered by history, hand and action, after 0, which stands for no action yet.
HISTORY = np.dtype(
    [
        ("firsts", "u4", 2),  # by seat: each of its hands came by this sequence, plus the hand's `source`
        ("lists", "u4", 2),  # by seat: which list of hands it has
        ("place", "u4"),  # a decision's first sequence, or where an ending lies in `worths`
        ("seat", "u1"),  # to act
        ("actions", "u1"),  # how many are legal
    ],
    align=True,
)


class Histories(NamedTuple):
    """A whole hole in flat arrays. Chance is all in `worths`, where an impossible hand has 0."""

    decisions: NDArray[Any]  # each after those that lead to it
    endings: NDArray[Any]
    starts: NDArray[np.uint32]  # of each list of hands, in the next two
    sources: NDArray[np.uint32]
    shifts: NDArray[np.uint32]  # an ending's `place` plus the shifts of two hands is their place in `worths`
    worths: Doubles  # the chance of the cards, times the leader's mean margin
    sequences: int


class PublicTree(Hole):
    """An information state is a public history and a hand."""

    size: float  # about how many information states there are

    @property
    @abstractmethod
    def histories(self) -> Histories:
        """Built when first asked for."""

    @abstractmethod
    def chances(self) -> Doubles:
        """Laid out as the `worths` of its histories, which are these times the leader's margin."""

    @abstractmethod
    def information_states(self) -> Iterator[tuple[Bytes, Indices]]:
        """In batches: a state of a game's first hole for each, and the first of its sequences."""
