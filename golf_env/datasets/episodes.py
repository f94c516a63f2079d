"""An agent's episodes in a single-seat environment, played many at a time."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from golf_env.adapters import SingleSeatEnv
from golf_env.adapters.lineup import Lineup, seating_around
from golf_env.agents import Agent, AgentLike
from golf_env.arena import CALLER, MAX_DEALS, Arena, no_move
from golf_env.batch import BatchEnv, Outcome
from golf_env.games.rng import spawn_seeds
from golf_env.plumbing.arrays import Doubles, Indices, Masks
from golf_env.suite.episodes import load_for

_GAMES_AT_ONCE = 256
_BYTES_AT_ONCE = 2**25  # of steps, which are held until their games end
_BYTES_AROUND_A_STEP = 400  # Python's objects
_FAMILY = 2  # of seeds, so that an evaluation with the same seed has other deals


class Episode(NamedTuple):
    """There is one more observation and mask than there are steps: the last shows the end."""

    seed: int  # to reset the environment with
    seat: int
    observations: NDArray[Any]
    masks: Masks
    actions: Indices
    rewards: Doubles

    def bytes_held(self) -> int:
        return self.observations.nbytes + self.masks.nbytes + _BYTES_AROUND_A_STEP * len(self.actions)


class _WatchedBatch(BatchEnv):
    """Keeps what one seat of each game is shown, does and is paid."""

    def __init__(self, env: SingleSeatEnv, deals: list[int], seats: list[int]) -> None:
        model = env.games.batch
        super().__init__(model.engine, len(deals), 0, reward=env.reward, encoding=model.encoding)
        self.restart(self.all_games, deals)
        self.seats = np.array(seats, np.int64)
        self._shown: list[list[tuple[Any, Any]]] = [[] for _ in deals]
        self._actions: list[list[int]] = [[] for _ in deals]
        self._rewards: list[list[float]] = [[0.0] for _ in deals]

    def advance(self, games: ArrayLike, actions: ArrayLike) -> Outcome:
        games, actions = np.asarray(games, np.int64), np.asarray(actions)
        own = self.players[games] == self.seats[games]
        self._look(games[own])
        for game, action in zip(games[own].tolist(), actions[own].tolist(), strict=True):
            if self._actions[game]:  # the first step also gets what was paid before it
                self._rewards[game].append(0.0)
            self._actions[game].append(action)
        outcome = super().advance(games, actions)
        for index in np.flatnonzero(outcome.hole_ended):
            self._rewards[games[index]][-1] += float(outcome.rewards[index, self.seats[games[index]]])
        self._look(games[outcome.done])
        return outcome

    def episodes(self, seeds: list[int]) -> Iterator[Episode]:
        """Of the games in which the seat had a move."""
        games = zip(seeds, self.seats.tolist(), self._shown, self._actions, self._rewards, strict=True)
        for seed, seat, shown, actions, rewards in games:
            if actions:
                observations, masks = map(np.stack, zip(*shown, strict=True))
                yield Episode(seed, seat, observations, masks, np.array(actions), np.array(rewards))

    def _look(self, games: Indices) -> None:
        if len(games):
            shown = self.positions(games, self.seats[games]).observe(self.encoding)
            for game, observation, mask in zip(games.tolist(), *shown, strict=True):
                self._shown[game].append((observation, mask))


def public_name(agent: Agent) -> str:
    """Without the folders of a file, since datasets are shared."""
    return Path(agent.name).name or agent.name


class Recorder:
    """`arguments` are those of `SingleSeatEnv`."""

    def __init__(self, agent: AgentLike, arguments: Mapping[str, Any], seed: int) -> None:
        random = np.random.default_rng([_FAMILY, seed])
        self._seed, self._dealt = int(random.integers(2**63)), 0
        self.env = env = SingleSeatEnv(**arguments)
        assert isinstance(env.lineup, Lineup)
        env.lineup.reseed(random)
        self.opponents = env.lineup.agents
        # A seeded reset loads the opponents again, which is quick only for those already loaded.
        env.games.seating = Lineup(env.rules, self.opponents, env.lineup.seat)
        self.agent = load_for(agent, env.games.batch, int(random.integers(2**63)))

    def __str__(self) -> str:
        others = ", ".join(map(public_name, self.opponents))
        about = f"encoding {self.env.games.batch.encoding}, reward {self.env.reward}"
        return f"{public_name(self.agent)} against {others} in {self.env.rules.brief()}, {about}"

    def play(self, games: int) -> Iterator[list[Episode]]:
        """In batches that grow for as long as the longest game so far would let them fit in memory."""
        at_once, largest = 2, 0
        while games:
            for _ in range(MAX_DEALS):
                if episodes := self._play_some(min(games, at_once)):
                    break
            else:
                raise no_move(self.env.seat)
            games -= len(episodes)
            largest = max(largest, *(episode.bytes_held() for episode in episodes))
            at_once = max(1, min(8 * at_once, _GAMES_AT_ONCE, _BYTES_AT_ONCE // largest))
            yield episodes

    def _play_some(self, games: int) -> list[Episode]:
        seeds = (spawn_seeds(self._seed, games, self._dealt) >> 1).tolist()  # readers may want an int64
        self._dealt += games
        deals, seats = [], []
        for seed in seeds:  # the environment says what each seed means, so that it can repeat the episode
            self.env.reset(seed=seed)
            deals.append(self.env.game.seed)
            seats.append(self.env.seat)
        batch = _WatchedBatch(self.env, deals, seats)
        arena = Arena(batch, [*self.opponents, self.agent])
        seating = seating_around(batch.seats, batch.rules.players)
        arena.seating[:] = np.where(seating == CALLER, len(self.opponents), seating)
        arena.play_agents(batch.all_games)
        return list(batch.episodes(seeds))
