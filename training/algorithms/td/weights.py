"""The weights inside a `td` agent file, for training on from one that has no run folder."""

from typing import Any

import torch

from golf_env import Agent
from golf_env.agents import NetworkAgent
from golf_env.agents.networks.quick import layers_of, td_weights
from golf_env.games import engine_for
from golf_training.algorithms.base import Start

# The usual steps, which suit a new network, undo some of what a generalist knows.
_SPECIALISING = {"learning_rate": 2e-3, "weight_decay": 0.0, "temperature": 0.15, "shortlisted": 0.85}


def grown(start: Start, network: torch.nn.Module, params: dict[str, Any]) -> dict[str, torch.Tensor]:
    """`scaled` begins as `general` does, so it can start from either, and with wider layers.

    What is new, an input or a unit, has no say at first. It has no biases, so it must learn to do without.
    """
    is_heir = params["encoding"] == "scaled" and start.settings["encoding"] in ("general", "scaled")
    if not is_heir or network.state_dict().keys() != start.weights.keys():
        return start.weights
    weights = {name: it.clone() for name, it in network.state_dict().items()}
    for name, old in start.weights.items():
        if name.endswith("weight"):
            weights[name][: len(old)] = 0
            weights[name][tuple(map(slice, old.shape))] = old
    return weights


def start_from(agent: Agent) -> Start | None:
    """The state of an `AfterstateNetwork`, if that is what the agent plays."""
    if not isinstance(agent, NetworkAgent) or not engine_for(agent.rules).encoding(agent.info.encoding).parts:
        return None
    weights = td_weights(agent.model)
    needed = {"context.weight", "move.weight", "head.0.weight", "position.0.weight", "position.2.weight"}
    if not needed <= weights.keys():
        return None
    settings = {
        "hidden": [len(matrix) for matrix, _ in layers_of(weights, "head")],
        "value_hidden": [len(matrix) for matrix, _ in layers_of(weights, "position")[1:]],
        "encoding": agent.info.encoding,
    }
    tensors = {name: torch.tensor(weight.copy()) for name, weight in weights.items()}
    return Start(tensors, settings | _SPECIALISING if agent.info.any_rules else settings)
