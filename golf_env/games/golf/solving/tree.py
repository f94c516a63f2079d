"""A hole of Golf as a `Tree`, for the rules that are small and open enough to solve."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from golf_env.games.base import Engine
from golf_env.games.golf.core.state import DISCARD, REPLACE
from golf_env.games.golf.rules import GolfRules
from golf_env.games.golf.solving import successors
from golf_env.games.golf.solving.hole import GolfHole
from golf_env.games.golf.solving.position_keys import PHASE_COUNT, Radices
from golf_env.games.golf.solving.shortcuts import WHOLE_TABLE, Endings
from golf_env.games.golf.solving.symmetry import grid_cells, twin_grids
from golf_env.games.tree import UNREACHABLE, Keys, Moves, Sight, Tree
from golf_env.plumbing.arrays import Bytes, Doubles, Flags, Indices
from golf_env.plumbing.errors import InputError

MAX_POSITIONS = 40_000_000  # by `_most_positions`, which is several times the true number
_MAX_GRIDS = 40_000  # ways that one grid can look
_MAX_FILLINGS = 20_000  # ways that the hidden cards of both grids can fall, where each must be scored
_MAX_KEY = 2**63


class GolfTree(GolfHole, Tree):
    def __init__(self, rules: GolfRules, engine: Engine) -> None:
        super().__init__(rules, engine)
        too_large = InputError(
            f"These rules are too large to solve: {rules.cells} cells, {len(rules.ranks)} ranks and "
            f"{rules.max_turns:,} turns each give too many positions (mini has 4, 3 and 5)."
        )
        if (grids := self._symbols**rules.cells) > _MAX_GRIDS:
            raise too_large
        seen = [min(copies, 2 * rules.cells + self._deepest_pile) + 1 for copies in rules.pack.values()]
        endings = Endings(rules, engine.packed)
        self._sum_over, hidden = endings.sum_over(), 2 * (rules.cells - rules.opening_flips)
        if self._sum_over == WHOLE_TABLE and len(rules.ranks) ** hidden > _MAX_FILLINGS:
            raise too_large
        twins, self._lookalikes = twin_grids(rules, engine, endings)
        self._radices = Radices(2 * (rules.opening_flips + self._turns + 1), np.array(seen), grids, twins)
        self._below_grids = self._radices.stages * 2 * PHASE_COUNT * 3 * self._symbols
        if not self.has_keys_for(Sight.OUTLINE) or self._most_positions() > MAX_POSITIONS:
            raise too_large
        self._check_no_reshuffle()

    def _most_positions(self) -> int:
        """An upper bound: by turn, any two grids with few enough cards shown, over any discards."""
        rules, ranks, total = self._rules, self._symbols - 1, 0
        shown = (grid_cells(rules, np.unique(self._radices.twins[Sight.ESSENCE])) > 0).sum(axis=1)
        grids = np.bincount(shown).cumsum().tolist()
        for turn in range(self._turns):
            turns_had = ((turn + 1) // 2, turn // 2)
            pairs = math.prod(grids[min(rules.opening_flips + had, rules.cells)] for had in turns_had)
            piles = math.comb(min(turn, self._stock) + ranks, ranks) * ranks
            total += pairs * piles * 3 * (1 + rules.knock)  # in each of three phases
            if total > MAX_POSITIONS:
                break
        return total

    def has_keys_for(self, sight: Sight) -> bool:
        radices, symbols = self._radices, self._symbols
        keys = self._below_grids * radices.grids**2 * math.prod(radices.seen.tolist()) * symbols
        if sight >= Sight.OBSERVATION:
            keys *= 4**self._rules.cells * symbols ** (self._deepest_pile - 1 if sight == Sight.VIEW else 1)
        return keys <= _MAX_KEY

    def deals(self) -> tuple[Keys, Doubles]:
        copies = np.array(list(self._rules.pack.values()))
        keys = np.empty(len(copies), np.int64)
        successors.write_deals(self._engine.packed, self._radices, self._blank(1)[0], keys)
        return keys, copies / copies.sum()

    def stages(self, keys: Keys) -> Indices:
        return keys % self._radices.stages

    def movers(self, keys: Keys) -> Indices:
        return keys // self._radices.stages & 1

    def lookalikes(self, keys: Keys, sight: Sight) -> Keys:
        if sight != Sight.OUTLINE:
            return keys
        unit = self._below_grids * np.where(self.movers(keys), 1, self._radices.grids)
        others = keys // unit % self._radices.grids
        return keys + (self._lookalikes[others] - others) * unit

    def moves(self, keys: Keys, wanted: Flags | None, sight: Sight, seat: int, *, payoffs: bool) -> Moves:
        actions, how = self._rules.num_actions, (int(sight), seat, payoffs, self._sum_over)
        wanted = np.ones((len(keys), actions), bool) if wanted is None else wanted
        return self._edges(successors.write_moves, actions, keys, wanted, how, self._blank(2))

    def states(self, keys: Keys) -> Bytes:
        states = self._blank(len(keys))
        successors.write_states(self._engine.packed, self._radices, keys, states)
        return states

    def invent_last_turns(self, states: Bytes) -> None:
        rules, games, random = self._rules, self._engine.fields(states), np.random.default_rng(0)
        for seat in range(2):
            actions = random.integers(DISCARD, rules.num_actions, len(games)) * (games["turn"] > seat)
            replaced = (actions >= REPLACE) & (actions < REPLACE + rules.cells)
            took = random.integers(2, size=len(games)) & replaced
            discarded = random.integers(len(rules.ranks), size=len(games))
            games["last_turns"][:, seat] = np.stack([actions, took, discarded], axis=1)
        for entry in range(rules.history_length):
            tokens = random.integers((1, REPLACE), (len(rules.ranks) + 1, rules.num_actions), (len(games), 2))
            games["history"][:, :, entry] = tokens * (games["turn"][:, None] > entry)

    def read(self, states: Bytes, rows: Indices, seats: Indices) -> tuple[Keys, Indices]:
        keys = np.empty(len(rows), np.int64)
        successors.read_keys(self._engine.packed, self._radices, states, rows, seats, self._blank(1)[0], keys)
        if (keys < 0).any():
            raise InputError(UNREACHABLE)
        return keys, seats ^ self._engine.fields(states)["leader"][rows]

    def possibilities(self, keys: Keys) -> Moves:
        return self._edges(successors.write_possibilities, 1, keys, self._blank(1)[0])

    def _blank(self, count: int) -> Bytes:
        return np.zeros((count, self._engine.state_size), np.uint8)

    def _edges(self, write: Callable[..., int], actions: int, keys: Keys, *arguments: Any) -> Moves:
        most = len(keys) * actions * (self._symbols - 1)
        payoffs = np.empty((len(keys), actions))
        slots, children, chances = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most)
        count = write(
            self._engine.packed, self._radices, keys, *arguments, (payoffs, slots, children, chances)
        )
        return Moves(payoffs, slots[:count], children[:count], chances[:count])
