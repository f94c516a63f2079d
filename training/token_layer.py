"""A first layer for tokens: what a linear layer makes of `layout.one_hot`, without multiplying the zeros."""

from typing import Any

import torch
from torch import Tensor, nn

from golf_env.arrays import Floats, Indices
from golf_env.compiled import kernel


@kernel
def _add_to_rows(weight: Floats, places: Indices, gradients: Floats) -> None:
    for sample in range(len(places)):
        gradient = gradients[sample]
        for place in places[sample]:
            row = weight[place]
            for unit in range(len(gradient)):
                row[unit] += gradient[unit]


class _SumOfRows(torch.autograd.Function):
    """torch's `embedding_bag`, with a gradient that is many times quicker on a processor."""

    @staticmethod
    def forward(context: Any, weight: Tensor, places: Tensor) -> Tensor:
        context.places, context.shape = places.contiguous().numpy(), weight.shape
        return nn.functional.embedding_bag(places, weight.detach(), mode="sum")

    @staticmethod
    def backward(context: Any, gradients: Tensor) -> tuple[Tensor, None]:
        out = torch.zeros(context.shape)
        _add_to_rows(out.numpy(), context.places, gradients.contiguous().numpy())
        return out, None


class TokenLayer(nn.Module):
    """`sizes` says how many values each token can have. Every value has a row, so no bias is needed."""

    offsets: Tensor

    def __init__(self, sizes: Indices, units: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.Linear(int(sizes.sum()), units).weight.detach().T.contiguous())
        self.register_buffer("offsets", torch.tensor(sizes.cumsum() - sizes), persistent=False)

    def forward(self, tokens: Tensor) -> Tensor:
        places = (tokens.long() + self.offsets).clamp(0, len(self.weight) - 1)  # the kernel checks no bounds
        if self.weight.is_cpu and self.weight.dtype == torch.float32 and not torch.compiler.is_compiling():
            return _SumOfRows.apply(self.weight, places)  # type: ignore[no-untyped-call]
        blank = self.weight.new_zeros(tokens.shape[0], len(self.weight))
        return blank.scatter(1, places, 1.0) @ self.weight
