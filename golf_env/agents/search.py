"""The agent `search`: the champion, looking ahead."""

import numpy as np

from golf_env.agents.base import Agent
from golf_env.agents.champions import load_champion
from golf_env.arrays import Bytes, Doubles, Floats, Indices
from golf_env.errors import InputError
from golf_env.games import engine_for
from golf_env.games.base import Engine, Rules
from golf_env.positions import Positions
from golf_env.settings import check_whole

SEARCH = "search"
DEFAULT_DEPTH, MAX_DEPTH = 2, 3

_CANDIDATES, _WITHIN = 3, 0.6  # moves looked into, and how many points they may be behind the champion's best
_ALIKE = 1e-4  # moves whose scores are this close mirror each other
_TRUST = 0.75  # the weight of a look ahead against the estimate that it refines: their errors partly cancel


def load_search(rules: Rules, depth: int = DEFAULT_DEPTH) -> Agent:
    depth = check_whole("depth", depth, 1, MAX_DEPTH)
    if engine_for(rules).chance is not None:
        return Expectimax(rules, depth)
    champion = load_champion(rules)  # Skip-Bo's already looks through the whole of its turn
    champion.name = SEARCH
    return champion


class Expectimax(Agent):
    """Weighs every card that the best few moves could show, and the champion's replies, `depth` moves deep.

    It follows the opponent's turn only between two players with no private cards. Otherwise it would have
    to guess at others' cards and aims, of which the network has learnt more, so it stops when its turn ends.
    It looks only into games imagined from a fixed seed, so a move follows from its seat's view alone.
    """

    self_contained = thread_safe = True
    _chunk = 16  # positions searched at once

    def __init__(self, rules: Rules, depth: int) -> None:
        super().__init__(SEARCH, rules)
        self._champion, self.depth = load_champion(rules), depth
        self.trained_rules = self._champion.trained_rules

    def act_batch(self, positions: Positions) -> Indices:
        return self.scores(positions).argmax(axis=1)

    def scores(self, positions: Positions) -> Floats:
        scores = self._champion.scores(positions)
        open_rows = np.flatnonzero(np.isfinite(scores).sum(axis=1) > 1)
        for first in range(0, len(open_rows), self._chunk):
            rows = open_rows[first : first + self._chunk]
            scores[rows] += self._corrections(positions[rows], scores[rows])
        return scores

    def values(self, positions: Positions) -> Floats:
        return self._champion.values(positions)

    def _corrections(self, positions: Positions, scores: Floats) -> Doubles:
        """What to add to each of the champion's scores."""
        order = (-scores).argsort(axis=1, kind="stable")
        ranked = np.take_along_axis(scores, order, axis=1).clip(min=-1e9)
        is_new = -np.diff(ranked, axis=1, prepend=np.inf) > _ALIKE
        groups = is_new.cumsum(axis=1) - 1
        chosen = is_new & (groups < _CANDIDATES) & (ranked[:, :1] - ranked <= _WITHIN)
        rows, places = np.nonzero(chosen & (chosen.sum(axis=1, keepdims=True) > 1))
        corrections = np.zeros(scores.shape)
        if not len(rows):
            return corrections
        worlds, before = positions[rows].imagine(1, seed=0), ranked[rows, places]
        if worlds.engine.chance is None:
            raise InputError("search needs the rules of one game, and these are mixed.")
        worlds.engine.chance.keep_to_mover(worlds.states)
        change = self._refined(worlds.engine, worlds.states, order[rows, places], before, self.depth) - before
        by_group = np.zeros(scores.shape)
        by_group[rows[places == 0]] = change[
            places == 0, None
        ]  # the other moves stay as far behind the first
        by_group[rows, groups[rows, places]] = change
        np.put_along_axis(corrections, order, np.take_along_axis(by_group, groups, axis=1), axis=1)
        return corrections

    def _refined(
        self, engine: Engine, states: Bytes, actions: Indices, scores: Floats, depth: int
    ) -> Doubles:
        """What each move is worth to its maker, given the champion's score for it."""
        assert engine.chance is not None
        movers = _movers(engine, states)
        after, origins, chances, settled = engine.chance.outcomes(states, actions)
        values = self._worth(engine, after, movers[origins], depth - 1)
        ahead = np.bincount(origins, chances * values, len(states)).astype(np.float64)
        refined = _TRUST * ahead + (1 - _TRUST) * scores
        if engine.rules.has_private_cards:  # there, `value` judges the end of a turn worse than a score does
            goes_on = np.bincount(origins, _movers(engine, after) == movers[origins], len(states)) > 0
            return np.where(goes_on, refined, scores)
        return np.where(np.bincount(origins, minlength=len(states)) > 0, refined, settled)

    def _worth(self, engine: Engine, states: Bytes, seats: Indices, depth: int) -> Doubles:
        """What each position is worth to a seat that has just moved."""
        own, rules = _movers(engine, states) == seats, engine.rules
        followed, values = own | (rules.players == 2 and not rules.has_private_cards), np.empty(len(states))
        if len(rows := np.flatnonzero(~followed)):
            values[rows] = self._champion.values(Positions(engine, states, rows, seats[rows]))
        if len(rows := np.flatnonzero(followed)):
            scores = self._champion.scores(Positions(engine, states, rows))
            best = scores.max(axis=1)
            if depth:
                best = self._refined(engine, states[rows], scores.argmax(axis=1), best, depth)
            values[rows] = np.where(own[rows], best, -best)
        return values


def _movers(engine: Engine, states: Bytes) -> Indices:
    movers: Indices = engine.fields(states)["player"].astype(np.int64)
    return movers
