"""Ending a job that hangs, on any back end."""

import faulthandler
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from numba.core.compiler_lock import global_compiler_lock

from golf_env.plumbing.errors import InputError
from golf_env.plumbing.threads import is_worker

_AGAIN_SECONDS = 2
_LAST_RESORT = 3  # times the limit


class _Hung(BaseException):
    """It passes whatever the job catches."""


@contextmanager
def watchdog(complaint: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that sets the seconds from now after which the block fails, or with 0 lifts them.

    A signal interrupts Python and its waits. Compiled code takes no notice, and Windows has no such signal,
    so a worker that still hangs prints where, and exits.
    """
    can_signal = hasattr(signal, "SIGALRM") and threading.current_thread() is threading.main_thread()

    def allow(seconds: float) -> None:
        if can_signal:
            signal.setitimer(signal.ITIMER_REAL, seconds, _AGAIN_SECONDS)
        if is_worker() and seconds:
            faulthandler.dump_traceback_later(_LAST_RESORT * seconds, exit=True, file=2)
        elif is_worker():
            faulthandler.cancel_dump_traceback_later()

    with ExitStack() as undo:
        if can_signal:
            undo.callback(signal.setitimer, signal.ITIMER_REAL, *signal.getitimer(signal.ITIMER_REAL))
            undo.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, _interrupt))
        undo.callback(allow, 0)
        try:
            yield allow
        except _Hung as hung:
            raise InputError(complaint) from hung


def _interrupt(*_: object) -> None:
    if not global_compiler_lock.is_locked():  # a first run compiles for long
        raise _Hung
