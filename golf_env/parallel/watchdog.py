"""Ending a job that hangs, on any back end."""

import faulthandler
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from numba.core import event

from golf_env.plumbing.errors import InputError
from golf_env.plumbing.threads import is_worker

_AGAIN_SECONDS = 2
_LAST_RESORT = 3  # times the limit


class _Hung(BaseException):
    """It passes whatever the job catches."""


class _Timers(event.Listener):  # type: ignore[misc]
    """A first run compiles for long, so they rest meanwhile, and then start afresh."""

    def __init__(self) -> None:
        self.can_signal = hasattr(signal, "SIGALRM") and threading.current_thread() is threading.main_thread()
        self._seconds, self._compiling = 0.0, 0

    def allow(self, seconds: float) -> None:
        self._seconds, limit = seconds, 0 if self._compiling else seconds
        if self.can_signal:
            signal.setitimer(signal.ITIMER_REAL, limit, _AGAIN_SECONDS)
        if is_worker() and limit:
            faulthandler.dump_traceback_later(_LAST_RESORT * limit, exit=True, file=2)
        elif is_worker():
            faulthandler.cancel_dump_traceback_later()

    def on_start(self, _: object) -> None:
        self._compiling += 1
        self.allow(self._seconds)

    def on_end(self, _: object) -> None:
        self._compiling -= 1
        self.allow(self._seconds)


@contextmanager
def watchdog(complaint: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that sets the seconds from now after which the block fails, or with 0 lifts them.

    A signal interrupts Python and its waits. Compiled code takes no notice, and Windows has no such signal,
    so a worker that still hangs prints where, and exits.
    """
    with ExitStack() as undo, event.install_listener("numba:compile", timers := _Timers()):
        if timers.can_signal:
            undo.callback(signal.setitimer, signal.ITIMER_REAL, *signal.getitimer(signal.ITIMER_REAL))
            undo.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, _interrupt))
        undo.callback(timers.allow, 0)
        try:
            yield timers.allow
        except _Hung as hung:
            raise InputError(complaint) from hung


def _interrupt(*_: object) -> None:
    raise _Hung
