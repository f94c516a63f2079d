"""Who sits where when a learner plays one seat, whether of one game or of many."""

import numpy as np

from golf_env.adapters.per_rules import load_for
from golf_env.agents import AgentLike, load_agent
from golf_env.agents.pool import PoolAgent
from golf_env.arena import CALLER
from golf_env.games.base import Engine
from golf_env.plumbing.arrays import Indices
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import check_whole


class Lineup:
    """The learner's seat, or None for a random one, and an agent for each other seat, in seat order."""

    def __init__(self, engine: Engine, opponents: AgentLike, seat: int | None) -> None:
        self.rules, others = engine.rules, engine.rules.players - 1
        self.seat = None if seat is None else check_whole("seat", seat, 0, others)
        self.sources = list(opponents) if isinstance(opponents, list | tuple) else [opponents] * others
        if len(self.sources) != others:
            raise InputError(
                f"Expected one opponent or a list of {others}, one per other seat, not {len(self.sources)}."
            )
        self.agents = [load_for(source, engine, None) for source in self.sources]

    def reseed(self, random: np.random.Generator) -> None:
        for index, source in enumerate(self.sources):
            seed = int(random.integers(2**32))
            loaded = self.agents[index]  # a file is slow to load again
            is_whole = loaded.self_contained or (isinstance(loaded, PoolAgent) and loaded.pool is source)
            self.agents[index] = load_agent(loaded if is_whole else source, self.rules, seed)

    def draw_seats(self, games: int, random: np.random.Generator) -> Indices:
        players = self.rules.players
        return random.integers(players, size=games) if self.seat is None else np.full(games, self.seat)

    def draw_seating(self, games: int, random: np.random.Generator) -> Indices:
        return self.seating_around(self.draw_seats(games, random), CALLER)

    def seating_around(self, learners: Indices, player: int) -> Indices:
        """Rows for `Arena.seating`: `player` in the learner's seat, and the opponents in their order."""
        learner, seats = learners[:, None], np.arange(self.rules.players)
        return np.where(seats == learner, player, seats - (seats > learner))
