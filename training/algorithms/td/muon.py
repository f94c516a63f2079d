"""The Muon optimiser, with which `td` learns more from each sample than with Adam.

torch.optim.Muon takes only matrices, and works in bfloat16, which is slow on most CPUs.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM, _SMALLEST_MATRIX = 0.9, 16
_ADAM_STEP = 0.2  # the typical size of Adam's update, so that one learning rate suits both


def _orthogonalise(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1, by the Newton-Schulz iteration of Jordan and others."""
    wide = matrix if matrix.shape[0] <= matrix.shape[1] else matrix.T
    wide = wide / (wide.norm() + 1e-12)
    for _ in range(5):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), wide, beta=3.4445)
    return (wide if wide.shape == matrix.shape else wide.T).to(matrix.dtype)


class Muon(torch.optim.AdamW):
    """Moves hidden layers' weights along their orthogonalised momentum, and all else by Adam."""

    def __init__(self, parameters: Iterable[nn.Parameter], weight_decay: float = 0.0) -> None:
        matrices: list[Tensor] = []
        others: list[Tensor] = []
        for parameter in parameters:
            is_matrix = parameter.ndim == 2 and min(parameter.shape) >= _SMALLEST_MATRIX
            (matrices if is_matrix else others).append(parameter)
        groups = [{"params": matrices, "weight_decay": weight_decay}, {"params": others, "weight_decay": 0.0}]
        super().__init__(groups, fused=True)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        group = self.param_groups[0]
        for matrix in group["params"]:
            if matrix.grad is not None:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                self.state[matrix].setdefault("step", torch.zeros(()))  # Adam expects one when it loads
                update = _orthogonalise(
                    matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
                )
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(update, alpha=group["lr"] * _ADAM_STEP * max(matrix.shape) ** 0.5)
                matrix.grad = None  # so that Adam passes it by
        return super().step()
