"""The folder of saved games: listing them, putting them away, taking one in, and people's error rates.

A record must be replayed to learn its result. That is done once for each file and again when it changes,
and what was learnt is kept in an index in the cache folder, which can be deleted without losing a game.
"""

import contextlib
import dataclasses
import functools
import hashlib
import itertools
import json
import os
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from golf_env.games import load_rules, rules_title
from golf_env.play import folders
from golf_env.play.folders import RECEIVED, json_files
from golf_env.play.kept_rules import kept_rules
from golf_env.play.presenters import presenter_for
from golf_env.play.review import Review
from golf_env.play.seating import who_won
from golf_env.play.titles import game_title, variant_of
from golf_env.play.units import Unit, flagged, flags
from golf_env.plumbing.display import Table, Tabular
from golf_env.plumbing.errors import InputError, brief
from golf_env.plumbing.files import (
    PathLike,
    cache_folder,
    owner_only,
    read_bytes,
    user_path,
    write_atomically,
)
from golf_env.record import MAX_RECORD_BYTES, Record

PUT_AWAY = "put-away"  # a folder among the games
NOT_RATED = "not rated by a review"
_INDEX_VERSION = 1

_indexing = threading.RLock()


@dataclass(frozen=True)
class SavedGame:
    """All of it is public, even while the game is in progress. Its lists are by seat."""

    id: str  # the file's name without `.json`
    path: str
    date: str  # when it was dealt or received, in ISO form and local time
    received: bool
    game: str
    rules: str  # in a few words
    players: list[str]
    agents: list[str | None]  # None for a person
    finished: bool
    holes: int  # finished so far
    moves: int
    totals: list[int]
    winners: list[int]
    result: str  # or how it stands, in words
    take_backs: int  # after a new card was seen
    title: str  # what its rules are called
    variant: str  # a preset and the changes to it, which tells any two sets of rules apart
    progress: str | None  # how far it has got, until it is finished
    coach: str | None = None  # who last reviewed it, once it was finished
    error_rates: list[float | None] | None = None
    in_chances: bool = False  # those are percentage points of the chance of winning

    @property
    def why_not_counted(self) -> str | None:
        """What keeps it out of its people's error rates, if anything does."""
        reasons = {
            "somebody sent it": self.received,
            "only bots play": None not in self.agents,
            "unfinished": not self.finished,
            NOT_RATED: not self.coach,
        }
        return next((reason for reason, holds in reasons.items() if holds), None)


class DamagedGame(NamedTuple):
    id: str
    path: str
    problem: str


class RatedGame(NamedTuple):
    """One person's play in one reviewed game. Rates under other rules or coaches do not compare."""

    id: str
    date: str
    rules: str  # its `variant`
    coach: str
    error_rate: float  # points lost per decision
    in_chances: bool = False


class Trend(NamedTuple):
    """A person's games whose error rates compare, the oldest first."""

    name: str
    rules: str  # their title, with all that tells them from others of that title
    coach: str
    unit: Unit
    games: list[RatedGame]


@dataclass(frozen=True, repr=False)
class Listing(Tabular):
    games: list[SavedGame]  # the newest first
    damaged: list[DamagedGame]

    def error_rates(self) -> dict[str, list[RatedGame]]:
        """By name, the oldest first. Games that were received are other people's, and are left out."""
        people: dict[str, list[RatedGame]] = {}
        for game in reversed(self.games):
            for name, agent, rate in zip(game.players, game.agents, game.error_rates or (), strict=False):
                if not game.why_not_counted and agent is None and rate is not None:
                    rated = RatedGame(
                        game.id, game.date, game.variant, str(game.coach), rate, game.in_chances
                    )
                    people.setdefault(name, []).append(rated)
        return people

    def trends(self) -> list[Trend]:
        lines: dict[tuple[str, str, str, Unit], list[RatedGame]] = {}
        for name, games in self.error_rates().items():
            for game in games:
                lines.setdefault((name, game.rules, game.coach, flagged(game.in_chances)), []).append(game)
        titles = {game.variant: _full_title(game) for game in reversed(self.games)}
        return [
            Trend(name, titles[rules], coach, unit, it) for (name, rules, coach, unit), it in lines.items()
        ]

    def as_table(self) -> Table:
        rows = [_row(game) for game in self.games]
        title = f"{len(rows):,} saved game{'s' * (len(rows) != 1)}"
        return Table(title, ("Game", "Date", "Rules", "Counts", "Result") if rows else (), rows)

    def to_dict(self) -> dict[str, Any]:
        return {
            "games": [dataclasses.asdict(game) for game in self.games],
            "damaged": [each._asdict() for each in self.damaged],
            "error_rates": {
                name: [each._asdict() for each in rated] for name, rated in self.error_rates().items()
            },
        }


class SavedGames:
    """The records in one folder: by default, the one in which `golf play` saves."""

    def __init__(self, folder: PathLike | None = None) -> None:
        self.folder = folders.records_folder() if folder is None else user_path(folder)
        name = hashlib.sha256(os.fsencode(os.path.realpath(self.folder))).hexdigest()[:24]
        self._index_path = cache_folder() / "saved-games" / f"{name}-{_INDEX_VERSION}.json"

    def __repr__(self) -> str:
        return f"<SavedGames in {self.folder}>"

    @property
    def shelf(self) -> "SavedGames":
        """The games that were put away."""
        return SavedGames(self.folder / PUT_AWAY)

    def listing(self) -> Listing:
        games, damaged, files = [], [], json_files(self.folder)
        index, kept = self._entries(files.values()), kept_rules().values()

        @functools.cache
        def names(options: str) -> dict[str, str]:
            rules = load_rules(json.loads(options))
            return {"title": game_title(rules, kept), "variant": variant_of(rules)}

        for id, path in files.items():
            entry = index.get(_key(path), {})
            if "problem" in entry:
                damaged.append(DamagedGame(id, str(path), entry["problem"]))
            elif entry:
                date, received = _date(id, entry["stamp"][0]), path.stem.endswith(RECEIVED)
                facts = entry["summary"] | names(entry["options"]) | {"progress": entry["progress"]}
                games.append(SavedGame(id, str(path), date, received, **facts))
        return Listing(sorted(games, key=lambda game: (game.date, game.id), reverse=True), sorted(damaged))

    def path_of(self, id: str) -> Path:
        """The file of a game. No id leads out of the folder."""
        if (path := json_files(self.folder).get(id)) is None:
            raise InputError(f"There is no saved game called {brief(id)}.")
        return path

    def put_away(self, id: str) -> Path:
        """Move a game, or a damaged file, to the `shelf`. Returns where it is now."""
        return self._hand_to(self.shelf, id)

    def bring_back(self, id: str) -> Path:
        return self.shelf._hand_to(self, id)

    def take_in(self, record: Record) -> str:
        """Keep a game that somebody sent, unless it is here already. Returns its id."""
        with _indexing:
            outline, digest = (len(record.moves), record.game.totals), _digest(record)
            for game in self.listing().games:
                if (game.moves, game.totals) == outline and _digest(Record.load(game.path)) == digest:
                    return game.id
            path = folders.new_record_path(self.folder)
            record.save(path := path.with_stem(path.stem + RECEIVED))
        return path.stem

    def note_review(self, path: PathLike, review: Review) -> None:
        """Keep the error rates of a finished game, if that is a file of this folder."""
        path = user_path(path)
        is_here = os.path.realpath(path.parent) == os.path.realpath(self.folder)
        if is_here and review.finished and review.unit and "summary" in (entry := _entry(path, None)):
            rates = [seat.error_rate for seat in review.seats]
            entry["summary"] |= {"coach": review.coach, "error_rates": rates} | flags(review.unit)
            self._add_to_index(path, entry)

    def _hand_to(self, other: "SavedGames", id: str) -> Path:
        with _indexing:
            path = self.path_of(id)
            target = other.folder / path.name
            if path.stem in json_files(other.folder) or os.path.lexists(target):
                target = folders.another_name(target)
            try:
                other.folder.mkdir(exist_ok=True)
                path.rename(target)
            except OSError as error:
                raise InputError(f"Cannot move {path}: {error.strerror}.") from None
            if entry := self._read_index().get(_key(path)):
                other._add_to_index(target, entry)
        return target

    def _entries(self, paths: Iterable[Path]) -> dict[str, Any]:
        with _indexing:
            known = self._read_index()
            index = {_key(path): entry for path in paths if (entry := _entry(path, known.get(_key(path))))}
            if index != known:
                with contextlib.suppress(InputError):  # without an index, listing is only slower
                    write_atomically(self._index_path, _with_digest(index), durable=False, private=True)
        return index

    def _read_index(self) -> dict[str, Any]:
        """Each line of entries follows its digest, so damaged ones are passed over. The latest count."""
        index: dict[str, Any] = {}
        with contextlib.suppress(InputError):
            lines = read_bytes(self._index_path, MAX_RECORD_BYTES).split(b"\n")
            for digest, text in itertools.pairwise(lines):
                if hashlib.sha256(text).hexdigest().encode() == digest:
                    index |= json.loads(text)
        return index

    def _add_to_index(self, path: Path, entry: dict[str, Any]) -> None:
        """At its end, so that the cost does not grow with the number of games."""
        with _indexing, contextlib.suppress(OSError):
            self._index_path.parent.mkdir(parents=True, exist_ok=True)
            with open(self._index_path, "ab", opener=owner_only) as index:
                index.write(b"\n" + _with_digest({_key(path): entry}))


def _full_title(game: SavedGame) -> str:
    _, _, changes = game.variant.partition(", ")
    return game.title + f" ({changes})" * bool(changes)


def _row(game: SavedGame) -> tuple[str, ...]:
    result = game.result + f" ({game.progress})" * (not game.finished)
    return (
        game.id,
        game.date[:16].replace("T", " "),
        game.title,
        "no" if game.why_not_counted else "yes",
        result,
    )


def _key(path: Path) -> str:
    return path.name.removesuffix(".json")


def _with_digest(entries: dict[str, Any]) -> bytes:
    text = json.dumps(entries).encode()
    return hashlib.sha256(text).hexdigest().encode() + b"\n" + text


def _entry(path: Path, known: dict[str, Any] | None) -> dict[str, Any]:
    """What the index holds of a file: nothing if the file has just gone."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return {}
    except OSError as error:
        return {"stamp": None, "problem": f"Cannot read {path}: {error.strerror}."}
    stamp = [status.st_mtime, status.st_size, status.st_ino]
    known = known if known and "summary" in known else {}  # a problem may pass with an upgrade
    if known.get("stamp") == stamp and "options" in known:  # which the oldest entries lack
        return known
    try:
        record = Record.load(path)
    except InputError as error:
        return {"stamp": stamp, "problem": str(error)}
    digest, game = _digest(record), record.game
    unchanged = known.get("stamp") == stamp or known.get("digest") == digest
    return {
        "stamp": stamp,
        "digest": digest,
        "summary": known["summary"] if unchanged else _summary(record),
        "options": json.dumps(record.rules.to_stored()),
        "progress": None if game.over else presenter_for(record.rules).progress(game.view(0)),
    }


def _digest(record: Record) -> str:
    return hashlib.sha256(record.to_json().encode()).hexdigest()[:24]


def _summary(record: Record) -> dict[str, Any]:
    game = record.game
    totals, winners = game.totals, game.winners
    standing = ", ".join(f"{name} {total}" for name, total in zip(record.names, totals, strict=True))
    verdict = who_won(record.names, winners) if game.over else "Unfinished"
    return {
        "game": record.rules.game,
        "rules": rules_title(record.rules),
        "players": record.names,
        "agents": [seat.agent for seat in record.seats],
        "finished": game.over,
        "holes": len(game.holes),
        "moves": len(record.moves),
        "totals": totals,
        "winners": winners,
        "result": f"{verdict}: {standing}",
        "take_backs": len(record.take_backs),
    }


def _date(id: str, modified: float) -> str:
    """Copying a folder can change its files' times, so the time in a name comes first."""
    try:
        return datetime.strptime("-".join(id.split("-")[:4]), folders.NAME_TIME).isoformat()
    except ValueError:
        return datetime.fromtimestamp(modified).isoformat(timespec="seconds")
