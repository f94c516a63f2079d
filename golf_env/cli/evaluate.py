"""`golf eval`."""

import itertools
import math
from collections.abc import Callable
from typing import Annotated

import typer

from golf_env.cli.options import (
    AGENT_HELP,
    AddressOption,
    BackendOption,
    JsonOption,
    PlayersOption,
    RulesOption,
    SeedOption,
    SetOption,
    WorkersOption,
    print_json,
    print_table,
    rule_changes,
    stray_prints_aside,
    whole_option,
)
from golf_env.errors import InputError
from golf_env.evaluation.deals import PlayedGame
from golf_env.evaluation.match import Evaluation, evaluate
from golf_env.games import DEFAULT_PRESET, load_rules
from golf_env.games.base import Rules
from golf_env.parallel.backends import open_backend
from golf_env.play.seating import agent_seat, numbered
from golf_env.play.session import new_record_path
from golf_env.record import Record

LuckOption = Annotated[bool, typer.Option("--luck/--no-luck", help="Correct for luck where a network fits.")]
ValueOption = Annotated[
    str | None, typer.Option("--value", metavar="AGENT", help="Measure luck with this agent's value.")
]


def luck_from(luck: bool, value: str | None) -> bool | str:
    if value and not luck:
        raise InputError("--value is for luck correction, which --no-luck turns off.")
    return value or luck


def backend_name(backend: str | None, workers: int | None, address: str | None) -> str:
    """Starting workers takes seconds, so games are played in this process unless asked otherwise."""
    return backend or ("ray" if address else "pool" if workers is not None else "serial")


def evaluate_agent(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=AGENT_HELP)],
    opponents: Annotated[
        list[str] | None,
        typer.Option(
            "--vs", metavar="AGENT", help="Once for all other seats, or once each. Default: greedy."
        ),
    ] = None,
    games: Annotated[int, whole_option("--games", "Rounded up to a multiple of the players.")] = 2000,
    rules: RulesOption = DEFAULT_PRESET,
    players: PlayersOption = None,
    assignments: SetOption = None,
    luck: LuckOption = True,
    value: ValueOption = None,
    record: Annotated[
        str | None, typer.Option("--record", metavar="DIR", help="Save every game there, for `golf review`.")
    ] = None,
    backend: BackendOption = None,
    workers: WorkersOption = None,
    address: AddressOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Play one agent against others, from every seat on the same deals."""
    opponents = opponents or ["greedy"]
    table = {"players": len(opponents) + 1} if len(opponents) > 1 else {}
    chosen = load_rules(rules, **table | rule_changes(players, assignments))
    correction = luck_from(luck, value)
    save = None if record is None else _recorder(record, chosen, [agent, *opponents])
    with (
        stray_prints_aside(),
        open_backend(backend_name(backend, workers, address), workers, address) as runner,
    ):
        result = evaluate(
            agent, opponents, chosen, games=games, seed=seed, luck=correction, backend=runner, on_game=save
        )
    if as_json:
        print_json(result.to_dict())
    else:
        _print_evaluation(result)


def _recorder(folder: str, rules: Rules, agents: list[str]) -> Callable[[PlayedGame], None]:
    """Each run's files share a fresh name, so that none is ever overwritten."""
    base, numbers, seats = new_record_path(folder), itertools.count(1), [*map(agent_seat, agents)]
    try:
        base.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None

    def save(game: PlayedGame) -> None:
        table = numbered([seats[index] for index in game.agents])
        path = base.with_stem(f"{base.stem}-{next(numbers):05}")
        Record(rules, table, game.seed, moves=game.actions).save(path, durable=False)

    return save


def _print_evaluation(result: Evaluation) -> None:
    rivals = ", ".join(dict.fromkeys(opponent.name for opponent in result.opponents))
    figures = [("Margin per hole", str(result.margin))]
    if result.luck_corrected_by:
        figures.append(("  before luck correction", str(result.raw_margin)))
    wins = ("Win rate", result.win_rate.as_percent())
    figures.insert(0 if result.rules.played_for_win else len(figures), wins)
    figures.append(("Holes at the turn limit", f"{result.holes_at_turn_limit:,} of {result.holes:,}"))
    print(f"{result.name} against {rivals}, {result.games:,} games\n")
    print(*(f"{label:<26}{figure}" for label, figure in figures), "", sep="\n")

    parts = [(result.name, result), *((f"  in {seat.name}", seat) for seat in result.by_seat)]
    parts += [(opponent.name, opponent) for opponent in result.opponents]
    print_table(
        ["", "margin", "win rate", "mean score"],
        [
            [name, part.margin.brief(), f"{part.win_rate.mean:.1%}", f"{part.mean_score:.2f}"]
            for name, part in parts
        ],
    )
    if result.luck_corrected_by:
        print(f"\nLuck, judged by {result.luck_corrected_by}: variance cut {result.variance_cut:.1f} times.")
    print(f"\nVerdict: {_verdict(result)}")


def _verdict(result: Evaluation) -> str:
    if result.verdict != "too close to call":
        return f"{result.name} is {result.verdict}."
    if math.isinf(result.edge.half_width):
        return "too close to call. One deal gives no interval: play more games."
    if result.games_to_settle is None:
        return "too close to call. These games show no difference to settle."
    return (
        f"too close to call. About {result.games_to_settle:,} games would settle a difference of this size."
    )
