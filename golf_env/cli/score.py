"""`golf score`."""

import dataclasses
from typing import Annotated

import typer

from golf_env.cli.options import JsonOption, PlayersOption, RulesOption, SetOption, print_json, rule_changes
from golf_env.errors import InputError
from golf_env.games import DEFAULT_PRESET, load_rules
from golf_env.games.kernels import MAX_PLAYERS
from golf_env.games.scoring import explain_score


def score(
    grids: Annotated[
        list[str], typer.Argument(metavar="GRID...", help='One per player, as "5 K 2/5 9 X/7 7 A".')
    ],
    rules: RulesOption = DEFAULT_PRESET,
    players: PlayersOption = None,
    assignments: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score one grid per player, and show why."""
    if not 2 <= len(grids) <= MAX_PLAYERS:
        raise InputError(f"Give one grid for each of 2 to {MAX_PLAYERS} players, not {len(grids)}.")
    chosen = load_rules(rules, **{"players": len(grids)} | rule_changes(players, assignments))
    rows = [[row.replace(",", " ").split() for row in grid.strip("/ ").split("/")] for grid in grids]
    scored = explain_score(chosen, rows)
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
    print("Cards in brackets cancel, and * marks a block.")
