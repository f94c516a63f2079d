"""What a run or a job ran on."""

import os
import platform
import re
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from golf_env import __version__

_PACKAGES = ("torch", "numpy", "numba", "onnx", "onnxruntime", "stable-baselines3", "sb3-contrib")


def describe_machine() -> dict[str, str]:
    processor = platform.processor() or platform.machine()
    with suppress(OSError):
        if named := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE):
            processor = named[1]
    machine = {"processor": processor, "cores": str(os.cpu_count()), "platform": platform.platform()}
    machine |= {"python": platform.python_version(), "golf-env": __version__}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            machine[package] = metadata.version(package)
    return machine
