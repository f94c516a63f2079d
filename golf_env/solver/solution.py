"""Perfect play in one hole: the value of every position, or with private cards a mixed strategy."""

import functools
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golf_env.games import engine_for
from golf_env.games.base import Rules
from golf_env.games.tree import LEADER, UNREACHABLE, Hole, Keys, Moves, PublicTree, Sight, Tree
from golf_env.plumbing.arrays import Doubles, Flags, Floats, Indices
from golf_env.plumbing.display import Table, Tabular
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.version import Provenance, __version__
from golf_env.positions import Positions
from golf_env.solver.key_table import MISSING, KeyTable
from golf_env.solver.regrets import best_responses, improving_strategies, margins_against, sequences_of
from golf_env.solver.walk import Walk, action_values, chunks

NEAR_ENOUGH = 0.002  # points of exploitability, which also bound the error of the value
_JUDGED_EVERY = 20  # iterations
_SELDOM = 0.001  # a line that is followed less often is left over from the first iterations

Arrays = list[NDArray[Any]]


class Solution(Tabular):
    """All its figures are margins in points, from the hole in play alone. `solve` makes one."""

    value: float  # the leader's, before the deal
    exploitability = 0.0  # of its play, as the mean over the seats
    counted = "positions"
    remake: tuple[Any, ...]  # a function and its arguments, which fetch it from the cache

    def __init__(self, rules: Rules, keys: Keys) -> None:
        self.rules, self.positions, self._table = rules, len(keys), KeyTable(keys)
        self.provenance = Provenance(version=__version__, seed=None, agents={})

    def __reduce__(self) -> tuple[Any, ...]:
        return self.remake

    def as_table(self) -> Table:
        rows = [
            ("leader's margin", f"{self.value:+.4f} points per hole"),
            ("exploitability", f"{self.exploitability:.4f}"),
            (self.counted, f"{self.positions:,}"),
        ]
        return Table("Perfect play", (), rows)

    def to_dict(self) -> dict[str, Any]:
        report = {key: getattr(self, key) for key in ("value", "exploitability", "positions", "provenance")}
        return report | {"rules": self.rules.to_dict()}

    def _read(self, positions: Positions, tree: Hole) -> tuple[Keys, Doubles]:
        """Each position's key, and 1 if its seat leads or else -1."""
        if not self.rules.plays_like(positions.rules):
            raise InputError("A solution holds only for the rules that were solved, and these differ.")
        keys, seats = positions.keys_in(tree)
        return keys, np.where(seats == LEADER, 1.0, -1.0)

    def _find(self, keys: Keys, otherwise: str = UNREACHABLE) -> Indices:
        places = self._table.find(keys)
        if (places == MISSING).any():
            raise InputError(otherwise)
        return places


class OpenSolution(Solution):
    """Where both players know the same."""

    def __init__(self, rules: Rules, tree: Tree, keys: Keys, values: Doubles) -> None:
        super().__init__(rules, keys)
        self._tree, self._values = tree, values
        deals, chances = tree.deals()
        self.value = float(self._look_up(deals) @ chances)

    @staticmethod
    def work_out(tree: Tree) -> Arrays:
        stages: list[tuple[Keys, Doubles]] = []
        Walk(tree).finish(lambda keys, values: stages.append((keys, values)))
        return [np.concatenate(column) for column in zip(*stages, strict=True)]

    def values(self, positions: Positions) -> Doubles:
        """The margin that each observing seat expects, in any phase. Once a game is over, the one it got."""
        keys, signs = self._read(positions, self._tree)
        for part in chunks(len(keys)):
            signs[part] *= self._worth(self._tree.possibilities(keys[part]))[:, 0]
        return signs

    def scores(self, positions: Positions) -> Doubles:
        """The margin that the seat to act expects after each action, and minus infinity if it is illegal."""
        keys, signs = self._read(positions, self._tree)
        to_act = np.where(self._tree.movers(keys) == LEADER, 1, -1) == signs
        scores = np.full((len(keys), self.rules.num_actions), -np.inf)
        for part in chunks(len(keys)):
            wanted = to_act[part, None].repeat(self.rules.num_actions, axis=1)
            worth = self._worth(self._tree.moves(keys[part], wanted, Sight.ESSENCE, LEADER, payoffs=True))
            np.fmax(scores[part], worth * signs[part, None], out=scores[part])
        return scores

    def _worth(self, moves: Moves) -> Doubles:
        return action_values(moves, self._look_up(moves.children))

    def _look_up(self, keys: Keys) -> Doubles:
        return self._values[self._find(keys)]


class MixedSolution(Solution):
    """Where players have private cards. A key's weights, one for each legal action, start at its place."""

    counted = "information states"

    def __init__(
        self, rules: Rules, tree: PublicTree, figures: Doubles, keys: Keys, places: Indices, weights: Floats
    ) -> None:
        super().__init__(rules, keys)
        self._tree, self._places, self._weights = tree, places, weights
        self.value, self.exploitability = figures.tolist()

    @staticmethod
    def work_out(rules: Rules, tree: PublicTree, seconds: float) -> Arrays:
        stop, found = time.thread_time() + seconds, []
        for states, places in tree.information_states():
            positions = Positions(engine_for(rules), states, np.arange(len(states)))
            found.append((positions.keys_in(tree)[0], places))
        for step, strategy in enumerate(improving_strategies(tree.histories), 1):
            is_late = time.thread_time() > stop
            if is_late or step % _JUDGED_EVERY == 0:
                weights = strategy.astype(np.float32)  # judged as it will be kept
                leading, following = best_responses(tree.histories, weights.astype(np.float64))
                # The true value lies between what the two responses leave the leader.
                value, exploitability = (leading - following) / 2, max((leading + following) / 2, 0.0)
                if is_late or exploitability < NEAR_ENOUGH:
                    break
        return [np.array([value, exploitability]), *map(np.concatenate, zip(*found, strict=True)), weights]

    def probabilities(self, positions: Positions) -> Doubles:
        """The chance of each action of the seat to act."""
        weights = self._by_action(positions, self._weights, 0.0)
        return np.divide(weights, weights.sum(axis=1, keepdims=True))

    def scores(self, positions: Positions) -> Doubles:
        """The most that the seat to act can expect after each action, against this strategy."""
        return self._by_action(positions, self._margins, -np.inf)

    def mixes_in(self, positions: Positions) -> Flags:
        """Whether its own choices would both lead to each position and take each action there."""
        return self._by_action(positions, self._weights, 0.0) > _SELDOM * float(self._weights.max())

    @functools.cached_property
    def _margins(self) -> Doubles:
        strategy = self._weights.astype(np.float64)
        return margins_against(self._tree.histories, strategy, self._tree.chances())

    def _by_action(self, positions: Positions, by_sequence: Floats | Doubles, illegal: float) -> Doubles:
        unknown = "No hole of these rules reaches this decision by this history, which perfect play needs."
        places = self._places[self._find(self._read(positions, self._tree)[0], unknown)]
        masks = positions.action_masks()
        rows = np.full(masks.shape, illegal)
        rows[masks != 0] = by_sequence[sequences_of(places, masks)]
        return rows
