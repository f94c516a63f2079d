"""What training changes in its process, and puts back afterwards: signals, and what it counts as its time."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import torch
from numba.core import event

from golf_env import InputError
from golf_env.errors import brief


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Note a Ctrl-C or SIGTERM in the list, for the run to act on between updates."""
    caught: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.getsignal(number) or signal.SIG_DFL for number in numbers}

    def note(number: int, _: object) -> None:
        caught.append(number)
        # `timeout` and some schedulers send SIGTERM twice, so only Ctrl-C can insist.
        if caught.count(signal.SIGINT) > 1:
            raise KeyboardInterrupt

    for number in numbers:
        signal.signal(number, note)
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def stopwatch(charge: Callable[[float], None]) -> Iterator[None]:
    """Call `charge` with the seconds spent inside, less those in which kernels were compiled or loaded."""
    compiling: list[float] = []
    start = time.perf_counter()
    with event.install_timer("numba:compiler_lock", compiling.append):
        yield
    charge(time.perf_counter() - start - sum(compiling))


def find_device(name: str) -> str:
    """`cpu`, a GPU as torch names it, or `auto` for a GPU if there is one."""
    wanted, gpu = name.strip().lower(), torch.accelerator.current_accelerator(check_available=True)
    if wanted in ("cpu", "auto"):
        return str(gpu) if gpu and wanted == "auto" else "cpu"
    with suppress(RuntimeError):
        device = torch.device(wanted)
        if gpu and device.type == gpu.type and (device.index or 0) < torch.accelerator.device_count():
            return wanted
    advice = f"Choose cpu, auto or {gpu.type}." if gpu else "Torch finds no GPU here, so choose cpu or auto."
    raise InputError(f"There is no device {brief(name)}. {advice}")
