"""Statistics over seeds, as in rliable. Scores come as one array of runs for each set of rules."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 2000


class Statistic(NamedTuple):
    value: float
    low: float | None  # of the 95% interval, which takes at least two runs on each set of rules
    high: float | None

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


def interquartile_mean(scores: ArrayLike) -> NDArray[np.float64]:
    """Along the last axis, the mean without the lowest and the highest quarter, each rounded down."""
    ordered = np.sort(np.asarray(scores, np.float64), axis=-1)
    count = ordered.shape[-1]
    return ordered[..., count // 4 : count - count // 4].mean(axis=-1)


def iqm(strata: Sequence[ArrayLike]) -> Statistic:
    """The interquartile mean of all the runs. The bootstrap redraws runs within each set of rules."""
    runs, generator = [np.asarray(stratum, np.float64) for stratum in strata], np.random.default_rng(0)
    redrawn = np.hstack([generator.choice(stratum, (RESAMPLES, len(stratum))) for stratum in runs])
    value = float(interquartile_mean(np.concatenate(runs)))
    return _with_interval(value, interquartile_mean(redrawn), min(map(len, runs)))


def probability_of_improvement(first: Sequence[ArrayLike], second: Sequence[ArrayLike]) -> Statistic:
    """The chance that a run of `first` beats one of `second` on rules picked at random. A tie counts half."""
    generator = np.random.default_rng(0)
    chances, redrawn, fewest = [], [], []
    for ours, theirs in zip(first, second, strict=True):
        wins = (1 + np.sign(np.subtract.outer(ours, theirs))) / 2
        left, right = (generator.multinomial(n, np.full(n, 1 / n), RESAMPLES) / n for n in wins.shape)
        chances.append(wins.mean())
        redrawn.append((left @ wins * right).sum(axis=1))
        fewest.append(min(wins.shape))
    return _with_interval(float(np.mean(chances)), np.mean(redrawn, axis=0), min(fewest))


def _with_interval(value: float, redrawn: NDArray[np.float64], runs: int) -> Statistic:
    if runs < 2:
        return Statistic(value, None, None)
    low, high = np.percentile(redrawn, [2.5, 97.5])
    return Statistic(value, float(low), float(high))
