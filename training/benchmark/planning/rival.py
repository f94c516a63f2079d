"""`vs`: the agent that a benchmark on rules is measured against."""

import dataclasses
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from golf_env import NetworkAgent, Pool, Rules, load_agent
from golf_env.agents import BUILT_IN, FACTORY, as_it_is_now
from golf_env.agents.base import offers
from golf_env.agents.networks.agent_file import MAX_AGENT_BYTES
from golf_env.agents.networks.run_folder import newest_weights
from golf_env.plumbing.display import printable
from golf_env.plumbing.files import read_bytes, user_path
from golf_env.plumbing.settings import as_name, validate
from golf_env.training_bridge import from_training
from golf_training.benchmark.fingerprints import digest, fingerprints, own_sources
from golf_training.benchmark.planning.config import OneOrMore
from golf_training.benchmark.planning.inputs import Inputs
from golf_training.problems.base import Rival


@dataclass(frozen=True)
class _PoolEntry:
    members: OneOrMore
    weights: OneOrMore | None = None


def read_rival(given: Any, inputs: Inputs, stale: list[str]) -> tuple[Rival, Any]:
    """Also what the folder's config says for it. `stale` gains files edited since they were imported."""
    if isinstance(given, Mapping | Pool):
        entry = given if isinstance(given, Pool) else validate(_PoolEntry, given, "setting")
        rivals, kept = zip(*(read_rival(member, inputs, stale) for member in entry.members), strict=True)
        pool = Pool([each.agent for each in rivals], entry.weights)
        name = f"a pool of {', '.join(each.name for each in rivals)}"
        identity = [[each.identity for each in rivals], pool.weights]
        return Rival(name, pool, identity), {"members": kept, "weights": pool.weights}
    if isinstance(given, str) and (name := as_name(given)) in BUILT_IN:
        return Rival(name, name, name), name
    if isinstance(given, str) and re.fullmatch(FACTORY, given):
        factory = inputs.find(given)
        code, edited = fingerprints(factory)
        stale += edited
        return Rival(given, factory, [given, code]), inputs.code(factory)
    if isinstance(given, NetworkAgent):
        name, content = Path(given.name).stem + ".onnx", given.model
    elif isinstance(path := given.path if offers(given, "load_agent") else given, str | os.PathLike):
        return _from_file(path, inputs)
    else:
        inputs.unkept.append(name := str(getattr(given, "name", type(given).__name__)))
        code = {file: digest(text) for file, text in own_sources([type(given).__module__])}
        return Rival(printable(name), given, [digest(cloudpickle.dumps(given)), code]), f"<{name}>"
    return Rival(printable(name), NetworkAgent(name, content), "file"), inputs.copy("", name, content)


def _from_file(given: str | os.PathLike[str], inputs: Inputs) -> tuple[Rival, str]:
    beside = inputs.folder / user_path(given)
    file = source = beside if given and os.path.lexists(beside) else user_path(given)
    if given and source.is_dir() and (file := newest_weights(source)).is_dir():
        file = from_training("find_checkpoint", "Playing a checkpoint")(source).path
    agent = as_it_is_now(file if file.is_file() else given)  # or it says what is wrong
    agent.name = printable(source.resolve().name + file.suffix if source.is_dir() else source.name)
    return Rival(agent.name, agent, "file"), inputs.copy(given, agent.name, read_bytes(file, MAX_AGENT_BYTES))


def rival_on(rules: Rules, rival: Rival) -> Rival:
    """Checked against the rules. It is known by what its files hold, wherever they lie."""
    if rival.identity == Rival.identity:
        return rival
    files = [sha256 for _, sha256 in load_agent(rival.agent, rules).digests()]  # in a pool's order
    return dataclasses.replace(rival, identity=[rival.identity, *files])
