"""All that decides a kernel's machine code, found by following the names that it uses.

This reads the functions and constants in memory, so it does not matter how they were imported, nor whether
their files have changed since.
"""

import ast
import functools
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

# Operators on lanes are found by type and not by name, so all that makes code in this folder counts.
_MAKE_NO_CODE = ("cache", "fingerprint")
_SOURCES = [
    file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")) if file.stem not in _MAKE_NO_CODE
]
_LIBRARIES = ("builtins", "llvmlite", "math", "numba", "numpy", "operator", "typing")


def fingerprint(function: FunctionType) -> bytes:
    return repr([_compiler(), *_describe(function, (), set())]).encode()


@functools.cache
def _compiler() -> str:
    """Without comments and layout."""
    return "".join(ast.dump(ast.parse(source)) for source in _SOURCES)


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def _describe(value: Any, attributes: tuple[str, ...], seen: set[Any]) -> Iterator[Any]:
    """`attributes` are the names that the code in hand may look up on a module."""
    if isinstance(value, ModuleType):
        yield value.__name__
        if not _is_library(value.__name__) and (value, attributes) not in seen:
            seen.add((value, attributes))
            for name in attributes:
                yield from _describe(vars(value).get(name), attributes, seen)
    elif isinstance(value, FunctionType):
        yield value.__module__, value.__qualname__
        if not _is_library(value.__module__) and value not in seen:
            seen.add(value)
            yield from _describe_function(value, seen)
    elif compiled := getattr(value, "py_func", None) or getattr(value, "_defn", None):
        yield getattr(getattr(value, "_compiler", None), "pipeline_class", None)  # which decorator it has
        yield from _describe(compiled, (), seen)
    elif isinstance(value, tuple):
        yield type(value), getattr(value, "_fields", len(value))
        for item in value:
            yield from _describe(item, attributes, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, type):
        yield value, getattr(value, "_fields", None), list(getattr(value, "__members__", {}).values())
    else:
        yield type(value), value


def _describe_function(function: FunctionType, seen: set[Any]) -> Iterator[Any]:
    codes = list(_nested(function.__code__))
    names = tuple(dict.fromkeys(name for code in codes for name in code.co_names))
    for code in codes:
        constants = [each for each in code.co_consts if not isinstance(each, CodeType)]
        yield code.co_code, code.co_names, code.co_varnames, code.co_argcount, constants
    yield from _describe(function.__defaults__, names, seen)
    for cell in function.__closure__ or ():
        yield from _describe(cell.cell_contents, names, seen)
    # The extensions in this folder are covered by its text, and their globals have no lasting description.
    if not function.__module__.startswith(__package__):
        for name in names:
            yield from _describe(function.__globals__.get(name), names, seen)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
