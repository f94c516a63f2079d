"""The benchmark suite: eight fixed tasks on which algorithms can be compared. See docs/suite.md."""

from typing import Any

import gymnasium

from golf_env.adapters import GolfVectorEnv, SingleSeatEnv
from golf_env.adapters.common import refuse_frameskip
from golf_env.plumbing.settings import choose
from golf_env.suite.catalogue import TASKS
from golf_env.suite.protocol import BudgetSpent, Task, TrainingTask

__all__ = ["BudgetSpent", "Task", "TrainingTask", "register_tasks", "task", "tasks"]


def tasks() -> list[str]:
    return list(TASKS)


def task(name: str) -> Task:
    """The task with this name or id."""
    by_id = {each.id: each for each in TASKS.values()}
    return by_id[name] if isinstance(name, str) and name in by_id else TASKS[choose("task", name, TASKS)]


def register_tasks() -> None:
    for each in TASKS.values():
        if each.id not in gymnasium.registry:
            single, vector = f"{__name__}:_make", f"{__name__}:_make_vec"
            gymnasium.register(each.id, single, vector_entry_point=vector, kwargs={"name": each.name})


def _make(name: str, **options: Any) -> SingleSeatEnv:
    refuse_frameskip(options)
    return SingleSeatEnv(**task(name).arguments(**options))


def _make_vec(name: str, num_envs: int = 1, **options: Any) -> GolfVectorEnv:
    return GolfVectorEnv(num_envs=num_envs, **task(name).arguments(**options))


_make.metadata = SingleSeatEnv.metadata  # type: ignore[attr-defined]  # Gymnasium reads its render modes
