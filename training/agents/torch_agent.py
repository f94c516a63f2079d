"""A live torch module as an agent."""

import copy
import functools
import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from golf_env import AgentError, BatchEnv, InputError
from golf_env.agents.custom import blaming
from golf_env.agents.networks.agent_file import AgentInfo
from golf_env.agents.networks.network import MAX_STATE
from golf_env.agents.networks.neural import Feed, NeuralAgent
from golf_env.games import RulesLike, rules_for
from golf_env.games.base import DEFAULT_ENCODING
from golf_env.plumbing.errors import brief
from golf_env.plumbing.settings import check_whole
from golf_training.precision import matmul_precision


class NotFinite(AgentError):
    """A live network gave NaN or infinity. In training, that means that the run has diverged."""


def uncompiled(network: nn.Module) -> nn.Module:
    """What `torch.compile` wraps. It has the same weights, and a signature that can be read."""
    inner: nn.Module = getattr(network, "_orig_mod", network)
    return inner


class Signature:
    """How a user's `forward` is called, and what its answers are named."""

    def __init__(self, network: nn.Module, state_size: int | None) -> None:
        if not isinstance(network, nn.Module):
            raise InputError(f"The network must be a torch.nn.Module, not {brief(network)}.")
        self.state_size = None if state_size is None else check_whole("state_size", state_size, 1, MAX_STATE)
        parameters = inspect.signature(uncompiled(network).forward).parameters.values()
        others = [it for it in parameters if it.kind not in (it.KEYWORD_ONLY, it.VAR_KEYWORD)][1:]
        self.inputs = ["observation"]
        if self.state_size and len(others) > 1 and "mask" in others[1].name:
            self.inputs += ["state", "action_mask"]
            return
        if len(others) > bool(self.state_size) and (
            "mask" in others[0].name or others[bool(self.state_size)].default is inspect.Parameter.empty
        ):
            if not self.state_size and any("state" in it.name and it.default is it.empty for it in others):
                raise InputError("The network takes a state, so give its size as state_size=.")
            self.inputs.append("action_mask")
        self.inputs += ["state"] * bool(self.state_size)

    def call(self, network: nn.Module, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """`scores`, and whichever of `value` and `next_state` there are."""
        given = network(*(inputs[name] for name in self.inputs))
        outputs = list(given) if isinstance(given, tuple | list) else [given]
        last = ["next_state"] * bool(self.state_size)
        names = ["scores", *["value"] * (len(outputs) > 1 + len(last)), *last]
        shapes = [tuple(it.shape) if isinstance(it, Tensor) else type(it).__name__ for it in outputs]
        named = dict(zip(names, outputs, strict=False))
        masks = inputs["action_mask"]
        if (
            len(outputs) != len(names)
            or not all(isinstance(output, Tensor) for output in outputs)
            or named["scores"].shape != masks.shape
            or (last and named["next_state"].shape != inputs["state"].shape)
        ):
            then = f", and last a state of shape (n, {self.state_size})" * len(last)
            raise InputError(
                f"The network must return scores of shape (n, {masks.shape[1]}), then perhaps a value{then}. "
                f"It returned {shapes}."
            )
        return named


class TorchAgent(NeuralAgent):
    """Plays `network` as its exported file would, by the weights that it has at that moment.

    It takes what `export_agent` takes. The network is shared, not copied, and handed back unchanged.
    """

    _chunk = 512
    _not_finite = NotFinite

    def __init__(
        self,
        network: nn.Module,
        rules: RulesLike,
        encoding: str = DEFAULT_ENCODING,
        name: str = "network",
        *,
        scores: str = "ranking",
        state_size: int | None = None,
        sample: bool = False,
        seed: int | None = 0,
        **options: Any,
    ) -> None:
        if (
            getattr(network, "gives_chances", None) is True
        ):  # its learner states one kind for all its networks
            scores = "chances"
        info = AgentInfo.checked(rules_for(TorchAgent, rules, options), encoding, scores, sample)
        self._signature = Signature(network, state_size)
        size = self._signature.state_size
        super().__init__(name, info.rules, info, (size,) if size else None, seed)
        self.network, self.encoding, self.state_size = network, info.encoding, size

    @functools.cached_property
    def has_value(self) -> bool:
        observations, masks = BatchEnv(self.rules, 1, seed=0).positions().observe(self.encoding)
        state = np.zeros((1, self._signature.state_size or 0), np.float32)
        return "value" in self._call({"observation": observations, "action_mask": masks, "state": state})

    def frozen(self, name: str, seed: int) -> "TorchAgent":
        """With a copy of the network, so that it goes on playing as this one does now."""
        network, info = copy.deepcopy(self.network).eval(), self.info
        habits: dict[str, Any] = {
            "scores": info.scores,
            "state_size": self.state_size,
            "sample": info.sampled,
        }
        return TorchAgent(network, self.rules, self.encoding, name, seed=seed, **habits)

    def forward(self, outputs: Sequence[str], feed: Feed) -> list[NDArray[Any]]:
        named = self._call(feed)
        return [named[output].float().cpu().numpy() for output in outputs]

    def _call(self, feed: Feed) -> dict[str, Tensor]:
        network = uncompiled(self.network)  # each new size of batch might be compiled again
        weight = next((it for it in network.parameters() if it.is_floating_point()), torch.empty(0))
        inputs = {
            name: torch.from_numpy(array).to(weight.device, weight.dtype if array.dtype.kind == "f" else None)
            for name, array in feed.items()
        }
        # Lower precision is tuned anew for each batch size, which costs more here than it saves.
        with blaming(self.name), torch.no_grad(), matmul_precision("highest"), _evaluating(network):
            return self._signature.call(network, inputs)


@contextmanager
def _evaluating(network: nn.Module) -> Iterator[None]:
    """Without dropout, and without moving the statistics of a batch norm."""
    modes = {module: module.training for module in network.modules()}
    if any(modes.values()):
        network.eval()
    try:
        yield
    finally:
        for module, training in modes.items():
            if module.training != training:
                module.training = training
