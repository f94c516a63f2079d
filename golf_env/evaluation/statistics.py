"""Means with honest intervals.

Student's quantile is worked out here. SciPy has it, but would add 140 MB to the core install and a third of a
second to every command, and neither NumPy nor the standard library does. The tests hold it to SciPy's.
"""

import functools
import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

Z_95 = NormalDist().inv_cdf(0.975)
ROUNDING = 1e-6  # anything smaller is left over from arithmetic, as when an agent plays itself
UNLIMITED = (-math.inf, math.inf)


@functools.cache
def t_95(freedom: int, comparisons: int = 1) -> float:
    """Student's two-sided quantile, at which all of the `comparisons` hold together 95% of the time."""
    # As an angle, atan(t / sqrt(freedom)) has a density of cos ** (freedom - 1). It is summed from the tail.
    angles = np.linspace(min(math.pi / 2, 12 / math.sqrt(freedom)), 0, 20_001)
    beyond = np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1))
    angle = np.interp(0.05 / comparisons * beyond[-1], np.append(0, beyond), angles)
    return math.sqrt(freedom) * math.tan(angle)


def unseen_swing(leads: ArrayLike, game_variance: float) -> float:
    """The square of a swing that a sample of deals may have missed, given each deal's uncorrected lead.

    Agents that seldom differ tie nearly every deal, and the few others say little of the spread. So it is
    taken as if one more deal had swung as far as one game does. That fades quickly as ties become rare: the
    power was chosen by resampling matches, to cover at every share of ties and leave ordinary intervals be.
    """
    return float(np.mean(np.abs(leads) < ROUNDING)) ** 4 * game_variance


@dataclass(frozen=True, repr=False)
class Estimate:
    mean: float
    half_width: float  # of the 95% interval; infinite from a single sample
    limits: tuple[float, float] = UNLIMITED

    @classmethod
    def of(
        cls, samples: ArrayLike, unseen: float = 0.0, limits: tuple[float, float] = UNLIMITED
    ) -> "Estimate":
        """From independent samples. `unseen` is added to their squared deviations: see `unseen_swing`.

        Even if all agree, up to 3 in n could have been anywhere else within `limits`.
        """
        values = np.asarray(samples, np.float64)
        if (count := len(values)) < 2:
            return cls(float(values.mean()), math.inf, limits)
        variance = float(values.var(ddof=1)) + unseen / (count - 1)
        least = 0.0 if limits == UNLIMITED else 3 / count * (limits[1] - limits[0])
        return cls(float(values.mean()), max(t_95(count - 1) * math.sqrt(variance / count), least), limits)

    @classmethod
    def of_shares(cls, samples: ArrayLike) -> "Estimate":
        return cls.of(samples, limits=(0, 1))

    @property
    def interval(self) -> tuple[float, float]:
        low, high = np.clip([self.mean - self.half_width, self.mean + self.half_width], *self.limits).tolist()
        return low, high

    def samples_factor(self) -> float:
        """How many times the samples it takes to tell a true mean of this size from 0, four times in five."""
        if abs(self.mean) < ROUNDING:
            return math.inf
        return (self.half_width / self.mean * (1 + NormalDist().inv_cdf(0.8) / Z_95)) ** 2

    def brief(self) -> str:
        return f"{self.mean:+.2f} +/- {self.half_width:.2f}"

    def as_percent(self) -> str:
        low, high = self.interval
        return f"{self.mean:.1%} (95% interval {low:.1%} to {high:.1%})"

    def __repr__(self) -> str:
        return f"<Estimate {self.as_percent() if self.limits == (0, 1) else self}>"

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.mean:+.2f} (95% interval {low:+.2f} to {high:+.2f})"
