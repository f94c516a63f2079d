"""Saving whatever a learner keeps, and putting it back in place, since views and optimisers may hold it."""

from typing import Any

import numpy as np
import torch

from golf_env import InputError


def state_of(value: Any, name: str, from_setup: bool) -> Any:
    """Nested tensors, arrays and plain values. Anything more comes back only into what `setup` builds."""
    is_object = (
        hasattr(value, "state_dict") or hasattr(value, "_fields") or getattr(value, "requires_grad", False)
    )
    if is_object and not from_setup:
        raise InputError(f"{name} could not be restored. Make it in `setup`, or name it in `scratch`.")
    if hasattr(value, "state_dict"):
        return value.state_dict()
    if isinstance(value, dict):
        return {key: state_of(item, name, from_setup) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [state_of(item, name, from_setup) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return value


def restored(current: Any, saved: Any) -> Any:
    """`current` with the saved state, or where that cannot hold it, a new value."""
    if hasattr(current, "load_state_dict"):
        current.load_state_dict(saved)
    elif isinstance(current, torch.Tensor) and _is_like(current, saved):
        current.detach().copy_(saved)
    elif isinstance(current, np.ndarray) and _is_like(current, saved):
        current[...] = saved
    elif isinstance(current, dict) and isinstance(saved, dict):
        items = {key: restored(current.get(key), item) for key, item in saved.items()}
        current.clear()
        current.update(items)
    elif isinstance(current, list | tuple) and isinstance(saved, list | tuple) and len(current) == len(saved):
        return getattr(current, "_make", type(current))(map(restored, current, saved))
    else:
        return saved
    return current


def _is_like(current: Any, saved: Any) -> bool:
    return (current.shape, current.dtype) == (getattr(saved, "shape", None), getattr(saved, "dtype", None))
