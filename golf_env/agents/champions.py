"""Finding the shipped champion for a set of rules."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from golf_env.agents.base import Agent
from golf_env.agents.networks.network import NetworkAgent
from golf_env.agents.networks.neural import check_shape
from golf_env.agents.players.generalist import GENERALIST, has_generalist
from golf_env.agents.players.optimal import MixedAgent
from golf_env.games import load_rules
from golf_env.games.base import Rules
from golf_env.games.mixed import MAX_VARIANTS
from golf_env.plumbing.arrays import Doubles, Floats
from golf_env.plumbing.errors import InputError
from golf_env.positions import Positions
from golf_env.solver import solve
from golf_env.solver.solution import MixedSolution

CHAMPIONS = GENERALIST.parent


def options_apart(trained: Rules, rules: Rules) -> int:
    """How many of the options that affect play differ, between two rules of the same shape."""
    wanted = rules.play_options()
    return sum(value != wanted[name] for name, value in trained.play_options().items())


def is_solved(rules: Rules) -> bool:
    """Whether the champion is a solution. That of `bluff` takes under a second, and no network is near it."""
    return rules.plays_like(load_rules("bluff"))


@functools.cache
def champion_rules(path: Path) -> Rules:
    """The rules that a shipped specialist learnt on, from its name: `six-card-4p.onnx`."""
    preset, _, players = path.stem.rpartition("-")
    return load_rules(preset, players=players.removesuffix("p"))


def nearest_specialist(rules: Rules) -> Path | None:
    """Of those that fit `rules`, the one trained on the most similar options."""
    candidates = []
    for path in CHAMPIONS.glob(f"*-{rules.players}p.onnx"):
        trained = champion_rules(path)
        if trained.shape() == rules.shape():
            candidates.append((options_apart(trained, rules), path))
    return min(candidates)[1] if candidates else None


def champion_path(rules: Rules) -> Path | None:
    """The specialist trained on `rules`, or else the generalist, or without that the nearest that fits."""
    path = nearest_specialist(rules)
    is_own = path is not None and not options_apart(champion_rules(path), rules)
    return GENERALIST if has_generalist(rules) and not is_own else path


_path_for = functools.lru_cache(MAX_VARIANTS)(champion_path)


class Champion(NetworkAgent):
    """A specialist is lost under other rules, so a game of those is left to their own champion."""

    thread_safe = True

    def scores(self, positions: Positions) -> Floats:
        if positions.variants == (self.rules,) or not len(positions):
            return super().scores(positions)
        return self._ask_others(NetworkAgent.scores, positions)

    def values(self, positions: Positions) -> Floats:
        if positions.variants == (self.rules,) or not len(positions):
            return super().values(positions)
        return self._ask_others(NetworkAgent.values, positions)

    @functools.cached_property
    def _others(self) -> dict[Path, NetworkAgent]:
        return {}

    def _ask_others(self, ask: Callable[[NetworkAgent, Positions], Floats], positions: Positions) -> Floats:
        check_shape(self.name, self.rules, positions.rules)
        order, answers = [], []
        for which, alike in positions.by_rules():
            if (path := _path_for(alike.rules) or GENERALIST) not in self._others:
                self._others[path] = NetworkAgent.from_file(path, alike.rules, self.name)
            order.append(which)
            answers.append(ask(self._others[path], alike))
        return np.concatenate(answers)[np.concatenate(order).argsort()]


class SolvedChampion(MixedAgent):
    """Positions that the solution does not hold, without a history or of other rules, go to the network."""

    name = "champion"
    _network: NetworkAgent | None = None

    def probabilities(self, positions: Positions) -> Doubles:
        return np.asarray(self._ask("probabilities", positions))

    def scores(self, positions: Positions) -> Doubles:
        return np.asarray(self._ask("scores", positions), np.float64)

    def digests(self) -> list[tuple[str, str]]:
        return self._network.digests() if self._network else []

    def _ask(self, question: str, positions: Positions) -> Any:
        try:
            return getattr(self.solution, question)(positions)
        except InputError:
            self._network = self._network or load_network(self.rules)
            return getattr(self._network, question)(positions)


def load_champion(rules: Rules, seed: int = 0) -> Agent:
    if is_solved(rules) and isinstance(solution := solve(rules), MixedSolution):
        return SolvedChampion(solution, seed)
    return load_network(rules)


def network_name(rules: Rules) -> str:
    return "generalist" if is_solved(rules) else "champion"


def load_network(rules: Rules) -> NetworkAgent:
    """The champion, or where that is a solution the network that stands in for it."""
    if (path := champion_path(rules)) is None:
        raise InputError(
            "No champion ships for these rules. Train one on them, with `golf train` or "
            "`golf_training.train`, "
            "and then name its run folder as the agent."
        )
    return (Champion if has_generalist(rules) else NetworkAgent).from_file(path, rules, network_name(rules))
