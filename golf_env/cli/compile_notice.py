"""Saying why the first command after installing is slow."""

import sys
from typing import Any

from numba.core import event

NOTICE = (
    "Compiling the games for this machine. This takes some seconds, and the result is kept for next time."
)


class CompileNotice(event.Listener):  # type: ignore[misc]
    """Speaks once, and only to a terminal. Numba does not count loading from the cache as compiling."""

    spoken = False

    def on_start(self, _: Any) -> None:
        if not self.spoken and sys.stderr.isatty():
            print(NOTICE, file=sys.stderr, flush=True)
        self.spoken = True

    def on_end(self, _: Any) -> None:
        pass
