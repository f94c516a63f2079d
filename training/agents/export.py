"""Writing a network as an agent file."""

import copy
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

from golf_env import BatchEnv, InputError, load_rules
from golf_env.agents.network import MAX_AGENT_BYTES, AgentInfo, NetworkAgent
from golf_env.arrays import Floats, Masks
from golf_env.errors import brief
from golf_env.files import PathLike, write_atomically
from golf_env.games import RulesLike, engine_for
from golf_env.games.base import DEFAULT_ENCODING
from golf_env.settings import choose
from golf_training.agents.precision import matmul_precision
from golf_training.agents.torch_agent import takes_mask
from golf_training.networks import ILLEGAL_SCORE

OPSET = 18
_SAMPLES = 64  # positions on which the file is compared with the network
_TRACED = 3  # a batch of 0 or 1 would be taken as fixed


class _AgentInterface(nn.Module):
    """Gives any network the inputs and outputs of an agent file."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network, self.takes_mask = network, takes_mask(network)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, ...]:
        outputs = self.network(observation, action_mask) if self.takes_mask else self.network(observation)
        scores, *values = (outputs,) if isinstance(outputs, Tensor) else outputs
        if scores.shape != action_mask.shape or len(values) > 1:
            raise InputError(
                f"The network must return scores of shape (n, {action_mask.shape[1]}), or (scores, value). "
                f"It returned shapes {[tuple(output.shape) for output in (scores, *values)]}."
            )
        scores = scores.masked_fill(action_mask == 0, ILLEGAL_SCORE)
        return scores, *(value.reshape(observation.shape[0]) for value in values)


def export_agent(
    network: nn.Module,
    rules: RulesLike,
    path: PathLike,
    *,
    encoding: str = DEFAULT_ENCODING,
    scores: Literal["points", "ranking"] = "ranking",
) -> None:
    """Write a torch module as an agent file, which never gives an illegal action the highest score.

    Its `forward` takes `observation`, or `(observation, action_mask)`, and returns `scores`, or
    `(scores, value)` if it knows the margin in points that the observer expects. It is left unchanged.
    """
    if not isinstance(network, nn.Module):
        raise InputError(f"Only a torch.nn.Module can be exported, not {brief(network)}.")
    rules = load_rules(rules)
    points = choose("kind of scores", scores, ("points", "ranking")) == "points"
    info = AgentInfo(
        rules, choose("encoding", encoding, engine_for(rules).encodings), "points" if points else "ranking"
    )
    module = _AgentInterface(copy.deepcopy(network)).cpu().float().eval()
    observations, masks = _sample_positions(info)
    inputs = (torch.from_numpy(observations), torch.from_numpy(masks))

    with matmul_precision("highest"), torch.random.fork_rng(devices=[]):
        with _blaming_network(f"The network fails on observations of shape (n, {observations.shape[1]})"):
            expected = [output.detach().numpy() for output in module(*inputs)]
        if not all(np.isfinite(output).all() for output in expected):
            raise InputError("The network gives NaN or infinite outputs.")
        outputs = dict(zip(("scores", "value"), expected, strict=False))
        with _blaming_network("The network cannot be written as ONNX"):
            content = _to_onnx(module, (inputs[0][:_TRACED], inputs[1][:_TRACED]), list(outputs), info)

    if len(content) > MAX_AGENT_BYTES:
        raise InputError(
            f"The network is too large: the limit for an agent file is {MAX_AGENT_BYTES:,} bytes."
        )
    _check_agreement(NetworkAgent(str(path), content), observations, masks, outputs)
    write_atomically(path, content)


def _sample_positions(info: AgentInfo) -> tuple[Floats, Masks]:
    """Positions from every stage of a hole, since each game has been played for a different time."""
    batch = BatchEnv(info.rules, _SAMPLES, seed=0, encoding=info.encoding)
    for first in range(1, _SAMPLES):
        games = batch.all_games[first:]
        batch.restart(games[batch.advance(games, batch.positions(games).random_actions(0)).done])
    return batch.positions().observe(info.encoding)


def _to_onnx(module: nn.Module, inputs: tuple[Tensor, Tensor], outputs: list[str], info: AgentInfo) -> bytes:
    with _quiet_exporter():
        program = torch.onnx.export(
            module,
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
    return model.SerializeToString()


def _check_agreement(
    agent: NetworkAgent, observations: Floats, masks: Masks, outputs: dict[str, Floats]
) -> None:
    """Tracing can freeze a batch size or a branch without a word, so compare at other sizes."""
    for name, expected in outputs.items():
        wanted = masks != 0 if name == "scores" else np.ones(len(masks), bool)
        tolerance = 1e-3 * max(1, np.abs(expected[wanted]).max())
        for count in (1, len(masks)):
            errors = agent.run(name, observations[:count], masks[:count]) - expected[:count]
            if np.abs(errors[wanted[:count]]).max() > tolerance:
                raise InputError(
                    f"The exported {name} differ from the network's. Each row of its output must follow "
                    "from that row of its input alone, without randomness."
                )


@contextmanager
def _blaming_network(complaint: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = error.__cause__ or error
        first_line = str(cause).strip().partition("\n")[0]
        raise InputError(f"{complaint}: {type(cause).__name__}: {first_line}") from error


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
