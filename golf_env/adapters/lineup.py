"""Who sits where when a learner plays one seat, whether of one game or of many."""

import numpy as np

from golf_env.adapters.per_rules import load_for_mixed
from golf_env.agents import Agent, AgentLike, load_agent
from golf_env.arena import CALLER
from golf_env.games.base import Rules
from golf_env.plumbing.arrays import Indices
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import check_whole


class Lineup:
    """The learner's seat, or None for a random one, and an agent for each other seat, in seat order."""

    def __init__(self, rules: Rules, opponents: AgentLike, seat: int | None, mixed: bool = False) -> None:
        others = rules.players - 1
        self.rules = rules
        self.seat = None if seat is None else check_whole("seat", seat, 0, others)
        self._sources = list(opponents) if isinstance(opponents, list | tuple) else [opponents] * others
        if len(self._sources) != others:
            raise InputError(
                f"Expected one opponent or a list of {others}, one per other seat, not {len(self._sources)}."
            )
        load = load_for_mixed if mixed else load_agent
        self.agents: list[Agent] = [load(source, rules, None) for source in self._sources]

    def reseed(self, random: np.random.Generator) -> None:
        for index, source in enumerate(self._sources):
            seed = int(random.integers(2**32))
            loaded = self.agents[index]  # a file is slow to load again
            self.agents[index] = load_agent(loaded if loaded.self_contained else source, self.rules, seed)

    def draw_seating(self, games: int, random: np.random.Generator) -> Indices:
        """Rows for `Arena.seating`."""
        drawn = random.integers(self.rules.players, size=games) if self.seat is None else [self.seat] * games
        return seating_around(np.array(drawn, np.int64), self.rules.players)


def seating_around(learners: Indices, players: int) -> Indices:
    """A row for each of the learner's seats, with the opponents in their order in the others."""
    learner, seats = learners[:, None], np.arange(players)
    return np.where(seats == learner, CALLER, seats - (seats > learner))
