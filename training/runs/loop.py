"""The one training loop. Whatever saves, logs or measures along the way observes it."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from numba.core import event

from golf_env import InputError

_MAX_IDLE_UPDATES = 10_000  # in a row without a step, after which a budget of steps would never run out


class Trainable(Protocol):
    @property
    def steps(self) -> int: ...

    @property
    def finished(self) -> bool:
        """It can go no further, whatever is left of the budget."""

    def update(self, progress: float) -> Mapping[str, float]: ...


class Loop:
    """Updates until a budget of `seconds` or of `steps` is spent."""

    def __init__(
        self,
        trained: Trainable,
        seconds: float | None,
        steps: int | None,
        clock: Callable[[], float] = time.perf_counter,
        most_idle: float = _MAX_IDLE_UPDATES,
    ) -> None:
        self.trained, self._budget, self._clock = trained, (seconds, steps), clock
        self._most_idle = most_idle
        self.seconds = 0.0  # spent in updates, less compiling and a first that only sets up
        self.metrics: Mapping[str, float] | None = None  # of the last update; None before the first

    @property
    def steps(self) -> int:
        return self.trained.steps

    @property
    def progress(self) -> float:
        seconds, steps = self._budget
        return (
            1
            if self.trained.finished
            else min(1, self.steps / steps if steps else self.seconds / (seconds or 1))
        )

    def run(self, observers: Sequence[Callable[["Loop"], None]], signals: Sequence[int] = ()) -> None:
        """Call the observers at the start and after each update. Stop once `signals` holds something."""
        idle = 0
        while True:
            for observer in observers:
                observer(self)
            if self.progress == 1 or signals:
                return
            before = self.steps
            self._update()
            if (idle := idle + 1 if self.steps == before else 0) > self._most_idle:
                raise InputError(
                    "The algorithm goes on without taking a step in the games that it was given."
                )

    def _update(self) -> None:
        compiling: list[float] = []
        start, is_first = self._clock(), self.metrics is None
        with event.install_timer("numba:compiler_lock", compiling.append):
            self.metrics = self.trained.update(self.progress)
        if self.steps or not is_first:
            self.seconds += max(0, self._clock() - start - sum(compiling))
