"""How torch computes: its precision and its threads."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from llvmlite.binding import get_host_cpu_features

_HAS_BFLOAT16 = bool(get_host_cpu_features().get("avx512bf16"))


def half_precision(device: torch.device, wanted: bool = True) -> torch.autocast:
    """bfloat16 products on a processor that has them, where they take half the time."""
    return torch.autocast("cpu", torch.bfloat16, wanted and _HAS_BFLOAT16 and device.type == "cpu")


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def matmul_precision(precision: str) -> Iterator[None]:
    """Torch has an overall setting and one for each back end, and will not tell the first if they clash."""
    backends: tuple[Any, ...] = (torch.backends.cuda.matmul, torch.backends.mkldnn.matmul)  # type: ignore[attr-defined]
    before = [backend.fp32_precision for backend in backends]
    for backend in backends:
        backend.fp32_precision = "ieee"
    overall = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision(precision)
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(overall)
        for backend, setting in zip(backends, before, strict=True):
            backend.fp32_precision = "none"  # it then follows torch's general setting, as it may have done
            if backend.fp32_precision != setting:
                backend.fp32_precision = setting
