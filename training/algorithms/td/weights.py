"""The weights inside a `td` agent file, for training on from one that has no run folder."""

import re

import onnx
import torch

from golf_env import Agent
from golf_env.agents import NetworkAgent
from golf_training.algorithms.base import Start
from golf_training.algorithms.td.kernels import WRITE_ROWS

_PREFIX = "network."
_FOLDED_MOVE_WEIGHT = "permute"  # the exporter stores this matrix transposed, under its operation's name
# The usual steps, which suit a new network, would soon undo all that a generalist knows.
_SPECIALISING = {"learning_rate": 4e-4, "weight_decay": 0.0, "temperature": 0.15, "shortlisted": 0.85}


def start_from(agent: Agent) -> Start | None:
    """The state of an `AfterstateNetwork`, if that is what the agent plays."""
    if not isinstance(agent, NetworkAgent) or agent.info.encoding not in WRITE_ROWS:
        return None
    weights = {}
    for tensor in onnx.load_from_string(agent.model).graph.initializer:
        if tensor.name.startswith(_PREFIX):
            weights[tensor.name.removeprefix(_PREFIX)] = torch.tensor(onnx.numpy_helper.to_array(tensor))
        elif tensor.name == _FOLDED_MOVE_WEIGHT and len(tensor.dims) == 2:
            weights["move.weight"] = torch.tensor(onnx.numpy_helper.to_array(tensor).T)
    needed = {"context.weight", "move.weight", "head.0.weight", "position.0.weight", "position.2.weight"}
    if not needed <= weights.keys():
        return None
    settings = _layer_sizes(weights) | {"encoding": agent.info.encoding}
    return Start(weights, settings | _SPECIALISING if agent.info.any_rules else settings)


def _layer_sizes(weights: dict[str, torch.Tensor]) -> dict[str, list[int]]:
    """The `td` parameters that give a network of this shape."""

    def layers(part: str) -> list[torch.Tensor]:
        found = (re.fullmatch(rf"{part}\.(\d+)\.weight", name) for name in weights)
        return [weights[f"{part}.{index}.weight"] for index in sorted(int(it[1]) for it in found if it)]

    return {
        "hidden": [layer.shape[-1] for layer in layers("head")],
        "value_hidden": [layer.shape[-1] for layer in layers("position")[1:]],
    }
