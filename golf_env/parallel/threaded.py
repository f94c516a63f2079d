"""The back end for jobs that are safe side by side in one process. It costs nothing to start."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from golf_env.parallel.jobs import Backend, Job, JobFailure, Outcomes, Result

_local = threading.local()


class _Abandoned(BaseException):
    """Nobody is waiting for the job any more."""


def stop_if_abandoned() -> None:
    """A long job calls this often, since Ctrl-C reaches only the main thread."""
    if (abandoned := getattr(_local, "abandoned", None)) and abandoned.is_set():
        raise _Abandoned


def other_jobs() -> int:
    """How many are running beside the one that asks. It may use the cores that they leave."""
    return max(len(getattr(_local, "running", ())) - 1, 0)


class ThreadBackend(Backend):
    """Results come in the order of the jobs."""

    def __init__(self, workers: int) -> None:
        self.workers = workers

    def run(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Outcomes[Result]:
        abandoned, running = threading.Event(), set[int]()

        def attempt(index: int, job: Job) -> tuple[int, Result | JobFailure]:
            _local.abandoned, _local.running = abandoned, running
            running.add(index)
            try:
                return index, function(job)
            except Exception as error:
                return index, JobFailure.of(error)
            finally:
                running.remove(index)

        pool = ThreadPoolExecutor(self.workers, "golf")
        started: deque[Future[tuple[int, Result | JobFailure]]] = deque()
        try:
            for index, job in enumerate(jobs):
                started.append(pool.submit(attempt, index, job))
                if len(started) > 2 * self.workers:
                    yield started.popleft().result()
            while started:
                yield started.popleft().result()
        finally:
            abandoned.set()
            pool.shutdown(wait=False, cancel_futures=True)
