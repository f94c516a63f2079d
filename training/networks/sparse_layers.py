"""Small layers that each follow a ReLU. Most inputs and gradients are then 0, and these kernels skip them."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from golf_env.compiled import inline, kernel, local
from golf_env.compiled.bits import nth_bit
from golf_env.compiled.lanes import WIDTH, Lanes, equal, equal_bits, lanes_of, larger, multiply_add
from golf_env.compiled.transfers import load, store
from golf_env.plumbing.arrays import Floats, Indices

_WORD, _ALL_LANES = 64, (1 << WIDTH) - 1
_SPAN = 4 * WIDTH  # units that a kernel works on at once
_HELD = np.dtype([("lanes", "f4", _SPAN)])  # LLVM keeps these in registers
_MOST_WEIGHTS = 2**14  # in a layer. More would not stay in the nearest cache


@inline
def _list_used(values: Floats, floor: float, used: Indices) -> int:
    """The places of those that are not 0 once raised to `floor`, and how many there are."""
    count = 0
    for first in range(0, len(values), _WORD):
        bits = 0
        for at in range(first, min(first + _WORD, len(values)), WIDTH):
            zeros = equal_bits(larger(floor, load(values, at, len(values) - at)), 0)
            bits |= (zeros ^ _ALL_LANES) << at - first
        while bits:
            used[np.uint64(count)] = first + nth_bit(bits, 0)
            count, bits = count + 1, bits & bits - 1
    return count


@inline
def _add(sums: Floats, at: int, lanes: Lanes, times: float) -> None:
    store(sums, at, WIDTH, multiply_add(lanes, times, load(sums, at, WIDTH)))


@kernel
def _forward(
    weight: Floats, bias: Floats, inputs: Floats, used: Indices, turned: Floats, out: Floats
) -> None:
    """`out = relu(inputs) @ weight.T + bias`. `turned` is room for `weight.T`, in rows of whole spans."""
    (units, size), sums = weight.shape, local(_HELD).lanes
    for row in range(size):
        for unit in range(turned.shape[1]):
            turned[row, unit] = weight[unit, row] if unit < units else 0
    for sample in range(len(inputs)):
        count = _list_used(inputs[sample], 0.0, used)
        for first in range(0, units, _SPAN):
            for at in range(0, _SPAN, WIDTH):
                store(sums, at, WIDTH, load(bias, first + at, units - first - at))
            for row in used[:count]:
                amount, start = inputs[sample, np.uint64(row)], row * turned.shape[1] + first
                for at in range(0, _SPAN, WIDTH):
                    _add(sums, at, load(turned, start + at, WIDTH), amount)
            for at in range(0, _SPAN, WIDTH):
                if first + at < units:
                    store(out[sample], first + at, units - first - at, load(sums, at, WIDTH))


@kernel
def _backward(
    weight: Floats,
    inputs: Floats,
    used: Indices,
    of_out: Floats,
    of_weight: Floats,
    of_bias: Floats,
    of_inputs: Floats,
) -> None:
    """The other gradients, from that `of_out`."""
    size, seen, sums = weight.shape[1], local(_HELD).lanes, local(_HELD).lanes
    of_weight[:], of_bias[:] = 0, 0
    for sample in range(len(inputs)):
        count = _list_used(of_out[sample], -np.inf, used)
        for unit in used[:count]:
            of_bias[np.uint64(unit)] += of_out[sample, np.uint64(unit)]
        for first in range(0, size, _SPAN):
            for at in range(0, _SPAN, WIDTH):
                store(seen, at, WIDTH, larger(0, load(inputs[sample], first + at, WIDTH)))
                store(sums, at, WIDTH, lanes_of(0))
            for unit in used[:count]:
                slope, start = of_out[sample, np.uint64(unit)], unit * size + first
                for at in range(0, _SPAN, WIDTH):
                    _add(sums, at, load(weight, start + at, WIDTH), slope)
                    _add(of_weight, start + at, load(seen, at, WIDTH), slope)
            for at in range(0, _SPAN, WIDTH):
                is_active = 1 - equal(load(seen, at, WIDTH), 0)
                store(of_inputs[sample], first + at, WIDTH, load(sums, at, WIDTH) * is_active)


class _Layers(torch.autograd.Function):
    """The arrays are made by torch, so that they start on a cache line."""

    @staticmethod
    def forward(context: Any, features: Tensor, *parameters: Tensor) -> Tensor:
        arrays, context.layers = [each.numpy() for each in parameters], []
        for weight, bias in zip(arrays[::2], arrays[1::2], strict=True):
            (units, size), inputs = weight.shape, features.contiguous().numpy()
            turned, features = torch.empty(size, units + -units % _SPAN), torch.empty(len(inputs), units)
            used = np.empty(max(units, size), np.int64)
            _forward(weight, bias, inputs, used, turned.numpy(), features.numpy())
            context.layers.append((weight, inputs, used))
        return features

    @staticmethod
    def backward(context: Any, gradients: Tensor) -> tuple[Tensor, ...]:
        of_parameters: list[Tensor] = []
        for weight, inputs, used in reversed(context.layers):
            found = [torch.empty(shape) for shape in (weight.shape, len(weight), inputs.shape)]
            _backward(weight, inputs, used, gradients.contiguous().numpy(), *map(Tensor.numpy, found))
            of_parameters[:0], gradients = found[:2], found[2]
        return gradients, *of_parameters


def after_relu(layers: nn.Sequential, features: Tensor) -> Tensor:
    """`layers(features.relu())` for an `mlp`, but quicker for a small one on a processor."""
    parameters: list[Any] = [each for layer in list(layers)[::2] for each in (layer.weight, layer.bias)]
    is_plain = features.is_cpu and features.dtype == torch.float32 and not torch.compiler.is_compiling()
    if is_plain and all(it.shape[1] % _SPAN == 0 and it.numel() <= _MOST_WEIGHTS for it in parameters[::2]):
        return _Layers.apply(features, *parameters)  # type: ignore[no-untyped-call]
    return layers(features.relu())
