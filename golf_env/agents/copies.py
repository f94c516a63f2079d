"""Copying a user's agent so that the copies do not repeat each other's draws."""

import copy
import random
import sys
from typing import Any, TypeVar

import numpy as np

Player = TypeVar("Player")


def copy_with_own_draws(player: Player, seeds: np.random.Generator) -> Player:
    """A deep copy, with a seed from `seeds` for each generator of Python, NumPy or torch that it holds."""
    copied: dict[int, Any] = {}
    twin = copy.deepcopy(player, copied)
    torch = sys.modules.get("torch")  # if it was never imported, nothing holds a generator of its
    for part in copied.values():
        if isinstance(part, random.Random | np.random.RandomState):
            part.seed(int(seeds.integers(2**32)))
        elif isinstance(part, np.random.Generator):
            bits: Any = part.bit_generator  # its `state` alone would leave `spawn` as it was
            bits.__setstate__(type(bits)(seeds.integers(2**63)).__getstate__())
        elif torch and isinstance(part, torch.Generator):
            part.manual_seed(int(seeds.integers(2**63)))
    return twin
