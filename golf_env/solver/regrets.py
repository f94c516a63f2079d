"""Best responses and discounted CFR (Brown and Sandholm, 2019) on a public tree, which are the same walk.

A strategy is a weight for each sequence, and an action's chance is its share of its hand's positive weights.
So regrets, sums of play and probabilities are all strategies.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from golf_env.compiled import Struct, inline, kernel
from golf_env.games.tree import FOLLOWER, LEADER, Histories
from golf_env.plumbing.arrays import Doubles, Indices, Masks

_RESPOND = -1.0  # in place of a discount


@inline
def _hands(tree: Histories, history: Struct, seat: int) -> range:
    return range(tree.starts[history.lists[seat]], tree.starts[history.lists[seat] + 1])


@inline
def _total(weights: Doubles, first: int, count: int) -> float:
    total = 0.0
    for sequence in range(first, first + count):
        total += max(weights[sequence], 0.0)
    return total


@inline
def _share(weight: float, total: float, count: int) -> float:
    return max(weight, 0.0) / total if total else 1 / count


@kernel
def _play(tree: Histories, seat: int, weights: Doubles, reach: Doubles, sums: Doubles, stress: float) -> None:
    """Write the chance that a seat's own choices follow each of its sequences, and add it to `sums`."""
    reach[0] = 1
    for decision in tree.decisions:
        if decision.seat == seat:
            first, count = np.int64(decision.place), decision.actions
            for hand in _hands(tree, decision, seat):
                before = reach[decision.firsts[seat] + tree.sources[hand]]
                total = _total(weights, first, count) if before else 0.0  # type: ignore[arg-type]
                for sequence in range(first, first + count):
                    reach[sequence] = before * _share(weights[sequence], total, count) if before else 0.0
                    if before and stress:
                        sums[sequence] += stress * reach[sequence]
                first += count


@kernel
def _settle(tree: Histories, seat: int, reach: Doubles, gains: Doubles) -> None:
    """Add to each sequence of a seat what it gains from the endings that come with no further move of its."""
    other, sign = 1 - seat, 1.0 if seat == LEADER else -1.0
    for ending in tree.endings:
        for theirs in _hands(tree, ending, other):
            chance = sign * reach[ending.firsts[other] + tree.sources[theirs]]
            if chance:
                first, place = ending.firsts[seat], ending.place + tree.shifts[theirs]
                for hand in _hands(tree, ending, seat):
                    gains[first + tree.sources[hand]] += chance * tree.worths[place + tree.shifts[hand]]


@kernel
def _back_up(tree: Histories, seat: int, gains: Doubles, regrets: Doubles, discount: float) -> None:
    """Move the gains back to sequence 0: by the best actions, or as `regrets` play, which then learn."""
    for decision in tree.decisions[::-1]:
        if decision.seat == seat:
            first, count = np.int64(decision.place), decision.actions
            for hand in _hands(tree, decision, seat):
                best, worst = -np.inf, np.inf
                for sequence in range(first, first + count):
                    best, worst = max(best, gains[sequence]), min(worst, gains[sequence])
                value = best
                if discount != _RESPOND and best != worst:
                    total, value = _total(regrets, first, count), 0.0  # type: ignore[arg-type]
                    for sequence in range(first, first + count):
                        value += gains[sequence] * _share(regrets[sequence], total, count)
                    for sequence in range(first, first + count):
                        regret = regrets[sequence] + gains[sequence] - value
                        regrets[sequence] = regret * (discount if regret > 0 else 0.5)
                gains[decision.firsts[seat] + tree.sources[hand]] += value
                if discount != _RESPOND:
                    for sequence in range(first, first + count):
                        gains[sequence] = 0
                first += count


def sequences_of(places: Indices, masks: Masks) -> Indices:
    """Those of some information states, in the order of the legal actions of all their masks."""
    counts = np.count_nonzero(masks, axis=1)
    return np.repeat(places - (counts.cumsum() - counts), counts) + np.arange(counts.sum())


def best_responses(tree: Histories, strategy: Doubles) -> tuple[float, float]:
    """What one wins from `strategy` as the leader, and as the follower."""
    return _respond(tree, strategy)[0]


def margins_against(tree: Histories, strategy: Doubles, chances: Doubles) -> Doubles:
    """What a best response expects after each sequence, given that `strategy` and the cards let it come."""
    gains, likelihoods = (_respond(it, strategy)[1] for it in (tree, tree._replace(worths=chances)))
    return np.divide(gains, np.abs(likelihoods), out=np.zeros_like(gains), where=likelihoods != 0)


def _respond(tree: Histories, strategy: Doubles) -> tuple[tuple[float, float], Doubles]:
    """Each seat's best response: what it wins, and the gains of the sequences of both."""
    reach, gains, wins = np.empty(tree.sequences), np.zeros(tree.sequences), []
    for seat in (LEADER, FOLLOWER):
        gains[0] = 0
        _play(tree, 1 - seat, strategy, reach, reach, 0.0)
        _settle(tree, seat, reach, gains)
        _back_up(tree, seat, gains, strategy, _RESPOND)
        wins.append(float(gains[0]))
    return (wins[0], wins[1]), gains


def improving_strategies(tree: Histories) -> Iterator[Doubles]:
    """The average strategy after each iteration, in one array that goes on changing."""
    regrets, reach, gains, sums = np.zeros((4, tree.sequences))
    _play(tree, FOLLOWER, regrets, reach, sums, 1.0)
    _play(tree, LEADER, regrets, reach, sums, 1.0)
    for step in itertools.count(1):
        for seat in (LEADER, FOLLOWER):
            _settle(tree, seat, reach, gains)
            _back_up(tree, seat, gains, regrets, step**1.5 / (step**1.5 + 1))
            _play(tree, seat, regrets, reach, sums, float(step + 1) ** 2)
        yield sums
