"""The saved games as the start screen lists them. Nothing here tells of a hidden card."""

import hashlib
import os
from pathlib import Path

from golf_env.play.folders import json_files
from golf_env.play.kept_rules import unreadable_rules
from golf_env.play.saved_games import Listing, SavedGames, Trend
from golf_env.play.units import flags
from golf_env.play.web.drawings.base import Json
from golf_env.plumbing.errors import InputError


def address_of(path: Path) -> str:
    """A game's id in the browser. It is the same at every start, and is no file's name."""
    return _address(os.path.realpath(path.parent), path.name)


def find_saved(saved: SavedGames, address: str) -> str | None:
    """The id among the saved games."""
    folder, files = os.path.realpath(saved.folder), json_files(saved.folder)
    return next((id for id, path in files.items() if _address(folder, path.name) == address), None)


def describe_saved(saved: SavedGames) -> Json:
    try:
        listing, shelf, problems = saved.listing(), saved.shelf.listing(), unreadable_rules()
    except InputError as error:  # a new game can still be played
        listing, shelf, problems = Listing([], []), Listing([], []), [str(error)]
    problems += [each.problem.replace(each.path, Path(each.path).name) for each in listing.damaged]
    damaged = [problem.encode(errors="replace").decode() for problem in problems]
    trends = sorted(listing.trends(), key=lambda trend: trend.games[-1].date, reverse=True)
    return {
        "games": _describe_games(saved, listing),
        "shelf": _describe_games(saved.shelf, shelf),
        "damaged": damaged,
        "trends": [_describe_trend(trend) for trend in trends],
    }


def _describe_games(saved: SavedGames, listing: Listing) -> list[Json]:
    folder = os.path.realpath(saved.folder)
    return [
        {
            "id": _address(folder, Path(game.path).name),
            "title": game.title,
            "names": game.players,
            "over": game.finished,
            "date": game.date,
            "result": game.result,
            "progress": game.progress,
            "why_not_counted": game.why_not_counted,
        }
        for game in listing.games
    ]


def _address(folder: str, name: str) -> str:
    return hashlib.sha256(os.fsencode(f"{folder}/{name}")).hexdigest()[:16]


def _describe_trend(trend: Trend) -> Json:
    games = [{"date": game.date, "rate": game.error_rate} | flags(trend.unit) for game in trend.games]
    return {"label": f"{trend.name}: {trend.rules}, by {trend.coach}", "games": games}
