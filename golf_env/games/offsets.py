"""Names for the places in a run of features."""

from collections import namedtuple
from typing import Any


def offsets(names: str, after: tuple[int, ...] = ()) -> Any:
    """`offsets("cost blocks").blocks` is 1, and its `len` is 2. Kernels compile it to constants."""
    fields = names.split()
    return namedtuple("Offsets", fields)(*range(len(after), len(after) + len(fields)))
