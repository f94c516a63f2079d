"""Random numbers as pure functions of a key, so that a game carries no generator."""

import numpy as np
from numpy.typing import NDArray

from golf_env.compiled import inline, kernel

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@inline
def _scramble(bits: np.uint64) -> np.uint64:
    """The SplitMix64 finaliser."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def stream(key: np.uint64, index: int) -> np.uint64:
    """The `index`-th random number that `key` stands for. It serves as a key in turn."""
    return _scramble(_scramble(key + _GOLDEN_RATIO) + np.uint64(index) * _GOLDEN_RATIO)


@inline
def below(bits: np.uint64, count: int) -> int:
    """A random number scaled to `range(count)`. The bias is under `count / 2**32`."""
    return np.int64(((bits >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32))  # type: ignore[return-value]


@inline
def shuffle(cards: NDArray[np.int8], key: np.uint64) -> None:
    for last in range(len(cards) - 1, 0, -1):
        one, other = np.uint64(last), np.uint64(below(stream(key, last), last + 1))
        cards[one], cards[other] = cards[other], cards[one]


@inline
def quick_shuffle(cards: NDArray[np.int8], key: np.uint64) -> None:
    """Two cards for each random number. Deals keep `shuffle`, since their order for a seed must stand."""
    for last in range(1 + len(cards) % 2, len(cards), 2):
        bits = stream(key, last)
        for place, half in ((last - 1, bits), (last, bits << np.uint64(32))):
            one, other = np.uint64(place), np.uint64(below(half, place + 1))
            cards[one], cards[other] = cards[other], cards[one]


@kernel
def _fill_seeds(key: np.uint64, first: int, seeds: NDArray[np.uint64]) -> None:
    for index in range(len(seeds)):
        seeds[index] = stream(key, first + index)


def spawn_seeds(seed: int, count: int, first: int = 0) -> NDArray[np.uint64]:
    """Game seeds number `first` onwards, of the endless list that `seed` stands for."""
    seeds = np.empty(count, np.uint64)
    _fill_seeds(np.uint64(seed), first, seeds)
    return seeds


def seed_within(family: int, seed: int) -> int:
    """What `seed` stands for in a family of seeds. Neighbours, and other families, are unrelated to it."""
    return int(spawn_seeds(int(spawn_seeds(family, 1, -3)[0]) ^ seed, 1)[0])


@inline
def next_seed(seed: np.uint64) -> np.uint64:
    """The seed of the game that follows this one in a batch. No hole has a negative number."""
    return stream(seed, -1)


@kernel
def _advance_seeds(seeds: NDArray[np.uint64]) -> None:
    for index in range(len(seeds)):
        seeds[index] = next_seed(seeds[index])


def next_seeds(seeds: NDArray[np.uint64]) -> NDArray[np.uint64]:
    following = np.array(seeds, np.uint64)
    _advance_seeds(following)
    return following
