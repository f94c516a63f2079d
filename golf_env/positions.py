"""Many decisions at once, as a batched agent is shown them, and the batch that shows and imagines them."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from golf_env.batch import MAX_GAMES, Batch, as_indices, ascend
from golf_env.games import AnyView
from golf_env.games.base import DEFAULT_ENCODING, Engine, Rules, View
from golf_env.games.encoding import Layout, MoveRows, PartWriters
from golf_env.games.kernels import choose_at_random, write_masks, write_move_scores
from golf_env.games.mixed import MixedRules, engine_for_any
from golf_env.games.rng import spawn_seeds
from golf_env.games.tree import Hole, Keys
from golf_env.plumbing.arrays import Bytes, Floats, Indices, Masks
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import check_seed, check_whole
from golf_env.plumbing.threads import GLANCES, MAX_THREADS, spread
from golf_env.slots import Slots

_NO_ROOM = np.zeros(0, np.uint64)


class NoPast(InputError):
    """An agent with memory was asked about imagined positions, to which no moves have led."""


class Positions:
    """Some games, each seen by one seat: by default, the seat to act. Valid until those games move on."""

    def __init__(
        self,
        engine: Engine,
        states: Bytes,
        rows: Indices,
        seats: Indices | None = None,
        slots: Slots | None = None,
        copies: bool = True,
        threads: int = 1,
    ) -> None:
        """`copies` says whether one game may lie in several rows, which takes time to look for."""
        self.rules, self.threads = engine.rules, threads
        self._engine, self._states, self._rows, self._seats = engine, states, rows, seats
        self._slots, self._copies = slots, copies

    @classmethod
    def from_view(cls, engine: Engine, view: View, slots: Slots | None = None) -> "Positions":
        states = engine.state_to_observe(view)[None]
        seats = None if view.seat == view.player else np.array([view.seat], np.int64)
        return cls(engine, states, np.zeros(1, np.int64), seats, slots=slots)

    def __repr__(self) -> str:
        return f"<{len(self):,} positions of {self.rules.brief()}>"

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, which: slice | NDArray[Any]) -> "Positions":
        if np.ndim(self._rows[which]) > 1:
            raise InputError("Choose positions with a slice or a flat array.")
        rows = np.ascontiguousarray(self._rows[which])
        seats = None if self._seats is None else np.ascontiguousarray(self._seats[which])
        copies = self._copies or not isinstance(which, slice)
        return Positions(self._engine, self._states, rows, seats, self._slots, copies, self.threads)

    @property
    def seats(self) -> Indices:
        """A copy, since kernels trust the seats: a changed one would show an agent another's cards."""
        return self._movers() if self._seats is None else self._seats.copy()

    @property
    def slots(self) -> Indices:
        """A small number for each seat of each game: the same from call to call, and not shared meanwhile."""
        return self._followed().numbers(self._rows, self.seats)

    @property
    def fresh(self) -> NDArray[np.bool_]:
        """Whether this is the seat's first decision in its game, of those for which `fresh` was read."""
        return self._followed().fresh(self._engine.fields(self._states), self._rows, self.seats)

    @property
    def game_ids(self) -> Indices:
        """For each slot, a number that changes when it passes to another game."""
        return self._followed().game_ids(self._engine.fields(self._states), self._rows)

    @property
    def variants(self) -> tuple[Rules, ...]:
        """The rules of its batch: several only where they are mixed."""
        return self._engine.variants

    def by_rules(self) -> Iterator[tuple[Indices, "Positions"]]:
        """For each set of a batch's mixed rules: which positions have it, and those under it alone."""
        groups: dict[Engine, list[int]] = {}
        for index, seed in enumerate(self._engine.fields(self._states)["seed"][self._rows].tolist()):
            groups.setdefault(self._engine.for_seed(seed), []).append(index)
        for engine, indices in groups.items():
            alike = self[which := np.array(indices, np.int64)]
            alike.rules, alike._engine, alike._copies = engine.rules, engine, self._copies
            alike._states = np.ascontiguousarray(self._states[:, : engine.state_size])
            yield which, alike

    def views(self) -> list[AnyView]:
        pairs = zip(self._rows.tolist(), self.seats.tolist(), strict=True)
        return [self._engine.view(self._states[row], seat) for row, seat in pairs]

    def observe(self, encoding: str = DEFAULT_ENCODING) -> tuple[NDArray[Any], Masks]:
        """Fresh arrays of observations and action masks, a row for each position."""
        engine, chosen = self._engine, self._engine.encoding(encoding)
        observations = chosen.blank(len(self))
        masks = np.empty((len(self), engine.num_actions), np.int8)
        by_game = (self._rows, self.seats, observations, masks)
        spread(chosen.kernels.many, (engine.packed, self._states), by_game, self.threads)
        return observations, masks

    def observe_now(self, encoding: str, out: Floats | None = None) -> Floats:
        """The `context` and `now` of each observation, perhaps at the start of the rows of `out`."""
        layout, parts = self._parts(encoding)
        if out is None:
            out = np.empty((len(self), layout.slices["now"].stop), np.float32)
        is_plain = out.dtype == np.float32 and out.ndim == 2 and out.flags.c_contiguous
        if not is_plain or len(out) != len(self) or out.shape[1] < layout.slices["now"].stop:
            raise InputError("`out` must be a contiguous float32 array, with room for each observation.")
        parts.now(self._engine.packed, self._states, layout.slices["now"].start, self._rows, self.seats, out)
        return out

    def observe_moves(self, encoding: str, hurried: bool = False) -> MoveRows:
        """The moves worth scoring, or in a hurry only the likely ones. Each seat must be the one to act."""
        self._require_turns()
        layout, parts = self._parts(encoding)
        most, width = layout.shapes["moves"]
        contexts = np.empty((len(self), layout.slices["context"].stop), np.float32)
        rows = np.empty((len(self) * most, width), np.float32)
        owners, actions = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
        packed = self._engine.packed
        count = parts.moves(packed, self._states, self._rows, hurried, contexts, rows, owners, actions)
        return MoveRows(contexts, rows[:count], owners[:count], actions[:count])

    def scores_by_rows(self, encoding: str, rate: Callable[[MoveRows], Floats]) -> Floats:
        """A score for each action, from the one that `rate` gives each row."""
        worth = rate(moves := self.observe_moves(encoding))
        if worth.shape != moves.actions.shape:
            raise InputError(f"Expected a score for each of {len(moves.actions)} rows, not {worth.shape}.")
        scores = np.empty((len(self), self._engine.num_actions), np.float32)
        detour = self._parts(encoding)[1].detour
        write_move_scores(self._states, self._rows, moves.owners, moves.actions, worth, detour, scores)
        return scores

    def imagine(
        self,
        copies: int = 1,
        seed: int | None = None,
        *,
        reward: str | None = None,
        encoding: str = DEFAULT_ENCODING,
    ) -> "BatchEnv":
        """Games that could lie behind the positions: row `i * copies + j` is world `j` of position `i`.

        A world follows from what its seat knows, `seed` and `j` alone, and has a future of its own.
        """
        engine, seed = self._engine, check_seed(seed)
        games = len(self) * check_whole("copies", copies, 1, MAX_GAMES)
        batch = object.__new__(BatchEnv)  # without the deal, which would be overwritten
        Batch.__init__(batch, engine, games, seed, reward, encoding)
        engine.write_worlds(
            engine.packed, self._states, self._rows, self.seats, np.uint64(seed), batch.states
        )
        return batch

    def action_masks(self) -> Masks:
        """Each seat's legal actions: none unless it is to act, since a mask can give a hand away."""
        masks = np.empty((len(self), self._engine.num_actions), np.int8)
        write_masks(self._engine.packed, self._states, self._rows, masks)
        masks[self.waiting()] = 0
        return masks

    def random_actions(self, seed: int) -> Indices:
        """Uniform legal moves. A seed repeats them at the same point of a game, but not in its copies."""
        self._require_turns()
        actions = np.empty(len(self._rows), np.int64)
        seen = np.zeros(4 << len(self).bit_length(), np.uint64) if self._copies else _NO_ROOM
        whole = (self._states, np.uint64(check_seed(seed)), seen)
        spread(choose_at_random, whole, (self._rows, actions), 1 if self._copies else self.threads, GLANCES)
        return actions

    def keys_in(self, tree: Hole) -> tuple[Keys, Indices]:
        """What each seat knows as a position of a solvable game, and its seat there."""
        if len(self._engine.variants) > 1:
            raise InputError("A solution is for one set of rules, and these games have mixed rules.")
        return tree.read(self._states, self._rows, self.seats)

    def greedy_actions(self) -> Indices:
        self._require_turns()
        actions = np.empty(len(self), np.int64)
        spread(self._engine.greedy, (self._engine.packed, self._states), (self._rows, actions), self.threads)
        return actions

    def waiting(self) -> Indices:
        """The positions whose seat is not the one to act."""
        return self._rows[:0] if self._seats is None else (self._seats != self._movers()).nonzero()[0]

    def _parts(self, encoding: str) -> tuple[Layout, PartWriters]:
        chosen = self._engine.encoding(encoding)
        if chosen.parts is None:
            raise InputError(f"The encoding {encoding} cannot be observed in parts.")
        return chosen.layout, chosen.parts

    def _followed(self) -> Slots:
        if self._slots is None:
            raise NoPast("These positions are not from games in progress, so there is nothing to remember.")
        return self._slots

    def _movers(self) -> Indices:
        movers: Indices = self._engine.fields(self._states)["player"][self._rows].astype(np.int64)
        return movers

    def _require_turns(self) -> None:
        if self._seats is not None and len(waiting := self.waiting()):
            raise InputError(f"Seat {self.seats[waiting[0]]} has no move to make in position {waiting[0]}.")


class BatchEnv(Batch):
    """`num_games` games, in which the caller plays every seat. `options` change the rules.

    `step` moves them all and starts a new game wherever one ends. `advance`, `restart` and `positions`
    do the same work in parts, on some of the games. Given a list of rules of one shape, each new
    game draws one of them by its seed, and `rules` is the first. `threads` never changes a result.
    """

    def __init__(
        self,
        rules: MixedRules,
        num_games: int,
        seed: int | None = None,
        *,
        reward: str | None = None,
        encoding: str = DEFAULT_ENCODING,
        threads: int = 1,
        **options: Any,
    ) -> None:
        super().__init__(engine_for_any(BatchEnv, rules, options), num_games, seed, reward, encoding)
        self.threads = check_whole("threads", threads, 1, MAX_THREADS)
        self.restart(self.all_games, spawn_seeds(self._seed, self.num_games))

    def positions(self, games: ArrayLike | None = None, seats: ArrayLike | None = None) -> Positions:
        """Some or all of the games, for an agent to act on or for any seat to observe."""
        rows = self.all_games if games is None else self._rows(games)
        copies = self._copies or (games is not None and not ascend(rows))
        if seats is not None:
            seats = as_indices(seats, len(rows), "seat", self.rules.players)
        return Positions(self.engine, self.states, rows, seats, self._slots, copies, self.threads)

    def view(self, game: int, seat: int | None = None) -> AnyView:
        """What a seat knows in one game. By default, the seat to act."""
        return self.positions([game], None if seat is None else [seat]).views()[0]
