"""A ReLU network, worked out in compiled code that skips what a matrix library cannot.

Most hidden units are 0, and the moves of one position differ in few features. So a layer adds up only the
rows of its matrix whose inputs are not 0, and the first starts from what a like input has already given.
"""

from collections.abc import Sequence

import numpy as np

from golf_env.arrays import Floats, Indices
from golf_env.compiled import inline, kernel, subroutine
from golf_env.compiled.bits import nth_bit
from golf_env.compiled.lanes import WIDTH, equal_bits, larger, multiply_add
from golf_env.compiled.transfers import load, store

Layer = tuple[Floats, Floats]  # a matrix of (inputs, outputs), and a bias

BLOCK = 2 * WIDTH  # outputs are padded to a multiple of this
_WORD = 64
_START, _INPUTS, _OUTPUTS = range(3)  # of a layer. Its bias follows its matrix
_LINEAR, _RELU = np.float32(-np.inf), np.float32(0)


@inline
def add_rows(
    matrix: Floats, width: int, rows: Indices, amounts: Floats, start: Floats, floor: float, out: Floats
) -> None:
    """`out = max(start + sum(amounts[row] * matrix[row] for row in rows), floor)`. The matrix is flat."""
    at = 0
    while at + 2 * BLOCK <= width:  # four sums at once keep the processor busy
        a, b = load(start, at, WIDTH), load(start, at + WIDTH, WIDTH)
        c, d = load(start, at + 2 * WIDTH, WIDTH), load(start, at + 3 * WIDTH, WIDTH)
        for row in rows:
            place, amount = row * width + at, amounts[np.uint64(row)]
            a = multiply_add(load(matrix, place, WIDTH), amount, a)
            b = multiply_add(load(matrix, place + WIDTH, WIDTH), amount, b)
            c = multiply_add(load(matrix, place + 2 * WIDTH, WIDTH), amount, c)
            d = multiply_add(load(matrix, place + 3 * WIDTH, WIDTH), amount, d)
        for sums in (a, b, c, d):
            store(out, at, WIDTH, larger(floor, sums))
            at += WIDTH
    if at < width:
        a, b = load(start, at, WIDTH), load(start, at + WIDTH, WIDTH)
        for row in rows:
            place, amount = row * width + at, amounts[np.uint64(row)]
            a = multiply_add(load(matrix, place, WIDTH), amount, a)
            b = multiply_add(load(matrix, place + WIDTH, WIDTH), amount, b)
        store(out, at, WIDTH, larger(floor, a))
        store(out, at + WIDTH, WIDTH, larger(floor, b))


@subroutine
def _apply(
    matrix: Floats, width: int, inputs: Floats, start: Floats, floor: float, out: Floats, places: Indices
) -> None:
    count = 0
    for first in range(0, len(inputs), _WORD):
        used = 0
        for at in range(first, min(first + _WORD, len(inputs)), WIDTH):
            used |= (equal_bits(load(inputs, at, len(inputs) - at), 0) ^ 0xFFFF) << at - first
        while used:
            places[np.uint64(count)] = first + nth_bit(used, 0)
            count, used = count + 1, used & used - 1
    add_rows(matrix, width, places[:count], inputs, start, floor, out)


@kernel
def _run(
    weights: Floats,
    layers: Indices,
    contexts: Floats,
    rows: Floats,
    groups: Indices,
    out: Floats,
    scratch: Floats,
    places: Indices,
) -> None:
    shared, size, width = contexts.shape[1], rows.shape[1], layers[0, _OUTPUTS]
    of_rows, base, first = weights[shared * width :], scratch[2], 0
    for index in range(len(rows)):
        if index == 0 or groups[index] != groups[first]:
            first = index
            _apply(weights, width, contexts[groups[index]], of_rows[size * width :], _LINEAR, base, places)
            _apply(of_rows, width, rows[index], base, _LINEAR, base, places)
        for at in range(0, size, WIDTH):
            change = load(rows[index], at, size - at) - load(rows[first], at, size - at)
            store(scratch[0], at, WIDTH, change)
        for depth in range(len(layers)):
            matrix, inputs, outputs = of_rows, size, layers[depth, _OUTPUTS]
            start = base
            if depth:
                matrix, inputs = weights[layers[depth, _START] :], layers[depth, _INPUTS]
                start = matrix[inputs * outputs :]
            floor = _RELU if depth + 1 < len(layers) else _LINEAR
            _apply(matrix, outputs, scratch[depth & 1, :inputs], start, floor, scratch[~depth & 1], places)
        for output in range(out.shape[1]):
            out[index, output] = scratch[len(layers) & 1, output]


def aligned(size: int) -> Floats:
    """Zeros that start on a cache line. Lanes that straddle two take twice as long to load."""
    room = np.zeros(size + WIDTH, np.float32)
    return room[-room.ctypes.data // room.itemsize % WIDTH :][:size]


class QuickNetwork:
    """Gives what the layers do, up to rounding. An output depends on its own row and its group's first."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self._layers, self.outputs = list(layers), len(layers[-1][1])
        padded = [np.pad(np.vstack(layer), ((0, 0), (0, -len(layer[1]) % BLOCK))) for layer in layers]
        starts = np.cumsum([0, *(matrix.size for matrix in padded)])
        self._weights = np.concatenate([matrix.ravel() for matrix in padded], out=aligned(starts[-1]))
        self._shapes = np.array(
            [(at, len(it) - 1, it.shape[1]) for at, it in zip(starts, padded, strict=False)]
        )
        self._widest = int(self._shapes[:, _INPUTS:].max()) + WIDTH

    def __reduce__(self) -> tuple[type, tuple[list[Layer]]]:
        return type(self), (self._layers,)  # a copy must be aligned too

    def __call__(self, rows: Floats, groups: Indices, contexts: Floats | None = None) -> Floats:
        """The outputs for each row, after the `contexts` of its group. Rows of a group are neighbours."""
        if contexts is None:
            contexts = np.empty((int(groups.max(initial=0)) + 1, 0), np.float32)
        if contexts.shape[1] + rows.shape[1] != self._shapes[0, _INPUTS] or len(groups) != len(rows):
            raise ValueError("These inputs are not of the network's shape.")
        out = np.empty((len(rows), self.outputs), np.float32)
        scratch, places = np.empty((3, self._widest), np.float32), np.empty(self._widest, np.int64)
        _run(self._weights, self._shapes, contexts, rows, groups, out, scratch, places)
        return out
