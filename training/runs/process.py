"""What training asks of its process: signals that wait for an update to end, and a device."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import torch

from golf_env import InputError
from golf_env.plumbing.errors import brief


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
