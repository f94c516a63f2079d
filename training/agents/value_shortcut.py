"""Letting an agent file give its value without working out its scores.

onnxruntime runs every node whichever output is asked for, and luck correction asks for millions of values
with no legal action. So the nodes that only the scores need go into a branch, which is then skipped.
"""

import onnx
from onnx import TensorProto, helper


def add_value_shortcut(model: onnx.ModelProto, illegal_score: float = 0.0) -> None:
    """Rearrange a model whose outputs are `scores` and `value`. What it gives stays the same."""
    graph = model.graph
    branches_already = any(attribute.HasField("g") for node in graph.node for attribute in node.attribute)
    if branches_already or [output.name for output in graph.output] != ["scores", "value"]:
        return
    needed = {"value"}
    shared: list[onnx.NodeProto] = []
    for_scores: list[onnx.NodeProto] = []
    for node in reversed(graph.node):  # a node comes after those that feed it
        if needed.isdisjoint(node.output):
            for_scores.insert(0, node)
        else:
            needed.update(filter(None, node.input))
            shared.insert(0, node)
    (masking,) = (node for node in for_scores if "scores" in node.output)
    masking.output[0] = "scores.some"
    illegal = helper.make_tensor("illegal", TensorProto.FLOAT, [1], [illegal_score])
    for_no_moves = [
        helper.make_node("Shape", ["action_mask"], ["scores.shape"]),
        helper.make_node("ConstantOfShape", ["scores.shape"], ["scores.none"], value=illegal),
    ]
    choice = [
        helper.make_node("ReduceMax", ["action_mask"], ["action_mask.max"], keepdims=0),
        helper.make_node("Cast", ["action_mask.max"], ["action_mask.any"], to=TensorProto.BOOL),
        helper.make_node(
            "If",
            ["action_mask.any"],
            ["scores"],
            then_branch=_branch(for_scores, "scores.some"),
            else_branch=_branch(for_no_moves, "scores.none"),
        ),
    ]
    kept = onnx.GraphProto(
        node=shared + choice, value_info=[it for it in graph.value_info if it.name in needed]
    )
    graph.ClearField("node")
    graph.ClearField("value_info")
    graph.MergeFrom(kept)


def _branch(nodes: list[onnx.NodeProto], output: str) -> onnx.GraphProto:
    return helper.make_graph(
        nodes, output, [], [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
    )
