"""`golf review`."""

from typing import Annotated

import typer

from golf_env.agents.champions import champion_path
from golf_env.cli.options import JsonOption, console, note, print_json, stray_prints_aside, whole_option
from golf_env.cli.play import (
    CoachOption,
    HostOption,
    NoBrowserOption,
    PortOption,
    WebOption,
    server_options,
    tolerate_any_text,
)
from golf_env.play.coach import Coach
from golf_env.play.folders import LAST, find_record
from golf_env.play.review import review
from golf_env.play.saved_games import SavedGames
from golf_env.play.seating import own_agents
from golf_env.play.terminal.printed_review import print_decision, print_review
from golf_env.play.web import serve
from golf_env.play.web.lobby.menu import Menu
from golf_env.play.web.lobby.open_games import Lobby
from golf_env.plumbing.errors import InputError, shell_command
from golf_env.plumbing.settings import check_whole
from golf_env.record import Record


def review_record(
    path: Annotated[
        str, typer.Argument(metavar="RECORD", help="A record, a game of `golf games`, or `last`.")
    ] = LAST,
    coach: CoachOption = None,
    seat: Annotated[int | None, whole_option("--seat", "List this seat's moves. Default: people's.")] = None,
    worst: Annotated[int, whole_option("--worst", "How many mistakes to list for each seat.")] = 5,
    everything: Annotated[bool, typer.Option("--all", help="List every decision.")] = False,
    move: Annotated[int | None, whole_option("--move", "Show the table and the choices at a move.")] = None,
    as_json: JsonOption = False,
    web: WebOption = False,
    host: HostOption = None,
    port: PortOption = None,
    no_browser: NoBrowserOption = False,
) -> None:
    """Rate every decision of a recorded game, and measure its luck."""
    server, file = server_options(web, host, port, no_browser), find_record(path)
    record = Record.load(file)
    everybody = range(record.rules.players)
    seats = [index for index in everybody if record.seats[index].human] or list(everybody)
    if seat is not None:
        seats = [check_whole("--seat", seat, 0, everybody[-1])]
    worst = check_whole("--worst", worst, 0, 10**9)
    if coach is None and champion_path(record.rules) is None:
        _suggest_coaches(path, own_agents(record.seats))
    if web:
        if as_json:
            raise InputError("Choose --web or --json.")
        return serve(Lobby(Menu(record.rules), coach), (record, file), **server)
    with stray_prints_aside():
        rated = review(record, Coach(record.rules, coach))
    SavedGames().note_review(file, rated)
    if as_json:
        return print_json(rated.to_dict())
    tolerate_any_text()
    if move is not None:
        return print_decision(console(), record, rated, move)
    return print_review(console(), record, rated, seats, worst, everything)


def _suggest_coaches(path: str, agents: list[str]) -> None:
    """A record loads no agent by itself, so the user has to name one."""
    if agents:
        note("No champion fits, so greedy judges. If you trust an agent that played, try:")
    for agent in agents:
        note(f"  {shell_command('golf', 'review', path, '--coach', agent)}")
