"""The Muon optimiser, with which `td` learns more from each sample than with Adam.

torch.optim.Muon takes only matrices, and works in bfloat16, which is slow on most CPUs.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM, _ADAM_MEMORY, _SMALLEST_MATRIX = 0.9, 0.999, 16
_OF_MUON, _OF_ADAM = ("momentum",), ("exp_avg", "exp_avg_sq")
_ADAM_STEP = 0.2  # the typical size of Adam's update, so that one learning rate suits both


def _orthogonalise(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1, by the Newton-Schulz iteration of Jordan and others."""
    wide = matrix if matrix.shape[0] <= matrix.shape[1] else matrix.T
    wide = wide / (wide.norm() + 1e-12)
    for _ in range(5):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), wide, beta=3.4445)
    return (wide if wide.shape == matrix.shape else wide.T).to(matrix.dtype)


class Muon:
    """Moves hidden layers' weights along their orthogonalised momentum, and all else by Adam.

    It is used and saved as torch's optimisers are. Their base class takes seconds to import.
    """

    def __init__(self, parameters: Iterable[nn.Parameter], weight_decay: float = 0.0) -> None:
        self._weights = sorted(parameters, key=lambda weight: not _is_matrix(weight))
        self._weight_decay, self.param_groups = weight_decay, [{"lr": 1e-3}]
        self._state = {
            index: {"step": torch.zeros(())}
            | {name: torch.zeros_like(weight) for name in (_OF_MUON if _is_matrix(weight) else _OF_ADAM)}
            for index, weight in enumerate(self._weights)
        }

    def zero_grad(self) -> None:
        for weight in self._weights:
            weight.grad = None

    @torch.no_grad()
    def step(self) -> None:
        rate = self.param_groups[0]["lr"]
        for weight, state in zip(self._weights, self._state.values(), strict=True):
            if (gradient := weight.grad) is None:
                continue
            if _is_matrix(weight):
                momentum = state["momentum"].lerp_(gradient, 1 - _MOMENTUM)
                update = _orthogonalise(gradient.lerp(momentum, _MOMENTUM))
                weight.mul_(1 - rate * self._weight_decay)
                weight.sub_(update, alpha=rate * _ADAM_STEP * max(weight.shape) ** 0.5)
            else:
                steps = state["step"].add_(1).item()
                mean = state["exp_avg"].lerp_(gradient, 1 - _MOMENTUM)
                square = state["exp_avg_sq"].lerp_(gradient.square(), 1 - _ADAM_MEMORY)
                spread = (square / (1 - _ADAM_MEMORY**steps)).sqrt_().add_(1e-8)
                weight.addcdiv_(mean, spread, value=-rate / (1 - _MOMENTUM**steps))

    def state_dict(self) -> dict[str, Any]:
        return {"state": self._state}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """The first release saved nothing for a weight until its first step."""
        for index, saved in state["state"].items():
            for name, tensor in self._state[index].items():
                tensor.copy_(saved[name].reshape(tensor.shape))


def _is_matrix(weight: Tensor) -> bool:
    return weight.ndim == 2 and min(weight.shape) >= _SMALLEST_MATRIX
