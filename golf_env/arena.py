"""A batch of games in which agents play some seats, and the caller plays the rest.

It is the core of the single-seat and vector environments, learners' games, evaluation, scoring and datasets.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from golf_env.agents import Agent
from golf_env.agents.base import GreedyAgent
from golf_env.batch import Outcome
from golf_env.games.margin import margins
from golf_env.plumbing.arrays import Indices
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import check_amount
from golf_env.positions import BatchEnv

CALLER = -1
MAX_DEALS = 1000  # tried in a row, in search of a game in which the caller has a move


class Seating(Protocol):
    """Agents, and a way to choose who sits where."""

    agents: list[Agent]

    def draw_seating(self, games: int, random: np.random.Generator) -> Indices: ...


def no_move(seat: int) -> InputError:
    return InputError(f"Seat {seat} had no move in {MAX_DEALS:,} games. Change the seat or the rules.")


class Arena:
    """`seating[game, seat]` is an index into `agents`, or `CALLER`. Both may change between games.

    With `shaping`, `play` also pays each seat that much for every step of progress it gains on the others.
    """

    opponents: Seating

    def __init__(
        self, batch: BatchEnv, agents: Sequence[Agent] = (), seed: int | None = None, shaping: float = 0.0
    ) -> None:
        self.batch, self.rules, self.agents = batch, batch.rules, list(agents)
        self.random, self.shaping = np.random.default_rng(seed), check_amount("shaping", shaping)
        if self.shaping:
            batch.engine.progress(batch.states)  # which refuses at once a game that has no such measure
        self.seating = np.full((len(batch), self.rules.players), CALLER, np.int64)
        self.before_steps: Callable[[int], None] | None = None  # told how many; it may refuse them
        self._seen = False  # whether the caller has been shown the games since they last moved

    def __len__(self) -> int:
        return len(self.batch)

    def use_opponents(self, opponents: Seating) -> None:
        """Those whom `deal` seats."""
        self.opponents, self.agents = opponents, opponents.agents

    def deal(self, games: Indices, seeds: ArrayLike | None = None, decks: Sequence[Any] = ()) -> Outcome:
        """Start and seat new games, and play each up to the caller's first move. `decks` are by row.

        A game that ends before then holds nothing to learn, so the next one replaces it.
        """
        total, self._seen = self.batch.blank_outcome(), False
        for _ in range(MAX_DEALS):
            self.batch.restart(games, seeds, [decks[game] for game in games] if decks else ())
            if not self.agents:
                return total
            self.seating[games] = self.opponents.draw_seating(len(games), self.random)
            for index, agent in enumerate(self.agents):
                if agent.is_told_of_deals:
                    which, seats = np.nonzero(self.seating[games] == index)
                    agent.dealt(self.batch.positions(games[which], seats))
            games, seeds = np.flatnonzero(self.play_agents(games, total).done), None
            if not len(games):
                return total
            for column in total:
                column[games] = 0
        raise no_move(int((self.seating[games[0]] == CALLER).argmax()))

    def play(self, games: Indices, actions: ArrayLike) -> Outcome:
        """Make the caller's move in `games`, then the agents' until it is the caller's turn again.

        The outcome has a row for every game, and sums the rewards. If an action raises, no game has moved.
        """
        batch = self.batch
        before = batch.engine.progress(batch.states) if self.shaping else None
        total = moved = self.advance(games, actions)
        if len(games) < len(batch):
            total = batch.blank_outcome()
            for column, part in zip(total, moved, strict=True):
                column[games] = part
        if self.agents:
            self.play_agents(games[~moved.done], total)
        if before is not None:
            lead = margins(batch.engine.progress(batch.states) - before)
            total.rewards[~total.hole_ended] += self.shaping * lead[~total.hole_ended]
        return total

    def play_agents(self, games: Indices, total: Outcome | None = None) -> Outcome:
        """Let the agents move in `games`, each agent in batches. The outcome has a row for every game."""
        total = total or self.batch.blank_outcome()
        if self._is_unwatched_greedy():
            self._seen = False
            self.batch.play_greedy(games, self.seating, total)
            return total
        while True:
            movers = self.seating[games, self._players(games)]
            seated = np.flatnonzero(movers != CALLER)
            games, movers = games[seated], movers[seated]
            if not len(games):
                return total
            actions = np.empty(len(games), np.int64)
            for index in np.flatnonzero(np.bincount(movers)):
                mine = movers == index
                actions[mine] = self.agents[index].act_batch(self.batch.positions(games[mine]))
            outcome = self.advance(games, actions)
            if outcome.hole_ended.any():
                ended = games[outcome.hole_ended]
                total.rewards[games] += outcome.rewards
                total.done[games], total.hole_ended[ended] = outcome.done, True
                total.scores[ended] = outcome.scores[outcome.hole_ended]
                games = games[~outcome.done]

    def advance(self, games: Indices, actions: ArrayLike) -> Outcome:
        """Extend this in order to watch the moves: every one then passes through it."""
        players = self._players(games) if self.has_listeners() else None
        outcome = self.batch.advance(games, actions)
        self._seen = False  # before any agent is called, since one may raise
        if players is not None:
            self._inform(games, players, np.array(actions, np.int64))
        return outcome

    def has_listeners(self) -> bool:
        return any(agent.listens for agent in self.agents)

    def state_dict(self) -> dict[str, Any]:
        """The games in progress and to come. What the agents keep is not part of it."""
        random = self.random.bit_generator.state
        return {"games": self.batch.get_state(), "seating": self.seating.copy(), "random": random}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        if not np.isin(state["seating"], range(CALLER, len(self.agents))).all():
            raise InputError("Its games seat opponents that are not here.")
        self.batch.set_state(state["games"])
        self.seating[:], self.random.bit_generator.state = state["seating"], state["random"]

    def _is_unwatched_greedy(self) -> bool:
        """Then the agents' moves need no Python between them."""
        is_plain = type(self).advance is Arena.advance and type(self.batch) is BatchEnv
        return is_plain and {*map(type, self.agents)} == {GreedyAgent}

    def _players(self, games: Indices) -> Indices:
        return self.batch.engine.fields(self.batch.states)["player"][games].astype(np.int64)

    def _inform(self, games: Indices, players: Indices, actions: Indices) -> None:
        for index, agent in enumerate(self.agents):
            if agent.listens:
                which, seats = np.nonzero(self.seating[games] == index)
                agent.inform_batch(self.batch.positions(games[which], seats), players[which], actions[which])
