"""An observation is one flat array with named slices: of float32 features, or of uint8 tokens."""

import math
from collections import namedtuple
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from golf_env.compiled import inline
from golf_env.plumbing.arrays import Bytes, Floats, Indices
from golf_env.plumbing.errors import InputError

Array = TypeVar("Array", bound=Any)


class Layout:
    """The names and shapes of an observation's slices, in order."""

    dtype: type[np.generic] = np.float32
    sizes: Indices | None = None  # for tokens, how many values each can have

    def __init__(self, **shapes: tuple[int, ...]) -> None:
        self.shapes = shapes
        self.slices: dict[str, slice] = {}
        self.size = 0
        for name, shape in shapes.items():
            self.slices[name] = slice(self.size, self.size + math.prod(shape))
            self.size += math.prod(shape)

    def split(self, observation: Array) -> dict[str, Array]:
        """Each slice of an observation, or of a batch of them, in its own shape."""
        batch = observation.shape[:-1]
        return {
            name: observation[..., where].reshape(*batch, *self.shapes[name])
            for name, where in self.slices.items()
        }

    @property
    def width(self) -> int:
        """The length of an observation after `one_hot`."""
        return self.size if self.sizes is None else int(self.sizes.sum())

    def one_hot(self, observation: ArrayLike) -> Floats:
        """An observation, or a batch, for a plain MLP: each token one-hot, and features as they are."""
        given = np.asarray(observation)
        if given.shape[-1:] != (self.size,):
            raise InputError(f"Expected observations of length {self.size}, not of shape {given.shape}.")
        if self.sizes is None:
            return given.astype(np.float32)
        if ((given < 0) | (given >= self.sizes)).any() or (given.dtype.kind == "f" and (given % 1).any()):
            raise InputError("These are not tokens of this layout: one lies outside its range.")
        hot = np.zeros((*given.shape[:-1], self.width), np.float32)
        np.put_along_axis(hot, given.astype(np.int64) + (self.sizes.cumsum() - self.sizes), 1, axis=-1)
        return hot

    def __repr__(self) -> str:
        slices = ", ".join(f"{name}={shape}" for name, shape in self.shapes.items())
        return f"<layout of {self.size} {'features' if self.sizes is None else 'tokens'}: {slices}>"


class Tokens(Layout):
    """Each slice is given as its shape, and then the number of values that its tokens can have."""

    dtype = np.uint8

    def __init__(self, **slices: tuple[int, ...]) -> None:
        super().__init__(**{name: given[:-1] for name, given in slices.items()})
        self.sizes = np.concatenate([np.full(given[:-1], given[-1]).ravel() for given in slices.values()])


@dataclass(frozen=True)
class Encoding:
    """A way of observing a game, with the kernels that `kernels.observers` builds for it."""

    layout: Layout
    bound: float  # no number is further than this from 0
    kernels: "Observers"
    parts: "PartWriters | None" = None

    def blank(self, *batch: int) -> NDArray[Any]:
        """Room for one observation, or for a batch of this shape."""
        return np.empty((*batch, self.layout.size), self.layout.dtype)


@dataclass(frozen=True)
class Observers:
    one: Callable[..., None]
    many: Callable[..., None]
    step: Callable[..., None]


@dataclass(frozen=True)
class PartWriters:
    """For an encoding whose slices are `context`, `now` and `moves`: kernels that leave out the rest."""

    moves: Callable[..., int]  # fills a `MoveRows`, and returns the number of rows
    now: Callable[..., None]  # `context` and `now`, which are all that a value needs
    detour: int  # the action that opens the way to those that have a row but are not yet legal


class MoveRows(NamedTuple):
    """The `context` of some positions, and the rows of their `moves` that are in use, end to end."""

    contexts: Floats
    rows: Floats
    owners: Indices  # of each row, its position
    actions: Indices


def offsets(names: str, after: tuple[int, ...] = ()) -> Any:
    """`offsets("cost blocks").blocks` is 1, and its `len` is 2. Kernels compile it to constants."""
    fields = names.split()
    return namedtuple("Offsets", fields)(*range(len(after), len(after) + len(fields)))


@inline
def put(out: Floats, index: int, value: Any) -> None:
    """An unsigned index spares the check for a negative one, which doubles the cost of a store."""
    out[np.uint64(index)] = np.float32(value)


@inline
def put_token(out: Bytes, index: int, token: Any) -> int:
    """As `put`, and returns the next index."""
    out[np.uint64(index)] = token
    return index + 1
