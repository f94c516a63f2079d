"""A benchmark's config, checked in full and spread out into jobs."""

import dataclasses
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from golf_env import InputError, Rules, load_rules, presets
from golf_env.agents import own_rules
from golf_env.games import DEFAULT_PRESET
from golf_env.parallel.user_code import UserCode, UserFunction
from golf_env.plumbing.display import printable
from golf_env.plumbing.errors import brief
from golf_env.plumbing.files import MAX_SETTINGS_BYTES, PathLike, read_bytes
from golf_env.plumbing.settings import MAX_SEED, as_name, check_whole, with_plain_keys
from golf_training.benchmark.fingerprints import Fingerprints, fingerprints
from golf_training.benchmark.job import Job, Measures, Table
from golf_training.benchmark.planning.config import (
    BENCH_FORMAT,
    MAX_JOBS,
    MAX_POINTS,
    BenchConfig,
    naming,
    read_bench_config,
    refuse_misplaced,
    refuse_repeats,
    with_changes,
)
from golf_training.benchmark.planning.entries import read_entry
from golf_training.benchmark.planning.inputs import CODE, Inputs, modules_from
from golf_training.benchmark.planning.rival import read_rival, rival_on
from golf_training.problems.base import Problem, Rival
from golf_training.problems.on_rules import OnRules
from golf_training.problems.on_tasks import on_tasks


class _RulesEntry(NamedTuple):
    name: str
    rules: Rules
    exploits: int  # at how many points to exploit an agent on them
    portable: Table | str  # as the folder's config lists them


@dataclass(frozen=True)
class Plan:
    config: BenchConfig
    algorithms: list[str]
    seeds: list[int]
    jobs: list[Job]
    stale: dict[str, list[str]]  # by `algo`, and for "vs": files edited after this process imported them
    sweeps: list[tuple[str, dict[str, Table]]]  # an algorithm, and the swept values of each variant by name
    inputs: Inputs
    portable: Table  # the config, naming the copies of its inputs

    @cached_property
    def problems(self) -> dict[str, Problem]:
        """By name. All are of one kind."""
        return {job.rules_name: job.problem for job in self.jobs}


def plan_benchmark(source: PathLike | Mapping[str, Any]) -> Plan:
    """From a TOML file, the name of a shipped one, or a table. Raises `InputError` for any mistake."""
    with planned(source) as plan:
        return plan


@contextmanager
def planned(source: PathLike | Mapping[str, Any]) -> Iterator[Plan]:
    """As `plan_benchmark`, and its jobs can run meanwhile."""
    config, given, folder = read_bench_config(source)
    with modules_from(folder / config.modules) if config.modules else nullcontext():
        yield _plan(config, given, Inputs(folder))


def _plan(config: BenchConfig, given: list[str], inputs: Inputs) -> Plan:
    stale: dict[str, list[str]] = {"vs": []}
    with naming("vs"):
        rival, vs = (Rival(), None) if config.vs is None else read_rival(config.vs, inputs, stale["vs"])
    listed = [] if config.tasks else config.rules or [own_rules(rival.agent) or DEFAULT_PRESET]
    rules = [_rules(entry, inputs, config) for entry in listed]
    seeds, blanks = _seeds(config.seeds), list(_blank_jobs(config, rules, rival))
    entries = [read_entry(entry, inputs) for entry in config.algorithms]
    combinations = sum(math.prod(map(len, entry.sweep.values())) for entry in entries)
    if (count := combinations * len(blanks) * len(seeds)) > MAX_JOBS:
        raise InputError(f"This benchmark has {count:,} jobs, and the limit is {MAX_JOBS:,}.")

    code: dict[str, Fingerprints] = {}
    for algo in (entry.algo for entry in entries if isinstance(entry.algo, UserCode | UserFunction)):
        found, stale[str(algo)] = fingerprints(algo)
        if code.setdefault(algo, found) != found:  # their jobs would be taken for each other's
            raise InputError(f"Two different functions are called {algo}. Use one, with different params.")
    variants = [variant for entry in entries for variant, _ in entry.variants()]
    names = [str(variant.name) for variant in variants]
    refuse_repeats("algorithm", names, " Give each a name.")
    advice = "" if config.tasks else ' Give each a name, as in { file = "house.toml", name = "ours" }.'
    refuse_repeats("task" if config.tasks else "rules", [job.rules_name for job in blanks], advice)
    if (blanks[0].seconds is None) == (blanks[0].steps is None):
        raise InputError("Give each job's budget as seconds or as steps, and not as both.")
    unseeded = list(_kept_apart([variant.job(blank) for blank in blanks for variant in variants]))
    # Seed by seed, so that a benchmark that is cut short has something on every algorithm.
    jobs = [dataclasses.replace(job, seed=s, code=code.get(job.algo, {})) for s in seeds for job in unseeded]
    sweeps = [
        (printable(entry.name or entry.algo), {str(each.name): swept for each, swept in entry.variants()})
        for entry in entries
        if entry.sweep
    ]
    portable = {"version": BENCH_FORMAT} | {key: getattr(config, key) for key in given}
    portable |= {
        "seeds": len(seeds) if seeds == list(range(len(seeds))) else seeds,
        "rules": [each.portable for each in rules] or None,
        "vs": vs,
        "algorithms": [entry.portable(inputs) for entry in entries],
        "modules": CODE if any(file.startswith(CODE) for file in inputs.files) else None,
    }
    return Plan(config, names, seeds, jobs, stale, sweeps, inputs, _without_none(portable))


def _without_none(table: Table) -> Table:
    return {key: value for key, value in table.items() if value is not None}


def _blank_jobs(config: BenchConfig, listed: list[_RulesEntry], rival: Rival) -> Iterator[Job]:
    """One for each problem, with no algorithm yet."""
    sizes = config.points, config.curve_games, config.final_games
    for task in on_tasks(config.tasks or []):
        measures, steps = Measures(*sizes, luck=False, exploit_points=0), config.steps or task.task.steps
        yield Job(task.task.name, task, None, steps, measures, config.keep_agents)
    for name, rules, wanted, _ in listed:
        with naming(f"vs on {printable(name)}"):
            problem = OnRules(rules, rival_on(rules, rival))
        measures = Measures(
            *sizes, config.luck, min(wanted, config.points) if wanted and problem.solvable else 0
        )
        yield Job(printable(name), problem, config.seconds, config.steps, measures, config.keep_agents)


def _kept_apart(jobs: list[Job]) -> Iterator[Job]:
    """A default that is fitted to the budget has the key of that default when given, which is not fitted."""
    given = {job.key for job in jobs if job.hyperparameters == job.options["params"]}
    for job in jobs:
        fitted = job.options | {"params": job.hyperparameters}
        yield dataclasses.replace(job, options=fitted) if job.key in given else job


def _seeds(value: object) -> list[int]:
    if not isinstance(value, list | tuple | range) or not value:
        return list(range(check_whole("seeds", value, 1, MAX_JOBS)))
    seeds = [check_whole("A seed", seed, 0, MAX_SEED) for seed in value]
    refuse_repeats("seed", seeds)
    return seeds


def _rules(entry: object, inputs: Inputs, config: BenchConfig) -> _RulesEntry:
    options = with_plain_keys(entry) if isinstance(entry, Mapping) else {"file": entry}
    portable = {key: value for key, value in options.items() if key != "version"}
    name, source, version = options.pop("name", None), options.pop("file", options), options.pop("version", 1)
    exploits = check_whole(
        "exploit_points", options.pop("exploit_points", config.exploit_points), 0, MAX_POINTS
    )
    refuse_misplaced(options.keys() - {"points"}, "a set of rules")
    if source is options:
        rules, portable["version"] = load_rules(options | {"version": version}), version
        start = str(options.pop("preset", rules.game if "game" in options else DEFAULT_PRESET))
    elif isinstance(source, Rules):
        rules, start = load_rules(source, **options), _name_of(source)
    elif isinstance(source, str) and as_name(source) in presets():
        rules, start = load_rules(source, **options), as_name(source)
    elif isinstance(source, str | os.PathLike):
        file = inputs.folder / source if os.path.lexists(inputs.folder / source) else source
        rules = load_rules(file, **options)
        stems = [Path(each).stem for each in config.rules or [] if isinstance(each, str | os.PathLike)]
        start = Path(source).stem if stems.count(Path(source).stem) < 2 else Path(source).as_posix()
        portable["file"] = inputs.copy(source, Path(source).name, read_bytes(file, MAX_SETTINGS_BYTES))
    else:
        raise InputError(f"Rules are a preset's name, a TOML file or a table of options, not {brief(entry)}.")
    name = str(name or with_changes(start, options))
    if isinstance(source, Rules):
        portable = {
            "exploit_points": portable.get("exploit_points"),
            "version": BENCH_FORMAT,
        } | rules.to_stored()
    is_preset = portable == {"file": name}
    return _RulesEntry(name, rules, exploits, name if is_preset else _without_none(portable | {"name": name}))


def _name_of(rules: Rules) -> str:
    """The nearest preset, and how these rules differ from it."""
    options, changes = rules.given_options(), {}
    for name in presets():
        if (preset := load_rules(name)).game == rules.game:
            usual = preset.to_dict()
            changes[name] = {key: value for key, value in options.items() if value != usual[key]}
    nearest = min(changes, key=lambda name: len(changes[name]))
    return with_changes(nearest, changes[nearest])
