"""A batch of games in which agents play some seats, and the caller plays the rest."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from golf_env.agents import Agent
from golf_env.batch import BatchEnv, Outcome
from golf_env.games.margin import margins
from golf_env.plumbing.arrays import Indices
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import check_amount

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

    With `shaping`, `step` also pays each seat that much for every step of progress it gains on the others.
    """

    def __init__(self, batch: BatchEnv, agents: Sequence[Agent] = (), shaping: float = 0.0) -> None:
        self.batch, self.agents, self.shaping = batch, list(agents), check_amount("shaping", shaping)
        # This refuses at once a game that has no such measure.
        self._progress = batch.engine.progress(batch.states) if self.shaping else None
        self.seating = np.full((batch.num_games, batch.rules.players), CALLER, np.int64)
        self._untold: tuple[Indices, Indices, Indices] | None = None  # the caller's moves, until `reply`

    def seat(
        self,
        games: Indices,
        seating: Seating,
        random: np.random.Generator,
        redeal: Callable[[Indices], None] | None = None,
    ) -> Outcome:
        """Draw the seats of games just dealt, and play each up to the caller's first move.

        A game that ends before then holds nothing to learn, so `redeal` or the batch replaces it.
        """
        total = self.batch.blank_outcome()
        for _ in range(MAX_DEALS):
            self.seating[games] = seating.draw_seating(len(games), random)
            games = np.flatnonzero(self.play_agents(games, total).done)
            if not len(games):
                return total
            for column in total:
                column[games] = 0
            (redeal or self.batch.restart)(games)
        raise no_move(int((self.seating[games[0]] == CALLER).argmax()))

    def state_dict(self) -> dict[str, Any]:
        return {"games": self.batch.get_state(), "seating": self.seating.copy()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        if not np.isin(state["seating"], range(CALLER, len(self.agents))).all():
            raise InputError("Its games seat opponents that are not here.")
        self.batch.set_state(state["games"])
        self.seating[:] = state["seating"]

    def step(self, actions: ArrayLike) -> Outcome:
        """Make the caller's move in every game, then the agents' until it is the caller's turn again.

        Rewards are summed over all those moves. Games that end stay over until they are restarted.
        """
        return self.reply(self.move(actions))

    def move(self, actions: ArrayLike, games: Indices | None = None) -> Outcome:
        """The first half of `step`, perhaps in only some games. If it raises, no game has moved."""
        batch = self.batch
        if self.shaping:
            self._progress = batch.engine.progress(batch.states)
        moving = batch.all_games if games is None else games
        players = batch.players[moving] if self.has_listeners() else None
        outcome = moved = batch.advance(moving, actions)
        self._untold = None if players is None else (moving, players, np.array(actions, np.int64))
        if games is not None:
            outcome = batch.blank_outcome()
            for column, part in zip(outcome, moved, strict=True):
                column[games] = part
        return outcome

    def reply(self, outcome: Outcome, games: Indices | None = None) -> Outcome:
        """The second half, which adds to what `move` returned."""
        batch = self.batch
        if self._untold:
            untold, self._untold = self._untold, None
            self._inform(*untold)
        if self.agents:
            self.play_agents(
                np.flatnonzero(~outcome.done) if games is None else games[~outcome.done[games]], outcome
            )
        if self._progress is not None:
            lead = margins(batch.engine.progress(batch.states) - self._progress)
            outcome.rewards[~outcome.hole_ended] += self.shaping * lead[~outcome.hole_ended]
        return outcome

    def play_agents(self, games: Indices, total: Outcome | None = None) -> Outcome:
        """Let the agents move in `games`, each agent in batches. The outcome has a row for every game."""
        batch = self.batch
        if total is None:
            total = batch.blank_outcome()
        listening = self.has_listeners()
        while True:
            players = batch.positions(games).seats
            movers = self.seating[games, players]
            seated = np.flatnonzero(movers != CALLER)
            games, movers, players = games[seated], movers[seated], players[seated]
            if not len(games):
                return total
            actions = np.empty(len(games), np.int64)
            for index in np.flatnonzero(np.bincount(movers)):
                mine = movers == index
                actions[mine] = self.agents[index].act_batch(batch.positions(games[mine]))
            outcome = batch.advance(games, actions)
            if listening:
                self._inform(games, players, actions)
            if outcome.hole_ended.any():
                ended = games[outcome.hole_ended]
                total.rewards[games] += outcome.rewards
                total.done[games], total.hole_ended[ended] = outcome.done, True
                total.scores[ended] = outcome.scores[outcome.hole_ended]
                games = games[~outcome.done]

    def has_listeners(self) -> bool:
        return any(agent.listens for agent in self.agents)

    def _inform(self, games: Indices, players: Indices, actions: Indices) -> None:
        for index, agent in enumerate(self.agents):
            if agent.listens:
                which, seats = np.nonzero(self.seating[games] == index)
                agent.inform_batch(self.batch.positions(games[which], seats), players[which], actions[which])
