"""Finding a `td` network in an agent file, to play it without onnxruntime, which is several times slower."""

import re
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from golf_env.agents.networks.onnx_bytes import read_weights
from golf_env.agents.networks.quick_network import Layer, QuickNetwork
from golf_env.games.encoding import Layout
from golf_env.games.golf.core.state import TAKE
from golf_env.plumbing.arrays import Floats

POINTS_PER_UNIT = 10.0  # networks learn best when their targets are near 1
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


def quick_networks(
    model: bytes, layout: Layout, run: Callable[[Floats], Sequence[Floats]]
) -> tuple[QuickNetwork, QuickNetwork] | None:
    """Those of the moves and of the position, if they are what the file holds. `run` gives its outputs.

    The names of the weights are no proof, since a user's network may borrow them and do something else.
    So both are also shown an observation of noise, and must agree.
    """
    weights, now = td_weights(model), layout.slices["now"]
    noise = np.random.default_rng(0).random((1, layout.size), np.float32)
    rows = noise[0, layout.slices["moves"]].reshape(layout.shapes["moves"])
    owners, context = np.zeros(len(rows), np.int64), noise[:, : now.start]
    try:
        moves, position = move_network(weights), QuickNetwork(layers_of(weights, "position"))
        ours = np.vstack([moves(rows, owners, context)[:, :1], position(noise[:, : now.stop], owners[:1])])
        theirs = np.concatenate(run(noise), axis=None) / POINTS_PER_UNIT
        agree = np.abs(ours[:, 0] - theirs) <= 1e-4 * max(1, np.abs(theirs).max())
    except (LookupError, ValueError):
        return None
    return (moves, position) if np.delete(agree, TAKE).all() else None  # that is scored by other moves' rows
