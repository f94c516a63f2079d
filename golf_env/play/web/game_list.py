"""The saved games as the start screen lists them. Nothing here tells of a hidden card."""

import hashlib
import os
from pathlib import Path

from golf_env.play.folders import json_files
from golf_env.play.saved_games import Listing, SavedGames
from golf_env.play.web.drawing import Json
from golf_env.play.web.kept_rules import unreadable_rules
from golf_env.play.web.titles import title_of
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.files import PathLike, user_path


def address_of(path: PathLike) -> str:
    """A game's id in the browser. It is the same at every start, and is no file's name."""
    path = user_path(path)
    return _address(os.path.realpath(path.parent), path.name)


def find_saved(saved: SavedGames, address: str) -> str | None:
    """The id among the saved games."""
    folder, files = os.path.realpath(saved.folder), json_files(saved.folder)
    return next((id for id, path in files.items() if _address(folder, path.name) == address), None)


def describe_saved(saved: SavedGames) -> Json:
    folder = os.path.realpath(saved.folder)
    try:
        listing, problems = saved.listing(), unreadable_rules()
    except InputError as error:  # a new game can still be played
        listing, problems = Listing([], []), [str(error)]
    games = [
        {
            "id": _address(folder, Path(game.path).name),
            "title": title_of(game.rules),
            "names": game.players,
            "over": game.finished,
            "date": game.date,
            "result": game.result,
        }
        for game in listing.games
    ]
    problems += [each.problem.replace(each.path, Path(each.path).name) for each in listing.damaged]
    damaged = [problem.encode(errors="replace").decode() for problem in problems]
    return {"games": games, "damaged": damaged, "trends": _trends(listing)}


def _address(folder: str, name: str) -> str:
    return hashlib.sha256(os.fsencode(f"{folder}/{name}")).hexdigest()[:16]


def _trends(listing: Listing) -> list[Json]:
    """A line for each person, rules and coach, since rates compare only within those. The latest is first."""
    lines: dict[str, list[Json]] = {}
    for name, games in listing.error_rates().items():
        for game in games:
            label = f"{name}: {title_of(game.rules)}, by {game.coach}"
            lines.setdefault(label, []).append(
                {"date": game.date, "rate": game.error_rate, "in_chances": game.in_chances}
            )
    latest_first = sorted(lines.items(), key=lambda line: line[1][-1]["date"], reverse=True)
    return [{"label": label, "games": games} for label, games in latest_first]
