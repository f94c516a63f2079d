"""Every position of a game, and each move as a given seat may know it."""

import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from golf_env.game import Game
from golf_env.play.presenters import presenter_for
from golf_env.play.presenters.base import HoleResult, Narration
from golf_env.plumbing.arrays import Bytes
from golf_env.positions import Positions
from golf_env.record import Record


def _packed(state: Bytes, dealt: Bytes) -> tuple[Bytes, bytes]:
    return dealt, zlib.compress((state ^ dealt).tobytes(), 1)


class History:
    """Follows a record. Position `n` is the game after `n` moves."""

    def __init__(self, record: Record) -> None:
        self.record, self.presenter = record, presenter_for(record.rules)
        self.holes: list[HoleResult] = []
        self.hole_ends: dict[int, HoleResult] = {}  # by the number of the move that ended each
        self.players: list[int] = []  # who is to act in each position
        # A state holds the whole pack, so each is kept as its packed difference from its hole's first.
        self._states: list[tuple[Bytes, bytes]] = []
        for game in record.replay():
            self._note(game)

    def play(self, action: int) -> None:
        """Add a move to the record."""
        self.record.play(action)
        self._note(self.record.game)

    def rewind(self, position: int, *, marked: bool = True) -> None:
        """Take the record back to that position. Whatever was made from later ones is void."""
        self.record.rewind(position, marked=marked)
        self.hole_ends = {end: hole for end, hole in self.hole_ends.items() if end <= position}
        del self.holes[len(self.hole_ends) :], self.players[position + 1 :], self._states[position + 1 :]

    def shows_card(self, seat: int, number: int) -> bool:
        """Whether move `number` showed `seat` a card that it did not know."""
        return number in self.hole_ends or self.presenter.shows_card(
            self.view(seat, number - 1), self.record.moves[number - 1], self.view(seat, number)
        )

    def open_seats(self, position: int) -> Sequence[int]:
        """The seats whose knowledge there may be shown to whoever opens the record.

        That is all of them, unless it tells a person of a card that is still hidden from them.
        """
        record = self.record
        people = [index for index, seat in enumerate(record.seats) if seat.human]
        dealt = next(reversed(self.hole_ends), 0)
        secret_from = dealt if record.rules.has_private_cards else len(record.moves)  # a card just drawn
        if record.game.over or not people or position < secret_from:
            return range(len(record.seats))
        return people if len(people) == 1 else []

    def _note(self, game: Game) -> None:
        if game.hole_ended:
            explained = self.presenter.explain_hole(game.holes[-1], game.revealed[-1], self.view(0))
            self.holes.append(HoleResult(len(game.holes), game.holes[-1], game.totals, *explained))
            self.hole_ends[len(self._states)] = self.holes[-1]
        self.players.append(game.player)
        dealt = game.state.copy() if game.hole_ended or not self._states else self._states[-1][0]
        self._states.append(_packed(game.state, dealt))

    def _state(self, position: int) -> Bytes:
        dealt, changes = self._states[position]
        return dealt ^ np.frombuffer(zlib.decompress(changes), np.uint8)

    def view(self, seat: int, position: int = -1) -> Any:
        """What `seat` knew after that many moves. By default, what it knows now."""
        return self.record.game.engine.view(self._state(position), seat)

    def narrate(self, seat: int, number: int) -> Narration:
        """Move `number`, counting from 1, as `seat` may know it."""
        mover, action = self.players[number - 1], self.record.moves[number - 1]
        before, after, hole = self.view(seat, number - 1), self.view(seat, number), self.hole_ends.get(number)
        if hole is not None:
            cards = self.record.game.engine.revealed(self._state(number - 1))
            before = self.presenter.in_hindsight(before, self.view(mover, number - 1), cards)
        text = self.presenter.narrate(before, action, after, hole, self.record.seats[mover].name)
        return Narration(number, mover, action, text, hole)

    def narration(self, seat: int, after: int = 0) -> list[Narration]:
        """The moves since position `after`, as `seat` may know them."""
        return [self.narrate(seat, number) for number in range(after + 1, len(self._states))]

    def states(self, numbers: Iterable[int]) -> Bytes:
        """Those positions as the engine holds them, hidden cards included. Not for a front end."""
        return np.stack([self._state(number) for number in numbers])

    def positions(self, numbers: Iterable[int]) -> Positions:
        """The same, for an agent to judge."""
        states = self.states(numbers)
        return Positions(self.record.game.engine, states, np.arange(len(states)))
