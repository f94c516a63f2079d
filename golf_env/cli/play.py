"""`golf play`."""

import contextlib
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any

import typer

from golf_env.agents.champions import load_champion
from golf_env.cli.options import (
    AGENT_HELP,
    JsonOption,
    OwnRulesOption,
    PlayersOption,
    SeedOption,
    SetOption,
    console,
    print_json,
    print_table,
    rule_changes,
    whole_option,
)
from golf_env.evaluation.rule_choice import rules_to_play
from golf_env.games.base import Rules
from golf_env.play.coach import Coach
from golf_env.play.folders import find_record
from golf_env.play.levels import levels_for, yardstick
from golf_env.play.seating import DEFAULT_HUMAN, arrange_seats, default_opponent
from golf_env.play.session import Session
from golf_env.play.terminal.program import Terminal
from golf_env.play.web import serve
from golf_env.play.web.lobby.menu import Menu
from golf_env.play.web.lobby.open_games import Lobby
from golf_env.plumbing.errors import InputError, shell_command
from golf_env.plumbing.outputs import check_output
from golf_env.plumbing.settings import check_whole
from golf_env.record import Record

CoachOption = Annotated[
    str | None,
    typer.Option("--coach", metavar="AGENT", help="Who rates the moves. Default: the champion, if one fits."),
]
WebOption = Annotated[bool, typer.Option("--web", help="Use a browser instead of the terminal.")]
HostOption = Annotated[
    str | None, typer.Option("--host", metavar="ADDRESS", help="With --web. Default: 127.0.0.1.")
]
PortOption = Annotated[int | None, whole_option("--port", "With --web. Default: 8018, or a free one.")]
NoBrowserOption = Annotated[bool, typer.Option("--no-browser", help="With --web: only print the address.")]


def server_options(web: bool, host: str | None, port: int | None, no_browser: bool) -> dict[str, Any]:
    """The arguments that `serve` takes from these options."""
    if not web and (host is not None or port is not None or no_browser):
        raise InputError("--host, --port and --no-browser are for --web.")
    port = None if port is None else check_whole("--port", port, 0, 65535)
    return {"host": "127.0.0.1" if host is None else host, "port": port, "open_browser": not no_browser}


def tolerate_any_text() -> None:
    """A stray byte in the input, or a name that the terminal cannot show, must not end a game."""
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "replace":
            stream.reconfigure(errors="replace")


@contextlib.contextmanager
def _noting_warnings(noted: list[str]) -> Iterator[None]:
    """Warnings are shown as usual, and kept as well, since drawing the table wipes the screen."""
    show = warnings.showwarning

    def note(message: Warning | str, *details: Any, **more: Any) -> None:
        noted.append(str(message))
        show(message, *details, **more)

    with warnings.catch_warnings():
        warnings.showwarning = note
        yield


def play(
    opponents: Annotated[
        list[str] | None,
        typer.Option(
            "--vs",
            metavar="AGENT",
            help=f"Once for all other seats, or once each: a level (see --levels), {AGENT_HELP}",
        ),
    ] = None,
    humans: Annotated[
        list[str] | None, typer.Option("--human", metavar="NAME", help="Once for each person who plays.")
    ] = None,
    rules: OwnRulesOption = None,
    players: PlayersOption = None,
    assignments: SetOption = None,
    seat: Annotated[int | None, whole_option("--seat", "The first person's seat. Seat 0 leads.")] = None,
    coach: CoachOption = None,
    seed: SeedOption = None,
    save: Annotated[
        str | None, typer.Option("--save", metavar="FILE", help="Save here, not in your data folder.")
    ] = None,
    resume: Annotated[
        str | None, typer.Option("--resume", metavar="FILE", help="Carry on a saved game, or `last`.")
    ] = None,
    levels: Annotated[bool, typer.Option("--levels", help="List the difficulty levels, and stop.")] = False,
    as_json: JsonOption = False,
    web: WebOption = False,
    host: HostOption = None,
    port: PortOption = None,
    no_browser: NoBrowserOption = False,
) -> None:
    """Play against any agent, with a coach. Every game is saved as it goes."""
    server, opponents = server_options(web, host, port, no_browser), opponents or []
    if as_json and not levels:
        raise InputError("--json is for --levels. To get a game as JSON, use `golf review --json`.")
    session, notes, warned = None, list[str](), list[str]()
    if resume is not None:
        settings = (humans, rules, players, assignments, seat, seed, save)
        if levels or any(given is not None for given in settings):
            raise InputError("A saved game has its own rules and seats. Give only --vs, --coach or --web.")
        with _noting_warnings(warned):
            session = _resumed(resume, opponents)
        chosen, seats = session.rules, list(session.seats)
    else:
        humans = humans or [DEFAULT_HUMAN]
        agents, named = [*opponents, *filter(None, [coach])], len(humans) + len(opponents)
        chosen = _rules(rules, rule_changes(players, assignments), named, agents, notes.append)
        if levels:
            return _print_levels(chosen, as_json)
        default, note = (
            default_opponent(chosen) if not opponents and len(humans) < chosen.players else (None, None)
        )
        notes += [note] if note else []
        first = check_whole("--seat", seat or 0, 0, chosen.players - 1)
        seats = arrange_seats(chosen.players, humans, [default] if default else opponents, first)
        if save is not None and os.path.lexists(check_output(save, "a game record", Record.load)):
            raise InputError(f"{save} exists. Choose another name, or carry on that game with --resume.")
        if save is not None or not web:
            with _noting_warnings(warned):
                session = Session.start(chosen, seats, seed, save)
    if web:
        return serve(Lobby(Menu(chosen, opponents, seats), coach, seed), session, **server)
    assert session is not None
    tolerate_any_text()
    adviser = Coach(chosen, coach, session.agents.values())
    return Terminal(session, adviser, console(), notes, warned).run()


def _rules(
    source: str | None,
    changes: dict[str, Any],
    named: int,
    agents: Sequence[str],
    tell: Callable[[str], None],
) -> Rules:
    """Unless told how many play, the table grows to seat everybody who is named."""
    if "players" not in changes and named > rules_to_play(play, agents, source, changes).players:
        changes = changes | {"players": named}
    return rules_to_play(play, agents, source, changes, tell)


def _resumed(name: str, agents: Sequence[str]) -> Session:
    session = Session.resume(find_record(name), agents)
    if session.game.over:
        raise InputError(f"That game is over. Go through it with `{shell_command('golf', 'review', name)}`.")
    if not session.humans:
        raise InputError("That game has no seat for a person.")
    return session


def _print_levels(rules: Rules, as_json: bool) -> None:
    if not (levels := levels_for(rules)):
        load_champion(rules)  # raises, saying how to train one
    if as_json:
        print_json({"levels": [vars(level) for level in levels]})
        return
    width = max(len(level.name) for level in levels) + 2
    rows = [
        [f"{level.name:<{width}}{level.description}", level.figure(interval=True) or "not measured"]
        for level in levels
    ]
    print_table(["--vs", yardstick(rules).heading], rows)
    print(f"\n{yardstick(rules).basis}, with 95% intervals.")
