"""A first layer for tokens: what a linear layer makes of `layout.one_hot`, without multiplying the zeros."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from golf_env.compiled import inline, kernel
from golf_env.compiled.lanes import WIDTH, lanes_of
from golf_env.compiled.transfers import load, store
from golf_env.plumbing.arrays import Bytes, Floats, Indices

_BLOCK = 2 * WIDTH  # units that a kernel works on at once


@inline
def _find_rows(tokens: Bytes, offsets: Indices, rows: Indices) -> None:
    """`offsets` ends with the number of rows, which no token may take a kernel beyond."""
    for index in range(len(rows)):
        rows[index] = min(offsets[index] + tokens[index], offsets[len(rows)] - 1)


@kernel
def _sum_rows(weight: Floats, tokens: Bytes, offsets: Indices, rows: Indices, out: Floats) -> None:
    units = out.shape[1]
    for sample in range(len(tokens)):
        _find_rows(tokens[sample], offsets, rows)
        for at in range(0, units, _BLOCK):
            first = second = lanes_of(0)
            for row in rows:
                place = row * units + at
                first, second = (
                    first + load(weight, place, WIDTH),
                    second + load(weight, place + WIDTH, WIDTH),
                )
            store(out[sample], at, WIDTH, first)
            store(out[sample], at + WIDTH, WIDTH, second)


@kernel
def _add_to_rows(weight: Floats, tokens: Bytes, offsets: Indices, rows: Indices, gradients: Floats) -> None:
    units = gradients.shape[1]
    for sample in range(len(tokens)):
        _find_rows(tokens[sample], offsets, rows)
        for at in range(0, units, _BLOCK):
            first, second = load(gradients[sample], at, WIDTH), load(gradients[sample], at + WIDTH, WIDTH)
            for row in rows:
                place = row * units + at
                store(weight, place, WIDTH, load(weight, place, WIDTH) + first)
                store(weight, place + WIDTH, WIDTH, load(weight, place + WIDTH, WIDTH) + second)


class _SumOfRows(torch.autograd.Function):
    """torch's `embedding_bag`, but several times quicker on a processor."""

    @staticmethod
    def forward(context: Any, weight: Tensor, tokens: Bytes, offsets: Indices) -> Tensor:
        rows = np.empty_like(offsets[1:])
        context.shape, context.places = weight.shape, (tokens, offsets, rows)
        out = torch.empty(len(tokens), weight.shape[1])
        _sum_rows(weight.detach().numpy().ravel(), tokens, offsets, rows, out.numpy())
        return out

    @staticmethod
    def backward(context: Any, gradients: Tensor) -> tuple[Tensor, None, None]:
        out, (tokens, offsets, rows) = torch.zeros(context.shape), context.places
        _add_to_rows(out.numpy().ravel(), tokens, offsets, rows, gradients.contiguous().numpy())
        return out, None, None


class TokenLayer(nn.Module):
    """`sizes` says how many values each token can have. Every value has a row, so no bias is needed."""

    offsets: Tensor

    def __init__(self, sizes: Indices, units: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.Linear(int(sizes.sum()), units).weight.detach().T.contiguous())
        self.register_buffer("offsets", torch.tensor(sizes.cumsum() - sizes), persistent=False)
        self._offsets = np.r_[0, sizes.cumsum()]

    def forward(self, tokens: Tensor) -> Tensor:
        weight = self.weight
        is_plain = weight.is_cpu and weight.dtype == torch.float32 and weight.shape[1] % _BLOCK == 0
        fits = tokens.dtype == torch.uint8 and tokens.shape[1:] == self.offsets.shape
        if is_plain and not torch.compiler.is_compiling() and fits:
            return _SumOfRows.apply(weight, tokens.contiguous().numpy(), self._offsets)  # type: ignore[no-untyped-call]
        places = (tokens.long() + self.offsets).clamp(0, len(weight) - 1)
        return weight.new_zeros(tokens.shape[0], len(weight)).scatter(1, places, 1.0) @ weight
