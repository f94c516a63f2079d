"""The latest steps of a batch of games, kept in order.

A position is stored as the game's state and observed again when it is needed, which takes a small part of
the memory. A transition is read off when it is sampled, so none is ever left pending.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golf_env import BatchEnv, InputError
from golf_env.agents.networks.quick import POINTS_PER_UNIT
from golf_env.batch import MAX_BYTES, Outcome
from golf_env.compiled import kernel
from golf_env.plumbing.arrays import Floats, Indices, Masks
from golf_env.positions import Positions

_COLUMNS = ("states", "players", "actions", "rewards", "ends")


class Transitions(NamedTuple):
    """Each decision is worth `returns + discounts * (the worth of the position at nexts)` to its seat."""

    returns: Floats  # NaN while the seat has neither decided again nor finished its episode
    discounts: Floats  # 0 where the episode ended
    nexts: Indices


@kernel
def _walk_on(
    players: Indices,
    rewards: Floats,
    ends: NDArray[np.bool_],
    head: int,
    places: Indices,
    seats: Indices,
    decisions: int,
    discount: float,
    returns: Floats,
    discounts: Floats,
    nexts: Indices,
) -> None:
    length, games = players.shape
    for sample in range(len(places)):
        step, game = divmod(places[sample], games)
        seat, total, weight, left = seats[sample], 0.0, 1.0, decisions
        returns[sample], discounts[sample], nexts[sample] = np.nan, 0, places[sample]
        while left:
            total += weight * rewards[step, game, seat]
            if ends[step, game]:
                returns[sample], discounts[sample] = total, 0
                break
            step = (step + 1) % length
            if step == head:
                break
            if players[step, game] == seat:
                weight, left = weight * discount, left - 1
                returns[sample], discounts[sample], nexts[sample] = total, weight, step * games + game


class Replay:
    """A ring of `length` steps. A place is `step * games + game`, and `len` of them are filled.

    An episode is a hole, or the whole game when the reward is `win`. Rewards are scaled to be near 1.
    """

    def __init__(self, batch: BatchEnv, length: int, reward: str) -> None:
        self._batch, self._whole_games = batch, reward == "win"
        shape, state_size = (length, len(batch)), batch.engine.state_size
        if (size := length * len(batch) * state_size) > MAX_BYTES:
            raise InputError(
                f"Keeping {length:,} steps of {len(batch):,} games needs {size / 2**30:.0f} GiB, "
                f"and the limit is {MAX_BYTES // 2**30} GiB."
            )
        self.states = np.zeros((*shape, state_size), np.uint8)
        self.players, self.actions = np.zeros((2, *shape), np.int64)
        self.rewards = np.zeros((*shape, batch.rules.players), np.float32)
        self.ends = np.zeros(shape, bool)
        self._written = 0

    def __len__(self) -> int:
        return min(self._written, len(self.states)) * len(self._batch)

    @property
    def _head(self) -> int:
        return self._written % len(self.states)

    def note_moves(self, actions: Indices) -> None:
        """Call before the moves are made, and `note_outcome` after."""
        head, batch = self._head, self._batch
        self.states[head], self.players[head], self.actions[head] = batch.states, batch.players, actions

    def note_outcome(self, outcome: Outcome) -> None:
        self.rewards[self._head] = outcome.rewards / (1 if self._whole_games else POINTS_PER_UNIT)
        self.ends[self._head] = outcome.done if self._whole_games else outcome.hole_ended
        self._written += 1

    def observe(self, places: Indices, seats: Indices | None = None) -> tuple[Floats, Masks]:
        states = self.states.reshape(self.players.size, -1)
        return Positions(self._batch.engine, states, places, seats).observe(self._batch.encoding)

    def transitions(
        self, places: Indices, decisions: int, discount: float, seats: Indices | None = None
    ) -> Transitions:
        """Follow each mover, or `seats`, for that many more of its decisions or as many as there are."""
        if len(places) and not 0 <= places.min() <= places.max() < len(self):
            raise IndexError("A place lies outside the replay.")
        returns, discounts = np.empty((2, len(places)), np.float32)
        found = Transitions(returns, discounts, np.empty_like(places))
        seats = self.players.ravel()[places] if seats is None else seats
        _walk_on(
            self.players,
            self.rewards,
            self.ends,
            self._head,
            places,
            seats,
            decisions,
            float(discount),
            *found,
        )
        return found

    def state_dict(self) -> dict[str, Any]:
        return {"written": self._written} | {name: getattr(self, name)[: self._written] for name in _COLUMNS}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        written, columns = state["written"], {name: np.asarray(state[name]) for name in _COLUMNS}
        states = columns["states"]
        if states.ndim == 3 and states.dtype == np.uint8:
            adopted = self._batch.engine.adopt(states.reshape(-1, states.shape[2]))
            columns["states"] = (
                states[..., :0] if adopted is None else adopted.reshape(*states.shape[:2], adopted.shape[1])
            )
        if not self._can_hold(written, columns):
            raise InputError("The checkpoint's replay is damaged, or is not from these rules and settings.")
        self._written = written
        for name, column in columns.items():
            getattr(self, name)[:written] = column

    def _can_hold(self, written: object, columns: dict[str, NDArray[Any]]) -> bool:
        """Compiled code reads all this, and checks no bounds."""
        if not isinstance(written, int) or written < 0:
            return False
        for name, column in columns.items():
            own = getattr(self, name)[:written]
            if (column.shape, column.dtype) != (own.shape, own.dtype):
                return False
        engine = self._batch.engine
        return bool(np.isin(columns["players"], range(engine.rules.players)).all()) and bool(
            np.isin(columns["actions"], range(engine.num_actions)).all()
        )
