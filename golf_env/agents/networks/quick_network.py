"""A ReLU network, worked out in compiled code that skips what a matrix library cannot.

Most hidden units are 0, and the moves of one position differ in few features, or in none. So a layer adds up
only the rows of its matrix whose inputs are not 0, and the first starts from what a like input has given.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numba.core import cgutils, types

from golf_env.compiled import inline, kernel, local, subroutine
from golf_env.compiled.bits import nth_bit
from golf_env.compiled.lanes import WIDTH, equal_bits, larger, multiply_add
from golf_env.compiled.llvm import compiler_extension, has_feature
from golf_env.compiled.transfers import load, store
from golf_env.plumbing.arrays import Floats, Indices

Layer = tuple[Floats, Floats]  # a matrix of (inputs, outputs), and a bias

_TILE = 4  # inputs worked on at once, so that a weight is fetched once for them all
_NO_CONTEXTS = np.empty((0, 0), np.float32)
_WORD, _ALL_LANES = 64, (1 << WIDTH) - 1
_START, _INPUTS, _OUTPUTS = range(3)  # of a layer. Its bias follows its matrix, and outputs fill whole lanes
_HELD = np.dtype([("sums", "f4", (6, _TILE * WIDTH))])  # LLVM keeps these in registers


class _Product(NamedTuple):
    """`sums = max(addends + inputs @ matrix, floor)` for a tile. The matrix is flat, of `size` by `width`."""

    matrix: Floats
    size: int
    width: int
    inputs: Floats
    addends: Floats  # flat
    starts: Indices  # of each item's addends
    floor: float
    sums: Floats


@compiler_extension
def _has_registers_to_spare(_: Any) -> Any:
    """AVX-512 holds 32 sets of lanes, and other processors 8."""
    return types.boolean(), lambda context, *_: cgutils.bool_t(has_feature(context, "avx512f"))


@inline
def _add_columns(product: _Product, used: Indices, first: int, span: int) -> int:
    """From column `first`, `span` sets of lanes at a time while they last. Returns the next column."""
    matrix, _, width, inputs, addends, starts, floor, sums = product
    held = local(_HELD).sums
    while first + span * WIDTH <= width:
        for part in range(span):
            for item in range(_TILE):
                store(
                    held[part], item * WIDTH, WIDTH, load(addends, starts[item] + first + part * WIDTH, WIDTH)
                )
        for word, bits in enumerate(used):
            while bits:
                row, bits = word * _WORD + nth_bit(bits, 0), bits & bits - 1
                for part in range(span):
                    weights = load(matrix, row * width + first + part * WIDTH, WIDTH)
                    for item in range(_TILE):
                        so_far, factor = load(held[part], item * WIDTH, WIDTH), inputs[item, np.uint64(row)]
                        store(held[part], item * WIDTH, WIDTH, multiply_add(weights, factor, so_far))
        for part in range(span):
            for item in range(_TILE):
                store(sums[item], first, WIDTH, larger(floor, load(held[part], item * WIDTH, WIDTH)))
            first += WIDTH
    return first


@subroutine
def _multiply(product: _Product, used: Indices) -> None:
    """`used` is room for a bit for each input, which is clear if the input is 0 in every item."""
    size, words, column = product.size, 0, 0
    for first in range(0, size, _WORD):
        bits = 0
        for at in range(first, min(first + _WORD, size), WIDTH):
            for item in range(_TILE):
                bits |= (equal_bits(load(product.inputs[item], at, size - at), 0) ^ _ALL_LANES) << at - first
        used[words], words = bits, words + 1
    if _has_registers_to_spare():  # each span is a constant, so that its loops are unrolled
        column = _add_columns(product, used[:words], column, 6)
        column = _add_columns(product, used[:words], column, 4)
        column = _add_columns(product, used[:words], column, 2)
    _add_columns(product, used[:words], column, 1)


@inline
def _copy(source: Floats, size: int, target: Floats) -> None:
    """It may write 0 up to the end of the last lanes."""
    for at in range(0, size, WIDTH):
        store(target, at, WIDTH, load(source, at, size - at))


@inline
def _are_equal(row: Floats, other: Floats) -> bool:
    """From the end, where rows differ most."""
    at = (len(row) - 1) // WIDTH * WIDTH
    while at >= 0 and equal_bits(load(row, at, len(row) - at), load(other, at, len(row) - at)) == _ALL_LANES:
        at -= WIDTH
    return at < 0


@inline
def _sort_out(
    rows: Floats, groups: Indices, firsts: Indices, distinct: Indices, bases: Indices, twins: Indices
) -> tuple[int, int]:
    """List the first row of each group, and the rows that repeat none before them in theirs. Count both.

    `bases` gives each distinct row its place in `firsts`, and `twins` each row its place in `distinct`.
    """
    leaders = count = start = 0
    for index in range(len(rows)):
        if index == 0 or groups[index] != groups[index - 1]:
            firsts[leaders], leaders, start = index, leaders + 1, count
        twin = start
        while twin < count and not _are_equal(rows[index], rows[distinct[twin]]):
            twin += 1
        distinct[count], bases[count], twins[index] = index, leaders - 1, twin
        count += twin == count
    return leaders, count


@inline
def _subtract(row: Floats, like: Floats, out: Floats) -> None:
    whole, rest = len(row) - len(row) % WIDTH, len(row) % WIDTH
    for at in range(0, whole, WIDTH):
        store(out, at, WIDTH, load(row, at, WIDTH) - load(like, at, WIDTH))
    store(out, whole, WIDTH, load(row, whole, rest) - load(like, whole, rest))


@inline
def _begin(
    weights: Floats,
    layers: Indices,
    contexts: Floats,
    rows: Floats,
    groups: Indices,
    firsts: Indices,
    out: Floats,
    tile: Floats,
    scratch: Indices,
) -> None:
    """The first layer, before its ReLU, for a tile of the `firsts`."""
    shared, size, width = contexts.shape[1], layers[0, _INPUTS], layers[0, _OUTPUTS]
    for item in range(_TILE):
        index, scratch[item] = firsts[min(item, len(firsts) - 1)], size * width
        if shared:
            _copy(contexts[groups[index]], shared, tile[item])
        _copy(rows[index], rows.shape[1], tile[item, shared:])
    _multiply(_Product(weights, size, width, tile, weights, scratch, -np.inf, out), scratch[_TILE:])


@inline
def _finish(
    weights: Floats, layers: Indices, begun: Floats, size: int, tiles: Floats, scratch: Indices
) -> None:
    """The outputs for a tile of rows, given as their differences from some that are `begun`."""
    for depth in range(len(layers)):
        count, width = layers[depth, _INPUTS], layers[depth, _OUTPUTS]
        matrix, inputs, sums = weights[layers[depth, _START] :], tiles[depth & 1], tiles[~depth & 1]
        if depth:
            addends, scratch[:_TILE] = matrix, count * width
        else:
            addends, matrix, count = begun, matrix[(count - size) * width :], size
        floor = 0.0 if depth < len(layers) - 1 else -np.inf
        _multiply(_Product(matrix, count, width, inputs, addends, scratch, floor, sums), scratch[_TILE:])


@kernel
def _run(
    weights: Floats,
    layers: Indices,
    contexts: Floats,
    rows: Floats,
    groups: Indices,
    out: Floats,
    lists: Indices,
    tiles: Floats,
    begun: Floats,
    scratch: Indices,
) -> None:
    """Fill `out` for the distinct rows. `lists` are those of `_sort_out`.

    Two `tiles` are a layer's inputs and sums. The other two, flat in `begun`, take turns to hold the first
    layer of the next groups. `scratch` is for a product's `starts` and then its `used`.
    """
    firsts, distinct, bases, twins = lists[0], lists[1], lists[2], lists[3]
    leaders, count = _sort_out(rows, groups, firsts, distinct, bases, twins)
    ready = 0
    for first in range(0, count, _TILE):
        last = min(first + _TILE, count) - 1
        if ready <= bases[last]:
            turn = tiles[2 + ready // _TILE % 2]
            _begin(weights, layers, contexts, rows, groups, firsts[ready:leaders], turn, tiles[0], scratch)
            ready += _TILE
        for item in range(_TILE):
            place = min(first + item, last)
            _subtract(rows[distinct[place]], rows[firsts[bases[place]]], tiles[0, item])
            scratch[item] = bases[place] % (2 * _TILE) * tiles.shape[2]
        _finish(weights, layers, begun, rows.shape[1], tiles, scratch)
        for item in range(last + 1 - first):
            for output in range(out.shape[1]):
                out[first + item, output] = tiles[len(layers) & 1, item, output]


def _aligned(*shape: int) -> Floats:
    """Starting on a cache line, since lanes that straddle two take twice as long to load."""
    room = np.empty(math.prod(shape) + WIDTH, np.float32)
    start = -room.__array_interface__["data"][0] // room.itemsize % WIDTH
    return room[start : start + len(room) - WIDTH].reshape(shape)


class QuickNetwork:
    """Gives what the layers do, up to rounding. An output depends on its own row and its group's first."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        widths = [len(layers[0][0]), *(len(bias) for _, bias in layers)]
        if [matrix.shape for matrix, _ in layers] != list(pairwise(widths)) or not all(widths):
            raise ValueError("These layers do not fit each other.")
        self._layers, self.outputs = list(layers), len(layers[-1][1])
        padded = [np.pad(np.vstack(layer), ((0, 0), (0, -len(layer[1]) % WIDTH))) for layer in layers]
        starts = np.cumsum([0, *(matrix.size for matrix in padded)])
        self._weights = np.concatenate([matrix.ravel() for matrix in padded], out=_aligned(starts[-1]))
        self._shapes = np.array(
            [(at, len(it) - 1, it.shape[1]) for at, it in zip(starts, padded, strict=False)]
        )
        self.inputs = widths[0]
        self._room = int(self._shapes[:, _INPUTS:].max()) // WIDTH * WIDTH + 2 * WIDTH

    def __reduce__(self) -> tuple[type, tuple[list[Layer]]]:
        return type(self), (self._layers,)  # a copy must be aligned too

    def __call__(self, rows: Floats, groups: Indices, contexts: Floats = _NO_CONTEXTS) -> Floats:
        """The outputs for each row, after the `contexts` of its group. Rows of a group are neighbours."""
        if contexts.shape[1] + rows.shape[1] != self.inputs or len(groups) != len(rows):
            raise ValueError("These inputs are not of the network's shape.")
        out, lists = np.empty((len(rows), self.outputs), np.float32), np.empty((4, len(rows)), np.int64)
        tiles, scratch = _aligned(4, _TILE, self._room), np.empty(self._room, np.int64)
        begun = tiles[2:].ravel()
        _run(self._weights, self._shapes, contexts, rows, groups, out, lists, tiles, begun, scratch)
        return out.take(lists[3], axis=0)
