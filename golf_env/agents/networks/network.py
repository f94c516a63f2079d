"""An agent file as a player. onnxruntime runs it, unless it holds a `td` network, which has a quicker way."""

import functools
import hashlib
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from golf_env.agents.networks.agent_file import CHECKSUM, MAX_AGENT_BYTES, AgentInfo, check_seal, open_session
from golf_env.agents.networks.neural import Feed, NeuralAgent, check_fit
from golf_env.agents.networks.quick import POINTS_PER_UNIT, quick_networks
from golf_env.agents.networks.quick_network import QuickNetwork
from golf_env.games import RulesLike, engine_for, load_rules
from golf_env.games.encoding import MoveRows
from golf_env.plumbing.arrays import Floats, Indices
from golf_env.plumbing.errors import AgentError, InputError
from golf_env.plumbing.files import PathLike, read_bytes
from golf_env.positions import Positions

MAX_STATE = 2**16  # numbers for each seat
_QUICK_SCORES, _QUICK_VALUES = 128, 1024  # positions at once


class NetworkAgent(NeuralAgent):
    """An agent file. Without `rules`, it plays those it was trained on. `seed` is for one that samples."""

    thread_safe = True

    def __init__(self, name: str, model: bytes, rules: RulesLike | None = None, seed: int | None = 0) -> None:
        self.model, self.sha256 = model, hashlib.sha256(model).hexdigest()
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
        check_fit(name, info.nearest(self.rules), self.rules, info.any_rules)
        self.has_value, self.thread_safe = "value" in outputs, self.thread_safe and not self.remembers
        self._was_edited = CHECKSUM not in metadata and metadata["golf_env.format"] != "1"
        self._takes_floats = inputs["observation"].type == "tensor(float)"  # even of tokens

    @classmethod
    def from_file(cls, path: PathLike, rules: RulesLike | None = None, name: str | None = None) -> Self:
        return cls(name or str(path), read_bytes(path, MAX_AGENT_BYTES), rules)

    @functools.cached_property
    def _session(self) -> Any:
        return open_session(self.model)

    @functools.cached_property
    def quick(self) -> tuple[QuickNetwork, QuickNetwork] | None:
        """The networks for moves and for positions that give its outputs, up to rounding, if it has such."""
        encoding = engine_for(self.rules).encoding(self.info.encoding)
        if self._was_edited or self.remembers or not (encoding.parts and self.has_value):
            return None
        masks = np.ones((1, self.rules.num_actions), np.int8)
        return quick_networks(
            self.model,
            encoding.layout,
            lambda seen: [self.run(it, seen, masks) for it in ("scores", "value")],
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_session"}

    def scores(self, positions: Positions) -> Floats:
        if not (quick := self.quick) or len(positions.waiting()):
            return super().scores(positions)
        scores = np.empty((len(positions), self.rules.num_actions), np.float32)

        def rate(moves: MoveRows) -> Floats:
            return self._in_points(quick[0](moves.rows, moves.owners, moves.contexts)[:, 0], "scores")

        def score(part: slice, chunk: Positions) -> None:
            scores[part] = chunk.scores_by_rows(self.info.encoding, rate)

        self._in_chunks(score, positions, _QUICK_SCORES)
        return scores

    def values(self, positions: Positions) -> Floats:
        if not self.quick:
            return super().values(positions)
        values = np.empty(len(positions), np.float32)

        def value(part: slice, chunk: Positions) -> None:
            values[part] = self.quick_values(chunk.observe_now(self.info.encoding), np.arange(len(chunk)))

        self._in_chunks(value, positions, _QUICK_VALUES)
        return values

    def quick_values(self, seen: Floats, groups: Indices) -> Floats:
        """For what `observe_now` gives. Neighbours in one of the `groups` are alike, which saves work."""
        assert self.quick
        return self._in_points(self.quick[1](seen, groups)[:, 0], "value")

    def _in_points(self, units: Floats, output: str) -> Floats:
        if not np.isfinite(points := units * np.float32(POINTS_PER_UNIT)).all():
            raise AgentError(f"Agent {self.name} gave NaN or infinite {output}.")
        return points

    def forward(self, outputs: Sequence[str], feed: Feed) -> list[NDArray[Any]]:
        if self._takes_floats:
            feed = feed | {"observation": np.asarray(feed["observation"], np.float32)}
        try:
            return list(self._session.run(outputs, feed))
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
