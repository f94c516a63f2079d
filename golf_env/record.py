"""Game records: small JSON files that hold the rules, the deals and the moves.

A record lists the order of every shuffle, so it replays the same whatever becomes of the random numbers.
The names in it are only text: nothing here loads an agent.
"""

import functools
import itertools
import json
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from golf_env.game import Game
from golf_env.games import RulesLike, changed_rules, load_rules
from golf_env.games.base import Rules
from golf_env.plumbing.errors import InputError, brief, unknown
from golf_env.plumbing.files import PathLike, load_json, parse_table, read_text, user_path, write_atomically
from golf_env.plumbing.outputs import check_output
from golf_env.plumbing.settings import (
    MAX_SEED,
    as_name,
    check_version,
    check_whole,
    validate,
    with_plain_keys,
)

RECORD_FORMAT, RECORD_VERSION = "golf-env-record", 2
MAX_RECORD_BYTES = 256 * 2**20  # the most holes, each dealt from the largest pack, take about 220 MB
MAX_NAME, MAX_AGENT_NAME = 40, 4096

_KEYS = ("format", "version", "rules", "seed", "seats", "take_backs", "shuffles", "checks", "moves")
_OPTIONAL_KEYS = ("take_backs", "checks")
# The type of a value, that of its items, and both in words.
_CONTENTS: dict[str, tuple[Any, type, str]] = {
    "rules": (dict, str, "a table of options"),
    "seats": (list, dict, "a list of tables"),
    "take_backs": (list, dict, "a list of tables"),
    "shuffles": (list, str, "a list of strings"),
    "checks": (str, str, "a string"),
    "moves": (list, object, "a list"),
}
_CHECK_DIGITS = 4
_MOVES_PER_LINE = 25
# Controls, line breaks, halves of a character, and marks that turn the rest of the line around.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Seat:
    """Who sits in a seat: a human, or the AGENT called `agent`."""

    name: str
    agent: str | None = None

    def __post_init__(self) -> None:
        _check_text("A player's name", self.name, MAX_NAME)
        if self.agent is not None:
            _check_text("An agent's name", self.agent, MAX_AGENT_NAME)

    @property
    def human(self) -> bool:
        return self.agent is None


@dataclass(frozen=True)
class TakenBack:
    """Moves that were undone after a new card had been seen."""

    seat: int  # who asked
    move: int  # the number of the first of them, from 1
    moves: int  # how many, the opponents' included

    def __post_init__(self) -> None:
        for name, least in (("seat", 0), ("move", 1), ("moves", 1)):
            check_whole(f"A take-back's {name}", getattr(self, name), least, 10**12)


def _check_text(noun: str, text: object, longest: int) -> None:
    """Names are shown in terminals, where controls would act. Any script's spaces and joiners are welcome."""
    if not (
        isinstance(text, str)
        and len(text) <= longest
        and not _UNPRINTABLE.search(text)
        and any(unicodedata.category(character) not in ("Zs", "Cf") for character in text)
    ):
        raise InputError(f"{noun} must be 1 to {longest} printable characters, not {brief(text)}.")


class Record:
    """A game, finished or not, that notes its own moves. Move with `play`, never with `game.step`.

    `game` is the position after the last move. It holds hidden cards, as do `shuffles` and `seed`.
    """

    def __init__(
        self,
        rules: RulesLike,
        seats: Iterable[Seat],
        seed: int | None = None,
        *,
        moves: Iterable[int] = (),
        shuffles: Iterable[Iterable[Any]] = (),
        **options: Any,
    ) -> None:
        if options:
            rules = changed_rules(rules, options, ("seed", "moves", "shuffles"))
        self.game = Game(rules, seed, shuffles=shuffles)
        self.rules, self.seed = self.game.rules, self.game.seed
        self.seats = tuple(seats) if isinstance(seats, Iterable) else (seats,)
        if not all(isinstance(seat, Seat) for seat in self.seats):
            raise InputError(f'Each seat must be a Seat, such as Seat("Ann"), not {brief(self.seats)}.')
        if len(self.seats) != self.rules.players:
            raise InputError(f"The rules are for {self.rules.players} players, not {len(self.seats)}.")
        self.moves: list[int] = []
        self.shuffles = self.game.shuffles
        self.take_backs: list[TakenBack] = []
        self._checks: list[str] = []
        self._undone: list[tuple[list[int], str]] = []  # moves and checks at each rewind since the last save
        self._checksum = zlib.crc32(_words(self.shuffles).encode())
        for action in moves:
            self.play(action)

    def __repr__(self) -> str:
        players = ", ".join(
            f"{name} {total}" for name, total in zip(self.names, self.game.totals, strict=True)
        )
        progress = "finished" if self.game.over else f"{self.names[self.game.player]} to play"
        return f"<Record of {self.rules.game}: {players}; {len(self.moves):,} moves, {progress}>"

    @property
    def names(self) -> list[str]:
        return [seat.name for seat in self.seats]

    def play(self, action: int) -> None:
        """Make a move and note it. An illegal one raises `IllegalAction` and changes nothing."""
        game = self.game
        game.step(action)
        shuffles = game.shuffles_after(len(self.shuffles))
        self.moves.append(int(action))
        self.shuffles += shuffles
        # An edit may leave every move legal. A running checksum still shows where the game went another way.
        scores = game.holes[-1] if game.hole_ended else ()
        outcome = _words([scores, *shuffles]) if scores or shuffles else ";"
        self._checksum = zlib.crc32(f"{action};{outcome}".encode(), self._checksum)
        self._checks.append(f"{self._checksum:08x}"[-_CHECK_DIGITS:])

    def rewind(self, position: int, *, marked: bool = True) -> None:
        """Go back to the game after that many moves. If `marked`, `take_backs` says that it happened."""
        position = check_whole("position", position, 0, len(self.moves))
        if position == len(self.moves):
            return
        then = next(itertools.islice(self.replay(), position, None))
        earlier = Record(
            self.rules, self.seats, self.seed, moves=self.moves[:position], shuffles=then.shuffles
        )
        if marked:
            self.take_backs.append(TakenBack(then.player, position + 1, len(self.moves) - position))
        self._undone.append((self.moves, "".join(self._checks)))
        vars(self.game).update(vars(earlier.game))  # whoever holds `game` sees it go back
        self.moves, self.shuffles = earlier.moves, earlier.shuffles
        self._checks, self._checksum = earlier._checks, earlier._checksum

    def replay(self) -> Iterator[Game]:
        """The game as dealt, and then after each move. It is one object that moves on: copy what you keep."""
        game = Game(self.rules, self.seed, shuffles=self.shuffles)
        yield game
        for action in self.moves:
            game.step(action)
            yield game

    def to_json(self) -> str:
        """The moves come last, so that a file cut short still says how far it got."""
        rows = (self.moves[at : at + _MOVES_PER_LINE] for at in range(0, len(self.moves), _MOVES_PER_LINE))
        values = [
            json.dumps(RECORD_FORMAT),
            str(RECORD_VERSION),
            json.dumps(self.rules.to_stored()),
            str(self.seed),
            _lines(json.dumps(vars(seat)) for seat in self.seats),
            _lines(json.dumps(vars(each)) for each in self.take_backs) if self.take_backs else None,
            _lines(json.dumps(" ".join(order)) for order in self.shuffles),
            json.dumps("".join(self._checks)),
            _lines(json.dumps(row)[1:-1] for row in rows),
        ]
        entries = (f'  "{key}": {value}' for key, value in zip(_KEYS, values, strict=True) if value)
        return "{\n" + ",\n".join(entries) + "\n}\n"

    def save(self, path: PathLike, *, durable: bool = True) -> None:
        """While the game is in play its hidden cards matter, so only the file's owner can read it."""
        if len(text := self.to_json()) > MAX_RECORD_BYTES:  # it is ASCII
            raise InputError(
                f"Cannot write {path}: a record of over {MAX_RECORD_BYTES:,} bytes could not be read again. "
                "Play a shorter game, or with fewer cards."
            )
        check_output(path, "a game record", lambda file: '"moves"' in read_text(file, MAX_RECORD_BYTES))
        write_atomically(path, text, durable=durable, private=not self.game.over)
        self._undone.clear()

    def supersedes(self, path: PathLike) -> bool:
        """Whether saving at `path` loses nothing: no file is there, or only this game up to some move.

        Moves that this record has itself taken back are no loss.
        """
        try:
            if not user_path(path).is_file():
                return True
        except OSError:  # saving will fail too, and say why
            return True
        try:
            saved = _laid_out(read_text(path, MAX_RECORD_BYTES))
        except InputError:
            return False
        marks = saved["take_backs"]
        return (
            saved["seed"] == self.seed
            and marks == [vars(each) for each in self.take_backs[: len(marks)]]
            and any(
                saved["moves"] == moves[: len(saved["moves"])] and checks.startswith(_check_digits(saved))
                for moves, checks in [(self.moves, "".join(self._checks)), *self._undone]
            )
        )

    @classmethod
    def load(cls, path: PathLike) -> "Record":
        return cls.from_json(read_text(path, MAX_RECORD_BYTES), str(path))

    @classmethod
    def from_json(cls, text: str, source: str = "This") -> "Record":
        """Read a record and check every move of it. `source` names it in messages."""
        try:
            return cls._from_table(_laid_out(text))
        except InputError as error:
            raise InputError(f"{source} is not a usable game record. {error}") from None

    @classmethod
    def _from_table(cls, table: dict[str, Any]) -> "Record":
        seats = [validate(Seat, seat, "key of a seat") for seat in table["seats"]]
        rules = _stored_rules(json.dumps(table["rules"]))
        shuffles, moves = [order.split() for order in table["shuffles"]], table["moves"]
        digits = _check_digits(table)
        checks = [digits[at : at + _CHECK_DIGITS] for at in range(0, len(digits), _CHECK_DIGITS)]
        try:
            record = cls(rules, seats, table["seed"], shuffles=shuffles)
            record._require_shuffles(len(shuffles))
        except InputError as error:
            raise InputError(f"It goes wrong before move 1. {error}") from None
        record.take_backs = [validate(TakenBack, each, "key of a take-back") for each in table["take_backs"]]
        for each in record.take_backs:
            check_whole("A take-back's seat", each.seat, 0, rules.players - 1)
        last_action = rules.num_actions - 1
        for index, action in enumerate(moves):
            try:
                plain = type(action) is int and 0 <= action <= last_action
                record.play(action if plain else check_whole("A move", action, 0, last_action))
                record._require_shuffles(len(shuffles))
                if "checks" in table and checks[index : index + 1] != record._checks[-1:]:
                    raise InputError("The move, the cards or the rules were changed after it was played.")
            except InputError as error:
                raise InputError(f"The first bad move is move {index + 1}. {error}") from None
        if len(checks) > len(moves) or len(shuffles) > len(record.shuffles):
            raise InputError(f"It is cut short: move {len(moves) + 1} is missing.")
        return record

    def _require_shuffles(self, listed: int) -> None:
        if len(self.shuffles) > listed:
            raise InputError(f"Shuffle {listed + 1} is missing.")


@functools.lru_cache(maxsize=32)
def _stored_rules(text: str) -> Rules:
    """A folder of records repeats a few sets of rules, and reading one costs more than replaying a game."""
    return load_rules(json.loads(text))


def _check_digits(table: dict[str, Any]) -> str:
    return "".join(table.get("checks", "").lower().split())


def _words(groups: Iterable[Sequence[object]]) -> str:
    return "".join(" ".join(map(str, group)) + ";" for group in groups)


def _lines(items: Iterable[str]) -> str:
    return "[" + ",".join(f"\n    {item}" for item in items) + "\n  ]"


def _parse(text: str) -> dict[str, Any]:
    try:
        return with_plain_keys(parse_table(text, load_json, "It is not valid JSON"))
    except InputError:
        if RECORD_FORMAT not in text[:200].lower():
            raise
        opening = re.search(r'"moves"\s*:\s*\[', text, re.IGNORECASE)
        if opening is None:
            raise InputError("It is cut short or damaged before move 1.") from None
        rest = text[opening.end() :]
        *closed, last = rest.partition("]")[0].split(",")
        items = [*closed, last] if "]" in rest else [*closed, ""]  # a number at the very end may be half one
        for index, item in enumerate(items):
            if not re.fullmatch(r"0|[1-9]\d*", item.strip()):
                raise InputError(f"It is cut short or damaged at move {index + 1}.") from None
        if "}" not in rest:
            raise InputError(f"It is cut short after move {len(items)}.") from None
        raise


def _laid_out(text: str) -> dict[str, Any]:
    """A record's table, with every key there and of the right type."""
    table = _parse(text)
    if as_name(table.get("format")) != RECORD_FORMAT:
        raise InputError(f'It does not say "format": "{RECORD_FORMAT}".')
    check_version(table.get("version"), RECORD_VERSION)
    for key in table:
        if key not in _KEYS:
            raise unknown("key", key, _KEYS)
    for key in _KEYS:
        if key not in table and key not in _OPTIONAL_KEYS:
            raise InputError(f"It has no {key}.")
    for key, (kind, item_kind, words) in _CONTENTS.items():
        value = table.get(key, kind())
        if not isinstance(value, kind) or not all(isinstance(item, item_kind) for item in value):
            raise InputError(f"Its {key} must be {words}.")
    return {"take_backs": []} | table | {"seed": check_whole("Its seed", table["seed"], 0, MAX_SEED)}
