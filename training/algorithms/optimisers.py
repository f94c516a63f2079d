"""Optimisers for small networks, on which torch's own spend most of a step in Python."""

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


class _Optimiser:
    """It is used and saved as torch's optimisers are. Their base class takes seconds to import."""

    def __init__(self, averages: dict[nn.Parameter, tuple[str, ...]]) -> None:
        """The weights, each with the names of the running averages that it needs."""
        self._weights, self.param_groups = list(averages), [{"lr": 1e-3}]
        self._state = {
            index: {"step": weight.new_zeros(())} | {name: torch.zeros_like(weight) for name in names}
            for index, (weight, names) in enumerate(averages.items())
        }

    def zero_grad(self) -> None:
        for weight in self._weights:
            weight.grad = None

    def state_dict(self) -> dict[str, Any]:
        return {"state": self._state}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """torch's save nothing for a weight until its first step."""
        for index, saved in state["state"].items():
            for name, tensor in self._state[index].items():
                tensor.copy_(saved[name].reshape(tensor.shape))


class ClippedAdam(_Optimiser):
    """Adam, on a gradient that is first cut to the length `longest`."""

    def __init__(self, parameters: Iterable[nn.Parameter], longest: float) -> None:
        super().__init__(dict.fromkeys(parameters, _OF_ADAM))
        self._longest = longest
        self._means, self._squares = ([state[name] for state in self._state.values()] for name in _OF_ADAM)

    @torch.no_grad()
    def step(self) -> None:
        gradients = [torch.zeros_like(each) if each.grad is None else each.grad for each in self._weights]
        if (length := torch.stack(torch._foreach_norm(gradients)).norm().item()) > self._longest:
            torch._foreach_mul_(gradients, self._longest / length)
        steps = [self._state[0]["step"].add_(1)] * len(gradients)  # one count serves them all
        lists: list[Any] = [self._weights, gradients, self._means, self._squares, [], steps]
        torch._fused_adam_(
            *lists,
            lr=self.param_groups[0]["lr"],
            beta1=_MOMENTUM,
            beta2=_ADAM_MEMORY,
            weight_decay=0,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
        )


class Muon(_Optimiser):
    """Moves hidden layers' weights along their orthogonalised momentum, and all else by Adam.

    With it `td` learns more from each sample. torch.optim.Muon takes only matrices, and works in bfloat16,
    which is slow on most CPUs.
    """

    def __init__(self, parameters: Iterable[nn.Parameter], weight_decay: float = 0.0) -> None:
        weights = sorted(parameters, key=lambda weight: not _is_matrix(weight))
        super().__init__({weight: _OF_MUON if _is_matrix(weight) else _OF_ADAM for weight in weights})
        self._weight_decay = weight_decay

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


def _is_matrix(weight: Tensor) -> bool:
    return weight.ndim == 2 and min(weight.shape) >= _SMALLEST_MATRIX
