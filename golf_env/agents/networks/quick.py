"""A `td` network, played without onnxruntime, which takes several times as long over it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

import numpy as np

from golf_env.agents.networks.network import NetworkAgent
from golf_env.agents.networks.onnx_bytes import read_weights
from golf_env.agents.networks.quick_network import Layer, QuickNetwork
from golf_env.games import engine_for
from golf_env.games.encoding import MoveRows
from golf_env.plumbing.arrays import Floats, Indices
from golf_env.plumbing.errors import AgentError
from golf_env.positions import Positions

POINTS_PER_UNIT = 10.0  # networks learn best when their targets are near 1
TD = "td"
_PREFIX = "network."
_FOLDED_MOVE_WEIGHT = "permute"  # torch's exporter stored this matrix transposed, under its operation's name


def td_weights(model: bytes) -> dict[str, Floats]:
    """The weights in an agent file, by their names in `td`'s network."""
    stored = read_weights(model)
    weights = {name.removeprefix(_PREFIX): it for name, it in stored.items() if name.startswith(_PREFIX)}
    if _FOLDED_MOVE_WEIGHT in stored:
        weights["move.weight"] = stored[_FOLDED_MOVE_WEIGHT].T
    return weights


def layers_of(weights: Mapping[str, Floats], part: str) -> list[Layer]:
    """Those of `head` or `position`, in order."""
    found = (re.fullmatch(rf"{part}\.(\d+)\.weight", name) for name in weights)
    numbers = sorted(int(match[1]) for match in found if match)
    return [(weights[f"{part}.{number}.weight"].T, weights[f"{part}.{number}.bias"]) for number in numbers]


def move_network(weights: Mapping[str, Floats]) -> QuickNetwork:
    first = np.hstack([weights["context.weight"], weights["move.weight"]]).T, weights["context.bias"]
    return QuickNetwork([first, *layers_of(weights, "head")])


class QuickAgent(NetworkAgent):
    """Its scores and values are the file's, up to rounding."""

    thread_safe = True
    _chunk = 128

    @cached_property
    def _networks(self) -> tuple[QuickNetwork, QuickNetwork]:
        weights = td_weights(self.model)
        return move_network(weights), QuickNetwork(layers_of(weights, "position"))

    def values(self, positions: Positions, groups: Indices | None = None) -> Floats:
        """Neighbours in one of the `groups` are alike, which saves work."""
        values = np.empty(len(positions), np.float32)
        alike = np.arange(len(positions)) if groups is None else groups

        def value(part: slice, chunk: Positions) -> None:
            values[part] = self._networks[1](chunk.observe_now(self.info.encoding), alike[part])[:, 0]

        self._in_chunks(value, positions, 8 * self._chunk)
        return self._in_points(values, "value")

    def scores(self, positions: Positions) -> Floats:
        if len(positions.waiting()):
            return super().scores(positions)
        scores = np.empty((len(positions), self.rules.num_actions), np.float32)

        def rate(moves: MoveRows) -> Floats:
            return self._in_points(
                self._networks[0](moves.rows, moves.owners, moves.contexts)[:, 0], "scores"
            )

        def score(part: slice, chunk: Positions) -> None:
            scores[part] = chunk.scores_by_rows(self.info.encoding, rate)

        self._in_chunks(score, positions, self._chunk)
        return scores

    def _in_points(self, units: Floats, output: str) -> Floats:
        if not np.isfinite(points := units * np.float32(POINTS_PER_UNIT)).all():
            raise AgentError(f"Agent {self.name} gave NaN or infinite {output}.")
        return points


def quickest(agent: NetworkAgent) -> NetworkAgent:
    """As a `QuickAgent` if its file says that it can be. The first release's do not, and so play as ever."""
    encoding = engine_for(agent.rules).encoding(agent.info.encoding)
    if agent.network_kind == TD and encoding.parts and not agent.remembers:
        quick = object.__new__(QuickAgent)
        vars(quick).update(vars(agent))
        slices, width = encoding.layout.slices, encoding.layout.shapes["moves"][1]
        with suppress(KeyError, IndexError, ValueError):
            if [it.inputs for it in quick._networks] == [slices["now"].start + width, slices["now"].stop]:
                return quick
    return agent
