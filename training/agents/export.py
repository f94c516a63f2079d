"""Writing a network as an agent file."""

import copy
import dataclasses
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from golf_env import Agent, BatchEnv, InputError, NetworkAgent
from golf_env.agents.networks.agent_file import (
    CHECKSUM,
    MAX_AGENT_BYTES,
    UNSEALED,
    AgentInfo,
    Origin,
    Scores,
    sealed,
)
from golf_env.agents.networks.neural import Feed
from golf_env.games import RulesLike, rules_for
from golf_env.games.base import DEFAULT_ENCODING
from golf_env.plumbing.files import PathLike, read_bytes, user_path, write_atomically
from golf_env.plumbing.outputs import check_output
from golf_training.agents.torch_agent import Signature, TorchAgent, uncompiled
from golf_training.agents.value_shortcut import add_value_shortcut
from golf_training.networks.scorers import ILLEGAL_SCORE
from golf_training.precision import matmul_precision

OPSET = 18
_SAMPLES = 64  # positions on which the file is compared with the network
_OTHER_KINDS = (".safetensors", ".zip", ".json", ".jsonl", ".png")  # that a run may yet write there
_TRACED = 3  # a batch of 0 or 1 would be taken as fixed


class _AgentInterface(nn.Module):
    """Gives any network the inputs and outputs of an agent file."""

    def __init__(self, network: nn.Module, signature: Signature) -> None:
        super().__init__()
        self.network, self.signature = network, signature

    def named(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        outputs = self.signature.call(self.network, inputs)
        outputs["scores"] = outputs["scores"].masked_fill(inputs["action_mask"] == 0, ILLEGAL_SCORE)
        if "value" in outputs:
            outputs["value"] = outputs["value"].reshape(inputs["observation"].shape[0])
        return outputs

    def forward(
        self, observation: Tensor, action_mask: Tensor, state: Tensor | None = None
    ) -> tuple[Tensor, ...]:
        inputs = {"observation": observation, "action_mask": action_mask}
        return tuple(self.named(inputs if state is None else inputs | {"state": state}).values())


def export_agent(
    network: nn.Module,
    rules: RulesLike,
    path: PathLike,
    *,
    encoding: str = DEFAULT_ENCODING,
    scores: Scores = "ranking",
    state_size: int | None = None,
    sample: bool = False,
    **options: Any,
) -> None:
    """Write a torch module as an agent file, which never gives an illegal action the highest score.

    Its `forward` takes `observation`, or `(observation, action_mask)`, and returns `scores`, or
    `(scores, value)` if it knows the margin in points that the observer expects. It is left unchanged.

    With `state_size` it has a memory: it also takes a `state` of shape (n, state_size), zeros at the start
    of a game, and returns the next one last. With `sample`, moves are drawn from the softmax of the scores.
    `options` change the rules.
    """
    check_export_path(path)
    rules = rules_for(export_agent, rules, options)
    agent = TorchAgent(
        network, rules, encoding, str(path), scores=scores, state_size=state_size, sample=sample
    )
    write_atomically(path, agent_file(agent))


def agent_file(agent: TorchAgent, origin: Origin | None = None) -> bytes:
    network, signature = agent.network, Signature(agent.network, agent.state_size)
    info = _info_of(agent, origin)
    module = _AgentInterface(_plain_copy(network), signature).cpu().float().eval()
    feed = _sample_positions(info)

    def run() -> Feed:
        outputs = module.named({name: torch.from_numpy(array) for name, array in feed.items()})
        return {name: output.detach().numpy() for name, output in outputs.items()}

    with matmul_precision("highest"), torch.random.fork_rng(devices=[]):
        observations = feed["observation"]
        with _blaming_network(
            f"The network fails on observations of shape (n, {observations.shape[1]}), {observations.dtype}"
        ):
            if signature.state_size:  # zeros would hide a memory that is lost in export
                feed["state"] = np.zeros((_SAMPLES, signature.state_size), np.float32)
                feed["state"] = run()["next_state"][::-1].astype(np.float32, order="C")
            expected = run()
        if not all(np.isfinite(output).all() for output in expected.values()):
            raise InputError("The network gives NaN or infinite outputs.")
        with _blaming_network("The network cannot be written as ONNX"):
            write = getattr(module.network, "golf_agent_graph", None)  # a network that spares the tracing
            model = write() if write else _trace(module, feed, list(expected), info.any_rules)
            content = finish_model(model, info)

    if len(content) > MAX_AGENT_BYTES:
        raise InputError(
            f"The network is too large: the limit for an agent file is {MAX_AGENT_BYTES:,} bytes."
        )
    _check_agreement(NetworkAgent(agent.name, content), feed, expected)
    return content


def check_export_path(path: PathLike) -> None:
    """Refuse, before any work, a place where an agent file cannot or must not go."""
    if (suffix := user_path(path).suffix.lower()) in _OTHER_KINDS:
        raise InputError(f"{path} would take the place of a {suffix} file. Name an .onnx file.")
    check_output(path, "an agent file", lambda file: b"golf_env.format" in read_bytes(file, MAX_AGENT_BYTES))


def to_measure(agent: TorchAgent) -> Agent:
    """An agent that plays as this one does now, and sooner if its network is written without tracing."""
    if (write := getattr(agent.network, "golf_agent_graph", None)) is None:
        return agent
    return NetworkAgent(agent.name, finish_model(write(), _info_of(agent)))


def _info_of(agent: TorchAgent, origin: Origin | None = None) -> AgentInfo:
    any_rules = getattr(agent.network, "any_rules", None) is True
    return dataclasses.replace(agent.info, any_rules=any_rules, origin=origin)


def finish_model(model: onnx.ModelProto, info: AgentInfo) -> bytes:
    """A traced model as the content of an agent file."""
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")  # these hold the paths of source files
    add_value_shortcut(model, ILLEGAL_SCORE)
    onnx.helper.set_model_props(model, info.to_metadata() | {CHECKSUM: UNSEALED})
    return sealed(model.SerializeToString())


def _plain_copy(network: nn.Module) -> nn.Module:
    plain = copy.deepcopy(uncompiled(network))
    for parent in list(plain.modules()):
        for name, child in parent.named_children():
            setattr(parent, name, uncompiled(child))
    return plain


def _sample_positions(info: AgentInfo) -> Feed:
    """Positions from every stage of a hole, since each game has been played for a different time."""
    batch = BatchEnv(info.rules, _SAMPLES, seed=0, encoding=info.encoding)
    for first in range(1, _SAMPLES):
        games = batch.all_games[first:]
        batch.restart(games[batch.advance(games, batch.positions(games).random_actions(0)).done])
    observations, masks = batch.positions().observe(info.encoding)
    return {"observation": observations, "action_mask": masks}


def _trace(module: nn.Module, feed: Feed, outputs: list[str], any_width: bool) -> onnx.ModelProto:
    free = {
        name: {0: "batch"} | ({1: f"{name}_size"} if any_width and name != "state" else {}) for name in feed
    }
    with _quiet_exporter():
        program = torch.onnx.export(
            module,
            tuple(torch.from_numpy(array[:_TRACED]) for array in feed.values()),
            input_names=list(feed),
            output_names=outputs,
            dynamic_shapes=tuple(free.values()),
            opset_version=OPSET,
            external_data=False,
            verbose=False,
        )
    assert program is not None
    return program.model_proto


def _check_agreement(agent: NetworkAgent, feed: Feed, outputs: Feed) -> None:
    """Tracing can freeze a batch size or a branch without a word, so compare at other sizes."""
    for name, expected in outputs.items():
        wanted = feed["action_mask"] != 0 if name == "scores" else np.ones(expected.shape, bool)
        tolerance = 1e-3 * max(1, np.abs(expected[wanted]).max())
        for count in (1, _SAMPLES):
            errors = agent.run(name, *(array[:count] for array in feed.values())) - expected[:count]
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
