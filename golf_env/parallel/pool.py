"""The local back end. In the standard library's pools, one worker's death fails or hangs every job.

So it does in loky. Pebble's survives, but is under the LGPL.
"""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from golf_env.parallel.jobs import Backend, Job, JobFailure, Outcomes, Result, environment, run_packed, unpack

_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_POLL_SECONDS = 1  # a dead worker's pipes stay open while a process that it forked holds them
_EXIT_SECONDS = 5
_MAX_WAITED = 60  # Windows waits on at most 63 pipes at once
_TURN_SECONDS = 0.02  # for looking at all of them, if there are more
_PING = b"?"


class PoolBackend(Backend):
    """Starts workers as jobs need them, keeps them between runs, and replaces one that dies."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()

    def run(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Outcomes[Result]:
        running: dict[_Worker, int] = {}
        try:
            for index, job in enumerate(jobs):
                try:
                    packed = pickle.dumps((function, job))
                except Exception as error:
                    yield index, JobFailure.of(error)
                    continue
                worker = self._hire()
                running[worker] = index
                worker.send(packed)
                while len(running) >= self.workers:
                    yield from self._collect(running)
            while running:
                yield from self._collect(running)
        finally:
            for worker in self._busy & running.keys():  # the caller has stopped listening
                self._busy.remove(worker)
                worker.stop(0)

    def close(self) -> None:
        for worker in self._idle:
            worker.pipe.close()
        while self._busy:
            self._busy.pop().stop(0)
        while self._idle:
            self._idle.pop().stop(_EXIT_SECONDS)

    def _hire(self) -> "_Worker":
        while self._idle and not self._idle[-1].answers():
            self._idle.pop().stop(0)
        worker = self._idle.pop() if self._idle else _Worker()
        self._busy.add(worker)
        return worker

    def _collect(self, running: dict["_Worker", int]) -> Iterator[tuple[int, Any]]:
        ready = _wait([worker.pipe for worker in running])
        for worker in [worker for worker in running if worker.pipe in ready or not worker.process.is_alive()]:
            outcome = worker.receive()
            self._busy.remove(worker)
            self._idle.append(worker)
            yield running.pop(worker), outcome


def _wait(pipes: list[Connection]) -> list[Any]:
    """The pipes that have something to read, or none after a while."""
    groups = [pipes[first : first + _MAX_WAITED] for first in range(0, len(pipes), _MAX_WAITED)]
    patience = _POLL_SECONDS if len(groups) == 1 else _TURN_SECONDS / len(groups)
    return [pipe for group in groups for pipe in wait(group, patience)]


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # forking a process with threads is unsafe
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), name="golf-worker")
        with theirs, environment({name: os.environ.get(name, "1") for name in _THREAD_COUNTS}):
            self.process.start()

    def answers(self) -> bool:
        """A process that has just been killed can still look alive, and the next job would get the blame."""
        self.send(_PING)
        with suppress(EOFError, OSError):
            return self.process.is_alive() and self.pipe.recv_bytes() == _PING
        return False

    def send(self, packed: bytes) -> None:
        with suppress(OSError):  # `receive` reports the death
            self.pipe.send_bytes(packed)

    def receive(self) -> Any:
        with suppress(EOFError, OSError):
            if self.pipe.poll():
                return unpack(self.pipe.recv_bytes())
        self.stop(_EXIT_SECONDS)
        status = self.process.exitcode or 0
        cause = f"signal {-status}" if status < 0 else f"exit status {status}"
        return JobFailure(f"Its worker died ({cause}).", worker_died=True)

    def stop(self, patience: float) -> None:
        self.pipe.close()
        self.process.join(patience)
        self.process.kill()
        self.process.join()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            packed = pipe.recv_bytes()
            pipe.send_bytes(_PING if packed == _PING else run_packed(packed))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
