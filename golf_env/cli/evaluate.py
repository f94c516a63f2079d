"""`golf eval`."""

from typing import Annotated

import typer

from golf_env.cli.options import (
    AGENT_HELP,
    JsonOption,
    PlayersOption,
    RulesOption,
    SeedOption,
    SetOption,
    print_json,
    rules_from,
    whole_option,
)
from golf_env.evaluation.match import evaluate
from golf_env.games import DEFAULT_PRESET


def evaluate_agent(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=AGENT_HELP)],
    opponent: Annotated[
        str, typer.Option("--vs", metavar="AGENT", help="Plays all the other seats.")
    ] = "greedy",
    games: Annotated[int, whole_option("--games", "Rounded up to a multiple of the players.")] = 2000,
    rules: RulesOption = DEFAULT_PRESET,
    players: PlayersOption = None,
    assignments: SetOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Play one agent against copies of another, from every seat on the same deals."""
    result = evaluate(agent, opponent, rules_from(rules, players, assignments), games=games, seed=seed)
    if as_json:
        print_json(result.to_dict())
        return
    print(f"{agent} against {opponent}, {result.games:,} games")
    print(f"Margin per hole: {result.margin}")
    print(f"Win rate: {result.win_rate:.1%}")
