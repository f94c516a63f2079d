"""Many games, stepped by one compiled call."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from golf_env.game import Game, illegal_action, reward_index
from golf_env.games.base import Engine, Rules
from golf_env.games.kernels import ALL_LEGAL, REWARDS, find_illegal
from golf_env.games.rng import next_seeds, spawn_seeds
from golf_env.plumbing.arrays import Floats, Indices, Masks
from golf_env.plumbing.errors import IllegalAction, InputError
from golf_env.plumbing.settings import check_seed, check_whole
from golf_env.plumbing.threads import GLANCES, spread
from golf_env.slots import Slots

MAX_GAMES = 1_000_000
MAX_BYTES = 8 * 2**30


class BatchStep(NamedTuple):
    """The games after a step. The arrays are reused: copy what must outlast the next call."""

    observation: NDArray[Any]  # (games, features), for the seat to act
    action_mask: Masks  # (games, actions)
    player: Indices  # (games,)
    rewards: Floats  # (games, players): every seat's reward for this step
    done: NDArray[np.bool_]  # (games,): a game ended, and its row already shows the next game
    hole_ended: NDArray[np.bool_]  # (games,)
    scores: NDArray[np.int32]  # (games, players): of the hole that ended, where one did


class Outcome(NamedTuple):
    """What `advance` did, with a row for each game that it moved."""

    rewards: Floats
    done: NDArray[np.bool_]  # the game is over, and stays so until `restart`
    hole_ended: NDArray[np.bool_]
    scores: NDArray[np.int32]

    @classmethod
    def blank(cls, games: int, players: int) -> "Outcome":
        table = (games, players)
        return cls(
            np.zeros(table, np.float32),
            np.zeros(games, bool),
            np.zeros(games, bool),
            np.zeros(table, np.int32),
        )


class Batch:
    """All of a `BatchEnv` that shows nothing to agents. Its `states` are blank until dealt or filled."""

    def __init__(
        self, engine: Engine, num_games: int, seed: int | None, reward: str | None, encoding: str
    ) -> None:
        self.engine, self.rules = engine, engine.rules
        self.num_games = check_whole("The number of games", num_games, 1, MAX_GAMES)
        self.encoding, self.layout = encoding, engine.encoding(encoding).layout
        size = self.num_games * (engine.state_size + np.dtype(self.layout.dtype).itemsize * self.layout.size)
        if size > MAX_BYTES:
            raise InputError(f"{self.num_games:,} games need {size / 2**30:.0f} GiB, and the limit is 8 GiB.")
        self._reward = reward_index(engine, reward)
        self.reward, self.threads = REWARDS[self._reward], 1
        self.all_games = np.arange(self.num_games)
        self.states = np.empty((self.num_games, self.engine.state_size), np.uint8)  # holds hidden cards
        self._slots = Slots(self.num_games, self.rules.players)
        self._seed, self._resets = check_seed(seed), 0
        self._copies = True  # whether one game may lie in several rows

    @cached_property
    def _out(self) -> BatchStep:
        """Made when first needed, since imagined games are often never observed."""
        return BatchStep(
            np.zeros((self.num_games, self.layout.size), self.layout.dtype),
            np.zeros((self.num_games, self.rules.num_actions), np.int8),
            np.zeros(self.num_games, np.int64),
            *self.blank_outcome(),
        )

    def __len__(self) -> int:
        return self.num_games

    def __repr__(self) -> str:
        mixed = f" in {count} variants" if (count := len(self.engine.variants)) > 1 else ""
        return f"<BatchEnv of {len(self):,} games of {self.rules.brief()}{mixed}, encoding {self.encoding}>"

    def rules_of(self, game: int) -> Rules:
        """The rules of one game in progress."""
        return self.engine.for_seed(self.engine.fields(self.states)["seed"][self._rows([game])[0]]).rules

    @property
    def seeds(self) -> NDArray[np.uint64]:
        """Each game in progress is `Game(rules, seed)` for its seed."""
        return self.field("seed")

    @property
    def players(self) -> Indices:
        """The seat to act in each game."""
        return self.field("player").astype(np.int64)

    @property
    def totals(self) -> NDArray[np.int32]:
        return self.field("totals")[:, : self.rules.players]

    def field(self, name: str) -> NDArray[Any]:
        """A copy of one field of every game's state."""
        return self.engine.fields(self.states)[name].copy()

    def reset(self, seed: int | None = None, *, seeds: ArrayLike | None = None) -> BatchStep:
        """Start every game anew: from a seed each, from one `seed`, or with the next deals of the last."""
        if seeds is None:
            if seed is not None:
                self._seed, self._resets = check_seed(seed), 0
            seeds = spawn_seeds(self._seed, self.num_games, self._resets * self.num_games)
            self._resets += 1
        self.restart(self.all_games, seeds)
        for array in self._out[3:]:
            array[:] = 0
        return self.observe()

    def observe(self) -> BatchStep:
        """Bring the observations, masks and players up to date, as after `advance` or `set_state`."""
        out, players = self._out, self.players
        out.player[:] = players
        kernels = self.engine.encoding(self.encoding).kernels
        by_game = (self.all_games, players, out.observation, out.action_mask)
        spread(kernels.many, (self.engine.packed, self.states), by_game, self.threads)
        return out

    def step(self, actions: ArrayLike) -> BatchStep:
        """One action per game. If any is illegal, `IllegalAction` is raised and no game moves."""
        actions = as_integers(actions, self.num_games, "action", IllegalAction)
        kernels = self.engine.encoding(self.encoding).kernels
        self._check(self.all_games, actions)
        by_game = (self.states, actions, *self._out)
        spread(kernels.step, (self.engine.packed, self._reward), by_game, self.threads)
        return self._out

    def advance(self, games: ArrayLike, actions: ArrayLike) -> Outcome:
        """Move only `games`, without observing them or restarting those that end."""
        rows = self._rows(games, distinct=True)
        return self._advance(rows, as_integers(actions, len(rows), "action", IllegalAction))

    def play_greedy(self, rows: Indices, seating: Indices, total: Outcome) -> None:
        """For `Arena`, unchecked: `greedy` moves until the seat to act is negative in `seating`."""
        whole = (self.engine.packed, self.states, self._reward, seating, *total)
        spread(self.engine.play_greedy, whole, (rows,), self.threads)

    def blank_outcome(self) -> Outcome:
        """With a row for every game."""
        return Outcome.blank(self.num_games, self.rules.players)

    def _advance(self, rows: Indices, actions: Indices) -> Outcome:
        engine, outcome = self.engine, Outcome.blank(len(rows), self.rules.players)
        self._check(rows, actions)
        whole = (engine.packed, self.states, self._reward)
        spread(engine.kernels.advance_many, whole, (rows, actions, *outcome), self.threads)
        return outcome

    def _check(self, rows: Indices, actions: Indices) -> None:
        by_game = (rows, actions)
        if self.threads > 1 and max(spread(find_illegal, (self.states,), by_game, self.threads, GLANCES)) < 0:
            return
        if (bad := find_illegal(self.states, rows, actions)) != ALL_LEGAL:
            row = rows[bad]
            raise illegal_action(self.engine, self.states[row], int(actions[bad]), f" in game {row}")

    def restart(self, games: ArrayLike, seeds: ArrayLike | None = None, decks: Sequence[Any] = ()) -> None:
        """Start new games in these rows: from `seeds`, or the ones that `step` would start.

        `decks` may hold, for each, a `deck` as `Game` takes it.
        """
        rows = self._rows(games, distinct=True)
        if seeds is None:
            self._deal(rows, next_seeds(self.engine.fields(self.states)["seed"][rows]), decks)
        else:
            self._deal(rows, _seeds(seeds, len(rows)), decks)
            self._look_for_copies()
        self._slots.forget(rows)

    def _deal(self, rows: Indices, seeds: NDArray[np.uint64], decks: Sequence[Any]) -> None:
        spread(self.engine.kernels.start_many, (self.engine.packed, self.states), (rows, seeds), self.threads)
        if any(deck is not None for deck in decks):
            for row, seed, deck in zip(rows, seeds.tolist(), decks, strict=True):
                state = Game(self.engine.for_seed(seed).rules, seed, deck=deck).state
                self.states[row, : len(state)] = state

    def get_state(self) -> NDArray[np.uint8]:
        """Every game in progress, and with that every game to follow."""
        return self.states.copy()

    def set_state(self, states: NDArray[np.uint8]) -> BatchStep:
        """Go back to what `get_state` gave."""
        is_table = isinstance(states, np.ndarray) and states.ndim == 2 and states.dtype == np.uint8
        if not is_table or len(states) != self.num_games:
            raise InputError(
                f"Expected a state from `get_state`: a uint8 array of shape {self.states.shape}."
            )
        if (adopted := self.engine.adopt(states)) is None:
            raise InputError("This state is damaged, or is not from these rules.")
        self.states[:] = adopted
        self._slots.forget()
        self._look_for_copies()
        return self.observe()

    def _look_for_copies(self) -> None:
        seeds = np.sort(self.seeds)
        self._copies = bool((seeds[1:] == seeds[:-1]).any())

    def _rows(self, games: ArrayLike, distinct: bool = False) -> Indices:
        if games is self.all_games:
            return self.all_games
        rows = as_indices(games, None, "game", self.num_games)
        if distinct and not ascend(rows) and len(np.unique(rows)) < len(rows):
            raise InputError("A game is listed twice.")
        return rows


def as_integers(
    values: ArrayLike, count: int | None, noun: str, error: type[InputError] = InputError
) -> Indices:
    """A fresh flat array of `count` integers, or of any number for None."""
    if type(values) is np.ndarray and values.dtype == np.int64 and values.shape == (count,):
        return values.copy()
    try:
        array = np.asarray(values)
    except ValueError:
        raise error(f"Expected a flat list of {noun}s, not one of uneven shape.") from None
    if array.ndim != 1 or count not in (None, len(array)):
        raise error(f"Expected {noun}s of shape ({'n' if count is None else count},), not {array.shape}.")
    if len(array) and array.dtype.kind not in "iu":
        raise error(f"Each {noun} must be an integer, not {array.dtype}.")
    if isinstance(values, list | tuple) and any(isinstance(value, bool | np.bool_) for value in values):
        raise error(f"Each {noun} must be an integer, not bool.")
    return np.array(array, np.int64)


def ascend(rows: Indices) -> bool:
    return bool((rows[1:] > rows[:-1]).all())


def as_indices(given: ArrayLike, count: int | None, noun: str, stop: int) -> Indices:
    values = as_integers(given, count, noun)
    if len(values) and values.view(np.uint64).max() >= stop:
        bad = values[(values < 0) | (values >= stop)][0]
        raise InputError(f"There is no {noun} {bad}: they run from 0 to {stop - 1}.")
    return values


def _seeds(seeds: Any, count: int) -> NDArray[np.uint64]:
    shape = (len(seeds),) if isinstance(seeds, list | tuple) else np.shape(seeds)
    if shape != (count,):
        raise InputError(f"Expected seeds of shape ({count},), not {shape}.")
    if getattr(seeds, "dtype", None) != np.uint64:
        seeds = [check_seed(seed) for seed in seeds]
    return np.array(seeds, np.uint64)
