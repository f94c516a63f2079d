"""The network of `td`. It maps `observation` and `action_mask` to `scores`, as an agent file does."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from golf_env.agents.networks.quick import POINTS_PER_UNIT, move_network
from golf_env.games.encoding import Layout
from golf_env.games.golf.core.state import REPLACE, TAKE
from golf_env.plumbing.arrays import Floats, Indices
from golf_training.algorithms.td.kernels import SURPRISES
from golf_training.algorithms.td.onnx_graph import write_graph
from golf_training.networks.scorers import ILLEGAL_SCORE, mlp

Rate = Callable[[Floats, Indices, Floats], Floats]  # `rate` for arrays: rows, their games, and the contexts


class AfterstateNetwork(nn.Module):
    """Scores the position after each move, in points. A second, smaller part values the present one.

    It takes any number of moves. `any_rules` tells export that it also learnt to play them all.
    """

    def __init__(
        self, layout: Layout, hidden: Sequence[int], value_hidden: Sequence[int], any_rules: bool = False
    ) -> None:
        super().__init__()
        self.layout, self.any_rules = layout, any_rules
        self.context = nn.Linear(layout.shapes["context"][0], hidden[0])
        self.move = nn.Linear(layout.shapes["moves"][1], hidden[0], bias=False)
        self.head = mlp(*hidden, 1 + SURPRISES)
        self.position = mlp(layout.slices["now"].stop, *value_hidden, 1)

    def without_biases(self) -> "AfterstateNetwork":
        """Its outputs then grow exactly as its inputs do. The first number of a row stands in for them."""
        for name, weight in self.named_parameters():
            if name.endswith("bias"):
                weight.requires_grad_(False).zero_()
        return self

    def rate(self, contexts: Tensor, rows: Tensor, games: Tensor | None = None) -> Tensor:
        """For each row, its value and then the worth of each kind of surprise. `games` index `contexts`."""
        shared = self.context(contexts)
        first = shared if games is None else shared.index_select(0, games)
        return self.head(
            first.addmm_(rows.to(first.dtype), self.move.weight.T.to(first.dtype)).relu_()
        ).float()

    def frozen(self) -> Rate:
        """`rate` with the weights as they are now, in the quickest way for their device."""
        device = self.move.weight.device
        if device.type == "cpu":
            return move_network({name: weight.numpy() for name, weight in self.state_dict().items()})
        twin = copy.deepcopy(self).requires_grad_(False)

        def rate(rows: Floats, games: Indices, contexts: Floats) -> Floats:
            return (
                twin.rate(*(torch.from_numpy(it).to(device) for it in (contexts, rows, games))).cpu().numpy()
            )

        return rate

    def golf_agent_graph(self) -> Any:
        return write_graph(self, self.layout, self.any_rules)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        actions, width = action_mask.shape[1], self.layout.shapes["moves"][1]
        rows = observation[:, self.layout.slices["moves"].start :].reshape(-1, width)
        live = rows[:, 0].nonzero()[:, 0]  # about half the rows are blank, and are skipped
        rated = self.rate(
            observation[:, self.layout.slices["context"]], rows.index_select(0, live), live // actions
        )
        blank = torch.full_like(action_mask, ILLEGAL_SCORE, dtype=rated.dtype).reshape(-1)
        scores = blank.scatter(0, live, rated[:, 0] * POINTS_PER_UNIT).reshape(-1, actions)
        action = torch.arange(actions, device=scores.device)
        replaces = (action >= REPLACE) & (2 * action < REPLACE + actions)  # as many flips follow them
        best_replacement = scores.masked_fill(~replaces, ILLEGAL_SCORE).amax(1, keepdim=True)
        scores = torch.where(action == TAKE, best_replacement, scores)
        value = self.position(observation[:, : self.layout.slices["now"].stop])[:, 0] * POINTS_PER_UNIT
        return scores.masked_fill(action_mask == 0, ILLEGAL_SCORE), value
