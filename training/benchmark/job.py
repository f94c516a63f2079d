"""One algorithm on one set of rules or one task, with one seed: its settings, and what running it leaves."""

import dataclasses
import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from golf_env import Rules, load_rules
from golf_env.plumbing.settings import Number, Whole
from golf_training.benchmark.fingerprints import Fingerprints, digest

Table = dict[str, Any]

# Any other option of the rules is among a job's settings only where it is used, so adding one changes no key.
_ALWAYS_STATED = {
    *("game", "players", "holes", "rows", "columns", "deck", "decks", "players_per_deck", "points"),
    *("opening_flips", "peek", "place_face_up", "flip_after_discard", "knock", "final_turn", "cancel"),
    *("never_cancel", "block_bonus", "block_penalty", "lead", "empty_stock", "max_turns"),
    *("target", "stock_cards"),
}


@functools.lru_cache(maxsize=256)
def _stated(rules: Rules) -> Table:
    usual = load_rules({"game": rules.game}).to_dict()
    return {
        name: value
        for name, value in rules.to_dict().items()
        if name in _ALWAYS_STATED or value != usual[name]
    }


@dataclass(frozen=True)
class Measures:
    points: int  # on the curve, at even shares of the budget; the last is the final result
    curve_games: int
    final_games: int | None  # None: as the suite's protocol says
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
    algo: str  # a built-in name, `UserCode` or `UserFunction`
    options: Table
    rules: Rules
    seconds: float | None
    steps: int | None
    measures: Measures
    seed: int = 0
    code: Fingerprints = field(default_factory=dict)  # of a user's algorithm, as it is now
    keep_agent: bool = True

    def settings(self) -> Table:
        plain = {"algo": str(self.algo), "seed": self.seed, "seconds": self.seconds, "steps": self.steps}
        return plain | self.options | {"rules": _stated(self.rules)} | dataclasses.asdict(self.measures)

    @property
    def key(self) -> str:
        return digest(json.dumps(self.settings(), sort_keys=True))

    @property
    def spaced_seed(self) -> int:
        """For a user's algorithm. Stacked environments deal seed + i, so neighbours would share their deals.

        Multiples of the golden ratio stay as far apart as can be, and every library takes 31 bits.
        """
        return (self.seed + 1) * 0x9E3779B97F4A7C15 % 2**64 >> 33

    def file(self, suffix: str) -> str:
        """From the benchmark's folder."""
        return f"jobs/{self.key}{suffix}"

    def progress(self, steps: int, seconds: float) -> float:
        return min(1, steps / self.steps if self.steps else seconds / (self.seconds or 1))

    def __str__(self) -> str:
        return f"{self.algorithm} on {self.rules_name}, seed {self.seed}"


class TaskJob(Job):
    """One on a task of the suite, which `rules_name` names."""


@dataclass(frozen=True)
class Point:
    """The agent against greedy, after this much training."""

    steps: Whole
    seconds: Number
    margin: Number
    win_rate: Number
    exploitability: Number | None = None


@dataclass(frozen=True)
class TaskPoint:
    steps: Whole
    seconds: Number  # of processor time
    score: Number


@dataclass(frozen=True, kw_only=True)
class Run:
    """What every finished job leaves."""

    curve: Sequence[Any]
    cpu_seconds: Number  # of the whole job, measuring included
    machine: dict[str, str]
    code: Fingerprints = field(default_factory=dict)  # of a user's algorithm, as it was when it ran
    observation: str = "not recorded"  # what its agent was shown
    agent: str | None = None  # the final agent's file, from the benchmark's folder
    why_not_kept: str | None = None


@dataclass(frozen=True, kw_only=True)
class JobResult(Run):
    curve: list[Point]
    margin_ci: tuple[Number | None, Number | None]  # of the last point, over its games
    luck_corrected_by: str | None
    why_not_exact: str | None = None  # if the agent's exploitability could not be worked out


@dataclass(frozen=True, kw_only=True)
class TaskResult(Run):
    curve: list[TaskPoint]
    score_ci: tuple[Number | None, Number | None]  # of the last point, over its games
    seen: Number | None  # the score on the rules that training deals, where the task holds others out
    scale: tuple[Number, Number]  # the task's `random` and `reference`, which scored 0 and 100
