"""Luck correction, as in AIVAT and GNU Backgammon.

At each card revealed, the luck is the value after that card less the mean value over the cards that it
could have been. Its mean is 0 for any value function, so taking it off a result adds no bias, and with a
good one it removes most of the noise.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from golf_env.agents import Agent, NetworkAgent
from golf_env.agents.champions import champion_path, load_network, options_apart
from golf_env.agents.players.generalist import GENERALIST, strange_options
from golf_env.evaluation.statistics import Estimate
from golf_env.games import engine_for
from golf_env.games.base import Rules
from golf_env.games.luck import Branches
from golf_env.games.margin import margins
from golf_env.plumbing.arrays import Bytes, Doubles, Floats, Indices
from golf_env.plumbing.errors import AgentError
from golf_env.plumbing.threads import in_chunks
from golf_env.positions import Positions

_GAMES_AT_ONCE, _BRANCHES_AT_ONCE = 128, 256  # few enough to stay in the cache
_DEALS_TO_FIT = 100
_DEALS_TO_COMPARE = 10  # with fewer, which of two intervals is the wider is itself luck
_LARGEST_MULTIPLE = 1.25  # a perfect value needs 1, and a fit on a few lucky deals can give anything
_MOST_WIDENING = 1.25  # of an interval, before the correction is given up

Luck = Doubles  # (games, seats), in points of margin
Watch = Callable[[slice, Branches, Floats], None]  # is shown the `network`'s inputs for a part of the games


class ValueFunction(Protocol):
    def values(self, positions: Positions) -> NDArray[np.floating[Any]]:
        """The margin in points that each observing seat expects from the hole."""


def find_value_network(rules: Rules, agents: Iterable[Agent] = ()) -> NetworkAgent | None:
    """The champion's network. Where it is unsure, an agent that was trained on these very rules comes first.

    The choice does not depend on the agents' order, so that swapping them mirrors a result.
    """
    if engine_for(rules).chance is None or (path := champion_path(rules)) is None:
        return None
    if path == GENERALIST and strange_options(rules):
        own = [it for it in agents if isinstance(it, NetworkAgent) and it.has_value and not it.remembers]
        if own := [it for it in own if it.trained_rules and not options_apart(it.trained_rules, rules)]:
            return min(own, key=lambda agent: str(agent.sha256))
    return load_network(rules)


class LuckMeter:
    """Measures each seat's luck. What one seat gains from a card, the others lose in equal parts.

    Only a quick `network` is ever `hurried`, watched, or run on several `threads`.
    """

    threads = 1

    def __init__(self, rules: Rules, value: ValueFunction, hurried: bool = False) -> None:
        self._engine, self._value = engine_for(rules), value
        assert self._engine.chance is not None
        self._chance = self._engine.chance
        self.network = value if isinstance(value, NetworkAgent) and value.quick else None
        self._hurried = hurried and self.network is not None

    def of_moves(self, states: Bytes, rows: Indices, actions: Indices, watch: Watch | None = None) -> Luck:
        """The luck in legal moves that are about to be made."""
        luck = np.zeros((len(rows), self._engine.rules.players))

        def measure(part: slice) -> None:
            branches, settled = self._chance.of_moves(states, rows[part], actions[part], self._hurried)
            luck[part] = settled + self._weigh(branches, len(settled), watch and partial(watch, part))

        in_chunks(measure, len(rows), _GAMES_AT_ONCE, self.threads if self.network else 1)
        return luck

    def of_deals(self, states: Bytes, rows: Indices, watch: Watch | None = None) -> Luck:
        """The luck in what the deals just made have shown."""
        luck = np.zeros((len(rows), self._engine.rules.players))
        for part in _parts(len(rows), _GAMES_AT_ONCE):
            branches = self._chance.of_deals(states, rows[part])
            luck[part] = self._weigh(branches, len(rows[part]), watch and partial(watch, part))
        return luck

    def _weigh(self, branches: Branches, games: int, show: Callable[[Branches, Floats], None] | None) -> Luck:
        players, values = self._engine.rules.players, np.empty(len(branches.seats))
        positions = Positions(self._engine, branches.states, np.arange(len(values)), branches.seats)
        if self.network:
            seen = positions.observe_now(self.network.info.encoding)
            values[:] = self.network.quick_values(seen, branches.origins)
            if show:
                show(branches, seen)
        else:
            for part in _parts(len(values), _BRANCHES_AT_ONCE):
                values[part] = self._values(positions[part])
        places = branches.origins * players + branches.seats
        own = np.bincount(places, branches.weights * values, games * players).reshape(games, players)
        return margins(own)

    def _values(self, positions: Positions) -> Floats:
        value, count = self._value, len(positions)
        if isinstance(value, NetworkAgent) and (seen := self._engine.encoding(value.info.encoding)).parts:
            # A value needs no rows of moves, which are most of the work.
            now = positions.observe_now(value.info.encoding, np.zeros((count, seen.layout.size), np.float32))
            return value.run("value", now, np.zeros((count, self._engine.num_actions), np.int8))
        values = np.asarray(value.values(positions))
        if values.shape != (count,) or not np.isfinite(values).all():
            raise AgentError(f"{value_name(value)} must give one finite value for each position.")
        return values


def value_name(value: ValueFunction | None) -> str | None:
    return None if value is None else str(getattr(value, "name", type(value).__name__))


def _parts(count: int, size: int) -> list[slice]:
    return [slice(first, first + size) for first in range(0, count, size)]


def without_luck(raw: Doubles, luck: Doubles, unseen: float = 0.0) -> Doubles:
    """Independent results, each less the multiple of its luck that removes the most noise.

    The best multiple is below 1 where the loser leads the next hole, and near 0 for a useless value
    function. Each half of the results uses the multiple fitted on the other, so no bias comes in.
    They stay raw if that would clearly widen their interval. `unseen` is as in `Estimate.of`.
    """
    weights = np.ones(len(raw))
    if len(raw) >= _DEALS_TO_FIT:
        for half in range(2):
            fit_raw, fit_luck = raw[1 - half :: 2], luck[1 - half :: 2]
            spread = fit_luck.var()
            if spread > 1e-12:
                weights[half::2] = np.mean((fit_raw - fit_raw.mean()) * fit_luck) / spread
    corrected = raw - weights.clip(0, _LARGEST_MULTIPLE) * luck
    before, after = (Estimate.of(results, unseen).half_width for results in (raw, corrected))
    return raw if len(raw) >= _DEALS_TO_COMPARE and after > _MOST_WIDENING * before else corrected
