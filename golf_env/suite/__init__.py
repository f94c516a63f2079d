"""The benchmark suite: fixed tasks on which algorithms can be compared. See docs/suite.md."""

from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from golf_env.adapters import GolfVectorEnv, SingleSeatEnv, TableEnv
from golf_env.adapters.common import refuse_frameskip
from golf_env.plumbing.settings import choose
from golf_env.suite.catalogue import SELF_PLAY_TASKS, TASKS
from golf_env.suite.protocol import BudgetSpent, Task, TrainingTask
from golf_env.suite.self_play import SelfPlayTask

__all__ = ["BudgetSpent", "SelfPlayTask", "Task", "TrainingTask", "register_tasks", "task", "tasks"]

FAMILIES: dict[str, dict[str, Any]] = {Task.family: TASKS, SelfPlayTask.family: SELF_PLAY_TASKS}

if TYPE_CHECKING:

    class AnyTask(Task, SelfPlayTask):
        """Which kind a name stands for is known only when it runs, so editors are offered all of each."""

        training: Any

else:
    AnyTask = Task | SelfPlayTask


def tasks(family: str = Task.family) -> list[str]:
    """The names of the tasks against `greedy`, or of those of "self-play"."""
    return list(FAMILIES[choose("family of tasks", family, FAMILIES)])


def task(name: str) -> AnyTask:
    """The task with this name or id."""
    named: dict[str, Any] = TASKS | SELF_PLAY_TASKS
    by_id = {each.id: each for each in named.values()}
    return by_id[name] if isinstance(name, str) and name in by_id else named[choose("task", name, named)]


def register_tasks() -> None:
    for each in TASKS.values():
        if each.id not in gymnasium.registry:
            single, vector = f"{__name__}:_make", f"{__name__}:_make_vec"
            gymnasium.register(each.id, single, vector_entry_point=vector, kwargs={"name": each.name})
    for name, table in SELF_PLAY_TASKS.items():
        if table.id not in pettingzoo.aec_registry:
            pettingzoo.register("aec", table.id, f"{__name__}:_make_table", kwargs={"name": name})


def _make_table(name: str, **options: Any) -> TableEnv:
    return task(name).make_table(**options)


def _make(name: str, **options: Any) -> SingleSeatEnv:
    refuse_frameskip(options)
    return SingleSeatEnv(**task(name).arguments(**options))


def _make_vec(name: str, num_envs: int = 1, **options: Any) -> GolfVectorEnv:
    return GolfVectorEnv(num_envs=num_envs, **task(name).arguments(**options))


_make.metadata = SingleSeatEnv.metadata  # type: ignore[attr-defined]  # Gymnasium reads its render modes
