"""What every back end promises, and the simplest one."""

import os
import pickle
import sys
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from typing import Any, TypeVar

from golf_env.plumbing.errors import InputError
from golf_env.plumbing.threads import become_worker

Job = TypeVar("Job")
Result = TypeVar("Result")


@dataclass(frozen=True)
class JobFailure:
    """Stands in for the result of a job that raised, or whose worker died."""

    message: str
    error: BaseException | None = None  # None if the worker died, or the exception could not be sent back
    traceback: str = ""
    worker_died: bool = False

    @classmethod
    def of(cls, error: BaseException) -> "JobFailure":
        message = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return cls(message, error, "".join(traceback.format_exception(error)))


Outcomes = Iterator[tuple[int, Result | JobFailure]]  # each with the index of its job


class Backend(ABC):
    workers: int  # how many jobs can run at once

    @abstractmethod
    def run(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Outcomes[Result]:
        """Yield each job's index and `function(job)` as it finishes. A failure does not stop the rest.

        `jobs` is read as workers need it. `function` is a module's own; it, the jobs and the results pickle.
        """


class SerialBackend(Backend):
    """One job after another in this process, where a debugger can follow."""

    workers = 1

    def run(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Outcomes[Result]:
        for index, job in enumerate(jobs):
            outcome: Result | JobFailure
            try:
                with redirect_stdout(sys.stderr):
                    outcome = function(job)
            except (Exception, SystemExit) as error:
                outcome = JobFailure.of(error)
            yield index, outcome


def run_packed(packed: bytes) -> bytes:
    """A worker's side of one job, from a pickled function and job to the pickled outcome."""
    become_worker()
    try:
        with redirect_stdout(sys.stderr):  # standard output is for the command's own report
            function, job = pickle.loads(packed)
            return pickle.dumps(function(job))
    except BaseException as error:
        failure = JobFailure.of(error)
    try:
        pickle.loads(reply := pickle.dumps(failure))  # not every exception survives the trip
        return reply
    except Exception:
        return pickle.dumps(JobFailure(failure.message, None, failure.traceback))


def unpack(reply: bytes) -> Any:
    """The outcome that `run_packed` sent."""
    try:
        return pickle.loads(reply)
    except Exception as error:
        return JobFailure.of(error)


@contextmanager
def environment(changes: Mapping[str, str]) -> Iterator[None]:
    """Set environment variables for processes started meanwhile to inherit, and put those back."""
    before = {name: os.environ.get(name) for name in changes}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
