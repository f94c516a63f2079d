"""Sharing a loop between threads. Kernels and onnxruntime run outside Python's lock."""

import functools
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, TypeVar

from golf_env.plumbing.cores import usable_cores

Result = TypeVar("Result")

MAX_THREADS = 4096
GLANCES = 16_384  # `least`, for a kernel that only glances at each game

_in_worker = False


def become_worker() -> None:
    """From now on, use one thread: this process is one of several that share the cores."""
    global _in_worker
    _in_worker = True


def is_worker() -> bool:
    return _in_worker


def usable_threads(wanted: int = MAX_THREADS) -> int:
    return 1 if wanted == 1 or _in_worker else min(wanted, _cores())


_cores = functools.cache(usable_cores)


@functools.cache
def _helper(number: int) -> ThreadPoolExecutor:
    """Each always gets the same part of a batch, which so stays in its core's cache. All batches share it."""
    return ThreadPoolExecutor(1, f"golf-{number}")


if hasattr(os, "register_at_fork"):  # a child has none of its parent's threads, and may get other cores
    os.register_at_fork(after_in_child=_helper.cache_clear)
    os.register_at_fork(after_in_child=_cores.cache_clear)


def side_by_side(tasks: Sequence[Callable[[], Result]], threads: int) -> list[Result]:
    """What each task returns. They run in order unless there is a thread for each."""
    if len(tasks) < 2 or usable_threads(threads) < len(tasks):
        return [task() for task in tasks]
    with _interrupt_held():
        futures: dict[int, Future[Result]] = {}
        try:
            for number in range(1, len(tasks)):
                futures[number] = _helper(number).submit(tasks[number])
        except RuntimeError:  # no thread can start, as when Python is exiting
            _helper.cache_clear()  # or the task that was queued might run later
        try:
            return [
                futures[number].result() if number in futures and not futures[number].cancel() else task()
                for number, task in enumerate(tasks)
            ]
        except BaseException:
            wait([future for future in futures.values() if not future.cancel()])
            raise


def in_chunks(work: Callable[[slice], None], count: int, size: int, threads: int) -> None:
    """`work` on `range(count)`, `size` at a time. Each thread takes the next chunk as it comes free."""
    firsts = range(0, count, size)
    waiting = iter(firsts)

    def take() -> None:
        for first in waiting:
            work(slice(first, first + size))

    side_by_side([take] * usable_threads(min(threads, len(firsts))), threads)


def shares(count: int, threads: int, least: int) -> list[slice]:
    """`range(count)` in a run for each thread. Each but the last is a multiple of `least` long."""
    pieces = max(count // least, 1)
    threads = usable_threads(min(threads, pieces))
    starts = [pieces * number // threads * least for number in range(threads)]
    return [slice(*ends) for ends in pairwise([*starts, count])]


def spread(
    kernel: Callable[..., Result],
    whole: Sequence[Any],
    by_game: Sequence[Any],
    threads: int,
    least: int = 2048,
) -> list[Result]:
    """`kernel(*whole, *by_game)`, with each thread taking some rows of the arrays `by_game`.

    A thread takes `least` rows or more. By default that is as many as outlast waking it, for a step.
    """
    if threads == 1 or (count := len(by_game[0])) < 2 * least:
        return [kernel(*whole, *by_game)]
    parts = shares(count, min(threads, count // least), 64)
    calls = [functools.partial(kernel, *whole, *[array[part] for array in by_game]) for part in parts]
    return side_by_side(calls, threads)


@contextmanager
def _interrupt_held() -> Iterator[None]:
    """Ctrl-C takes effect afterwards, so that it never leaves some games moved and others not."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    caught: list[Any] = []
    signal.signal(signal.SIGINT, lambda *interrupt: caught.append(interrupt))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        for interrupt in caught:
            handler(*interrupt)
