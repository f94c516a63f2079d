"""`golf dataset`."""

from typing import Annotated, Any

import typer

from golf_env.cli.options import (
    AgentArgument,
    JsonOption,
    OpponentsOption,
    OwnRulesOption,
    PlayersOption,
    SeedOption,
    SetOption,
    console,
    note,
    print_result,
    rule_changes,
    seating_all,
    stray_prints_aside,
    whole_option,
)
from golf_env.datasets import DEFAULT_GAMES, write_dataset
from golf_env.evaluation.rule_choice import rules_to_play
from golf_env.plumbing.errors import InputError


def _name_option(name: str, help: str) -> Any:
    return typer.Option(name, metavar="NAME", help=help)


def make_dataset(
    agent: AgentArgument,
    id: Annotated[str, typer.Option("--id", metavar="ID", help="Such as golf/champion-v0.")],
    opponents: OpponentsOption = None,
    games: Annotated[int, whole_option("--games", "Each is one episode.")] = DEFAULT_GAMES,
    task: Annotated[str | None, _name_option("--task", "A task of the suite, which fixes the rest.")] = None,
    encoding: Annotated[str | None, _name_option("--encoding", "Default: features.")] = None,
    reward: Annotated[str | None, _name_option("--reward", "margin, score or win.")] = None,
    seat: Annotated[int | None, whole_option("--seat", "The agent's. Default: drawn for each game.")] = None,
    rules: OwnRulesOption = None,
    players: PlayersOption = None,
    assignments: SetOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Write an agent's games as a Minari dataset, for offline RL."""
    changes, chosen = rule_changes(players, assignments), None
    if task is None:
        table = seating_all(opponents)
        chosen = rules_to_play(make_dataset, [agent, *(opponents or ())], rules, table | changes, note)
    elif changes or rules is not None:
        raise InputError("A task has its own rules, so --task takes no --rules, --players or --set.")
    with stray_prints_aside(), console(stderr=True).status("Playing") as status:
        dataset = write_dataset(
            agent,
            opponents[0] if opponents and len(opponents) == 1 else opponents or None,
            chosen,
            id=id,
            games=games,
            task=task,
            encoding=encoding,
            reward=reward,
            seat=seat,
            seed=seed,
            report=lambda written: status.update(f"{written:,} of {games:,} games written"),
        )
    print_result(dataset, as_json)
