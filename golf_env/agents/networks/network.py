"""An agent file, played by onnxruntime."""

import contextlib
import functools
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from golf_env.agents.networks.agent_file import (
    CHECKSUM,
    MAX_AGENT_BYTES,
    NETWORK,
    AgentInfo,
    check_seal,
    open_session,
)
from golf_env.agents.networks.neural import Feed, NeuralAgent, check_fit
from golf_env.games import RulesLike, engine_for, load_rules
from golf_env.plumbing.errors import AgentError, InputError
from golf_env.plumbing.files import PathLike, read_bytes

MAX_STATE = 2**16  # numbers for each seat


class NetworkAgent(NeuralAgent):
    """An agent file. Without `rules`, it plays those it was trained on. `seed` is for one that samples."""

    thread_safe = True

    def __init__(self, name: str, model: bytes, rules: RulesLike | None = None, seed: int | None = 0) -> None:
        self.model = model
        try:
            metadata = self._session.get_modelmeta().custom_metadata_map
            info = AgentInfo.from_metadata(metadata)
            check_seal(model, metadata)
            inputs = {put.name: put for put in self._session.get_inputs()}
            outputs = [put.name for put in self._session.get_outputs()]
            state_shape = _check_interface(info, {key: put.shape[1:] for key, put in inputs.items()}, outputs)
        except UnicodeDecodeError:
            raise InputError(f"{name} is not a usable agent file. Its text is damaged.") from None
        except InputError as error:
            raise InputError(f"{name} is not a usable agent file. {error}") from None
        super().__init__(name, info.rules if rules is None else load_rules(rules), info, state_shape, seed)
        check_fit(name, info.rules, self.rules, info.any_rules)
        self.has_value, self.thread_safe = "value" in outputs, self.thread_safe and not self.remembers
        self.network_kind = metadata.get(NETWORK) if CHECKSUM in metadata else None  # unless it was edited
        self._is_first_format = metadata["golf_env.format"] == "1"
        self._takes_floats = inputs["observation"].type == "tensor(float)"  # even of tokens

    @classmethod
    def from_file(cls, path: PathLike, rules: RulesLike | None = None, name: str | None = None) -> Self:
        return cls(name or str(path), read_bytes(path, MAX_AGENT_BYTES), rules)

    @functools.cached_property
    def _session(self) -> Any:
        return open_session(self.model)

    @functools.cached_property
    def _value_session(self) -> Any:
        """Export gives a file its shortcut to the value. An older one gets it here, if `onnx` is at hand."""
        if self._is_first_format:
            with contextlib.suppress(Exception):  # the whole network gives the same value, more slowly
                import onnx

                from golf_env.agents.networks.value_shortcut import add_value_shortcut

                add_value_shortcut(model := onnx.load_from_string(self.model))
                return open_session(model.SerializeToString())
        return self._session

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.endswith("_session")}

    def forward(self, outputs: Sequence[str], feed: Feed) -> list[NDArray[Any]]:
        if self._takes_floats:
            feed = feed | {"observation": np.asarray(feed["observation"], np.float32)}
        session = self._value_session if outputs == ["value"] else self._session
        try:
            return list(session.run(outputs, feed))
        except Exception as error:
            raise AgentError(f"Agent {self.name} failed: {str(error).splitlines()[0]}") from None


def _check_interface(
    info: AgentInfo, shapes: dict[str, list[Any]], outputs: list[str]
) -> tuple[int, ...] | None:
    """The shape of one seat's state, if there is a memory. `shapes` are those of one row of each input."""
    features, actions = engine_for(info.rules).encoding(info.encoding).layout.size, info.rules.num_actions
    state = shapes.pop("state", None)
    if info.any_rules:  # its widths have names, or none
        shapes = {
            name: [size if isinstance(size, int) else None for size in it] for name, it in shapes.items()
        }
        if shapes != {"observation": [None], "action_mask": [None]}:
            raise InputError("To fit any rules, its observation and action_mask must be of any width.")
    elif shapes != {"observation": [features], "action_mask": [actions]}:
        raise InputError(
            f"Its inputs must be observation (n, {features}), action_mask (n, {actions}) and perhaps state."
        )
    if "scores" not in outputs:
        raise InputError("It has no output named scores.")
    if (state is None) == ("next_state" in outputs):
        raise InputError("A memory needs both an input named state and an output named next_state.")
    if state is None:
        return None
    if not (all(isinstance(size, int) for size in state) and 0 < np.prod(state, dtype=float) <= MAX_STATE):
        raise InputError(
            f"Its state must have a fixed size of at most {MAX_STATE:,} for each of n positions."
        )
    return tuple(state)
