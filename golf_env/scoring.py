"""Scores for finished grids."""

from collections.abc import Iterable
from typing import Any

from golf_env.errors import InputError
from golf_env.games import RulesLike, changed_rules
from golf_env.games.golf.rules import GolfRules
from golf_env.games.golf.score import ScoredGrid, score_grids

Grids = Iterable[Iterable[Iterable[Any]]]


def explain_score(rules: RulesLike, grids: Grids, **options: Any) -> list[ScoredGrid]:
    """As `score`, with what each column scored and which cards cancelled or made a block."""
    rules = changed_rules(rules, options)
    if not isinstance(rules, GolfRules):
        raise InputError(f"Only Golf has grids to score, and these rules are {rules.game}.")
    return score_grids(rules, grids)


def score(rules: RulesLike, grids: Grids, **options: Any) -> list[int]:
    """Each seat's score, from one grid per seat, each a list of rows of ranks. `options` change the rules."""
    return [grid.score for grid in explain_score(rules, grids, **options)]
