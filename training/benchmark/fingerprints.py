"""Telling whether a user's algorithm is still the code that a finished job ran.

A hash of cloudpickle's bytes would change with a notebook's line numbers, and miss all that is imported.
"""

import ast
import dis
import functools
import hashlib
import inspect
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from golf_env import Rules
from golf_env.parallel.user_code import UserCode, UserFunction, own_place, python_files

Fingerprints = dict[str, str]  # of each file, and of a function that is not taken from one

# Each imported file's fingerprint when it was first met, with its module's spec, which a reload replaces.
_first_met: dict[str, tuple[object, str]] = {}


def digest(content: bytes | str) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:16]


def fingerprints(
    algorithm: UserCode | UserFunction, with_our_modules: bool = False
) -> tuple[Fingerprints, list[str]]:
    """Those of the algorithm and of all the user's modules that it imports, directly or not.

    Also the files that were edited after this process imported them, so that it would run the old code.
    `with_our_modules` counts where in golf-env each name is defined, as a job file of version 2 did.
    """
    if isinstance(algorithm, UserFunction):
        live = _LiveCode(algorithm.function, with_our_modules)
        files = _own_files(live.modules)
        return {algorithm.partition(":")[2]: digest(repr(live.parts))} | files, _stale(files)
    files = _own_files([algorithm.partition(":")[0]], even_if_installed=True)
    return files, _stale(files)


def _stale(files: Fingerprints) -> list[str]:
    stale = []
    for file, now in files.items():
        module = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        if spec := getattr(sys.modules.get(module), "__spec__", None):
            if file not in _first_met or _first_met[file][0] is not spec:
                _first_met[file] = spec, now
            elif _first_met[file][1] != now:
                stale.append(file)
    return stale


def changed(before: Fingerprints, after: Fingerprints) -> list[str]:
    return sorted(name for name in before | after if before.get(name) != after.get(name))


def first_format_digest(algorithm: UserCode | UserFunction) -> str:
    """All that a job file of version 1 knows of the code: the algorithm's own module or package."""
    top = algorithm.partition(":")[0].partition(".")[0]
    return digest(
        b"\0".join(text for name, text in algorithm.sources if Path(name).parts[0] in (top, f"{top}.py"))
    )


def _own_files(names: Iterable[str], even_if_installed: bool = False) -> Fingerprints:
    return {file: digest(text) for file, text in own_sources(names, even_if_installed)}


def own_sources(names: Iterable[str], even_if_installed: bool = False) -> Iterator[tuple[str, bytes]]:
    """Of top-level modules and whole packages. Their text is read, so imports inside functions count too."""
    waiting = [name.partition(".")[0] for name in names]
    given, seen = set(waiting), set()
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        if place := own_place(name, even_if_installed and name in given):
            for file in python_files(place):
                waiting += _imports(text := file.read_bytes())
                yield file.relative_to(place.parent).as_posix(), text


def _imports(source: bytes) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]


class _LiveCode:
    """A function in memory, as in a notebook, with the functions, classes and settings there that it uses."""

    def __init__(self, function: Any, with_our_modules: bool) -> None:
        self._unnamed = () if with_our_modules else ("golf_env.", "golf_training.")
        self.parts: list[str] = []
        self.modules: set[str] = set()
        self._homes = {function.__module__, "__main__"}
        self._seen: dict[int, Any] = {}  # which keeps each alive, or another could take its id
        self._add(function)

    def _add(self, value: Any) -> None:
        if isinstance(value, str | bytes | int | float | np.generic | Path | range | Rules | None):
            self.parts.append(repr(value))
        elif isinstance(value, tuple) or id(value) not in self._seen:
            self._seen[id(value)] = value
            self.parts.append(type(value).__name__)
            for part in self._contents(value):
                self._add(part)

    def _contents(self, value: Any) -> Iterable[Any]:
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return [value.__name__]
        if isinstance(value, FunctionType | type) and value.__module__ not in self._homes:
            self.modules.add(home := str(value.__module__))
            if home.startswith(self._unnamed):
                return [value.__qualname__]
            return [value.__module__, value.__qualname__, getattr(value, "__wrapped__", None)]
        if isinstance(value, FunctionType):
            code = value.__code__
            self.modules.update(_arguments_of(code, "IMPORT_NAME"))
            used = sorted(_arguments_of(code, "LOAD_GLOBAL", "LOAD_NAME"))
            known = [value.__globals__[name] for name in used if name in value.__globals__]
            return [code, value.__defaults__, value.__kwdefaults__, *_captured(value), *known]
        if isinstance(value, CodeType):
            return [value.co_code, value.co_names, value.co_consts]
        if isinstance(value, type):
            own = {name: part for name, part in vars(value).items() if callable(part) or name[:2] != "__"}
            return [value.__bases__, own]
        if isinstance(value, Mapping):
            return value.items()
        if isinstance(value, list | tuple | set | frozenset):
            return value if isinstance(value, list | tuple) else sorted(map(repr, value))
        if isinstance(value, np.ndarray):
            return [digest(value.tobytes())]
        if isinstance(value, functools.partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, Namespace | SimpleNamespace) or type(value).__module__ in self._homes:
            return [type(value), getattr(value, "__dict__", None)]
        if isinstance(value, property | staticmethod | classmethod):
            return [value.fget if isinstance(value, property) else value.__func__]
        return [type(value), inspect.getattr_static(value, "__wrapped__", None)]


def _arguments_of(code: CodeType, *operations: str) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname in operations:
            yield step.argval
        elif isinstance(step.argval, CodeType):
            yield from _arguments_of(step.argval, *operations)


def _captured(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not assigned yet
            yield cell.cell_contents
