"""The value of every position of a hole, when both players play perfectly."""

import functools
import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from golf_env.games import RulesLike, changed_rules, tree_for
from golf_env.games.base import Rules
from golf_env.games.tree import LEADER, UNREACHABLE, Keys, Moves, Sight
from golf_env.plumbing.arrays import Doubles
from golf_env.plumbing.cache import read_cached, write_cached
from golf_env.plumbing.display import Table, Tabular
from golf_env.plumbing.errors import InputError
from golf_env.positions import Positions
from golf_env.solver.key_table import MISSING, KeyTable
from golf_env.solver.walk import Walk, action_values, chunks

_PACKAGE = Path(__file__).parent.parent
_SOURCES = sorted(file for part in ("games", "solver") for file in (_PACKAGE / part).rglob("*.py"))
# Read now, so that an upgrade under a running program cannot file an old solution as a new one.
_CODE = hashlib.sha256(b"".join(file.read_bytes() for file in _SOURCES)).digest()


class Solution(Tabular):
    """All its figures are margins in points, from the hole in play alone. `solve` makes one."""

    def __init__(self, rules: Rules, keys: Keys, values: Doubles) -> None:
        self.rules, self.positions = rules, len(keys)
        self._tree, self._table, self._values = tree_for(rules), KeyTable(keys), values
        deals, chances = self._tree.deals()
        self.value = float(self._look_up(deals) @ chances)  # the leader's, before the deal

    def __reduce__(self) -> tuple[Any, ...]:
        return solve, (self.rules,)

    def values(self, positions: Positions) -> Doubles:
        """The margin that each observing seat expects, in any phase. Once a game is over, the one it got."""
        keys, signs = self._read(positions)
        for part in chunks(len(keys)):
            signs[part] *= self._worth(self._tree.possibilities(keys[part]))[:, 0]
        return signs

    def scores(self, positions: Positions) -> Doubles:
        """The margin that the seat to act expects after each action, and minus infinity if it is illegal."""
        keys, signs = self._read(positions)
        to_act = np.where(self._tree.movers(keys) == LEADER, 1, -1) == signs
        scores = np.full((len(keys), self.rules.num_actions), -np.inf)
        for part in chunks(len(keys)):
            wanted = to_act[part, None].repeat(self.rules.num_actions, axis=1)
            worth = self._worth(self._tree.moves(keys[part], wanted, Sight.ESSENCE, LEADER, payoffs=True))
            np.fmax(scores[part], worth * signs[part, None], out=scores[part])
        return scores

    def as_table(self) -> Table:
        rows = [
            ("leader's margin", f"{self.value:+.4f} points per hole"),
            ("positions", f"{self.positions:,}"),
        ]
        return Table("Perfect play", (), rows)

    def to_dict(self) -> dict[str, Any]:
        return {"value": self.value, "positions": self.positions, "rules": self.rules.to_dict()}

    def _read(self, positions: Positions) -> tuple[Keys, Doubles]:
        """Each position's key, and 1 if its seat leads or else -1."""
        if not self.rules.plays_like(positions.rules):
            raise InputError("A solution holds only for the rules that were solved, and these differ.")
        keys, seats = positions.keys_in(self._tree)
        return keys, np.where(seats == LEADER, 1.0, -1.0)

    def _worth(self, moves: Moves) -> Doubles:
        return action_values(moves, self._look_up(moves.children))

    def _look_up(self, keys: Keys) -> Doubles:
        places = self._table.find(keys)
        if (places == MISSING).any():
            raise InputError(UNREACHABLE)
        return self._values[places]


def solve(rules: RulesLike = "mini", **options: Any) -> Solution:
    """Solve one hole, or fetch the solution from the cache. Unsolvable rules are refused at once.

    `options` change the rules.
    """
    return _solve(changed_rules(rules, options))


@functools.lru_cache(maxsize=4)
def _solve(rules: Rules) -> Solution:
    """The cache holds the keys, and then their values."""
    tree = tree_for(rules)
    hole = json.dumps([rules.shape(), rules.play_options()]).encode()
    name = f"{hashlib.sha256(hole).hexdigest()[:40]}.solution"
    if (kept := read_cached(name, _CODE + hole)) is not None:
        keys, bits = np.frombuffer(kept, np.int64).reshape(2, -1)
        return Solution(rules, keys.copy(), bits.view(np.float64).copy())
    stages: list[tuple[Keys, Doubles]] = []
    Walk(tree).finish(lambda keys, values: stages.append((keys, values)))
    keys, values = (np.concatenate(column) for column in zip(*stages, strict=True))
    write_cached(name, keys.tobytes() + values.tobytes(), _CODE + hole)
    return Solution(rules, keys, values)
