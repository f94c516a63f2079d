"""Telling the seats of games apart from call to call, for agents that remember.

None of this is in a game's state, and none of it is worked out until an agent asks.
"""

import secrets
import threading
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golf_env.games.base import View
from golf_env.plumbing.arrays import Indices

_NEVER = np.iinfo(np.int64).max
_in_use: "weakref.WeakSet[Slots]" = weakref.WeakSet()
_claiming = threading.Lock()


class Slots:
    """The seats of one batch. No two batches share a number, so one agent can play in several at once."""

    def __init__(self, games: int, players: int) -> None:
        self._shape = (games, players)
        self._numbers = range(0)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._shape  # a copy's games are other games

    @property
    def in_use(self) -> bool:
        return bool(self._numbers)

    def numbers(self, rows: Indices, seats: Indices) -> Indices:
        self._begin()
        return self._numbers.start + rows * self._shape[1] + seats

    def game_ids(self, fields: NDArray[Any], rows: Indices) -> Indices:
        """A number that changes whenever a row begins another game. `fields` are those of every row."""
        self._begin()
        seeds, moves = self._clock(fields, rows)
        new = rows[(seeds != self._seeds[rows]) | (moves < self._moves[rows])]
        self._ids[new] += 1
        self._first_asked[new] = _NEVER
        self._seeds[rows], self._moves[rows] = seeds, moves
        return self._ids[rows]

    def fresh(self, fields: NDArray[Any], rows: Indices, seats: Indices) -> NDArray[np.bool_]:
        """Whether no earlier decision of that seat, in that game, has been asked about."""
        self.game_ids(fields, rows)
        moves, first = self._moves[rows], self._first_asked[rows, seats]
        deciding = (first == _NEVER) & (fields["player"][rows] == seats)
        self._first_asked[rows[deciding], seats[deciding]] = moves[deciding]
        return np.greater_equal(first, moves)

    def forget(self, rows: Indices | slice = slice(None)) -> None:
        """These rows hold other games now, even if their seeds are the same."""
        if self.in_use:
            self._moves[rows] = _NEVER

    def _clock(self, fields: NDArray[Any], rows: Indices) -> tuple[Any, Any]:
        return fields["seed"][rows], fields["moves"][rows]

    def _begin(self) -> None:
        if self.in_use:
            return
        games, size = self._shape[0], self._shape[0] * self._shape[1]
        self._seeds, self._moves = np.zeros(games, np.uint64), np.full(games, _NEVER)
        self._first_asked = np.full(self._shape, _NEVER)
        self._ids = np.full(games, secrets.randbits(62))  # unlike those of a batch that had these numbers
        with _claiming:
            start = 0
            for taken in sorted((other._numbers for other in _in_use), key=lambda numbers: numbers.start):
                if start + size > taken.start:
                    start = taken.stop
            self._numbers = range(start, start + size)
            _in_use.add(self)


class ViewSlots(Slots):
    """The seats of a game that is known only by its views, which carry no seed or count of moves."""

    def __init__(self, games: int, players: int) -> None:
        super().__init__(games, players)
        self._last: View | None = None
        self._views = 0

    def see(self, view: View) -> None:
        if (last := self._last) is not None and (view.hole, view.turn) < (last.hole, last.turn):
            self.forget()
        self._views += view != last
        self._last = view

    def place(self, view: View) -> tuple[int, int]:
        """The slot of the view's seat, and the id of its game."""
        self.see(view)
        row = np.zeros(1, np.int64)
        return int(self.numbers(row, row + view.seat)[0]), int(self.game_ids(np.empty(0), row)[0])

    def _clock(self, fields: NDArray[Any], rows: Indices) -> tuple[Any, Any]:
        return np.zeros(len(rows), np.uint64), np.full(len(rows), self._views)
