"""Expectimax over every reachable position: list them stage by stage, then value them from the last."""

from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np

from golf_env.games.tree import LEADER, Keys, Moves, Sight, Tree
from golf_env.plumbing.arrays import Doubles
from golf_env.solver.key_table import KeyTable

CHUNK = 4096  # positions at a time: few enough for their edges to stay in the cache

Chances = Callable[[slice], Doubles]  # of each action, for a part of the positions that were asked about


class Policy(Protocol):
    """How one seat plays. The other plays as well as it can, knowing this."""

    seat: int
    sight: Sight

    def ask(self, keys: Keys) -> Chances: ...


def chunks(count: int) -> Iterator[slice]:
    return (slice(first, first + CHUNK) for first in range(0, count, CHUNK))


def action_values(moves: Moves, child_values: Doubles) -> Doubles:
    """The leader's mean margin after each action, and NaN for those that were not tried."""
    later = np.bincount(moves.slots, moves.chances * child_values, moves.payoffs.size)
    return moves.payoffs + later.reshape(moves.payoffs.shape)


class Walk:
    """Both seats play their best, unless one has a `policy`. `on_stage` is told each stage's size."""

    def __init__(
        self, tree: Tree, policy: Policy | None = None, on_stage: Callable[[int], None] | None = None
    ) -> None:
        self._tree = tree
        self._sight, self._seat = (policy.sight, policy.seat) if policy else (Sight.ESSENCE, LEADER)
        self.positions = 0
        # Each stage's positions, mixed with any of later stages that a move skipped ahead to.
        self._stages: list[tuple[Keys, Chances | None]] = []
        keys, self._deal_chances = tree.deals()
        while len(keys):
            is_due = tree.stages(keys) == len(self._stages)
            due, following = keys[is_due], KeyTable(keys[~is_due])
            self.positions += len(due)
            if on_stage:
                on_stage(len(due))
            chances = policy.ask(due) if policy and policy.seat in tree.movers(due[:1]) else None
            self._stages.append((keys, chances))
            for part in chunks(len(due)):
                wanted = chances(part) > 0 if chances else None
                following.add(tree.moves(due[part], wanted, self._sight, self._seat, payoffs=False).children)
            keys = following.keys.copy()

    def finish(self, keep: Callable[[Keys, Doubles], None] | None = None) -> float:
        """The leader's mean margin from the deal. `keep` is given each stage's positions and values."""
        tree, later, later_values = self._tree, KeyTable(np.empty(0, np.int64)), np.empty(0)
        while self._stages:
            keys, chances = self._stages.pop()
            is_due = tree.stages(keys) == len(self._stages)
            due = keys[is_due]
            values, best = np.empty(len(due)), np.fmax if LEADER in tree.movers(due[:1]) else np.fmin
            # The edges are made again, which takes far less memory than keeping them.
            for part in chunks(len(due)):
                weights = chances(part) if chances else None
                wanted = None if weights is None else weights > 0
                moves = tree.moves(due[part], wanted, self._sight, self._seat, payoffs=True)
                worth = action_values(moves, later_values[later.find(moves.children)])
                values[part] = best.reduce(worth, 1) if weights is None else np.nansum(worth * weights, 1)
            if keep:
                keep(due, values)
            waiting = keys[~is_due]
            later_values = np.concatenate([values, later_values[later.find(waiting)]])
            later = KeyTable(np.concatenate([due, waiting]))
        return float(later_values @ self._deal_chances)
