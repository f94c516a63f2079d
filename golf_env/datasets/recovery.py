"""What `recover_environment()` builds. Datasets store the names of `WideTokens` and `with_held_opponents`."""

import hashlib
import inspect
import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.wrappers import DtypeObservation
from minari.storage import get_dataset_path

from golf_env.adapters import SingleSeatEnv
from golf_env.agents import FACTORY, Agent, NetworkAgent
from golf_env.agents.custom import import_callable
from golf_env.games import RulesLike
from golf_env.plumbing.errors import InputError
from golf_env.training_bridge import from_training

_QUICK = ".quick.onnx"  # onnxruntime rounds otherwise, and so would break some ties another way
_HELD = re.compile(r"opponent-[0-9a-f]{64}(\.[a-z.]+)")


class WideTokens(DtypeObservation[Any, Any]):
    """Minari gives a space's `nvec` the type of its tokens, and a sum of bytes overflows."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env, np.int64)


def holding_opponents(spec: EnvSpec, agents: Sequence[Agent]) -> tuple[EnvSpec, dict[str, bytes]]:
    """A spec that names each network by its content, and the files that the dataset must hold for it."""
    given = spec.kwargs.get("opponents", [])  # a task's are its own
    names, files = list(given) if isinstance(given, list) else [given], {}
    code = {name: _code_of(name) for name in names if isinstance(name, str) and re.fullmatch(FACTORY, name)}
    for index, (source, agent) in enumerate(zip(names, agents, strict=False)):
        if isinstance(agent, NetworkAgent):
            content, suffix = agent.model, _QUICK if agent.quick else ".onnx"
        elif isinstance(source, os.PathLike):
            checkpoint = from_training("find_checkpoint", "Playing a checkpoint")(source)
            content, suffix = checkpoint.path.read_bytes(), ".safetensors"
        else:
            continue
        names[index] = _name_of(content, suffix)
        files[names[index]] = content
    if files or code:
        kwargs = (
            spec.kwargs
            | {"opponents": names * (len(agents) // len(names))}
            | ({"code": code} if code else {})
        )
        entry = f"{__name__}:{with_held_opponents.__name__}"
        spec = replace(spec, entry_point=entry, vector_entry_point=None, kwargs=kwargs)
    return spec, files


def with_held_opponents(
    rules: RulesLike, opponents: Any, code: Mapping[str, str] | None = None, **arguments: Any
) -> SingleSeatEnv:
    for factory, digest in (code or {}).items():
        if isinstance(opponents, list) and factory in opponents and _code_of(factory) != digest:
            raise InputError(
                f"{factory} was edited since this dataset was played. Restore it, or give `opponents`."
            )
    if isinstance(opponents, list):
        opponents = [_find(each, rules) for each in opponents]
    return SingleSeatEnv(rules, opponents=opponents, **arguments)


def _code_of(factory: str) -> str:
    """A digest of its module."""
    module = sys.modules[import_callable(factory).__module__]
    return hashlib.sha256(inspect.getsource(module).encode()).hexdigest()


def _name_of(content: bytes, suffix: str) -> str:
    return f"opponent-{hashlib.sha256(content).hexdigest()}{suffix}"


def _find(opponent: Any, rules: RulesLike) -> Any:
    """Minari does not say which dataset is asking, and any true copy will do."""
    if not (isinstance(opponent, str) and (held := _HELD.fullmatch(opponent))):
        return opponent
    root: Path = get_dataset_path()
    for folder, _, files in os.walk(root, followlinks=True):
        path = Path(folder, opponent)
        if opponent in files and _name_of(path.read_bytes(), held[1]) == opponent:
            if held[1] != ".onnx":
                return path
            agent = NetworkAgent.from_file(path, rules)
            agent.quick = None  # as it was played
            return agent
    raise InputError(
        f"This dataset was played against {opponent}, and no dataset in {root} holds that file unchanged. "
        "Set MINARI_DATASETS_PATH to the folder that does, or give `opponents`."
    )
