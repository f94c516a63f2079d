"""Solving some rules once, and keeping the solution in the process and in the user's cache."""

import functools
import hashlib
import io
import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from golf_env.games import RulesLike, changed_rules, tree_for
from golf_env.games.base import Rules
from golf_env.games.tree import Tree
from golf_env.plumbing.cache import read_cached, write_cached
from golf_env.plumbing.settings import check_amount
from golf_env.solver.solution import NEAR_ENOUGH, Arrays, MixedSolution, OpenSolution

DEFAULT_SECONDS = 600

_PACKAGE = Path(__file__).parent.parent
_SOURCES = sorted(file for part in ("games", "solver") for file in (_PACKAGE / part).rglob("*.py"))
# Read now, so that an upgrade under a running program cannot file an old solution as a new one.
_CODE = hashlib.sha256(b"".join(file.read_bytes() for file in _SOURCES)).digest()


def solve(
    rules: RulesLike = "mini", *, seconds: float = DEFAULT_SECONDS, **options: Any
) -> OpenSolution | MixedSolution:
    """Solve one hole, or fetch the solution from the cache. Unsolvable rules are refused at once.

    With private cards, it stops short after `seconds` of processor time. `options` change the rules.
    """
    chosen = changed_rules(rules, options, ["seconds"])
    solution = _solve(chosen, check_amount("seconds", seconds, or_zero=False))
    if solution.exploitability >= NEAR_ENOUGH:
        warnings.warn(
            f"Solving stopped after {seconds:g} s, at play exploitable by {solution.exploitability:.4f}.",
            stacklevel=2,
        )
    return solution


@functools.lru_cache(maxsize=4)
def _solve(rules: Rules, seconds: float) -> OpenSolution | MixedSolution:
    """A solution that was cut short is kept apart, for those who allow the same time."""
    tree, hole = tree_for(rules), json.dumps([rules.shape(), rules.play_options()])
    cut_short = f"{hole} {seconds:g}"
    kept = _fetch(hole) or _fetch(cut_short)
    solution: OpenSolution | MixedSolution
    if isinstance(tree, Tree):
        solution = OpenSolution(rules, tree, *(arrays := kept or OpenSolution.work_out(tree)))
    else:
        solution = MixedSolution(
            rules, tree, *(arrays := kept or MixedSolution.work_out(rules, tree, seconds))
        )
    if not kept:
        _keep(hole if solution.exploitability < NEAR_ENOUGH else cut_short, arrays)
    solution.remake = _solve, (rules, seconds)
    return solution


def _name(what: str) -> str:
    return f"{hashlib.sha256(what.encode()).hexdigest()[:40]}.solution"


def _fetch(what: str) -> Arrays:
    kept = read_cached(_name(what), _CODE + what.encode())
    return list(np.load(io.BytesIO(kept)).values()) if kept else []


def _keep(what: str, arrays: Arrays) -> None:
    np.savez(file := io.BytesIO(), *arrays)
    write_cached(_name(what), file.getvalue(), _CODE + what.encode())
