"""Statistics over training runs. Scores come as one array of runs for each task or set of rules.

The measures are those of rliable. Its bootstrap is not used, being far too narrow with a few seeds.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from golf_env.evaluation.statistics import Z_95, t_95

_CHANCES = np.linspace(0, 1, 2001)


class Statistic(NamedTuple):
    value: float
    low: float | None  # of the 95% interval, which takes at least two runs in each array
    high: float | None

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


def mean(scores: ArrayLike) -> Statistic:
    """With Student's interval."""
    return _trimmed_mean([np.asarray(scores, np.float64)], 0)


def iqm(strata: Sequence[ArrayLike]) -> Statistic:
    """The mean of all the runs without the lowest and the highest quarter, each rounded down."""
    runs = [np.asarray(stratum, np.float64) for stratum in strata]
    return _trimmed_mean(runs, sum(map(len, runs)) // 4)


def _trimmed_mean(runs: list[NDArray[np.float64]], dropped: int) -> Statistic:
    """Tukey and McLaughlin's interval, from the spread within each array, with Welch's degrees of freedom."""
    ordered = np.sort(np.concatenate(runs))
    kept = ordered[dropped : len(ordered) - dropped]
    value = float(kept.mean())
    if min(map(len, runs)) < 2:
        return Statistic(value, None, None)
    clipped = [each.clip(kept[0], kept[-1]) for each in runs]
    variances = np.array([len(each) * each.var(ddof=1) for each in clipped]) / len(kept) ** 2
    if not variances.any():
        return Statistic(value, value, value)
    freedoms = [max(1, np.sum(before == after) - 1) for before, after in zip(runs, clipped, strict=True)]
    freedom = round(1 / np.sum((variances / variances.sum()) ** 2 / freedoms))
    half_width = t_95(freedom) * math.sqrt(variances.sum())
    return Statistic(value, value - half_width, value + half_width)


def probability_of_improvement(first: Sequence[ArrayLike], second: Sequence[ArrayLike]) -> Statistic:
    """The chance that a run of `first` beats one of `second` on rules picked at random. A tie counts half.

    The interval is Newcombe's: every chance from which the one seen would be no surprise.
    """
    wins = [
        (1 + np.sign(np.subtract.outer(ours, theirs))) / 2 for ours, theirs in zip(first, second, strict=True)
    ]
    value, p = float(np.mean([each.mean() for each in wins])), _CHANCES
    if min(min(each.shape) for each in wins) < 2:
        return Statistic(value, None, None)
    shared = (1 - p) / (2 - p) + p / (1 + p)  # pairs that have a run in common are alike
    variance = sum(p * (1 - p) * (1 + (sum(each.shape) / 2 - 1) * shared) / each.size for each in wins)
    half_step = 0.5 / sum(each.size for each in wins)
    plausible = p[np.abs(p - value) <= Z_95 * np.sqrt(variance) / len(wins) + half_step]
    return Statistic(value, float(plausible.min(initial=value)), float(plausible.max(initial=value)))
