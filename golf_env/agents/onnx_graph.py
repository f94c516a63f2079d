"""Looking into an ONNX model before onnxruntime is given it.

The core install has no `onnx` package, so this follows the protocol buffer's wire format itself.
"""

from collections.abc import Iterator
from typing import NamedTuple

_VARINT, _BYTES = 0, 2
_FIXED_WIDTHS = {1: 8, 5: 4}
_MAX_FIELDS = 2_000_000  # about a hundred thousand nodes

# From onnx.proto: in each kind of message, the numbers of the fields that lead to a tensor.
_PARTS = {
    "model": {7: "graph", 20: "training", 25: "function"},
    "training": {1: "graph", 2: "graph"},
    "function": {7: "node", 11: "attribute"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
    "tensor": {},
}
_EXTERNAL_DATA = 13  # a tensor's field for the name of its file
_MODEL_GRAPH, _GRAPH_NODE, _GRAPH_OUTPUT = 7, 1, 12
_NODE_INPUT, _NODE_OUTPUT, _OUTPUT_NAME = 1, 2, 1


class _Field(NamedTuple):
    number: int
    content: memoryview  # empty for a number
    whole: memoryview  # as it is stored


def has_external_data(model: bytes) -> bool:
    """Whether the model names other files. Raises `ValueError` if it is not a protocol buffer."""
    waiting, seen = [("model", memoryview(model))], 0
    while waiting:
        kind, message = waiting.pop()
        for number, content, _ in _fields(message):
            if (seen := seen + 1) > _MAX_FIELDS:
                raise ValueError("too many fields")
            if kind == "tensor" and number == _EXTERNAL_DATA:
                return True
            if number in _PARTS[kind]:
                waiting.append((_PARTS[kind][number], content))
    return False


def cut_to_output(model: bytes, output: str) -> bytes:
    """The model with one output, and only the nodes that lead to it."""
    parts: list[bytes | memoryview] = []
    for field in _fields(memoryview(model)):
        if field.number == _MODEL_GRAPH:
            graph = _cut_graph(field.content, output.encode())
            parts += [_as_varint(_MODEL_GRAPH << 3 | _BYTES), _as_varint(len(graph)), graph]
        else:
            parts.append(field.whole)
    return b"".join(parts)


def _cut_graph(graph: memoryview, output: bytes) -> bytes:
    needed, kept = {output}, []
    for field in reversed(list(_fields(graph))):  # a node comes after those that feed it
        if field.number == _GRAPH_NODE:
            if needed.isdisjoint(_names(field.content, _NODE_OUTPUT)):
                continue
            needed |= _names(field.content, _NODE_INPUT)
        elif field.number == _GRAPH_OUTPUT and output not in _names(field.content, _OUTPUT_NAME):
            continue
        kept.append(field.whole)
    return b"".join(reversed(kept))


def _names(message: memoryview, number: int) -> set[bytes]:
    return {bytes(field.content) for field in _fields(message) if field.number == number and field.content}


def _fields(message: memoryview) -> Iterator[_Field]:
    start = 0
    while start < len(message):
        tag, at = _varint(message, start)
        wire = tag & 7
        if wire == _VARINT:
            size, at = 0, _varint(message, at)[1]
        elif wire == _BYTES:
            size, at = _varint(message, at)
        else:
            size = _FIXED_WIDTHS.get(wire, len(message))
        if tag >> 32 or at + size > len(message):
            raise ValueError("not a field")
        end = at + size
        yield _Field(tag >> 3, message[at : end if wire == _BYTES else at], message[start:end])
        start = end


def _varint(message: memoryview, start: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(message[start : start + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, start + index + 1
    raise ValueError("not a number")


def _as_varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _as_varint(value >> 7)
