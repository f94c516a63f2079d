"""The precision of torch's float32 matrix products, which is a setting of the whole process."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch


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
