"""Scores for finished grids."""

from collections.abc import Iterable
from typing import Any

from golf_env.games import RulesLike, changed_rules
from golf_env.games.golf.rules import GolfRules
from golf_env.games.golf.score import ScoredGrid, score_grids
from golf_env.plumbing.errors import InputError

Grids = Iterable[Iterable[Iterable[Any]]]


def explain_score(
    rules: RulesLike, grids: Grids, *, went_out: int | None = None, **options: Any
) -> list[ScoredGrid]:
    """As `score`, with what each column scored which cards cancelled, and each bonus and penalty."""
    rules = changed_rules(rules, options, ["went_out"])
    if not isinstance(rules, GolfRules):
        raise InputError(f"Only Golf has grids to score, and these rules are {rules.game}.")
    return score_grids(rules, grids, went_out)


def score(rules: RulesLike, grids: Grids, *, went_out: int | None = None, **options: Any) -> list[int]:
    """Each seat's score, from one grid per seat, each a list of rows of ranks.

    `went_out` is the seat that went out, if any did. `options` change the rules.
    """
    return [grid.score for grid in explain_score(rules, grids, went_out=went_out, **options)]
