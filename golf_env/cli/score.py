"""`golf score`."""

import dataclasses
from typing import Annotated

import typer

from golf_env.cli.options import JsonOption, PlayersOption, RulesOption, SetOption, print_json, rule_changes
from golf_env.games import DEFAULT_PRESET, load_rules
from golf_env.games.cards import typed_rows
from golf_env.games.golf.rules import GolfRules
from golf_env.games.kernels import MAX_PLAYERS
from golf_env.plumbing.errors import InputError
from golf_env.scoring import explain_score

_HOW = 'Put each in quotes, as "5 K 2/5 9 X/7 7 A".'


def score(
    grids: Annotated[
        list[str], typer.Argument(metavar="GRID...", help='One per player, as "5 K 2/5 9 X/7 7 A".')
    ],
    rules: RulesOption = DEFAULT_PRESET,
    players: PlayersOption = None,
    assignments: SetOption = None,
    went_out: Annotated[
        int | None,
        typer.Option(
            metavar="SEAT", help="Who went out: 0 for the first grid, 1 for the second. By default, nobody."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Score one grid per player, and show why."""
    if not 2 <= len(grids) <= MAX_PLAYERS:
        raise InputError(f"Give one grid for each of 2 to {MAX_PLAYERS} players, not {len(grids)}. {_HOW}")
    chosen = load_rules(rules, **{"players": len(grids)} | rule_changes(players, assignments))
    scored = explain_score(chosen, [typed_rows(grid) for grid in grids], went_out=went_out)
    if as_json:
        print_json(
            {
                "scores": [grid.score for grid in scored],
                "grids": [dataclasses.asdict(grid) for grid in scored],
            }
        )
        return
    for seat, grid in enumerate(scored):
        print(f"Player {seat + 1} scores {grid.score}", *grid.explain(), "", sep="\n")
    print(f"Cards in brackets cancel, and * marks a block{' or a set' * any(grid.sets for grid in scored)}.")
    if went_out is None and isinstance(chosen, GolfRules) and chosen.scores_going_out:
        print("These rules score going out. If somebody did, give their seat with --went-out.")
