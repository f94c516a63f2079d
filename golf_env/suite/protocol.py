"""A task: its environments, its budget and its scale."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from golf_env.adapters import GolfVectorEnv, SingleSeatEnv
from golf_env.evaluation.statistics import UNLIMITED, Estimate
from golf_env.games import engine_for, load_rules
from golf_env.games.base import Rules
from golf_env.games.encoding import Layout
from golf_env.games.rng import seed_within, spawn_seeds
from golf_env.plumbing.display import Table, Tabular
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import check_seed, check_whole
from golf_env.suite.episodes import ROWS, play_episodes
from golf_env.suite.watched import Asked

Environment = TypeVar("Environment")

GAMES = 10_240  # that a score is made from
OPPONENT = "greedy"
_TRAINING, _SCORING = range(2)  # families of deals
_FREE_ARGUMENTS = ("render_mode", "on_illegal", "autoreset_mode", "threads")


def _loaded(tables: tuple[Mapping[str, Any], ...]) -> list[Rules]:
    """They are of version 1, and mean their `points` to replace the preset's."""
    with warnings.catch_warnings(action="ignore"):
        return [load_rules(table) for table in tables]


class BudgetSpent(InputError):
    """A step would go beyond a task's budget, and was not made."""


@dataclass(frozen=True, repr=False, eq=False)
class BaseTask(Tabular):
    """What is played, what an algorithm sees of it, and for how many steps."""

    family: ClassVar[str]

    name: str
    tests: str
    dealt: tuple[Mapping[str, Any], ...]  # each game in training has one of these sets of rules
    encoding: str
    steps: int
    _: KW_ONLY
    reward: str = "margin"
    held_out: tuple[Mapping[str, Any], ...] = ()  # if any, the rules that it is scored on
    version: int = 0

    @property
    def id(self) -> str:
        return f"golf/{self.family}-{self.name}-v{self.version}"

    @property
    def holds_out(self) -> bool:
        return bool(self.held_out)

    @cached_property
    def variants(self) -> list[Rules]:
        """The rules that training deals."""
        return _loaded(self.dealt)

    @property
    def rules(self) -> Rules:
        """What its agents are made for. Where the rules vary, the first set."""
        return self.variants[0]

    @property
    def layout(self) -> Layout:
        return engine_for(self.rules).encoding(self.encoding).layout

    def settings(self, given: Mapping[str, Any], *free: str) -> dict[str, Any]:
        """An environment's keywords: the task's own, and those `given`, which must be among the `free`."""
        if fixed := [name for name in given if name not in free]:
            raise InputError(f"{self.id} takes no {fixed[0]}. A task takes only {', '.join(free)}.")
        return {"reward": self.reward, "encoding": self.encoding, **given}

    def as_table(self) -> Table:
        rows = {"id": self.id, "game": self.rules.brief(), "encoding": self.encoding}
        return Table(f"Task {self.name}: {self.tests}", (), [*rows.items(), ("steps", f"{self.steps:,}")])


@dataclass(frozen=True, repr=False, eq=False)
class Task(BaseTask):
    """One seat against `greedy`. `random` and `reference` are the mean returns that score 0 and 100."""

    family = "suite"

    random: float
    reference: float

    @property
    def _return_limits(self) -> tuple[float, float]:
        return (-1, 1) if self.reward == "win" else UNLIMITED

    @property
    def limits(self) -> tuple[float, float]:
        """The lowest and the highest score that there can be."""
        low, high = (
            100 * (end - self.random) / (self.reference - self.random) for end in self._return_limits
        )
        return low, high

    def arguments(self, **free: Any) -> dict[str, Any]:
        """The arguments that make any single-seat or vector environment into this task's."""
        game = {"rules": self.variants, "opponents": OPPONENT, "deals": _TRAINING}
        return game | self.settings(free, *_FREE_ARGUMENTS)

    def training(self, seed: int) -> "TrainingTask":
        """What an algorithm is handed for one run."""
        return TrainingTask(self, seed)

    def returns(
        self,
        model: Any,
        seed: int = 0,
        games: int | None = None,
        seen: bool = False,
        asked: Asked | None = None,
    ) -> Estimate:
        """As `score`, but the mean return of an episode, in the task's own units."""
        games = GAMES if games is None else check_whole("games", games, 1, 10_000_000)
        arguments = self.arguments() | {"deals": None}
        if self.held_out and not seen:
            arguments["rules"] = _loaded(self.held_out)
        seeds = spawn_seeds(seed_within(_SCORING, check_seed(seed)), min(games, ROWS))
        returns = play_episodes(model, arguments, seeds, games, Asked() if asked is None else asked)
        return Estimate.of(returns, limits=self._return_limits)

    def score(
        self,
        model: Any,
        seed: int = 0,
        games: int | None = None,
        seen: bool = False,
        asked: Asked | None = None,
    ) -> Estimate:
        """0 for random play and 100 for the reference, on deals that training never uses.

        `model` has stable-baselines3's `predict`, and is shown the task's observations and nothing else. An
        illegal action forfeits its game. It may also be whatever `load_agent` takes. With `seen`, the rules
        are those that training deals. `asked` gains all that the model was shown.
        """
        found, unit = self.returns(model, seed, games, seen, asked), (self.reference - self.random) / 100
        return Estimate((found.mean - self.random) / unit, found.half_width / unit, self.limits)

    def as_table(self) -> Table:
        table = super().as_table()
        scale = f"{self.reward} {self.random:+g} is 0, and {self.reference:+g} is 100"
        return table._replace(rows=[*table.rows, ("scale", scale)])


class Allowance:
    """One run's share of a task: what it may know of it, its budget, and deals of its own."""

    def __init__(self, task: BaseTask, seed: int) -> None:
        self.name, self.id, self.steps, self.spent = task.name, task.id, task.steps, 0
        self.rules, self.variants, self.reward = task.rules, task.variants, task.reward
        self.encoding, self.layout = task.encoding, task.layout
        self._task, self._seed, self._made = task, check_seed(seed), 0
        sample = SingleSeatEnv(task.variants, encoding=task.encoding)
        self.observation_space, self.action_space = sample.observation_space, sample.action_space

    def __repr__(self) -> str:
        return f"<training on {self.id}: {self.spent:,} of {self.steps:,} steps spent>"

    def __deepcopy__(self, memo: object) -> "Allowance":
        return self  # so that a copy of an environment spends the same budget

    @property
    def progress(self) -> float:
        return self.spent / self.steps

    def spend(self, steps: int) -> None:
        if self.spent + steps > self.steps:
            raise BudgetSpent(f"{steps:,} more steps would exceed the {self.steps:,} that {self.id} allows.")
        self.spent += steps

    def _next_deals(self) -> int:
        self._made += 1
        return seed_within(seed_within(_TRAINING, self._seed), self._made)


class TrainingTask(Allowance):
    """Its environments count against one budget."""

    _task: Task

    def make(self, **options: Any) -> SingleSeatEnv:
        return self.build(SingleSeatEnv, **options)

    def make_vec(self, num_envs: int, **options: Any) -> GolfVectorEnv:
        return self.build(GolfVectorEnv, num_envs=num_envs, **options)

    def build(
        self, kind: Callable[..., Environment], num_envs: int | None = None, **options: Any
    ) -> Environment:
        """The task as another of our environments, such as `golf_training.GolfVecEnv`."""
        deals = self._next_deals()
        count = {} if num_envs is None else {"num_envs": num_envs}
        environment: Any = kind(**self._task.arguments(**options) | count | {"deals": deals})
        environment.games.reset(0)  # so that the run repeats even if it gives no seed
        environment.games.before_steps = self.spend
        return environment
