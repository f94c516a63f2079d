"""Lines of play: how a champion would go on after some moves, through every card that could come."""

import numpy as np

from golf_env.agents.base import Agent
from golf_env.games.base import Rules
from golf_env.plumbing.arrays import Bytes, Doubles, Flags, Indices
from golf_env.plumbing.errors import InputError
from golf_env.positions import Positions

_WIDTH = 16  # lines kept for each first move

# How much each further move counts. The errors of successive estimates partly cancel, and those of `value`,
# which stands in where a line must stop, are larger than those of scores.
_TRUST, _TRUST_WITHIN_TURN = 0.93, 0.75


def follows_opponent(rules: Rules) -> bool:
    """Otherwise it would have to guess at others' cards and aims, of which the network has learnt more."""
    return rules.players == 2 and not rules.has_private_cards


class Lines:
    """Each line ends in a move that is yet to be made, and began with one of the first moves."""

    def __init__(self, champion: Agent, positions: Positions, actions: Indices, scores: Doubles) -> None:
        worlds = positions.imagine(1, seed=0)
        if worlds.engine.chance is None:
            raise InputError("search needs the rules of one game, and these are mixed.")
        self._champion, self._engine, self._chance = champion, worlds.engine, worlds.engine.chance
        self._chance.keep_to_mover(worlds.states)
        self._seats, self._depth = positions.seats, 0
        self._states, self._actions = worlds.states, actions
        self._firsts, self._chances = np.arange(len(actions)), np.ones(len(actions))
        self._expected = scores  # by the seat that made the first move

    def have_ended(self, wanted: Flags) -> bool:
        return not wanted[self._firsts].any()

    def extend(self, wanted: Flags) -> Doubles:
        """Make one more move in the lines of the `wanted` first moves. Returns the change in their worths."""
        self._thin(wanted)
        self._depth += 1
        firsts, count, rules = self._firsts, len(self._firsts), self._engine.rules
        seats = self._seats[firsts]
        after, origins, chances, settled = self._chance.outcomes(self._states, self._actions)
        values, actions = self._worths(after, seats[origins])
        ahead = np.bincount(origins, chances * values, count).astype(np.float64)
        ends = np.bincount(origins, minlength=count) == 0
        ahead[ends] = np.where(self._movers(self._states) == seats, settled, -settled)[ends]
        news = self._chances * (ahead - self._expected)
        if rules.has_private_cards:  # there, `value` judges the end of a turn worse than a score does
            news *= np.bincount(origins, actions >= 0, count) > 0
        self._states, self._actions, self._expected = after, actions, values
        self._firsts, self._chances = firsts[origins], self._chances[origins] * chances
        order = origins.argsort(kind="stable")
        self._keep(order[actions[order] >= 0])
        trust = _TRUST if follows_opponent(rules) else _TRUST_WITHIN_TURN
        return trust**self._depth * np.bincount(firsts, news, len(wanted)).astype(np.float64)

    def _thin(self, wanted: Flags) -> None:
        """Where a first move has too many lines, an even sample of them takes on the chances of all."""
        self._keep(np.flatnonzero(wanted[self._firsts]))
        counts = np.bincount(self._firsts)
        crowded, reached = np.flatnonzero(counts > _WIDTH), self._chances.cumsum()
        totals, ends = np.bincount(self._firsts, self._chances)[crowded, None], counts.cumsum()[crowded, None]
        # One from each equal share. The places within the shares differ, or all would meet the same card.
        within = (np.random.default_rng(self._depth).permutation(_WIDTH) + 0.382) / _WIDTH
        picks = reached.searchsorted(reached[ends - 1] - totals * (np.arange(_WIDTH) + within) / _WIDTH)
        self._chances[counts[self._firsts] > _WIDTH] = 0
        np.add.at(self._chances, picks, totals / _WIDTH)
        self._keep(np.flatnonzero(self._chances))

    def _keep(self, lines: Indices) -> None:
        self._states, self._actions = self._states[lines], self._actions[lines]
        self._firsts, self._chances = self._firsts[lines], self._chances[lines]
        self._expected = self._expected[lines]

    def _worths(self, states: Bytes, seats: Indices) -> tuple[Doubles, Indices]:
        """What each position is worth to its seat, and the champion's move there, or -1 if the line stops."""
        own, values, actions = self._movers(states) == seats, np.empty(len(states)), np.full(len(states), -1)
        followed = own | follows_opponent(self._engine.rules)
        if len(rows := np.flatnonzero(~followed)):
            values[rows] = self._champion.values(Positions(self._engine, states, rows, seats[rows]))
        if len(rows := np.flatnonzero(followed)):
            scores = self._champion.scores(Positions(self._engine, states, rows))
            values[rows] = scores.max(axis=1) * np.where(own[rows], 1, -1)
            actions[rows] = scores.argmax(axis=1)
        return values, actions

    def _movers(self, states: Bytes) -> Indices:
        movers: Indices = self._engine.fields(states)["player"].astype(np.int64)
        return movers
