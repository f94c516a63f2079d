"""An agent's episodes in a single-seat environment, played many at a time."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from golf_env.adapters import SingleSeatEnv
from golf_env.adapters.per_rules import load_for
from golf_env.agents import Agent, AgentLike
from golf_env.arena import MAX_DEALS, Arena, no_move
from golf_env.batch import Outcome
from golf_env.games.rng import spawn_seeds
from golf_env.plumbing.arrays import Doubles, Indices, Masks
from golf_env.positions import BatchEnv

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


class _Taping(Arena):
    """Keeps what the last of the agents is shown, does and is paid, in its seat of each game."""

    def __init__(self, batch: BatchEnv, agents: list[Agent], seats: Indices) -> None:
        super().__init__(batch, agents)
        self._seats, self._paid = seats, np.zeros(len(batch))
        self._steps: list[list[tuple[Any, ...]]] = [[] for _ in seats]

    def advance(self, games: Indices, actions: ArrayLike) -> Outcome:
        own = self._players(games) == self._seats[games]
        self._look(games[own], np.asarray(actions)[own].tolist())
        outcome = super().advance(games, actions)
        self._paid[games] += outcome.rewards[np.arange(len(games)), self._seats[games]]
        self._look(games[outcome.done], repeat(None))
        return outcome

    def episodes(self, seeds: list[int]) -> Iterator[Episode]:
        """Of the games in which the seat had a move. The first step also gets what was paid before it."""
        for seed, seat, steps in zip(seeds, self._seats.tolist(), self._steps, strict=True):
            if len(steps) > 1:
                seen, masks, paid, actions = zip(*steps, strict=True)
                rewards = np.diff(paid[1:], prepend=0)
                yield Episode(seed, seat, np.stack(seen), np.stack(masks), np.array(actions[:-1]), rewards)

    def _look(self, games: Indices, actions: Iterable[int | None]) -> None:
        if len(games):
            shown = self.batch.positions(games, self._seats[games]).observe(self.batch.encoding)
            steps = zip(*shown, self._paid[games].tolist(), actions, strict=False)
            for game, step in zip(games.tolist(), steps, strict=True):
                self._steps[game].append(step)


def public_name(agent: Agent) -> str:
    """Without the folders of a file, since datasets are shared."""
    return Path(agent.name).name or agent.name


class Recorder:
    """`arguments` are those of `SingleSeatEnv`."""

    def __init__(self, agent: AgentLike, arguments: Mapping[str, Any], seed: int) -> None:
        random = np.random.default_rng([_FAMILY, seed])
        self._seed, self._dealt = int(random.integers(2**63)), 0
        self.env = SingleSeatEnv(**arguments)
        (lineup := self.env.games.lineup).reseed(random)
        # A seeded reset loads the opponents again, which is quick only for those already loaded.
        self.opponents = lineup.agents.copy()
        lineup.sources = [*self.opponents]
        self.agent = load_for(agent, self.env.games.batch.engine, int(random.integers(2**63)))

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
        model, own = self.env.games.batch, np.array(seats, np.int64)
        batch = BatchEnv(model.engine, games, 0, reward=model.reward, encoding=model.encoding)
        batch.restart(batch.all_games, deals)
        arena = _Taping(batch, [*self.opponents, self.agent], own)
        arena.seating[:] = self.env.games.lineup.seating_around(own, len(self.opponents))
        arena.play_agents(batch.all_games)
        return list(arena.episodes(seeds))
