"""The luck that a value misses, because it expects the champion's play and others are at the table.

A card that `greedy` will misuse is worth less to it. So the value gets a term that is linear in its inputs,
fitted to the holes just played, with one set of weights for the agent's cards and one for the others'.
"""

from typing import Any

import numpy as np

from golf_env.compiled import kernel
from golf_env.games.luck import Branches
from golf_env.games.margin import margins
from golf_env.plumbing.arrays import Doubles, Floats, Indices

_SPANS = 9  # holes that are kept apart. Later ones are added to these, so that memory is bounded
_HOLES_TO_FIT = 500  # of a job's deals
_FOLDS = 4  # in each half of them
_RIDGE = 200.0  # holds the weights near 0, about as firmly as 70 holes would
_USUAL_NOISE = 40.0  # a variance. Under more, as at high stakes, the weights are held that much more firmly


@kernel
def _add_surprises(surprises: Floats, players: int, games: Indices, holes: Indices, *branches: Any) -> None:
    origins, seats, weights, seen = branches
    for index, origin in enumerate(origins):
        game, weight, inputs = games[origin], np.float32(weights[index]), seen[index]
        sums = surprises[holes[origin] % _SPANS, game, int(seats[index] != game % players)]
        for at in range(len(sums)):
            sums[at] += weight * inputs[at]


class Refit:
    """For games that come in deals, with the agent in each seat in turn."""

    def __init__(self, games: int, players: int, inputs: int) -> None:
        self._players = players
        # By hole, game and side: how far the cards moved each input from its mean. So each has a mean of 0.
        self._surprises = np.zeros((_SPANS, games, 2, inputs), np.float32)
        self._left = np.zeros((_SPANS, games))  # the agent's margin, less the luck that the value found

    def note_cards(
        self, games: Indices, holes: Indices, part: slice, branches: Branches, seen: Floats
    ) -> None:
        """`seen` has the inputs for the branches of that part of the games."""
        columns = branches.origins, branches.seats, branches.weights, seen
        _add_surprises(self._surprises, self._players, games[part], holes[part], *columns)

    def note_points(self, games: Indices, holes: Indices, by_seat: Doubles) -> None:
        self._left[holes % _SPANS, games] += by_seat[np.arange(len(games)), games % self._players]

    def missed_luck(self, holes: int) -> Doubles:
        """By game and seat.

        Each fold of the deals uses weights that were fitted on others, so no bias comes in. Those lie in its
        own half, since `without_luck` needs the even deals to be independent of the odd ones.
        """
        spans, players, games = min(holes, _SPANS), self._players, self._left.shape[1]
        missed = np.zeros((games // players, players))
        if len(missed) >= 2 * _FOLDS and len(missed) * holes >= _HOLES_TO_FIT:
            surprises = self._surprises[:spans].reshape(spans, *missed.shape, -1)
            left = self._left[:spans].reshape(spans, *missed.shape)
            for half in (slice(0, None, 2), slice(1, None, 2)):
                missed[half] = _cross_fitted(surprises[:, half], left[:, half])
        return margins(missed[..., None] * np.eye(players)).reshape(games, players)


def _cross_fitted(surprises: Floats, left: Doubles) -> Doubles:
    """By deal and game, from ridge regression on the holes of whole deals, whose games offset each other."""
    folds, products = [slice(first, None, _FOLDS) for first in range(_FOLDS)], []
    for fold in folds:
        targets = left[:, fold].sum(axis=2, keepdims=True)
        table = np.dstack([surprises[:, fold].sum(axis=2), targets - targets.mean(axis=1, keepdims=True)])
        table = table.reshape(targets.size, -1)
        products.append(table.T @ table)
    whole, missed = sum(products), np.empty(left.shape[1:])
    for fold, own in zip(folds, products, strict=True):
        others = whole - own
        noise = others[-1, -1] / (left[..., 0].size - left[:, fold, 0].size)
        held = others[:-1, :-1] + _RIDGE * max(noise / _USUAL_NOISE, 1) * np.eye(len(others) - 1)
        weights = np.linalg.solve(held, others[:-1, -1]).round(3)  # BLAS's threads move the last bits
        missed[fold] = (surprises[:, fold].sum(axis=0) * weights).sum(axis=-1)
    return missed
