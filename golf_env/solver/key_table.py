"""A hash table that numbers millions of keys in the order that they arrive."""

import numpy as np
from numpy.typing import NDArray

from golf_env.compiled import inline, kernel, prefetch
from golf_env.games.tree import Keys
from golf_env.plumbing.arrays import Indices

MISSING = -1
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_AHEAD = 12  # keys: nearly all the time goes in waiting for memory, so it is asked for early

Slots = NDArray[np.int32]  # (a power of two, 1): a key's number, or MISSING


@inline
def _home(slots: Slots, key: int) -> int:
    mixed = np.uint64(key) * _SPREAD
    mixed = (mixed ^ mixed >> np.uint64(32)) * _SPREAD
    return np.int64(mixed >> np.uint64(32)) & len(slots) - 1  # type: ignore[return-value]


@inline
def _slot(slots: Slots, held: Keys, keys: Keys, index: int) -> int:
    """Where `keys[index]` is, or else where it would go."""
    prefetch(slots, _home(slots, keys[min(index + 2 * _AHEAD, len(keys) - 1)]))
    prefetch(held, slots[_home(slots, keys[min(index + _AHEAD, len(keys) - 1)]), 0] + 0)
    slot = _home(slots, keys[index])
    while slots[slot, 0] != MISSING and held[slots[slot, 0], 0] != keys[index]:
        slot = slot + 1 & len(slots) - 1
    return slot


@kernel
def _add(slots: Slots, held: Keys, count: int, keys: Keys) -> int:
    for index in range(len(keys)):
        slot = _slot(slots, held, keys, index)
        if slots[slot, 0] == MISSING:
            slots[slot, 0], held[count, 0] = count, keys[index]
            count += 1
    return count


@kernel
def _find(slots: Slots, held: Keys, keys: Keys, numbers: Indices) -> None:
    for index in range(len(keys)):
        numbers[index] = slots[_slot(slots, held, keys, index), 0]


class KeyTable:
    def __init__(self, keys: Keys) -> None:
        self._build(keys, len(keys))

    def _build(self, keys: Keys, room: int) -> None:
        size = 1 << (room * 3 // 2 + 1).bit_length()
        self._slots = np.full((size, 1), MISSING, np.int32)
        self._held = np.empty((size * 2 // 3, 1), np.int64)
        self._count = _add(self._slots, self._held, 0, keys)

    def __len__(self) -> int:
        return self._count

    @property
    def keys(self) -> Keys:
        return self._held[: self._count, 0]

    def add(self, keys: Keys) -> None:
        if self._count + len(keys) > len(self._held):
            self._build(self.keys, self._count + len(keys))
        self._count = _add(self._slots, self._held, self._count, keys)

    def find(self, keys: Keys) -> Indices:
        """Each key's place in `keys`, or `MISSING`."""
        numbers = np.empty(len(keys), np.int64)
        _find(self._slots, self._held, keys, numbers)
        return numbers
