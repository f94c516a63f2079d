"""What a job gives the loop to train: a learner, or a user's generator on rules or on a task."""

import dataclasses
import math
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from golf_env import InputError, suite
from golf_env.parallel.user_code import load_function
from golf_env.plumbing.errors import brief
from golf_env.plumbing.settings import check_whole
from golf_training.benchmark.job import Job
from golf_training.benchmark.running.final_agent import Kept, agent_file_of, keep, playable
from golf_training.problems.on_tasks import OnTask
from golf_training.runs.loop import Loop

_MOST_IDLE_YIELDS = 100_000  # in a row without a step


@contextmanager
def training(job: Job) -> Iterator["_Learning | _Generating"]:
    if job.training is None:
        adapter = _OnTask(job, job.problem.task) if isinstance(job.problem, OnTask) else _OnRules(job)
        with closing(adapter.generator):
            yield adapter
    else:
        from golf_training.precision import matmul_precision, torch_threads

        with torch_threads(1), matmul_precision("highest"):
            yield _Learning(job, dataclasses.replace(job.training, seed=job.seed))


class _Learning:
    def __init__(self, job: Job, config: Any) -> None:
        from golf_training.runs.trainee import Trainee

        self.job, self.trainee = job, Trainee(config)
        self.loop = Loop(self.trainee, job.seconds, job.steps, job.problem.clock)

    def agent(self) -> Any:
        from golf_training.agents.export import to_measure

        self.trainee.check_scores()
        return to_measure(self.trainee.agent)

    def kept(self, agent: Any, observation: str) -> Kept:
        if isinstance(self.job.problem, OnTask):
            return keep(self.job, self.trainee.exported)
        with tempfile.TemporaryDirectory(prefix="golf-job-") as folder:
            try:
                checkpoint = self.trainee.keep(Path(folder, "last.safetensors"), self.loop.seconds)
            except InputError as error:  # a user's network may be beyond exporting
                return Kept(why_not=str(error))
            return Kept(self.job.file(".safetensors"), checkpoint.path.read_bytes())


class _Generating(ABC):
    """An update runs the generator to its next yield, so measuring is on nobody's clock."""

    def __init__(self, job: Job, *handed: Any) -> None:
        self.job, self.steps, self.finished = job, 0, False
        self.generator = load_function(job.algo)(*handed, **job.options["params"])
        self.model: Any = None
        most_idle = _MOST_IDLE_YIELDS if job.steps else math.inf
        self.loop = Loop(self, job.seconds, job.steps, job.problem.clock, most_idle)

    @abstractmethod
    def take(self, yielded: Any) -> None:
        """Note the steps and the model."""

    def update(self, progress: float) -> Mapping[str, float]:
        try:
            self.take(next(self.generator))
        except (StopIteration, suite.BudgetSpent):
            self.finished = True
            if self.model is None:
                raise InputError(f"{self.job.algo} yielded no model before it or its steps ended.") from None
        return {}

    def agent(self) -> Any:
        return self.model

    def kept(self, agent: Any, observation: str) -> Kept:
        return keep(self.job, lambda: agent_file_of(agent, self.job.problem.rules, observation))


@dataclasses.dataclass
class Budget:
    """What a user's generator on rules may spend: `seconds` or `steps`, and the other is None."""

    seconds: float | None
    steps: int | None
    progress: float = 0.0  # the share spent when it last yielded, for its schedules


def spaced_seed(seed: int) -> int:
    """Libraries that stack environments deal seed + i, so neighbouring seeds would share their deals.

    Multiples of the golden ratio stay as far apart as can be, and every library takes 31 bits.
    """
    return (seed + 1) * 0x9E3779B97F4A7C15 % 2**64 >> 33


class _OnRules(_Generating):
    def __init__(self, job: Job) -> None:
        self._budget = Budget(job.seconds, job.steps)
        super().__init__(job, job.problem.rules, spaced_seed(job.seed), self._budget)

    def update(self, progress: float) -> Mapping[str, float]:
        self._budget.progress = progress
        return super().update(progress)

    def take(self, yielded: Any) -> None:
        if not isinstance(yielded, tuple) or len(yielded) != 2:
            raise InputError(f"{self.job.algo} must yield (steps, agent), not {brief(yielded)}.")
        least = self.steps + bool(self.job.steps and self.model is not None)  # or they would never run out
        self.steps = check_whole(f"The steps so far of {self.job.algo}", yielded[0], least, 10**18)
        self.model = yielded[1]

    def agent(self) -> Any:
        return playable(self.model, self.job.problem.rules)


class _OnTask(_Generating):
    def __init__(self, job: Job, task: suite.AnyTask) -> None:
        self._task = dataclasses.replace(task, steps=job.steps or task.steps).training(job.seed)
        super().__init__(job, self._task, job.seed)

    def update(self, progress: float) -> Mapping[str, float]:
        for _ in range(_MOST_IDLE_YIELDS):  # it may learn on after its last step, and its last model counts
            super().update(progress)
            self.steps = self._task.spent
            if self.finished or self.steps < self._task.steps:
                break
        return {}

    def take(self, yielded: Any) -> None:
        if yielded is None or isinstance(yielded, tuple):
            raise InputError(f"On a task, {self.job.algo} must yield its model alone. The task counts steps.")
        self.model = yielded
