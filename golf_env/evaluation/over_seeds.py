"""Statistics over training runs. Scores come as one array of runs for each task or set of rules.

The measures are those of rliable. Its bootstrap is not used, being far too narrow with a few seeds.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from golf_env.evaluation.statistics import ROUNDING, Z_95, Estimate, t_95

Scores = NDArray[np.float64]

_DRAWS = 4000
_BELL = np.array([NormalDist().inv_cdf((part + 0.5) / 16) for part in range(16)])  # equally likely scores
_CHANCES = np.linspace(0, 1, 2001)


class Statistic(NamedTuple):
    value: float
    low: float | None  # of the 95% interval, which takes at least two runs in each array
    high: float | None

    def within(self, least: float, most: float = math.inf) -> "Statistic":
        low, high = (None if end is None else float(np.clip(end, least, most)) for end in self[1:])
        return Statistic(float(np.clip(self.value, least, most)), low, high)

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


def mean(scores: ArrayLike) -> Statistic:
    """With Student's interval."""
    found = Estimate.of(scores)
    return Statistic(found.mean, *found.interval if math.isfinite(found.half_width) else (None, None))


def iqm(strata: Sequence[ArrayLike]) -> Statistic:
    """The mean of the middle half of all the runs. Each array weighs the same, however many it holds."""
    return across_tasks(_middle_half, strata)


def geometric_mean(strata: Sequence[ArrayLike]) -> Statistic:
    """Each array weighs the same. The interval is found for the logarithms, and so stays above 0."""
    value, *ends = across_tasks(np.matmul, [np.log(np.maximum(runs, ROUNDING)) for runs in strata])
    return Statistic(math.exp(value), *(None if end is None else math.exp(end) for end in ends))


def win_rate(strata: Sequence[ArrayLike], games: int) -> Statistic:
    """`iqm` of the shares won of `games` each. Runs that happen to agree still leave the luck of those."""
    return _with_luck(iqm(strata), games * sum(map(np.size, strata))).within(0, 1)


def win_rate_lead(leads: ArrayLike, games: int) -> Statistic:
    """`mean` of each seed's lead in the share won of `games`, allowing for luck as `win_rate` does."""
    return _with_luck(mean(leads), games * np.size(leads)).within(-1, 1)


def _with_luck(found: Statistic, games: int) -> Statistic:
    value, low, high = found
    luck = 3 / games  # as in `Estimate.of`
    return found if low is None or high is None else Statistic(value, low - luck, high + luck)


def across_tasks(figure: Callable[[Scores, Scores], Scores], strata: Sequence[ArrayLike]) -> Statistic:
    """Any `figure(scores, weights)` that moves with the scores. They are sorted, along the last axis.

    Its interval is from many draws of what each task's runs may really be like: a bell curve whose spread
    and mean come from their Student pivots. With one task, that is Student's interval, and needs no draws.
    """
    runs = sorted((np.asarray(stratum, np.float64) for stratum in strata), key=lambda each: each.mean())
    counts, scores = tuple(map(len, runs)), np.concatenate(runs)
    order = scores.argsort()
    value = float(figure(scores[order], np.repeat(1 / np.array(counts) / len(runs), counts)[order]))
    if min(counts) < 2:
        return Statistic(value, None, None)
    means, spreads = np.array([(each.mean(), each.std(ddof=1)) for each in runs]).T[..., None]

    def of_bells(standard: Scores) -> Scores:
        pooled = (means + spreads * standard).reshape(*standard.shape[:-2], -1)
        pooled.sort()
        return figure(pooled, np.full(pooled.shape[-1], 1 / pooled.shape[-1]))

    if len(runs) == 1:
        reach = t_95(len(scores) - 1) / math.sqrt(len(scores))
        low, high = of_bells(_BELL - reach), of_bells(_BELL + reach)
    else:
        low, high = np.quantile(of_bells(_plausible_bells(counts)), [0.025, 0.975])
    misfit = value - float(of_bells(_BELL))  # lopsided runs are no bell curve, so it stretches this far
    ends = [value, *map(float, (low, high, low + misfit, high + misfit))]
    return Statistic(value, min(ends), max(ends))


@lru_cache(maxsize=4)
def _plausible_bells(counts: tuple[int, ...]) -> Scores:
    """By draw, task and part of `_BELL`, in standard deviations of the task's runs from their mean."""
    random, runs = np.random.default_rng(0), np.array(counts)[:, None]
    size = (_DRAWS, *runs.shape)
    spreads = np.sqrt((runs - 1) / random.chisquare(runs - 1, size))
    return spreads * (_BELL + random.normal(size=size) / np.sqrt(runs))


def _middle_half(scores: Scores, weights: Scores) -> Scores:
    """A score that straddles a quarter counts in part."""
    return 2 * scores @ np.diff(np.cumsum([0, *weights]).clip(0.25, 0.75))


def probability_of_improvement(first: Sequence[ArrayLike], second: Sequence[ArrayLike]) -> Statistic:
    """The chance that a run of `first` beats one of `second` on rules picked at random. A tie counts half.

    The interval is Wilson's: every chance from which the one seen would be no surprise. It takes the largest
    variance there can be (Birnbaum and Klose), which is reached when one algorithm is far the less steady.
    """
    wins = [
        (1 + np.sign(np.subtract.outer(ours, theirs))) / 2 for ours, theirs in zip(first, second, strict=True)
    ]
    value, p = float(np.mean([each.mean() for each in wins])), _CHANCES
    if min(min(each.shape) for each in wins) < 2:
        return Statistic(value, None, None)
    variance = sum(p * (1 - p) / min(each.shape) for each in wins)
    slack = 0.25 / sum(min(each.shape) for each in wins)  # since wins come whole
    plausible = p[np.abs(p - value) <= Z_95 * np.sqrt(variance) / len(wins) + slack]
    return Statistic(value, float(plausible.min(initial=value)), float(plausible.max(initial=value)))
