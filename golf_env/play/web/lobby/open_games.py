"""The games that one server offers: those that it holds open, and every saved one."""

import contextlib
import hashlib
import itertools
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from golf_env.agents import Agent, load_agent
from golf_env.games.base import Rules
from golf_env.play.coach import Coach
from golf_env.play.folders import new_record_path
from golf_env.play.saved_games import SavedGames
from golf_env.play.seating import arrange_seats, default_opponent, own_agents
from golf_env.play.session import Session
from golf_env.play.titles import game_title
from golf_env.play.web.drawings.base import Json
from golf_env.play.web.lobby.game_list import address_of, describe_saved, find_saved
from golf_env.play.web.lobby.menu import Menu, Setup
from golf_env.play.web.table.live import LiveGame, Untimely
from golf_env.play.web.table.replay import Replay
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import MAX_SEED, check_seed
from golf_env.record import Record

MAX_GAMES = 32  # in memory. The others wait in their files.


class NoSuchGame(InputError):
    """An address that names no game on this server."""


@dataclass
class _Entry:
    record: Record
    path: Path | None
    table: LiveGame | None = None
    from_command_line: bool = False  # it stays open, since its file may lie anywhere
    replay: Replay | None = None
    open_to_review: bool = False  # whether or not it is over
    opened: str = field(default_factory=lambda: datetime.now().isoformat(timespec="seconds"))

    @property
    def can_wait_in_its_file(self) -> bool:
        return not self.from_command_line and not (self.table and self.table.session.warning)

    def catch_up(self) -> None:
        """An unfinished game may have gone on in a terminal. A page that missed it must not move."""
        if self.path is None or self.record.game.over or self.open_to_review or not self.path.is_file():
            return
        if self.table is None or self.table.outdated:
            with contextlib.suppress(InputError):  # a damaged file is no reason to lose the game in hand
                self.record = Record.load(self.path)
                self.table = None


class Lobby:
    """With a seed, the first game is dealt from it and each later one from the next number."""

    def __init__(self, menu: Menu, coach: str | None = None, seed: int | None = None) -> None:
        self.menu, self._coach = menu, coach
        self._seeds = None if seed is None else itertools.count(check_seed(seed))
        self._saved = SavedGames()
        self._games: dict[str, _Entry] = {}  # the one that was last asked for is last
        self._lock = threading.RLock()

    def warm_up(self) -> None:
        """Refuse the command line's agents now if they are unusable, and load the compiled code."""
        rules = self.menu.rules
        for agent in self.menu.own_agents:
            load_agent(agent, rules)
        Coach(rules, self._coach)
        seats = arrange_seats(rules.players, [], [default_opponent(rules)[0]])
        Session(Record(rules, seats), new_record_path()).warm_up()

    def describe(self) -> Json:
        saved = describe_saved(self._saved)
        listed = {game["id"] for game in saved["games"]}
        with self._lock:
            others = [_describe_unlisted(id, entry) for id, entry in self._games.items() if id not in listed]
        return self.menu.describe() | saved | {"games": others + saved["games"]}

    def start(self, setup: Setup) -> str:
        rules, seats = self.menu.read(setup)
        with self._lock:
            seed = None if self._seeds is None else next(self._seeds) & MAX_SEED
        session = Session.start(rules, seats, seed)
        session.save(durable=False)  # so that its address outlasts the server from the first card on
        return self.add_session(session, from_command_line=False)

    def add_session(self, session: Session, from_command_line: bool = True) -> str:
        entry = _Entry(session.record, session.path, self._table_for(session), from_command_line)
        return self._add(address_of(session.path), entry)

    def add_record(self, record: Record, path: Path | None = None) -> str:
        """A game to review, finished or not, which was read from `path`."""
        id = address_of(path) if path else hashlib.sha256(record.to_json().encode()).hexdigest()[:16]
        self.replay(self._add(id, _Entry(record, path, from_command_line=True, open_to_review=True)))
        return id

    def take_in(self, text: str) -> Json:
        record = Record.from_json(text, "That file")
        return {"id": address_of(self._saved.path_of(self._saved.take_in(record))), "over": record.game.over}

    def put_away(self, id: str) -> Json:
        """A game that is saved elsewhere is only closed. One that cannot be saved stays open."""
        with self._lock:
            table = self._games[id].table if id in self._games else None
            if table and table.session.save_error and not table.session.save():
                raise InputError(f"Putting it away would lose moves. {table.session.warning}")
            if name := find_saved(self._saved, id):
                self._saved.put_away(name)
            else:
                self._find(id)
            self._games.pop(id, None)
        return {}

    def bring_back(self, id: str) -> Json:
        if (name := find_saved(self._saved.shelf, id)) is None:
            raise NoSuchGame("That game is not among those that were put away.")
        self._saved.bring_back(name)
        return {}

    def table(self, id: str) -> LiveGame:
        with self._lock:
            entry = self._find(id)
            if entry.table is None:
                session = self._resume(entry)
                entry.table = self._table_for(session)
                entry.record, entry.replay, entry.open_to_review = session.record, None, False
            return entry.table

    def replay(self, id: str) -> Replay:
        entry = self._find(id)
        if not (entry.record.game.over or entry.open_to_review):
            raise Untimely("The review shows hidden cards, so it waits until the game is over.")
        if entry.replay is None:
            coach = entry.table.coach if entry.table else self.coach_for(entry.record.rules)
            entry.replay = Replay(entry.record, coach)
            if entry.path:
                self._saved.note_review(entry.path, entry.replay.review)
        return entry.replay

    def finished_record(self, id: str) -> Record:
        if not (record := self._find(id).record).game.over:
            raise Untimely("The record holds the hidden cards, so it waits until the game is over.")
        return record

    def coach_for(self, rules: Rules, others: Iterable[Agent] = ()) -> Coach:
        """The command line's coach where it fits the rules. A coach always says who it is."""
        try:
            return Coach(rules, self._coach, others)
        except InputError:
            return Coach(rules, None, others)

    def _table_for(self, session: Session) -> LiveGame:
        session.warm_up()
        return LiveGame(session, self.coach_for(session.rules, session.agents.values()))

    def _resume(self, entry: _Entry) -> Session:
        """Of the agents that its record names, only those of the command line are loaded."""
        trusted = [agent for agent in own_agents(entry.record.seats) if agent in self.menu.own_agents]
        lacks_agents = len(trusted) < len(own_agents(entry.record.seats))
        if entry.path is None or (lacks_agents and (entry.record.game.over or entry.open_to_review)):
            raise NoSuchGame("That game is here only to be reviewed.")
        return Session.resume(entry.path, trusted)

    def _find(self, id: str) -> _Entry:
        with self._lock:
            if (entry := self._games.pop(id, None)) is None:
                if (name := find_saved(self._saved, id)) is None:
                    raise NoSuchGame("That game is not among your saved games. It may have been put away.")
                path = self._saved.path_of(name)
                entry = _Entry(Record.load(path), path)
            self._add(id, entry)
            entry.catch_up()
        return entry

    def _add(self, id: str, entry: _Entry) -> str:
        with self._lock:
            idle = [other for other, held in self._games.items() if held.can_wait_in_its_file]
            if len(self._games) >= MAX_GAMES and idle:
                del self._games[idle[0]]
            self._games[id] = entry
        return id


def _describe_unlisted(id: str, entry: _Entry) -> Json:
    """A game that is open, but not in the folder of saved games."""
    return {
        "id": id,
        "title": game_title(entry.record.rules),
        "names": entry.record.names,
        "over": entry.record.game.over or entry.open_to_review,
        "date": entry.opened,
        "result": f"{', '.join(entry.record.names)} (not in your folder of games)",
        "why_not_counted": "kept elsewhere",
        "elsewhere": True,
    }
