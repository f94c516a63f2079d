"""The commands that measure agents: `golf eval`, `golf tournament` and `golf exploit`."""

import hashlib
import math
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from golf_env.cli.options import (
    AddressOption,
    AgentArgument,
    BackendOption,
    JsonOption,
    OpponentsOption,
    OwnRulesOption,
    PlayersOption,
    SeedOption,
    SetOption,
    WorkersOption,
    console,
    note,
    number_option,
    print_json,
    print_result,
    print_table,
    rule_changes,
    seating_all,
    stray_prints_aside,
    whole_option,
)
from golf_env.evaluation.deals import PlayedGame
from golf_env.evaluation.entrants import gather_field
from golf_env.evaluation.exploitability import DEFAULT_SECONDS, exploit
from golf_env.evaluation.match import Evaluation, evaluate
from golf_env.evaluation.rule_choice import rules_to_play
from golf_env.evaluation.standings_picture import check_picture, draw_standings
from golf_env.evaluation.tournament import play_tournament
from golf_env.games.base import Rules
from golf_env.parallel.backends import Backend, open_backend
from golf_env.play.folders import new_record_path
from golf_env.play.seating import agent_seat, numbered
from golf_env.plumbing.cores import usable_cores
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.outputs import check_output
from golf_env.record import Record

_GAMES_FOR_WORKERS = 16_000
_ENTRANTS_HELP = "Agents, or one run, a benchmark's folder or a folder of agent files."
_METHOD_HELP = "exact, trained, or auto: exact where it can be, and otherwise trained."

LuckOption = Annotated[bool, typer.Option("--luck/--no-luck", help="Correct for luck where a network fits.")]
ValueOption = Annotated[
    str | None, typer.Option("--value", metavar="AGENT", help="Measure luck with this agent's value.")
]


def _luck_from(luck: bool, value: str | None) -> bool | str:
    if value and not luck:
        raise InputError("--value is for luck correction, which --no-luck turns off.")
    return value or luck


def _backend_for(
    games: int, backend: str | None, workers: int | None, address: str | None
) -> AbstractContextManager[Backend | None]:
    """Starting workers takes seconds, so a small job is played in this process unless asked otherwise."""
    is_large = games >= _GAMES_FOR_WORKERS and usable_cores() > 1
    name = backend or ("ray" if address else "pool" if workers is not None or is_large else None)
    return open_backend(name, workers, address) if name else nullcontext()


def evaluate_agent(
    agent: AgentArgument,
    opponents: OpponentsOption = None,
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
    changes = seating_all(opponents) | rule_changes(players, assignments)
    chosen = rules_to_play(evaluate_agent, [agent, *opponents], rules, changes, note)
    correction = _luck_from(luck, value)
    save = None if record is None else _Recorder(record, chosen, [agent, *opponents])
    with stray_prints_aside(), _backend_for(games, backend, workers, address) as runner:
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
    figures.insert(0 if result.headline is result.win_rate else len(figures), wins)
    figures.append(("Holes at the turn limit", f"{result.holes_at_turn_limit:,} of {result.holes:,}"))
    if result.origin:
        figures.append(("Trained by", str(result.origin)))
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


def run_tournament(
    agents: Annotated[list[str], typer.Argument(metavar="AGENT...", help=_ENTRANTS_HELP)],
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
    """Find the best of some agents, or of a run's checkpoints, by playing everyone against everyone."""
    field = gather_field(run_tournament, agents, rules, rule_changes(players, assignments), note)
    if picture:
        check_picture(picture)
    correction = _luck_from(luck, value)
    in_all = games * math.comb(len(field.entrants), 2)
    with stray_prints_aside(), _backend_for(in_all, backend, workers, address) as runner:
        standings = play_tournament(field, games, seed, correction, runner)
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


def exploit_agent(
    agent: AgentArgument,
    method: Annotated[str, typer.Option("--method", metavar="METHOD", help=_METHOD_HELP)] = "auto",
    seconds: Annotated[
        float | None, number_option("--seconds", f"How long a response trains.  [default: {DEFAULT_SECONDS}]")
    ] = None,
    steps: Annotated[int | None, whole_option("--steps", "In place of --seconds.")] = None,
    games: Annotated[int | None, whole_option("--games", "To measure a trained response on.")] = None,
    out: Annotated[
        str | None, typer.Option("--out", metavar="DIR", help="Keep a trained response's run folder.")
    ] = None,
    rules: OwnRulesOption = None,
    players: PlayersOption = None,
    assignments: SetOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Find what a best response wins against an agent: exactly in a small game, or else as a lower bound."""
    chosen = rules_to_play(exploit_agent, [agent], rules, rule_changes(players, assignments), note)
    with stray_prints_aside(), console(stderr=True).status("Starting") as status:
        result = exploit(
            agent,
            chosen,
            method=method,
            seconds=seconds,
            steps=steps,
            games=games,
            seed=seed,
            out=out,
            report=lambda text: status.update(Text(text)),
        )
    print_result(result, as_json)
