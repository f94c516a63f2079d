"""The games that one server holds."""

import itertools
import secrets
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from golf_env.agents import Agent, load_agent
from golf_env.errors import InputError
from golf_env.games.base import Rules
from golf_env.play.coach import Coach
from golf_env.play.seating import arrange_seats, default_opponent
from golf_env.play.session import Session, new_record_path
from golf_env.play.web.drawing import Json
from golf_env.play.web.menu import Menu, Setup, game_title
from golf_env.play.web.playback import Replay
from golf_env.play.web.room import Table, Untimely
from golf_env.record import Record
from golf_env.settings import MAX_SEED, check_seed

MAX_GAMES = 32
ABANDONED_AFTER = 1800  # seconds without a request. Then a game may give way to a new one; its file stays.


class NoSuchGame(InputError):
    """An address that names no game on this server."""


@dataclass
class _Entry:
    record: Record
    table: Table | None = None
    replay: Replay | None = None
    visited: float = field(default_factory=time.monotonic)

    @property
    def in_play(self) -> bool:
        return self.table is not None and not self.record.game.over


class Lobby:
    """With a seed, the first game is dealt from it and each later one from the next number."""

    def __init__(self, menu: Menu, coach: str | None = None, seed: int | None = None) -> None:
        self.menu, self._coach = menu, coach
        self._seeds = None if seed is None else itertools.count(check_seed(seed))
        self._games: dict[str, _Entry] = {}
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
        with self._lock:
            entries = list(reversed(self._games.items()))
        games = [
            {
                "id": id,
                "title": game_title(entry.record.rules),
                "names": entry.record.names,
                "over": not entry.in_play,
            }
            for id, entry in entries
        ]
        return self.menu.describe() | {"games": games}

    def start(self, setup: Setup) -> str:
        rules, seats = self.menu.read(setup)
        with self._lock:
            self._make_room()
            seed = None if self._seeds is None else next(self._seeds) & MAX_SEED
            return self.add_session(Session.start(rules, seats, seed))

    def add_session(self, session: Session) -> str:
        session.warm_up()
        coach = self._coach_for(session.rules, session.agents.values())
        return self._add(_Entry(session.record, table=Table(session, coach)))

    def add_record(self, record: Record) -> str:
        return self._add(_Entry(record, replay=Replay(record, self._coach_for(record.rules))))

    def table(self, id: str) -> Table:
        if (table := self._find(id).table) is None:
            raise NoSuchGame("That game is here only to be reviewed.")
        return table

    def replay(self, id: str) -> Replay:
        entry = self._find(id)
        if entry.in_play:
            raise Untimely(
                "The review and the record show hidden cards, so they wait until the game is over."
            )
        if entry.replay is None:
            entry.replay = Replay(entry.record, self.table(id).coach)
        return entry.replay

    def _coach_for(self, rules: Rules, others: Iterable[Agent] = ()) -> Coach:
        """The command line's coach where it fits the rules. A coach always says who it is."""
        try:
            return Coach(rules, self._coach, others)
        except InputError:
            return Coach(rules, None, others)

    def _find(self, id: str) -> _Entry:
        if (entry := self._games.get(id)) is None:
            raise NoSuchGame("That game is not open here. `golf play --web --resume FILE` opens a saved one.")
        entry.visited = time.monotonic()
        return entry

    def _add(self, entry: _Entry) -> str:
        with self._lock:
            self._games[id := secrets.token_urlsafe(9)] = entry
        return id

    def _make_room(self) -> None:
        if len(self._games) < MAX_GAMES:
            return
        id, entry = min(self._games.items(), key=lambda item: (item[1].in_play, item[1].visited))
        if entry.in_play and time.monotonic() - entry.visited < ABANDONED_AFTER:
            raise InputError(f"{MAX_GAMES} games are in play here. Finish one first.")
        del self._games[id]
