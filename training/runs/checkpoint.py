"""A checkpoint: one safetensors file, whose JSON header describes the run and nests the tensors.

Being one file, it is replaced in one step. Nothing in it is pickled.
"""

import dataclasses
import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch
from numpy.typing import NDArray

from golf_env import Agent, InputError, NetworkAgent
from golf_env.agents.base import file_digest
from golf_env.agents.networks.agent_file import Origin
from golf_env.agents.networks.run_folder import CHECKPOINT_HEADER
from golf_env.evaluation.statistics import UNLIMITED, Estimate
from golf_env.plumbing.display import Table, Tabular
from golf_env.plumbing.errors import NewerFormat, brief
from golf_env.plumbing.files import PathLike, parse_table, user_path, write_atomically
from golf_env.plumbing.settings import check_version
from golf_training.agents.export import agent_file, check_export_path, to_measure
from golf_training.agents.torch_agent import TorchAgent
from golf_training.algorithms import is_users_own, learner_class
from golf_training.problems.base import Figures
from golf_training.runs.config import TrainConfig, saved_config

CHECKPOINT_FORMAT = (
    3  # 2 had no tasks, memory or graph. 1 had no last turns either, which `Engine.adopt` adds
)
# With their limits.
_FIGURES = {"margin": UNLIMITED, "win_rate": (0, 1), "score": UNLIMITED, "exploitability": UNLIMITED}


@dataclasses.dataclass(frozen=True, repr=False)
class Checkpoint(Tabular):
    """A network's weights at one point of a run. It stands for its file wherever a path is taken."""

    path: Path
    steps: int
    seconds: float  # of training
    config: TrainConfig
    figures: Figures = dataclasses.field(default_factory=dict, hash=False)  # if it was measured here

    @property
    def margin(self) -> Estimate | None:
        """Over greedy."""
        return self.figures.get("margin")

    @property
    def win_rate(self) -> Estimate | None:
        return self.figures.get("win_rate")

    @property
    def headline(self) -> Estimate | None:
        return self.figures.get(self.config.problem.headline)

    def __fspath__(self) -> str:
        return str(self.path.absolute())

    def as_table(self) -> Table:
        return Checkpoints([self]).as_table()._replace(title=f"Checkpoint {self.path}")

    @classmethod
    def open(cls, path: PathLike) -> "Checkpoint":
        file = user_path(path)
        with _opened(file) as (header, _):
            figures = {
                name: Estimate(float(found[0]), float(found[1]), limits)
                for name, limits in _FIGURES.items()
                if (found := header.get(name))
            }
            steps, seconds = int(header["steps"]), float(header["seconds"])
            return cls(file, steps, seconds, saved_config(header["config"]), figures)

    def write(self, **parts: Any) -> None:
        """Each part is nested tensors, arrays and plain values. `weights` is the network's state."""
        arrays: dict[str, NDArray[Any]] = {}
        header = {
            "format": CHECKPOINT_FORMAT,
            "steps": self.steps,
            "seconds": self.seconds,
            **{name: [figure.mean, figure.half_width] for name, figure in self.figures.items()},
            "config": self.config.to_dict(),
            "parts": _flatten(parts, "", arrays),
        }
        write_atomically(self.path, safetensors.numpy.save(arrays, {CHECKPOINT_HEADER: json.dumps(header)}))

    def read(self, part: str) -> Any:
        with _opened(self.path) as (header, fetch):
            return _nest(header["parts"][part], fetch)

    def copy_to(self, path: Path) -> None:
        """With all that plays, and without what only resuming needs."""
        parts = ["weights", *["agent"] * is_users_own(self.config.algo)]
        dataclasses.replace(self, path=path).write(**{part: self.read(part) for part in parts})

    def load_agent(self) -> TorchAgent | NetworkAgent:
        """An agent that plays as the exported file would."""
        agent = self._read_agent()
        agent.name, agent.sha256 = str(self.path), file_digest(self.path)
        origin = Origin(self.config.algo, self.steps, self.config.seed)
        agent.info = dataclasses.replace(agent.info, origin=origin)
        return agent

    def player(self) -> Agent:
        """As `load_agent`, for many games: without torch, where that needs no tracing."""
        agent = self.load_agent()
        player = to_measure(agent) if isinstance(agent, TorchAgent) else agent
        player.sha256 = agent.sha256
        return player

    def _read_agent(self) -> TorchAgent | NetworkAgent:
        config = self.config
        if is_users_own(config.algo):
            with refusing_damage(self.path):
                return NetworkAgent(str(self.path), self.read("agent").tobytes())
        weights = self.read("weights")
        with torch.random.fork_rng(devices=[]):  # a new network draws its weights
            agent = learner_class(config.algo).untrained(config.problem, config.learner_settings())
        with refusing_damage(self.path):
            agent.network.eval().load_state_dict(weights)
        return agent

    def export(self, path: PathLike) -> None:
        """Write these weights as an agent file."""
        check_export_path(path)
        agent = self.load_agent()
        model = agent.model if isinstance(agent, NetworkAgent) else agent_file(agent, agent.info.origin)
        write_atomically(path, model)


class Checkpoints(Tabular, list[Checkpoint]):
    """A list of one run's checkpoints, which prints as one table."""

    def as_table(self) -> Table:
        if not self:
            return Table("No checkpoints", (), ())
        config = self[0].config
        rows = [(f"{it.steps:,}", f"{it.seconds:,.1f}", config.problem.show(it.figures)) for it in self]
        return Table(f"Checkpoints of {config.title}", ("steps", "seconds", config.problem.label), rows)


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    """Turns whatever goes wrong in reading or applying a checkpoint into one message."""
    try:
        yield
    except InputError as error:
        kind = NewerFormat if isinstance(error, NewerFormat) else InputError
        raise kind(f"{path} is not a usable checkpoint. {error}") from None
    except Exception as error:
        raise InputError(
            f"{path} is not a usable checkpoint. It is damaged, or not from golf-env."
        ) from error


@contextmanager
def _opened(path: Path) -> Iterator[tuple[dict[str, Any], Callable[[str], NDArray[Any]]]]:
    if not os.path.isfile(path):  # noqa: PTH113
        raise InputError(f"{path} is not a file." if os.path.lexists(path) else f"{path} does not exist.")
    with refusing_damage(path), safetensors.safe_open(path, "numpy") as file:
        header = parse_table(file.metadata()[CHECKPOINT_HEADER], json.loads, "Its header is damaged")
        check_version(header["format"], CHECKPOINT_FORMAT)
        yield header, file.get_tensor


def _flatten(value: Any, name: str, arrays: dict[str, NDArray[Any]]) -> Any:
    """`value` as JSON. Its tensors and arrays move to `arrays`, and `$` marks what JSON has no form for."""
    if isinstance(value, torch.Tensor):
        arrays[name] = np.asarray(value.numpy(force=True), order="C")
        return {"$tensor": name}
    if isinstance(value, np.ndarray | np.generic):
        arrays[name] = np.asarray(value, order="C")
        return {"$array" if isinstance(value, np.ndarray) else "$scalar": name}
    if isinstance(value, Mapping):
        table = {key: _flatten(item, f"{name}/{key}", arrays) for key, item in value.items()}
        plain = all(isinstance(key, str) and not key.startswith("$") for key in table)
        return table if plain else {"$items": list(table.items())}
    if isinstance(value, list | tuple):
        items = [_flatten(item, f"{name}/{index}", arrays) for index, item in enumerate(value)]
        return items if isinstance(value, list) else {"$tuple": items}
    if value is None or isinstance(value, str | int | float):
        return value
    raise InputError(
        f"A checkpoint cannot hold {name.removeprefix('/training/learner/')}, which is {brief(value)}. "
        "Give it state_dict and load_state_dict, or name it in `scratch` if no later update needs it."
    )


def _nest(value: Any, fetch: Callable[[str], NDArray[Any]]) -> Any:
    match value:
        case {"$tensor": name}:
            return torch.from_numpy(fetch(name)).clone()  # aligned as torch's own tensors are
        case {"$array": name}:
            return fetch(name)
        case {"$scalar": name}:
            return fetch(name)[()]
        case {"$tuple": items}:
            return tuple(_nest(items, fetch))
        case {"$items": items}:
            return {tuple(key) if isinstance(key, list) else key: _nest(item, fetch) for key, item in items}
        case dict():
            return {key: _nest(item, fetch) for key, item in value.items()}
        case list():
            return [_nest(item, fetch) for item in value]
    return value
