"""Writing a network as an agent file."""

import copy
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import torch
from torch import nn

from golf_env import BatchEnv, load_rules
from golf_env.agents.network import AgentInfo, NetworkAgent
from golf_env.files import PathLike, write_atomically
from golf_env.games import RulesLike
from golf_env.games.base import DEFAULT_ENCODING

OPSET = 18


@contextmanager
def _quiet_exporter() -> Iterator[None]:
    """The exporter warns of packages that we do not use."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logger.setLevel(level)


def export_agent(
    network: nn.Module,
    rules: RulesLike,
    path: PathLike,
    *,
    encoding: str = DEFAULT_ENCODING,
    scores: Literal["points", "ranking"] = "ranking",
) -> None:
    """Write a module that maps `(observation, action_mask)` to `scores`, or to `(scores, value)`."""
    info = AgentInfo(load_rules(rules), encoding, scores)
    network = copy.deepcopy(network).cpu().eval()
    sample = BatchEnv(info.rules, 3, seed=0, encoding=encoding).reset()
    inputs = (torch.from_numpy(sample.observation), torch.from_numpy(sample.action_mask))
    outputs = ["scores", "value"] if isinstance(network(*inputs), tuple) else ["scores"]
    with _quiet_exporter():
        program = torch.onnx.export(
            network,
            inputs,
            input_names=["observation", "action_mask"],
            output_names=outputs,
            dynamic_shapes=({0: "batch"}, {0: "batch"}),
            opset_version=OPSET,
            external_data=False,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")  # these hold the paths of source files
    for key, value in info.to_metadata().items():
        model.metadata_props.add(key=key, value=value)
    content = model.SerializeToString()
    NetworkAgent(str(path), content)  # refuse to write what would not load
    write_atomically(path, content)
