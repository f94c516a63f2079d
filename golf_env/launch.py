"""Imported first, for the `golf` program: importing the rest is quicker, and Ctrl-C ends it quietly."""

import atexit
import gc
import os
import signal
import sys

_program = os.path.basename("".join(sys.orig_argv[1:2]))  # noqa: PTH119
_is_golf = _program in ("golf", "golf.exe") or sys.orig_argv[1:3] == ["-m", "golf_env"]
_is_held = _is_golf and signal.getsignal(signal.SIGINT) is signal.default_int_handler

if _is_held:
    signal.signal(signal.SIGINT, signal.SIG_DFL)

if _is_golf:  # the process is ours, and importing spends up to a quarter of its time collecting
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def raise_on_interrupt() -> None:
    """From here on there may be work to save."""
    if _is_held:
        signal.signal(signal.SIGINT, signal.default_int_handler)
