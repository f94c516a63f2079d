"""An agent for games of mixed rules, each of which it plays as if it had been loaded for them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from golf_env.agents import Agent, AgentLike, load_agent
from golf_env.agents.base import GreedyAgent, RandomAgent
from golf_env.games.base import Engine, Rules
from golf_env.games.rng import seed_within
from golf_env.plumbing.arrays import Indices
from golf_env.plumbing.settings import check_seed
from golf_env.positions import Positions


def load_for(source: AgentLike, engine: Engine, seed: int | None) -> Agent:
    """As `load_agent`, for games whose rules may be mixed."""
    if len(engine.variants) == 1:
        return load_agent(source, engine.rules, seed)
    first = _load(source, engine.rules, seed)
    if type(first) in (GreedyAgent, RandomAgent, _PerRules):  # these go by each game's own rules
        return first
    return _PerRules(source, {engine.rules: first}, check_seed(seed))


@contextmanager
def _on_any_rules() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*trained on other rules")  # no agent was trained on each set
        yield


_load = _on_any_rules()(load_agent)


class _PerRules(Agent):
    """There may be thousands of sets, so each one's agent is loaded when it is first needed."""

    self_contained = True

    def __init__(self, source: AgentLike, loaded: dict[Rules, Agent], seed: int) -> None:
        rules, first = next(iter(loaded.items()))
        super().__init__(first.name, rules)
        self.listens, self._source, self._loaded, self._seed = first.listens, source, loaded, seed
        self.is_told_of_deals = first.is_told_of_deals
        self._playing: dict[Rules, Agent] = {}

    def seeded(self, seed: int) -> "_PerRules":
        return _PerRules(self._source, self._loaded, seed)

    @_on_any_rules()
    def act_batch(self, positions: Positions) -> Indices:
        actions = np.empty(len(positions), np.int64)
        for which, alike in positions.by_rules():
            actions[which] = self._agent_for(alike.rules).act_batch(alike)
        return actions

    def digests(self) -> list[tuple[str, str]]:
        return [file for agent in self._loaded.values() for file in agent.digests()]

    def dealt(self, positions: Positions) -> None:
        for _, alike in positions.by_rules():
            (agent := self._agent_for(alike.rules)).dealt(alike)
            self.listens |= agent.listens  # a pool may have gained such a member

    def inform_batch(self, positions: Positions, players: Indices, actions: Indices) -> None:
        for which, alike in positions.by_rules():
            self._agent_for(alike.rules).inform_batch(alike, players[which], actions[which])

    def _agent_for(self, rules: Rules) -> Agent:
        if rules not in self._playing:
            loaded = self._loaded.get(rules)  # a file is slow to load again
            source = loaded if loaded and loaded.self_contained else self._source
            seed = seed_within(len(self._playing), self._seed) >> 32
            self._playing[rules] = self._loaded[rules] = _load(source, rules, seed)
        return self._playing[rules]
