"""Weaker players made from the champion."""

from typing import NamedTuple

import numpy as np

from golf_env.agents.base import Agent, draw_actions, softmax
from golf_env.agents.champions import load_champion
from golf_env.games.base import Rules
from golf_env.plumbing.arrays import Doubles, Indices
from golf_env.positions import Positions


class Lapses(NamedTuple):
    """Like a person, a level confuses moves of similar worth, and never makes one that is plainly absurd."""

    blur: float  # a move that is this many points worse is e times less likely
    worst: float  # the most points that one move may lose


LAPSES = {
    "beginner": Lapses(2.0, 4.5),
    "casual": Lapses(1.2, 3.0),
    "skilled": Lapses(0.75, 2.2),
    "expert": Lapses(0.4, 1.3),
}
# A chance of winning counts by its log-odds, so that a level plays alike whether it is ahead or behind.
POINTS_PER_LOG_ODDS = 30.0
_SURE = 1e-7  # of 0 or 1, the nearest chance that a network can tell


class LevelAgent(Agent):
    """The champion, misjudging each move's worth a little."""

    def __init__(self, level: str, rules: Rules, seed: int) -> None:
        super().__init__(level, rules)
        self._champion, self._lapses = load_champion(rules), LAPSES[level]
        self._generator = np.random.default_rng(seed)

    def digests(self) -> list[tuple[str, str]]:
        return [(self.name, digest) for _, digest in self._champion.digests()]

    def _log_odds(self, positions: Positions) -> Doubles:
        scores = self._champion.scores(positions).astype(np.float64)
        if self._champion.scores_are_chances:
            chances = scores.clip(_SURE, 1 - _SURE)
            scores = np.where(scores >= 0, POINTS_PER_LOG_ODDS * np.log(chances / (1 - chances)), -np.inf)
        losses = scores.max(axis=1, keepdims=True) - scores
        return np.where(losses <= self._lapses.worst, -losses / self._lapses.blur, -np.inf)

    def act_batch(self, positions: Positions) -> Indices:
        return draw_actions(self._log_odds(positions), self._generator)

    def probabilities(self, positions: Positions) -> Doubles:
        return softmax(self._log_odds(positions))
