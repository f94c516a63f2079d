"""The agent `search`: the champion's network, looking ahead."""

import numpy as np

from golf_env.agents.base import Agent
from golf_env.agents.champions import load_network
from golf_env.agents.players.lines import Lines, follows_opponent
from golf_env.games import engine_for
from golf_env.games.base import Rules
from golf_env.plumbing.arrays import Doubles, Flags, Floats, Indices
from golf_env.plumbing.settings import check_whole
from golf_env.plumbing.threads import in_chunks
from golf_env.positions import Positions

SEARCH = "search"
DEFAULT_DEPTH, MAX_DEPTH = 9, 20

_CANDIDATES = 3  # moves looked into
_WITHIN = 0.6  # how many points one may be behind the best, divided by the depth that it is to reach
_QUIET = 0.02  # where each further move shifts the gaps by less, as in the opening, it stops
_ALIKE = 1e-4  # moves whose scores are this close mirror each other
_LEAST_CHUNK = 4  # positions that are worth a thread


def load_search(rules: Rules, depth: int = DEFAULT_DEPTH) -> Agent:
    depth = check_whole("depth", depth, 1, MAX_DEPTH)
    if engine_for(rules).chance is not None:
        return Expectimax(rules, depth)
    champion = load_network(rules)  # Skip-Bo's already looks through the whole of its turn
    champion.name = SEARCH
    return champion


class Expectimax(Agent):
    """Corrects the champion's best few scores by what its own play would lead to, up to `depth` moves on.

    It looks only into games imagined from a fixed seed, so a move follows from its seat's view alone.
    """

    self_contained = thread_safe = True
    _chunk = 16  # positions searched at once

    def __init__(self, rules: Rules, depth: int) -> None:
        super().__init__(SEARCH, rules)
        self.champion, self.depth = load_network(rules), depth
        self.trained_rules, self.sha256 = self.champion.trained_rules, self.champion.sha256

    def act_batch(self, positions: Positions) -> Indices:
        return self.scores(positions).argmax(axis=1)

    def scores(self, positions: Positions) -> Floats:
        scores = self.champion.scores(positions)
        open_rows = np.flatnonzero(np.isfinite(scores).sum(axis=1) > 1)

        def correct(part: slice) -> None:
            rows = open_rows[part]
            scores[rows] += self._corrections(positions[rows], scores[rows])

        # Some positions take far longer than others, so each thread is given several chunks.
        size = min(self._chunk, max(len(open_rows) // (4 * positions.threads), _LEAST_CHUNK))
        in_chunks(correct, len(open_rows), size, positions.threads)
        return scores

    def values(self, positions: Positions) -> Floats:
        """The best score of the seat to act, where the other seat can work it out. Else the champion's."""
        if not follows_opponent(positions.rules):
            return self.champion.values(positions)
        to_act = positions.imagine(1, seed=0).positions()
        best: Floats = self.champion.scores(to_act).max(axis=1)
        return np.where(to_act.seats == positions.seats, best, -best)

    def _corrections(self, positions: Positions, scores: Floats) -> Doubles:
        """What to add to each of the champion's scores."""
        order = (-scores).argsort(axis=1, kind="stable")
        ranked = np.take_along_axis(scores, order, axis=1).clip(min=-1e9)
        is_new = -np.diff(ranked, axis=1, prepend=np.inf) > _ALIKE
        groups, corrections = is_new.cumsum(axis=1) - 1, np.zeros(scores.shape)
        actions, estimates = np.zeros_like(order), np.full(scores.shape, -np.inf)
        rows, places = np.nonzero(is_new)
        actions[rows, groups[is_new]], estimates[rows, groups[is_new]] = order[is_new], ranked[rows, places]
        by_group = self._look_into(positions, actions, estimates)
        np.put_along_axis(corrections, order, np.take_along_axis(by_group, groups, axis=1), axis=1)
        return corrections

    def _look_into(self, positions: Positions, actions: Indices, estimates: Doubles) -> Doubles:
        """The corrections for distinct moves, which come best first."""
        changes, stir = np.zeros(estimates.shape), np.zeros((len(estimates), 1))
        running = _contenders(np.arange(actions.shape[1]) < _CANDIDATES, estimates, _WITHIN)
        rows, places = np.nonzero(running)
        if not len(rows):
            return changes
        lines = Lines(self.champion, positions[rows], actions[running], estimates[running])
        for depth in range(1, self.depth + 1):
            news = np.zeros(changes.shape)
            news[rows, places] = lines.extend(running[rows, places])
            leaders = np.take_along_axis(news, (estimates + changes).argmax(axis=1)[:, None], axis=1)
            shifts = (news - leaders) * running  # moves left out keep their distance
            changes += leaders + shifts
            stir += np.square(shifts).max(axis=1, keepdims=True)
            running &= (stir > depth * _QUIET**2) | (depth == 1)
            running = _contenders(running, estimates + changes, _WITHIN / (depth + 1))
            if lines.have_ended(running[rows, places]):
                break
        return changes


def _contenders(running: Flags, estimates: Doubles, within: float) -> Flags:
    """The moves that are near the best, wherever that leaves a choice."""
    close = running & (estimates.max(axis=1, keepdims=True) - estimates <= within)
    return close & (close.sum(axis=1, keepdims=True) > 1)
