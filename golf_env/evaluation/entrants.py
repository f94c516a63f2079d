"""Who plays in a tournament: the agents named, and those in a run, a benchmark or any other folder."""

import os
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from golf_env.agents import AGENT_FILE, BUILT_IN, AgentLike
from golf_env.agents.networks.run_folder import RUN_CONFIG
from golf_env.evaluation.rule_choice import rules_to_play
from golf_env.games import RulesLike
from golf_env.games.base import Rules
from golf_env.plumbing.display import printable
from golf_env.plumbing.errors import InputError, argument
from golf_env.plumbing.files import read_json, user_path
from golf_env.plumbing.settings import as_name, validate
from golf_env.training_bridge import from_training

MAX_AGENTS = 200
_SUFFIXES = (".onnx", ".safetensors")
_MAX_RESULTS_BYTES = 500_000_000


class Entrant(NamedTuple):
    agent: AgentLike
    name: str | None = None  # in place of the agent's own
    steps: int | None = None  # of a run's checkpoint


class Field(NamedTuple):
    rules: Rules
    entrants: list[Entrant]
    valuers: list[AgentLike]  # they could judge luck, in place of the entrants


@dataclass(frozen=True)
class _Job:
    """As a benchmark's `results.json` names it."""

    algorithm: str
    rules: str
    seed: int
    job: str


def gather_field(
    caller: Callable[..., Any],
    given: Sequence[AgentLike],
    rules: RulesLike | None,
    options: Mapping[str, Any],
    tell: Callable[[str], None] | None = None,
) -> Field:
    """A run stands for its checkpoints if it is given alone. The other arguments are `rules_to_play`'s."""
    entrants: list[Entrant] = []
    valuers, rules_left = [], rules
    for each in given:
        if (folder := _as_folder(each)) is None:
            entrants.append(Entrant(each))
        elif (folder / RUN_CONFIG).exists() and len(given) == 1:
            entrants, valuers = _of_run(folder), [folder] * (folder / AGENT_FILE).exists()
        elif (folder / "jobs").is_dir() and (jobs := _finished_jobs(folder)):
            if named := [job for job in jobs if as_name(job.rules) == as_name(rules)]:
                rules_left = None  # its agents bring them
            entrants += _of_benchmark(folder, named or jobs)
        elif len(given) > 1 and any((folder / name).exists() for name in (RUN_CONFIG, AGENT_FILE)):
            entrants.append(Entrant(each))
        else:
            entrants += _of_files(folder)
    if not 2 <= len(entrants) <= MAX_AGENTS:
        raise InputError(
            f"A tournament takes 2 to {MAX_AGENTS} agents, not {len(entrants):,}. Name them, or one run, "
            "a benchmark's folder or a folder of agent files."
        )
    agents = given if entrants[0].steps is not None else [entrant.agent for entrant in entrants]
    return Field(rules_to_play(caller, agents, rules_left, options, tell), entrants, valuers)


def _as_folder(given: AgentLike) -> Path | None:
    if isinstance(given, str):
        is_path = bool(given) and as_name(given) not in BUILT_IN
    else:
        is_path = isinstance(given, os.PathLike)
    return user_path(given) if is_path and os.path.isdir(user_path(given)) else None  # noqa: PTH112


def _of_run(run: Path) -> list[Entrant]:
    if not (checkpoints := from_training("list_checkpoints", "Reading a run's checkpoints")(run)):
        raise InputError(f"{run} holds no checkpoint.")
    entrants = [Entrant(each.player(), f"step {each.steps:,}", each.steps) for each in checkpoints]
    return [*entrants, Entrant("greedy")]


def _of_files(folder: Path) -> list[Entrant]:
    """In the order of the numbers in their names. Hidden ones are a system's own, such as `._a.onnx`."""
    files = [file for file in folder.glob("[!.]*") if file.suffix.lower() in _SUFFIXES]
    if not files:
        raise InputError(
            f"{folder} holds no agent files ({', '.join(_SUFFIXES)}), and is neither a run nor a benchmark "
            "with a finished job in its results.json."
        )
    files.sort(key=lambda file: re.sub(r"\d+", lambda number: number[0].zfill(20), file.name))
    return [Entrant(file, printable(file.name)) for file in files]


def _finished_jobs(folder: Path) -> list[_Job]:
    if not (results := folder / "results.json").exists():
        return []
    table = read_json(results, _MAX_RESULTS_BYTES)
    try:
        return [validate(_Job, {key: job[key] for key in _Job.__annotations__}) for job in table["jobs"]]
    except (InputError, KeyError, TypeError):
        raise InputError(f"{results} is damaged. To write it anew, run the benchmark again.") from None


def _of_benchmark(folder: Path, jobs: list[_Job]) -> list[Entrant]:
    if len(played := list(dict.fromkeys(job.rules for job in jobs))) > 1:
        raise InputError(
            f"The jobs of {folder} are on different rules or tasks: {'; '.join(played)}. "
            f"Choose one, as in {argument('rules', played[0])}."
        )
    files = {file.stem: file for suffix in _SUFFIXES for file in folder.glob(f"jobs/*{suffix}")}
    if lost := sorted({printable(job.algorithm) for job in jobs if job.job not in files}):
        warnings.warn(f"Jobs of {', '.join(lost)} kept no agent file, and are left out.", stacklevel=4)
    return [
        Entrant(files[job.job], printable(f"{job.algorithm}, seed {job.seed}"))
        for job in sorted(jobs, key=lambda job: (job.algorithm, job.seed))
        if job.job in files
    ]
