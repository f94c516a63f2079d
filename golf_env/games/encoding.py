"""An observation is one flat float32 array with named slices."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

Array = TypeVar("Array", bound=Any)


class Layout:
    """The names and shapes of an observation's slices, in order."""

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


@dataclass(frozen=True)
class Encoding:
    """A way of observing a game, with the kernels that `kernels.observers` builds for it."""

    layout: Layout
    bound: float  # no feature is further than this from 0
    kernels: "Observers"


@dataclass(frozen=True)
class Observers:
    one: Callable[..., None]
    many: Callable[..., None]
    step: Callable[..., int]
