"""`golf tournament`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from golf_env.cli.evaluate import LuckOption, ValueOption, backend_for, luck_from
from golf_env.cli.options import (
    AddressOption,
    BackendOption,
    JsonOption,
    OwnRulesOption,
    PlayersOption,
    SeedOption,
    SetOption,
    WorkersOption,
    note,
    print_json,
    print_table,
    rule_changes,
    stray_prints_aside,
    whole_option,
)
from golf_env.evaluation.rule_choice import rules_to_play
from golf_env.evaluation.standings_picture import check_picture, draw_standings
from golf_env.evaluation.tournament import tournament


def run_tournament(
    agents: Annotated[list[str], typer.Argument(metavar="AGENT...", help="Agents, or one run folder.")],
    games: Annotated[int, whole_option("--games", "Games for each pair.")] = 500,
    picture: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw it as PNG, SVG or PDF.")] = None,
    rules: OwnRulesOption = None,
    players: PlayersOption = None,
    assignments: SetOption = None,
    luck: LuckOption = True,
    value: ValueOption = None,
    backend: BackendOption = None,
    workers: WorkersOption = None,
    address: AddressOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Rate agents, or all the checkpoints of a run, by playing everyone against everyone."""
    chosen = rules_to_play(run_tournament, agents, rules, rule_changes(players, assignments), note)
    if picture:
        check_picture(picture)
    correction = luck_from(luck, value)
    with (
        stray_prints_aside(),
        backend_for(games * max(math.comb(len(agents), 2), 1), backend, workers, address) as runner,
    ):
        standings = tournament(agents, chosen, games=games, seed=seed, luck=correction, backend=runner)
    if as_json:
        print_json(standings.to_dict())
    else:
        table = standings.as_table()
        print(table.title, end="\n\n")
        print_table(table.headings, table.rows)
    if picture:
        draw_standings(standings, picture)
    elif not as_json:
        print("\nAdd --picture FILE to draw this.")
    if standings.failed:
        raise typer.Exit(1)
