"""The agent that a job ends with, as an agent file, which holds no code."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from golf_env import InputError, JobFailure, NetworkAgent, Rules, load_agent
from golf_env.adapters import SingleSeatEnv
from golf_env.agents.policy import is_policy
from golf_env.games import engine_for
from golf_env.suite.episodes import has_predict
from golf_training.benchmark.job import Job

_SB3_MODEL = ("stable_baselines3.common.base_class", "BaseAlgorithm")
_TORCH_AGENT = ("golf_training.agents.torch_agent", "TorchAgent")
_KEEPABLE = "Only a TorchAgent, an agent file or a stable-baselines3 model can be kept"


class Kept(NamedTuple):
    file: str | None = None
    content: bytes | None = None
    why_not: str | None = None


def keep(job: Job, export: Callable[[], bytes]) -> Kept:
    """A job that has trained is never lost for want of its agent file."""
    if not job.keep_agent:
        return Kept(why_not="keep_agents is off.")
    try:
        return Kept(job.file(".onnx"), export())
    except Exception as error:
        return Kept(why_not=JobFailure.of(error).message)


def playable(model: Any, rules: Rules) -> Any:
    """What `load_agent` takes. A stable-baselines3 model is exported, with the encoding that it fits."""
    if not _is_a(model, *_SB3_MODEL):
        return model
    spaces = {
        name: SingleSeatEnv(rules, encoding=name).observation_space for name in engine_for(rules).encodings
    }
    if len(fitting := [name for name in spaces if spaces[name] == model.observation_space]) != 1:
        raise InputError(
            f"The observations of this {type(model).__name__} fit {' and '.join(fitting) or 'no encoding'}. "
            "Yield an agent file from golf_training.export_sb3_zip instead."
        )
    return NetworkAgent(type(model).__name__, agent_file_of(model, rules, fitting[0]), rules)


def agent_file_of(model: Any, rules: Rules, encoding: str) -> bytes:
    model = model if has_predict(model) or is_policy(model) else load_agent(model, rules)
    kind = type(getattr(model, "player", model)).__name__
    if isinstance(model, NetworkAgent):
        return model.model
    if _is_a(model, *_TORCH_AGENT):
        from golf_training.agents.export import agent_file
        from golf_training.agents.torch_agent import TorchAgent

        if type(model).act_batch is not TorchAgent.act_batch or type(model).scores is not TorchAgent.scores:
            raise InputError(f"A {kind} chooses its moves in its own way, which an agent file would lose.")
        return agent_file(model)
    if not _is_a(model, *_SB3_MODEL):
        raise InputError(f"{_KEEPABLE}, and this is a {kind}.")
    from golf_training.agents.sb3_export import export_sb3_zip

    with tempfile.TemporaryDirectory(prefix="golf-agent-") as folder:
        model.save(saved := Path(folder, "model.zip"))
        try:
            export_sb3_zip(saved, rules, file := Path(folder, "agent.onnx"), encoding)
        except InputError as error:
            raise InputError(str(error).replace(str(saved), f"this {kind}")) from None
        return file.read_bytes()


def _is_a(model: object, module: str, name: str) -> bool:
    """Without importing torch for an algorithm that does not use it."""
    return module in sys.modules and isinstance(model, getattr(sys.modules[module], name))
