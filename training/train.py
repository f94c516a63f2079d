"""The training loop."""

import time
from collections.abc import Callable

import torch

from golf_training.learner import Learner


def train(
    learner: Learner, seconds: float | None, steps: int | None, report: Callable[[float], None]
) -> None:
    """Train for a time or a number of steps. The clock starts after the first update, which compiles."""
    torch.set_num_threads(1)
    torch.set_float32_matmul_precision("medium")
    learner.update(0.0)
    start = time.monotonic()
    while (progress := learner.steps / steps if steps else (time.monotonic() - start) / (seconds or 1)) < 1:
        learner.update(progress)
        report(progress)
    torch.set_float32_matmul_precision("highest")
