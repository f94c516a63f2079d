"""A batch of games in which agents play some seats, and the caller plays the rest."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from golf_env.agents import Agent
from golf_env.batch import BatchEnv, Outcome
from golf_env.games.kernels import Indices
from golf_env.settings import check_amount

CALLER = -1


class Arena:
    """`seating[game, seat]` is an index into `agents`, or `CALLER`. Both may change between games.

    With `shaping`, `step` also pays each seat that much for every step of progress it gains on the others.
    """

    def __init__(self, batch: BatchEnv, agents: Sequence[Agent] = (), shaping: float = 0.0) -> None:
        self.batch, self.agents, self.shaping = batch, list(agents), check_amount("shaping", shaping)
        # This refuses at once a game that has no such measure.
        self._progress = batch.engine.progress(batch.states) if self.shaping else None
        self.seating = np.full((batch.num_games, batch.rules.players), CALLER, np.int64)

    def step(self, actions: ArrayLike) -> Outcome:
        """Make the caller's move in every game, then the agents' until it is the caller's turn again.

        Rewards are summed over all those moves. Games that end stay over until they are restarted.
        """
        return self.reply(self.move(actions))

    def move(self, actions: ArrayLike) -> Outcome:
        """The first half of `step`. If it raises, no game has moved."""
        batch = self.batch
        if self.shaping:
            self._progress = batch.engine.progress(batch.states)
        return batch.advance(batch.all_games, actions)

    def reply(self, outcome: Outcome) -> Outcome:
        """The second half, which adds to what `move` returned."""
        batch = self.batch
        if self.agents:
            self.play_agents(np.flatnonzero(~outcome.done), outcome)
        if self._progress is not None:
            gained, players = batch.engine.progress(batch.states) - self._progress, batch.rules.players
            lead = (gained * players - gained.sum(axis=1, keepdims=True)) / (players - 1)
            outcome.rewards[~outcome.hole_ended] += self.shaping * lead[~outcome.hole_ended]
        return outcome

    def play_agents(self, games: Indices, total: Outcome | None = None) -> Outcome:
        """Let the agents move in `games`, each agent in batches. The outcome has a row for every game."""
        batch = self.batch
        if total is None:
            total = Outcome.blank(batch.num_games, batch.rules.players)
        while True:
            movers = self.seating[games, batch.players[games]]
            games, movers = games[movers != CALLER], movers[movers != CALLER]
            if not len(games):
                return total
            actions = np.empty(len(games), np.int64)
            for index in np.unique(movers):
                mine = movers == index
                actions[mine] = self.agents[index].act_batch(batch.positions(games[mine]))
            outcome = batch.advance(games, actions)
            if outcome.hole_ended.any():
                ended = games[outcome.hole_ended]
                total.rewards[games] += outcome.rewards
                total.done[games], total.hole_ended[ended] = outcome.done, True
                total.scores[ended] = outcome.scores[outcome.hole_ended]
                games = games[~outcome.done]
