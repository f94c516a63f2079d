"""Keeping the instances of a user's agent from repeating each other's draws."""

import copy
import itertools
import random
import sys
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

Player = TypeVar("Player")
_DEEPEST, _WIDEST = 4, 64  # of the attributes that are searched, since a table may hold millions


def copy_with_own_draws(player: Player, seeds: np.random.Generator) -> Player:
    """A deep copy, with a seed from `seeds` for each generator of Python, NumPy or torch that it holds."""
    copied: dict[int, Any] = {}
    twin = copy.deepcopy(player, copied)
    _reseed(copied.values(), seeds)
    return twin


def with_own_draws(player: Player, seeds: np.random.Generator) -> Player:
    """The same for an instance that is new already, and that may be beyond copying."""
    _reseed(parts_of(player), seeds)
    return player


def parts_of(whole: Any, depth: int = _DEEPEST) -> Iterator[Any]:
    """An object, and what it holds."""
    yield whole
    held = whole if isinstance(whole, dict | list | tuple) else getattr(whole, "__dict__", ())
    if depth and not isinstance(whole, type | ModuleType):
        for part in itertools.islice(held.values() if isinstance(held, dict) else held, _WIDEST):
            yield from parts_of(part, depth - 1)


def _reseed(parts: Iterable[Any], seeds: np.random.Generator) -> None:
    torch = sys.modules.get("torch")  # if it was never imported, nothing holds a generator of its
    for part in parts:
        if isinstance(part, random.Random | np.random.RandomState):
            part.seed(int(seeds.integers(2**32)))
        elif isinstance(part, np.random.Generator):
            bits: Any = part.bit_generator  # its `state` alone would leave `spawn` as it was
            bits.__setstate__(type(bits)(seeds.integers(2**63)).__getstate__())
        elif torch and isinstance(part, torch.Generator):
            part.manual_seed(int(seeds.integers(2**63)))
