"""Which rules can be solved exactly."""

import functools

from golf_env.errors import InputError
from golf_env.games import engine_for
from golf_env.games.base import Rules
from golf_env.games.golf.rules import GolfRules
from golf_env.games.golf.solving.tree import GolfTree
from golf_env.games.tree import Tree


@functools.lru_cache(maxsize=16)
def tree_for(rules: Rules) -> Tree:
    """The tree of one hole, or an `InputError` that says why there is none."""
    if not isinstance(rules, GolfRules):
        raise InputError(f"Only Golf can be solved: in {rules.game} the players hold private cards.")
    return GolfTree(rules, engine_for(rules))
