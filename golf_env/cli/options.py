"""The options and output that commands share."""

import json
import math
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, redirect_stdout
from typing import Annotated, Any

import typer
from rich.console import Console

from golf_env.games import DEFAULT_PRESET, load_rules
from golf_env.games.base import Rules
from golf_env.plumbing.display import in_columns
from golf_env.plumbing.errors import Ambiguous
from golf_env.plumbing.settings import as_number, as_whole, parse_assignments, unambiguous


def whole_option(name: str, help: str) -> Any:
    """An integer option that also takes `1e6` and `1_000_000`."""

    def parse(text: object) -> int:
        try:
            return as_whole(text)
        except Ambiguous as doubt:
            raise typer.BadParameter(str(doubt)) from None
        except ValueError as error:
            raise typer.BadParameter(f"{error}, not {text!r}.") from None

    return typer.Option(name, parser=parse, metavar="N", help=help)


def number_option(name: str, help: str) -> Any:
    """An option that takes a finite number above 0."""

    def parse(text: object) -> float:
        try:
            if (number := as_number(unambiguous(text))) > 0:
                return number
        except Ambiguous as doubt:
            raise typer.BadParameter(str(doubt)) from None
        except ValueError:
            pass
        raise typer.BadParameter(f"must be a number above 0, not {text!r}.")

    return typer.Option(name, parser=parse, metavar="X", help=help)


AGENT_HELP = (
    "random, greedy, champion, search, generalist, optimal, an agent file, a run folder or module:factory."
)

AgentArgument = Annotated[str, typer.Argument(metavar="AGENT", help=AGENT_HELP)]
OpponentsOption = Annotated[
    list[str] | None,
    typer.Option("--vs", metavar="AGENT", help="Once for all other seats, or once each. Default: greedy."),
]
RulesOption = Annotated[str, typer.Option("--rules", metavar="RULES", help="A preset or a TOML file.")]
OwnRulesOption = Annotated[
    str | None,
    typer.Option(
        "--rules",
        metavar="RULES",
        help=f"A preset or a TOML file. Default: those that the agent was trained on, or {DEFAULT_PRESET}.",
    ),
]
PlayersOption = Annotated[int | None, whole_option("--players", "The number of players.")]
SetOption = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a rule.")]
SeedOption = Annotated[int | None, whole_option("--seed", "Makes the run repeatable.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
BackendOption = Annotated[
    str | None, typer.Option("--backend", metavar="NAME", help="Where jobs run: pool, ray or serial.")
]
WorkersOption = Annotated[int | None, whole_option("--workers", "Jobs at once. Default: one per core.")]
AddressOption = Annotated[
    str | None, typer.Option("--address", metavar="HOST:PORT", help="A Ray cluster, with --backend ray.")
]


def seating_all(opponents: list[str] | None) -> dict[str, int]:
    """Naming several opponents says how many play."""
    return {"players": len(opponents) + 1} if opponents and len(opponents) > 1 else {}


def rule_changes(players: int | None, assignments: list[str] | None) -> dict[str, Any]:
    return parse_assignments([*(assignments or []), *([] if players is None else [f"players={players}"])])


def rules_from(source: str, players: int | None, assignments: list[str] | None) -> Rules:
    return load_rules(source, **rule_changes(players, assignments))


def console(*, stderr: bool = False) -> Console:
    """Prints users' text as text, never as markup."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def note(message: str) -> None:
    """An aside that is no part of the report."""
    print(message, file=sys.stderr)


def stray_prints_aside() -> AbstractContextManager[Any]:
    """Standard output is for the report, so what a user's code prints meanwhile goes to standard error."""
    return redirect_stdout(sys.stderr)


def print_json(report: dict[str, Any]) -> None:
    print(json.dumps(_finite(report)))


def _finite(value: Any) -> Any:
    """JSON has no infinity or NaN, so they become null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_result(result: Any, as_json: bool) -> None:
    print(json.dumps(_finite(result.to_dict())) if as_json else result)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(*in_columns([header, *rows], gap=3, justify="right"), sep="\n")
