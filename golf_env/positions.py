"""Many decisions at once, as a batched agent is shown them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from golf_env.games.base import DEFAULT_ENCODING, Engine, View
from golf_env.games.kernels import Bytes, Floats, Indices, Masks, choose_at_random, write_masks
from golf_env.games.tree import Keys, Tree


class Positions:
    """Some games, each seen by one seat: by default, the seat to act. Valid until those games move on."""

    def __init__(self, engine: Engine, states: Bytes, rows: Indices, seats: Indices | None = None) -> None:
        self.rules = engine.rules
        self._engine, self._states, self._rows, self._seats = engine, states, rows, seats

    @classmethod
    def from_view(cls, engine: Engine, view: View) -> "Positions":
        return cls(engine, engine.imagine(view)[None], np.zeros(1, np.int64), np.array([view.seat], np.int64))

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, which: slice | NDArray[Any]) -> "Positions":
        rows, seats = np.ascontiguousarray(self._rows[which]), np.ascontiguousarray(self.seats[which])
        return Positions(self._engine, self._states, rows, seats)

    @property
    def seats(self) -> Indices:
        if self._seats is None:
            self._seats = self._engine.fields(self._states)["player"][self._rows].astype(np.int64)
        return self._seats

    def views(self) -> list[Any]:
        pairs = zip(self._rows.tolist(), self.seats.tolist(), strict=True)
        return [self._engine.view(self._states[row], seat) for row, seat in pairs]

    def observe(self, encoding: str = DEFAULT_ENCODING) -> tuple[Floats, Masks]:
        """Fresh arrays of observations and action masks, a row for each position."""
        engine, chosen = self._engine, self._engine.encoding(encoding)
        observations = np.empty((len(self), chosen.layout.size), np.float32)
        masks = np.empty((len(self), engine.num_actions), np.int8)
        chosen.kernels.many(engine.packed, self._states, self._rows, self.seats, observations, masks)
        return observations, masks

    def action_masks(self) -> Masks:
        """The legal actions of the seat to act."""
        masks = np.empty((len(self), self._engine.num_actions), np.int8)
        write_masks(self._engine.packed, self._states, self._rows, masks)
        return masks

    def random_actions(self, seed: int) -> Indices:
        """Uniform legal moves. The same seed at the same point of the same game gives the same move."""
        actions = np.empty(len(self), np.int64)
        choose_at_random(self._states, self._rows, np.uint64(seed), actions)
        return actions

    def keys_in(self, tree: Tree) -> tuple[Keys, Indices]:
        """What each seat knows as a position of a solvable game, and its seat there."""
        return tree.read(self._states, self._rows, self.seats)

    def greedy_actions(self) -> Indices:
        actions = np.empty(len(self), np.int64)
        self._engine.greedy(self._engine.packed, self._states, self._rows, actions)
        return actions
