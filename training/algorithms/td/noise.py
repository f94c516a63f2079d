"""Weighing each of `td`'s targets by how far it can be trusted.

A few positions, such as a gamble on going out, have far noisier targets than the rest, and would drown them.
A weight that depends on the inputs alone leaves the best prediction at the mean, as clipping would not.
"""

import torch
from torch import Tensor, nn

from golf_env.agents.networks.quick import POINTS_PER_UNIT

_HIDDEN = 32
_LONGEST_USUAL = 20  # of the inputs, as a vector. A longer one moves the network further
_LEAST_NOISE = 0.2  # in points, or what is exact already would take all the weight


class Noise(nn.Module):
    """Learns the usual size of the error for some inputs, which come in parts of these `widths`."""

    def __init__(self, *widths: int) -> None:
        super().__init__()
        self.parts = nn.ModuleList(nn.Linear(width, _HIDDEN, bias=False) for width in widths)
        self.log_size = nn.Linear(_HIDDEN, 1)

    def forward(self, errors: Tensor, units: Tensor, *inputs: Tensor) -> Tensor:
        """The mean squared error, each over its usual size, plus the loss from which that size is learnt."""
        hidden = sum(part(each) for part, each in zip(self.parts, inputs, strict=True)) / units[:, None]
        log_sizes = self.log_size(hidden.relu())[:, 0].float()
        sizes = errors.detach().abs() * POINTS_PER_UNIT + _LEAST_NOISE
        misjudged = (log_sizes + sizes / log_sizes.exp()) / len(errors)
        lengths = sum(torch.linalg.vector_norm(each, dim=1).square() for each in inputs) / units.square()
        weights = torch.softmax(-log_sizes.detach() - lengths.clamp(min=_LONGEST_USUAL**2).log(), 0)
        return (weights * errors.square() + misjudged).sum()
