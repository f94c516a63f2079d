"""Reading an ONNX model without running it: whether it names other files, and its weights.

onnxruntime tells neither. The `onnx` package does, but would bring protobuf into the core install and its
import into every command that plays a network. So this follows the protocol buffer's wire format itself.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from golf_env.plumbing.arrays import Floats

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
_DIMS, _TYPE, _NAME, _RAW_DATA, _EXTERNAL_DATA = 1, 2, 8, 9, 13  # a tensor's fields
_FLOAT = 1


def has_external_data(model: bytes) -> bool:
    """Whether the model names other files. Raises `ValueError` if it is not a protocol buffer."""
    waiting, seen = [("model", memoryview(model))], 0
    while waiting:
        kind, message = waiting.pop()
        for number, content in _fields(message):
            if (seen := seen + 1) > _MAX_FIELDS:
                raise ValueError("too many fields")
            if kind == "tensor" and number == _EXTERNAL_DATA:
                return True
            if number in _PARTS[kind] and isinstance(content, memoryview):
                waiting.append((_PARTS[kind][number], content))
    return False


def read_weights(model: bytes) -> dict[str, Floats]:
    """By name, the float32 tensors of the main graph that are stored as torch and `onnx` store them."""
    weights = {}
    for graph in _parts(memoryview(model), "model", "graph"):
        for tensor in _parts(graph, "graph", "tensor"):
            fields = dict(listed := list(_fields(tensor)))
            shape = [size for number, size in listed if number == _DIMS]
            if fields.get(_TYPE) == _FLOAT and {_NAME, _RAW_DATA} <= fields.keys():
                with suppress(TypeError, ValueError):
                    name = bytes(fields[_NAME]).decode()
                    weights[name] = np.frombuffer(fields[_RAW_DATA], "<f4").reshape(shape)
    return weights


def _parts(message: memoryview, kind: str, wanted: str) -> Iterator[memoryview]:
    for number, content in _fields(message):
        if _PARTS[kind].get(number) == wanted and isinstance(content, memoryview):
            yield content


def _fields(message: memoryview) -> Iterator[tuple[int, Any]]:
    """The number of each field, and its bytes or its value as a whole number."""
    start = 0
    while start < len(message):
        tag, at = _varint(message, start)
        wire, value = tag & 7, 0
        if wire == _VARINT:
            size, (value, at) = 0, _varint(message, at)
        elif wire == _BYTES:
            size, at = _varint(message, at)
        else:
            size = _FIXED_WIDTHS.get(wire, len(message))
        if tag >> 32 or at + size > len(message):
            raise ValueError("not a field")
        end = at + size
        yield tag >> 3, message[at:end] if wire == _BYTES else value
        start = end


def _varint(message: memoryview, start: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(message[start : start + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, start + index + 1
    raise ValueError("not a number")
