"""`golf eval`."""

import hashlib
import math
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated

import typer

from golf_env.cli.options import (
    AGENT_HELP,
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
    seating_all,
    stray_prints_aside,
    whole_option,
)
from golf_env.evaluation.deals import PlayedGame
from golf_env.evaluation.match import Evaluation, evaluate
from golf_env.evaluation.rule_choice import rules_to_play
from golf_env.games.base import Rules
from golf_env.parallel.backends import Backend, open_backend
from golf_env.play.folders import new_record_path
from golf_env.play.seating import agent_seat, numbered
from golf_env.plumbing.cores import usable_cores
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.outputs import check_output
from golf_env.record import Record

_GAMES_FOR_WORKERS = 16_000

LuckOption = Annotated[bool, typer.Option("--luck/--no-luck", help="Correct for luck where a network fits.")]
ValueOption = Annotated[
    str | None, typer.Option("--value", metavar="AGENT", help="Measure luck with this agent's value.")
]


def luck_from(luck: bool, value: str | None) -> bool | str:
    if value and not luck:
        raise InputError("--value is for luck correction, which --no-luck turns off.")
    return value or luck


def backend_for(
    games: int, backend: str | None, workers: int | None, address: str | None
) -> AbstractContextManager[Backend | None]:
    """Starting workers takes seconds, so a small job is played in this process unless asked otherwise."""
    is_large = games >= _GAMES_FOR_WORKERS and usable_cores() > 1
    name = backend or ("ray" if address else "pool" if workers is not None or is_large else None)
    return open_backend(name, workers, address) if name else nullcontext()


def evaluate_agent(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=AGENT_HELP)],
    opponents: Annotated[
        list[str] | None,
        typer.Option(
            "--vs", metavar="AGENT", help="Once for all other seats, or once each. Default: greedy."
        ),
    ] = None,
    games: Annotated[int, whole_option("--games", "Rounded up to a multiple of the players.")] = 2000,
    rules: OwnRulesOption = None,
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
    table = seating_all(opponents)
    chosen = rules_to_play(
        evaluate_agent, [agent, *opponents], rules, table | rule_changes(players, assignments), note
    )
    correction = luck_from(luck, value)
    save = None if record is None else _Recorder(record, chosen, [agent, *opponents])
    with (
        stray_prints_aside(),
        backend_for(games, backend, workers, address) as runner,
    ):
        result = evaluate(
            agent, opponents, chosen, games=games, seed=seed, luck=correction, backend=runner, on_game=save
        )
    if as_json:
        print_json(result.to_dict() | ({"records": save.counts()} if save else {}))
    else:
        _print_evaluation(result)
        if save:
            print(f"\n{save.summary()}")


class _Recorder:
    """Each run's files share a fresh name, so that none is ever overwritten."""

    def __init__(self, folder: str, rules: Rules, agents: list[str]) -> None:
        self._base, self._rules, self._seats = new_record_path(folder), rules, [*map(agent_seat, agents)]
        self._files, self._games = 0, set[bytes]()
        try:
            self._base.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None
        check_output(self._base, "a record", Record.load)

    def __call__(self, game: PlayedGame) -> None:
        self._files += 1
        self._games.add(hashlib.sha256(repr((game.seed, game.actions)).encode()).digest())
        table = numbered([self._seats[index] for index in game.agents])
        path = self._base.with_stem(f"{self._base.stem}-{self._files:05}")
        Record(self._rules, table, game.seed, moves=game.actions).save(path, durable=False)

    def counts(self) -> dict[str, int]:
        return {"files": self._files, "different_games": len(self._games)}

    def summary(self) -> str:
        saved, games = f"Saved {self._files:,} files in {self._base.parent}.", len(self._games)
        if games == self._files:
            return saved
        return (
            f"{saved} They hold {games:,} different game{'s' * (games != 1)}: each deal is played from every "
            "seat, and agents that choose alike repeat it."
        )


def _print_evaluation(result: Evaluation) -> None:
    figures = [("Margin per hole", str(result.margin))]
    if result.luck_corrected_by:
        figures.append(("  before luck correction", str(result.raw_margin)))
    wins = ("Win rate", result.win_rate.as_percent())
    figures.insert(0 if result.rules.played_for_win else len(figures), wins)
    figures.append(("Holes at the turn limit", f"{result.holes_at_turn_limit:,} of {result.holes:,}"))
    print(f"{result.title}\n")
    print(*(f"{label:<26}{figure}" for label, figure in figures), "", sep="\n")

    table = result.as_table()
    print_table(table.headings, table.rows)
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
