"""The agent that a job ends with: what it observes, and its agent file."""

import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from golf_env import Agent, BatchEnv, InputError, load_agent
from golf_env.adapters import SingleSeatEnv
from golf_env.agents import NetworkAgent
from golf_env.games import engine_for
from golf_training.benchmark.job import Job

_SB3_MODEL = ("stable_baselines3.common.base_class", "BaseAlgorithm")
_KEEPABLE = "Only a TorchAgent, an agent file or a stable-baselines3 model can be kept"


class Kept(NamedTuple):
    file: str | None = None
    content: bytes | None = None
    why_not: str | None = None


def playable(model: Any, job: Job, seed: int) -> Agent:
    """As `load_agent`. A stable-baselines3 model is exported first, with the encoding that it fits."""
    if not _is_a(model, *_SB3_MODEL):
        return load_agent(model, job.rules, seed)
    env = partial(SingleSeatEnv, job.rules)
    fitting = [
        name
        for name in engine_for(job.rules).encodings
        if env(encoding=name).observation_space == model.observation_space
    ]
    if len(fitting) != 1:
        raise InputError(
            f"The observations of this {type(model).__name__} fit {' and '.join(fitting) or 'no encoding'}. "
            "Yield an agent file from golf_training.export_sb3_zip instead."
        )
    return NetworkAgent(type(model).__name__, _agent_file(model, job, fitting[0]), job.rules)


def observation_of(agent: Agent) -> str:
    """The encodings that it asks the engine for as it makes a move, or else whether it reads views."""
    engine, positions = engine_for(agent.rules), BatchEnv(agent.rules, 2, seed=0).positions()
    with (
        mock.patch.object(engine, "encoding", wraps=engine.encoding) as encoding,
        mock.patch.object(engine, "view", wraps=engine.view) as view,
        suppress(InputError),
    ):
        agent.act_batch(positions)
    names = {engine.encoding(*call.args, **call.kwargs) for call in encoding.call_args_list}
    asked = [name for name, each in engine.encodings.items() if each in names]
    return " and ".join(asked) or ("views" if view.called else "none")


def keep(model: Any, job: Job, encoding: str) -> Kept:
    """As an agent file, which holds no code. A job that has trained is never lost for want of one."""
    if not job.keep_agent:
        return Kept(why_not="keep_agents is off.")
    try:
        return Kept(job.file(".onnx"), _agent_file(model, job, encoding))
    except Exception as error:
        return Kept(
            why_not=str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        )


def _agent_file(model: Any, job: Job, encoding: str) -> bytes:
    if isinstance(model, NetworkAgent):
        return model.model
    with tempfile.TemporaryDirectory(prefix="golf-agent-") as folder:
        return _export(model, job, encoding, Path(folder))


def _export(model: Any, job: Job, encoding: str, folder: Path) -> bytes:
    file, kind = folder / "agent.onnx", type(getattr(model, "player", model)).__name__
    if _is_a(model, "golf_training.agents.torch_agent", "TorchAgent"):
        from golf_training import TorchAgent, export_agent

        if any(
            getattr(type(model), name) is not getattr(TorchAgent, name) for name in ("act_batch", "scores")
        ):
            raise InputError(f"A {kind} chooses its moves in its own way, which an agent file would lose.")
        info, state_size = model.info, model.state_size
        export_agent(
            model.network,
            model.rules,
            file,
            encoding=info.encoding,
            scores=info.scores,
            state_size=state_size,
            sample=info.sampled,
        )
    elif _is_a(model, *_SB3_MODEL):
        from golf_training import export_sb3_zip

        model.save(folder / "model.zip")
        try:
            export_sb3_zip(folder / "model.zip", job.rules, file, encoding)
        except InputError as error:
            raise InputError(str(error).replace(str(folder / "model.zip"), f"this {kind}")) from None
    else:
        raise InputError(f"{_KEEPABLE}, and this is a {kind}.")
    return file.read_bytes()


def _is_a(model: object, module: str, name: str) -> bool:
    """Without importing torch for an algorithm that does not use it."""
    return module in sys.modules and isinstance(model, getattr(sys.modules[module], name))
