"""An agent file: one ONNX network, and what it was trained for."""

import functools
import json
import os
import warnings
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from golf_env.agents.base import Agent
from golf_env.agents.onnx_graph import cut_to_output, has_external_data
from golf_env.arrays import Floats, Indices, Masks
from golf_env.errors import AgentError, InputError
from golf_env.files import PathLike, parse_table, read_bytes
from golf_env.games import RulesLike, engine_for, load_rules
from golf_env.games.base import Rules
from golf_env.positions import Positions
from golf_env.settings import check_version, choose, differences

AGENT_FORMAT = 1
MAX_AGENT_BYTES = 256 * 2**20
_CHUNK = 256  # positions per call: enough to be efficient, few enough to stay in the cache


@dataclass(frozen=True)
class AgentInfo:
    """An agent file's metadata."""

    rules: Rules
    encoding: str
    scores: Literal["points", "ranking"]

    def to_metadata(self) -> dict[str, str]:
        return {
            "golf_env.format": str(AGENT_FORMAT),
            "golf_env.rules": json.dumps(self.rules.to_dict()),
            "golf_env.encoding": self.encoding,
            "golf_env.scores": self.scores,
        }

    @classmethod
    def from_metadata(cls, metadata: dict[str, str]) -> "AgentInfo":
        try:
            check_version(metadata["golf_env.format"], AGENT_FORMAT)
            rules = load_rules(parse_table(metadata["golf_env.rules"], json.loads, "Its rules are damaged"))
            encoding = choose("encoding", metadata["golf_env.encoding"], engine_for(rules).encodings)
            points = choose("kind of scores", metadata["golf_env.scores"], ("points", "ranking")) == "points"
        except KeyError as error:
            raise InputError(f"It is an ONNX model, but its metadata has no {error}.") from None
        return cls(rules, encoding, "points" if points else "ranking")


def _differences(trained: dict[str, Any], wanted: dict[str, Any]) -> str:
    shared = [name for name in trained if name in wanted]
    before, after = ({name: options[name] for name in shared} for options in (trained, wanted))
    return "; ".join(differences(before, after))


def _check_shape(name: str, trained: Rules, rules: Rules) -> None:
    if difference := _differences(trained.shape(), rules.shape()):
        raise InputError(f"{name} does not fit these rules ({difference}).")


def check_fit(name: str, trained: Rules, rules: Rules) -> None:
    """Refuse rules that the agent cannot play, and warn of those that it was not trained for."""
    _check_shape(name, trained, rules)
    if difference := _differences(trained.play_options(), rules.play_options()):
        warnings.warn(f"{name} was trained on other rules, and may play worse ({difference}).", stacklevel=2)


def open_session(model: bytes) -> Any:
    """Even given only bytes, onnxruntime reads external data from the working folder. So that is refused."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime  # slow to import, and only agent files need it

    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.load_model_format", "ONNX")  # the only format that is scanned
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        if not has_external_data(model):
            # Its fallback would print to standard output.
            return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=0)
    except Exception:
        raise InputError("It is not an ONNX model, or it is damaged.") from None
    raise InputError("It keeps weights in other files. Export it as one file, without external data.")


class NetworkAgent(Agent):
    """Plays the legal action with the highest score. Without `rules`, it plays those it was trained on."""

    self_contained = True

    def __init__(self, name: str, model: bytes, rules: RulesLike | None = None) -> None:
        self.model = model
        try:
            self.info = AgentInfo.from_metadata(self._session.get_modelmeta().custom_metadata_map)
            self._check_interface()
        except UnicodeDecodeError:
            raise InputError(f"{name} is not a usable agent file. Its text is damaged.") from None
        except InputError as error:
            raise InputError(f"{name} is not a usable agent file. {error}") from None
        super().__init__(name, self.info.rules if rules is None else load_rules(rules))
        check_fit(name, self.info.rules, self.rules)
        self.trained_rules, self.scores_are_points = self.info.rules, self.info.scores == "points"
        self.has_value = "value" in [output.name for output in self._session.get_outputs()]

    @classmethod
    def from_file(
        cls, path: PathLike, rules: RulesLike | None = None, name: str | None = None
    ) -> "NetworkAgent":
        return cls(name or str(path), read_bytes(path, MAX_AGENT_BYTES), rules)

    @functools.cached_property
    def _session(self) -> Any:
        return open_session(self.model)

    @functools.cached_property
    def _value_session(self) -> Any:
        """onnxruntime runs every node whichever output is asked for, and `value` needs few of them."""
        try:
            return open_session(cut_to_output(self.model, "value"))
        except InputError:  # a branch or a loop may use values that it does not list as inputs
            return self._session

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.endswith("_session")}

    def _check_interface(self) -> None:
        rules = self.info.rules
        features = engine_for(rules).encoding(self.info.encoding).layout.size
        expected = {"observation": [features], "action_mask": [rules.num_actions]}
        if {put.name: put.shape[1:] for put in self._session.get_inputs()} != expected:
            raise InputError(
                f"Its inputs must be observation (n, {features}) and action_mask (n, {rules.num_actions})."
            )
        if "scores" not in [output.name for output in self._session.get_outputs()]:
            raise InputError("It has no output named scores.")

    def run(self, output: str, observations: Floats, masks: Masks) -> Floats:
        """The network's `scores` or `value` for observations in its own encoding."""
        session = self._value_session if output == "value" else self._session
        try:
            (result,) = session.run([output], {"observation": observations, "action_mask": masks})
        except Exception as error:
            raise AgentError(f"Agent {self.name} failed: {str(error).splitlines()[0]}") from None
        shape = masks.shape if output == "scores" else masks.shape[:1]
        if np.size(result) != np.prod(shape):
            raise AgentError(f"Agent {self.name} gave {output} of shape {np.shape(result)}, not {shape}.")
        result = np.asarray(result, np.float32).reshape(shape)
        if not np.isfinite(result[masks != 0] if output == "scores" else result).all():
            raise AgentError(f"Agent {self.name} gave NaN or infinite {output}.")
        return np.where(masks != 0, result, -np.inf) if output == "scores" else result

    def scores(self, positions: Positions) -> Floats:
        """A score for each action, and minus infinity for the illegal ones."""
        return self._run_in_chunks("scores", positions)

    def values(self, positions: Positions) -> Floats:
        """The margin in points that each observing seat expects from the hole."""
        return self._run_in_chunks("value", positions)

    def _run_in_chunks(self, output: str, positions: Positions) -> Floats:
        if positions.rules is not self.rules and positions.rules != self.rules:
            _check_shape(self.name, self.info.rules, positions.rules)
        chunks = (positions[first : first + _CHUNK] for first in range(0, len(positions), _CHUNK))
        results = [self.run(output, *chunk.observe(self.info.encoding)) for chunk in chunks]
        empty = (0, self.rules.num_actions) if output == "scores" else (0,)
        return np.concatenate(results) if results else np.empty(empty, np.float32)

    def act_batch(self, positions: Positions) -> Indices:
        return self.scores(positions).argmax(axis=1)
