"""`AfterstateNetwork.forward` in ONNX. Tracing it takes seconds, and export checks that the two agree."""

import onnx
import onnx.parser
from torch import nn

from golf_env.agents.networks.quick import POINTS_PER_UNIT
from golf_env.games.encoding import Layout
from golf_env.games.golf.core.state import REPLACE, TAKE
from golf_training.agents.export import OPSET
from golf_training.networks.scorers import ILLEGAL_SCORE

_GRAPH = """
<ir_version: 10, opset_import: ["" : {opset}]>
td (float[batch, {features}] observation, int8[batch, {actions}] action_mask)
    => (float[batch, {actions}] scores, float[batch] value)
<
    int64 zero = {{0}}, int64 one = {{1}}, int64 take = {{{take}}}, int64 replace = {{{replace}}},
    int64[1] first = {{0}}, int64[1] second = {{1}}, int64[1] flat = {{-1}}, int64[1] end = {{{end}}},
    int64[1] now = {{{now}}}, int64[1] moves = {{{moves}}}, int64[2] in_rows = {{-1, {width}}},
    float illegal = {{{illegal}}}, float unit = {{{unit}}}
>
{{
    position0 = Slice(observation, first, moves, second)
    {position}
    units = Gather<axis = 1>(position_out, zero)
    value = Mul(units, unit)

    shape = Shape(action_mask)
    actions = Gather(shape, one)
    table = Slice(observation, moves, end, second)
    rows = Reshape(table, in_rows)
    in_use = Gather<axis = 1>(rows, zero)
    found = NonZero(in_use)
    live = Reshape(found, flat)
    games = Div(live, actions)
    contexts = Slice(observation, first, now, second)
    shared = Gemm<transB = 1>(contexts, context_weight, context_bias)
    of_game = Gather(shared, games)
    live_rows = Gather(rows, live)
    joined = Gemm<transB = 1>(live_rows, move_weight, of_game)
    head0 = Relu(joined)
    {head}
    rated = Gather<axis = 1>(head_out, zero)
    points = Mul(rated, unit)
    count = Shape(in_use)
    blank = Expand(illegal, count)
    listed = ScatterElements(blank, live, points)
    own = Reshape(listed, shape)

    action = Range(zero, actions, one)
    doubled = Add(action, action)
    limit = Add(actions, replace)
    before_flips = Less(doubled, limit)
    has_cell = GreaterOrEqual(action, replace)
    replaces = And(has_cell, before_flips)
    replacements = Where(replaces, own, illegal)
    best_replacement = ReduceMax(replacements, second)
    takes = Equal(action, take)
    every = Where(takes, best_replacement, own)
    legal = Cast<to = 9>(action_mask)
    scores = Where(legal, every, illegal)
}}
"""


def write_graph(network: nn.Module, layout: Layout, any_rules: bool) -> onnx.ModelProto:
    text = _GRAPH.format(
        opset=OPSET,
        features="observation_size" if any_rules else layout.size,
        actions="action_mask_size" if any_rules else layout.shapes["moves"][0],
        take=TAKE,
        replace=REPLACE,
        end=2**62,
        now=layout.slices["now"].start,
        moves=layout.slices["moves"].start,
        width=layout.shapes["moves"][1],
        illegal=ILLEGAL_SCORE,
        unit=POINTS_PER_UNIT,
        position=_layers(network, "position"),
        head=_layers(network, "head"),
    )
    model, weights = onnx.parser.parse_model(text), network.state_dict()
    stored_as = {name.replace(".", "_"): f"network.{name}" for name in weights}  # the parser takes no dots
    for node in model.graph.node:
        node.input[:] = [stored_as.get(name, name) for name in node.input]
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(weight.cpu().numpy(), f"network.{name}")
        for name, weight in weights.items()
    )
    return model


def _layers(network: nn.Module, part: str) -> str:
    """From `{part}0` to `{part}_out`."""
    layers, lines = list(network.get_submodule(part).children()), []
    for index, layer in enumerate(layers):
        out = f"{part}{index + 1}" if index + 1 < len(layers) else f"{part}_out"
        linear = f"Gemm<transB = 1>({part}{index}, {part}_{index}_weight, {part}_{index}_bias)"
        lines.append(f"{out} = {linear if isinstance(layer, nn.Linear) else f'Relu({part}{index})'}")
    return "\n".join(lines)
