"""`golf games`."""

import dataclasses
import statistics
from typing import Annotated

import typer
from rich.progress import track

from golf_env.cli.options import JsonOption, console, note, print_json, whole_option
from golf_env.play.review import review
from golf_env.play.saved_games import NOT_RATED, SavedGames, Trend
from golf_env.plumbing.display import Table
from golf_env.plumbing.settings import check_whole
from golf_env.record import Record

_RATES_SHOWN = 8


def list_games(
    last: Annotated[int | None, whole_option("--last", "List only this many of the newest.")] = None,
    shelf: Annotated[bool, typer.Option("--shelf", help="List the games that were put away.")] = False,
    put_away: Annotated[
        list[str] | None, typer.Option("--put-away", metavar="GAME", help="Move a game to the shelf.")
    ] = None,
    bring_back: Annotated[
        list[str] | None, typer.Option("--bring-back", metavar="GAME", help="Take a game off the shelf.")
    ] = None,
    add: Annotated[
        list[str] | None, typer.Option("--add", metavar="FILE", help="Take in a record that somebody sent.")
    ] = None,
    rate: Annotated[
        bool, typer.Option("--rate", help="First review the finished games that have no error rates.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """List the saved games, and how each person's error rate has moved."""
    saved = SavedGames()
    last = None if last is None else check_whole("--last", last, 0, 10**9)
    for id in put_away or ():
        note(f"Put away as {saved.put_away(id)}.")
    for id in bring_back or ():
        note(f"Brought back as {saved.bring_back(id)}.")
    for path in add or ():
        note(f"{path} is saved as {saved.take_in(Record.load(path))}.")
    if shelf:
        saved = saved.shelf
    if rate:
        _rate(saved)
    listing = saved.listing()
    shown = dataclasses.replace(listing, games=listing.games[:last])
    if as_json:
        print_json(listing.to_dict() | {"games": shown.to_dict()["games"]})
        return
    print(shown.as_table()._replace(title=f"{listing.as_table().title} in {saved.folder}").as_text())
    if trends := listing.trends():
        headings = ("Person", "Rules", "Coach", "Games", "Mean", "Latest, oldest first")
        signs = dict.fromkeys(f" (with {it.unit.sign}, the {it.unit.name})" for it in trends if it.unit.sign)
        title, rates = "Points lost per decision" + "".join(signs), [_row(trend) for trend in trends]
        print("", Table(title, headings, rates).as_text(), sep="\n")
    if listing.damaged:
        print("\nThese files cannot be opened:", *(f"  {each.problem}" for each in listing.damaged), sep="\n")
    if listing.games and not shelf:
        print("\n`golf play --resume GAME` carries one on, and `golf review GAME` goes through it.")


def _rate(saved: SavedGames) -> None:
    due = [game for game in saved.listing().games if game.why_not_counted == NOT_RATED]
    errors = console(stderr=True)
    for game in track(due, "Reviewing", console=errors, transient=True, disable=not errors.is_terminal):
        saved.note_review(game.path, review(Record.load(game.path)))


def _row(trend: Trend) -> tuple[str, ...]:
    rates, written = [game.error_rate for game in trend.games], trend.unit.of_loss
    latest = " ".join(map(written, rates[-_RATES_SHOWN:]))
    return trend.name, trend.rules, trend.coach, str(len(rates)), written(statistics.fmean(rates)), latest
