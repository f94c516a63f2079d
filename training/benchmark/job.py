"""One algorithm on one problem with one seed: its settings, and what running it leaves."""

import dataclasses
import functools
import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from golf_env import Rules, load_rules
from golf_env.plumbing.settings import Number, Whole
from golf_training.benchmark.fingerprints import Fingerprints, digest
from golf_training.problems.base import Problem

if TYPE_CHECKING:
    from golf_training.runs.config import TrainConfig

Table = dict[str, Any]
Interval = tuple[Number | None, Number | None]

# Raise it with any change to golf-env after which a job would end otherwise, as when a pinned run moves.
# A hash of our source would need no care, but would outdate every job at each harmless refactoring.
REVISION = 1

# Any other option of the rules is among a job's settings only where it is used, so adding one changes no key.
_ALWAYS_STATED = {
    *("game", "players", "holes", "rows", "columns", "deck", "decks", "players_per_deck", "points"),
    *("opening_flips", "peek", "place_face_up", "flip_after_discard", "knock", "final_turn", "cancel"),
    *("never_cancel", "block_bonus", "block_penalty", "lead", "empty_stock", "max_turns"),
    *("target", "stock_cards"),
}


@functools.lru_cache(maxsize=256)
def _stated(rules: Rules) -> Table:
    given, usual = rules.to_dict(), load_rules({"game": rules.game}).to_dict()
    return {name: value for name, value in given.items() if name in _ALWAYS_STATED or value != usual[name]}


@dataclass(frozen=True)
class Measures:
    points: int  # on the curve, at even shares of the budget; the last is the final result
    curve_games: int
    final_games: int | None  # None: as the task's protocol says
    luck: bool  # whether the final result is corrected for luck
    exploit_points: int

    @property
    def exploited(self) -> set[int]:
        """The points, counted from 1, at which to work out exploitability."""
        return {-(-self.points * k // self.exploit_points) for k in range(1, self.exploit_points + 1)}


@dataclass(frozen=True)
class Job:
    rules_name: str  # of its problem. This and `algorithm` are labels, which may change without a new run
    problem: Problem
    seconds: float | None
    steps: int | None
    measures: Measures
    keep_agent: bool
    algorithm: str = ""
    algo: str = ""  # a built-in name, `UserCode` or `UserFunction`
    code: Fingerprints = field(default_factory=dict)  # of a user's algorithm, as it is now
    options: Table = field(default_factory=dict)  # what the algorithm is told, as the key has it
    training: "TrainConfig | None" = None  # a learner's run, but for its seed. A generator has none
    hyperparameters: Table | None = None  # a learner's, as they were fitted to the budget
    seed: int = 0

    def settings(self) -> Table:
        plain = {"algo": str(self.algo), "seed": self.seed, "seconds": self.seconds, "steps": self.steps}
        rules = {"rules": _stated(self.problem.rules)}
        return plain | self.problem.identity | self.options | rules | dataclasses.asdict(self.measures)

    def every_param(self) -> Table:
        """A learner's as it trained, defaults included, or those that a generator was given."""
        if self.training is None:
            return self.options["params"]
        opponents, league = self.options.get("opponents", []), self.options.get("league", {})
        sides = {"opponents": ", ".join(opponents)} if opponents else {}
        sides |= {f"league.{key}": value for key, value in league.items() if "league" in opponents}
        return self.training.params | sides

    @functools.cached_property
    def key(self) -> str:
        return digest(json.dumps(self.settings(), sort_keys=True))

    def file(self, suffix: str) -> str:
        """From the benchmark's folder."""
        return f"jobs/{self.key}{suffix}"

    def __str__(self) -> str:
        return f"{self.algorithm} on {self.rules_name}, seed {self.seed}"


@dataclass(frozen=True)
class Point:
    """The agent after this much training. Its problem says which of the figures it has."""

    steps: Whole
    seconds: Number
    margin: Number | None = None
    win_rate: Number | None = None
    exploitability: Number | None = None
    score: Number | None = None


@dataclass(frozen=True)
class JobResult:
    curve: list[Point]
    cpu_seconds: Number  # of the whole job, measuring included
    machine: dict[str, str]
    revision: Whole = 0
    code: Fingerprints = field(default_factory=dict)  # this and the next as they were when it ran
    hyperparameters: Table | None = None
    observation: str = "not recorded"  # what its agent was shown
    agent: str | None = None  # the final agent's file, from the benchmark's folder
    why_not_kept: str | None = None
    margin_ci: Interval | None = None  # this and the next are of the last point, over its games
    score_ci: Interval | None = None
    luck_corrected_by: str | None = None
    agents: dict[str, str] = field(
        default_factory=dict
    )  # the SHA-256 of each file that played or judged luck
    why_not_exact: str | None = None  # if the agent's exploitability could not be worked out
    seen: Number | None = None  # the score on the rules that training deals, where a task holds others out
    scale: tuple[Number, Number] | None = None  # the returns that scored 0 and 100

    def final(self, metric: str) -> Any:
        return self.seen if metric == "seen" else getattr(self.curve[-1], metric)
