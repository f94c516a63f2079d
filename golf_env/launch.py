"""Imported first, so that Ctrl-C ends the `golf` program quietly while the rest is still being imported."""

import os
import signal
import sys

_program = os.path.basename("".join(sys.orig_argv[1:2]))  # noqa: PTH119
_is_golf = _program in ("golf", "golf.exe") or sys.orig_argv[1:3] == ["-m", "golf_env"]
_is_held = _is_golf and signal.getsignal(signal.SIGINT) is signal.default_int_handler

if _is_held:
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def raise_on_interrupt() -> None:
    """From here on there may be work to save."""
    if _is_held:
        signal.signal(signal.SIGINT, signal.default_int_handler)
