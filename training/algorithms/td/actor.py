"""The half of `td` that plays: it makes a rollout with a copy of the weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golf_env import BatchEnv, InputError, Positions
from golf_env.agents.networks.quick import POINTS_PER_UNIT
from golf_env.games.encoding import MoveRows
from golf_env.games.golf.core.state import TAKE
from golf_env.games.margin import margins
from golf_env.plumbing.arrays import Doubles, Flags, Floats, Indices
from golf_env.plumbing.threads import in_chunks
from golf_training.algorithms.td.kernels import SURPRISES, choose_rows, write_luck, write_seats
from golf_training.algorithms.td.network import Rate
from golf_training.algorithms.td.settings import TDSettings
from golf_training.experience.games import Games

CHUNK = 256  # games
_INSISTENCE = 100  # more than any move is worth, yet not so much that rounding hides the rest


class Played:
    """One rollout, by step and game."""

    def __init__(self, batch: BatchEnv, settings: TDSettings) -> None:
        shape, layout = (settings.rollout, settings.games), batch.layout
        self.players = np.zeros(shape, np.int64)
        self.contexts = np.zeros((*shape, *layout.shapes["context"]), np.float32)  # the same for every move
        self.rows = np.zeros((*shape, layout.shapes["moves"][1]), np.float32)  # of the move made
        self.best = np.zeros(shape, np.float32)  # the score of the best move, made or not
        self.surprises = np.zeros((*shape, SURPRISES), np.float32)  # in the card that the move showed
        self.luck = np.zeros(shape, np.float32)  # what those were worth, less the cost of exploring
        self.rewards = np.zeros((*shape, batch.rules.players), np.float32)  # with the luck taken out
        self.ends = np.zeros(shape, bool)

        # The first few games also train the `value` output, each step as one random seat sees it.
        watched = (settings.rollout, max(1, round(settings.games * settings.value_share)))
        self.observers = np.zeros(watched, np.int64)
        self.positions = np.zeros((*watched, layout.slices["now"].stop), np.float32)

    def restore(self, saved: Mapping[str, Any]) -> None:
        for name, array in vars(self).items():
            array[:] = np.asarray(saved[name]).reshape(array.shape)
        if self.players.view(np.uint64).max() >= self.rewards.shape[-1]:  # compiled code checks no bounds
            raise InputError("Its last rollout is damaged.")


class Actor:
    def __init__(
        self, games: Games, settings: TDSettings, random: np.random.Generator, weak: int = 0
    ) -> None:
        """Under the last `weak` of the batch's rules, all seats but one follow `greedy` where they can.

        Self-play alone may count on others to dawdle, or to end a hole, where people do not.
        """
        self._games, self._batch, self._settings, self._random = games, games.batch, settings, random
        self._weak, self._by_greedy = weak, np.zeros(settings.games, bool)  # for the seat to act
        self._seats = np.zeros(settings.games, np.int64)  # how many each game has
        self._shares = _shares_of_luck(self._batch.rules.players)

    def play(self, played: Played, rate: Rate, temperature: float) -> int:
        """Fill `played`, and return how often it took the discard: steps that its games have not counted."""
        played.observers[:] = self._random.integers(self._batch.rules.players, size=played.observers.shape)
        return sum(self._step(played, step, rate, temperature) for step in range(len(played.players)))

    def _step(self, played: Played, step: int, rate: Rate, temperature: float) -> int:
        batch, packed, players = self._batch, self._batch.engine.packed, played.players[step]
        write_seats(packed, batch.states, self._weak, self._seats, players, self._by_greedy)
        actions, rated = self._decide(played, step, rate, temperature)

        # Taking the discard and placing it are one decision here. `value` is shown both sides of it.
        taking = np.flatnonzero(batch.positions().action_masks()[batch.all_games, actions] == 0)
        watch_after_taking = step % 4 == 0
        if not watch_after_taking:
            self._watch(played, step)
        batch.advance(taking, np.full(len(taking), TAKE))
        if watch_after_taking:
            self._watch(played, step)

        # What exploring cost is refunded like bad luck, so that the targets are those of the best play.
        surprises, exploring = played.surprises[step], rated[:, 0] - played.best[step]
        if self._settings.lookahead:
            cards, luck_by_seat = self._look_ahead(actions, rate)
            played.luck[step], luck = exploring, exploring + cards
        else:
            luck_by_seat = np.empty_like(played.rewards[step])
            write_luck(packed, batch.states, actions, self._settings.steady, surprises, luck_by_seat)
            surprises /= played.rows[step, :, :1]  # their worths grow with the unit of the rules already
            played.luck[step] = luck = worth(surprises, rated) + rated[:, 0] - played.best[step]
        outcome = self._games.step(actions)

        shares = self._shares[self._seats, players]
        played.rewards[step] = (outcome.rewards - luck_by_seat) / POINTS_PER_UNIT - luck[:, None] * shares
        if self._weak:  # to the other seats, `greedy`'s mistakes are no luck, but how it plays
            is_other = np.arange(shares.shape[1]) != players[:, None]
            played.rewards[step] += (exploring * self._by_greedy)[:, None] * shares * is_other
        played.ends[step] = outcome.hole_ended
        return len(taking)

    def _look_ahead(self, actions: Indices, rate: Rate) -> tuple[Doubles, Floats]:
        """The luck of each move, by the best score after each card that it could show, and of showdowns."""
        batch, chance = self._batch, self._batch.engine.chance
        assert chance is not None
        branches, showdown_luck = chance.of_moves(batch.states, batch.all_games, actions)
        after = Positions(batch.engine, branches.states, np.arange(len(branches.states)))
        moves, best = after.observe_moves(batch.encoding), np.full(len(after), -np.inf, np.float32)
        np.maximum.at(best, moves.owners, rate(moves.rows, moves.owners, moves.contexts)[:, 0])
        worths = np.where(after.seats == branches.seats, best, -best)
        luck = np.bincount(branches.origins, branches.weights * worths, len(actions))
        return luck.astype(np.float64), showdown_luck

    def _decide(self, played: Played, step: int, rate: Rate, temperature: float) -> tuple[Indices, Floats]:
        """Each game's move, and the network's outputs for it."""
        batch, share = self._batch, self._settings.shortlisted
        moves, rated = self._rate_moves(rate, bool(share and self._random.random() < share))
        chosen, units = np.empty(len(batch), np.int64), moves.rows[:, 0]
        noise = self._noise(len(rated), temperature) * units
        if self._weak:
            insisting = _INSISTENCE * units * self._are_greedy(moves)
            noise = np.where(self._by_greedy[moves.owners], insisting, noise)
        choose_rows(moves.owners, rated[:, 0].copy(), noise, chosen, played.best[step])
        played.contexts[step], played.rows[step] = moves.contexts, moves.rows[chosen]
        return moves.actions[chosen], rated[chosen]

    def _rate_moves(self, rate: Rate, hurried: bool) -> tuple[MoveRows, Floats]:
        """In chunks, so that a thread which has done its learning can join in."""
        positions, parts = self._batch.positions(), dict[int, tuple[Any, ...]]()

        def work(games: slice) -> None:
            contexts, rows, owners, actions = positions[games].observe_moves(self._batch.encoding, hurried)
            parts[games.start] = contexts, rows, owners + games.start, actions, rate(rows, owners, contexts)

        in_chunks(work, len(positions), CHUNK, self._batch.threads)
        *moves, rated = map(np.concatenate, zip(*(parts[first] for first in sorted(parts)), strict=True))
        return MoveRows(*moves), rated

    def _are_greedy(self, moves: MoveRows) -> Flags:
        """For the seats that follow `greedy`. Taking the discard is any of the rows that place it."""
        batch, wanted = self._batch, np.full(len(self._batch), -1)
        wanted[self._by_greedy] = batch.positions()[self._by_greedy].greedy_actions()
        takes = batch.positions().action_masks()[moves.owners, moves.actions] == 0
        return np.equal(np.where(takes, TAKE, moves.actions), wanted[moves.owners])

    def _noise(self, count: int, temperature: float) -> Floats:
        """Gumbel noise, with which the best score is a draw from the softmax, and now and then a blunder."""
        uniform = self._random.random(count, np.float32) + np.float32(1e-9)
        noise = np.float32(-temperature) * np.log(np.float32(1e-9) - np.log(uniform))
        noise[uniform > 1 - self._settings.blunders] = 1e6
        return noise

    def _watch(self, played: Played, step: int) -> None:
        """Note the positions for the `value` output."""
        batch, seats = self._batch, played.observers[step]
        seats %= self._seats[: len(seats)]
        batch.positions(batch.all_games[: len(seats)], seats).observe_now(
            batch.encoding, played.positions[step]
        )


def _shares_of_luck(most: int) -> NDArray[np.float64]:
    """By the number of players and the lucky one, what a point of luck adds to each seat's margin."""
    shares = np.zeros((most + 1, most, most))
    for players in range(2, most + 1):
        shares[players, :players, :players] = margins(np.eye(players))
    return shares


def worth(surprises: Any, rated: Any) -> Any:
    """What the network thinks each move's surprises were worth, from arrays or from tensors."""
    return (rated[:, 1:] * surprises).sum(1) / POINTS_PER_UNIT
