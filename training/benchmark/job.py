"""One algorithm on one set of rules with one seed: its settings, and what running it leaves."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass
from typing import Any

from golf_env import Rules
from golf_env.settings import Number, Whole

Table = dict[str, Any]


@dataclass(frozen=True)
class Measures:
    points: int  # on the curve, at even shares of the budget; the last is the final result
    curve_games: int
    final_games: int
    luck: bool  # whether the final result is corrected for luck
    exploit_points: int

    @property
    def exploited(self) -> set[int]:
        """The points, counted from 1, at which to work out exploitability."""
        return {-(-self.points * k // self.exploit_points) for k in range(1, self.exploit_points + 1)}


@dataclass(frozen=True)
class Job:
    algorithm: str  # this and `rules_name` are labels, which may change without a new run
    rules_name: str
    algo: str  # a built-in learner, or `UserCode`
    options: Table
    rules: Rules
    seed: int
    seconds: float | None
    steps: int | None
    measures: Measures

    def settings(self) -> Table:
        plain = {"algo": str(self.algo), "seed": self.seed, "seconds": self.seconds, "steps": self.steps}
        return plain | self.options | {"rules": self.rules.to_dict()} | dataclasses.asdict(self.measures)

    @property
    def key(self) -> str:
        return hashlib.sha256(json.dumps(self.settings(), sort_keys=True).encode()).hexdigest()[:16]

    def progress(self, steps: int, seconds: float) -> float:
        return min(1, steps / self.steps if self.steps else seconds / (self.seconds or 1))

    def __str__(self) -> str:
        return f"{self.algorithm} on {self.rules_name}, seed {self.seed}"


@dataclass(frozen=True)
class Point:
    """The agent against greedy, after this much training."""

    steps: Whole
    seconds: Number
    margin: Number
    win_rate: Number
    exploitability: Number | None = None


@dataclass(frozen=True)
class JobResult:
    curve: list[Point]
    margin_ci: tuple[Number | None, Number | None]  # of the last point, over its games
    luck_corrected_by: str | None
    cpu_seconds: Number  # of the whole job, measuring included
    machine: dict[str, str]
    why_not_exact: str | None = None  # if the agent's exploitability could not be worked out
