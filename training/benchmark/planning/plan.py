"""A benchmark's config, checked in full and spread out into jobs."""

import dataclasses
import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from golf_env import InputError, Rules, load_rules, presets
from golf_env.games import DEFAULT_PRESET
from golf_env.parallel.user_code import UserCode, UserFunction
from golf_env.plumbing.display import printable
from golf_env.plumbing.errors import brief
from golf_env.plumbing.files import PathLike
from golf_env.plumbing.settings import MAX_SEED, as_name, check_whole, with_plain_keys
from golf_training.benchmark.fingerprints import Fingerprints, fingerprints
from golf_training.benchmark.job import Job, Measures
from golf_training.benchmark.planning.config import (
    MAX_JOBS,
    MAX_POINTS,
    BenchConfig,
    read_bench_config,
    refuse_misplaced,
    refuse_repeats,
    with_changes,
)
from golf_training.benchmark.planning.entries import read_entry
from golf_training.problems import OnRules, Problem, on_tasks


@dataclass(frozen=True)
class Plan:
    config: BenchConfig
    algorithms: list[str]
    seeds: list[int]
    jobs: list[Job]
    stale: dict[str, list[str]]  # each `algo`'s files that were edited after this process imported them

    @cached_property
    def problems(self) -> dict[str, Problem]:
        """By name. All are of one kind."""
        return {job.rules_name: job.problem for job in self.jobs}


def plan_benchmark(source: PathLike | Mapping[str, Any]) -> Plan:
    """From a TOML file, the name of a shipped one, or a table. Raises `InputError` for any mistake."""
    config, folder = read_bench_config(source)
    seeds, blanks = _seeds(config.seeds), list(_blank_jobs(config, folder))
    entries = [read_entry(entry, folder) for entry in config.algorithms]
    combinations = sum(math.prod(map(len, entry.sweep.values())) for entry in entries)
    if (count := combinations * len(blanks) * len(seeds)) > MAX_JOBS:
        raise InputError(f"This benchmark has {count:,} jobs, and the limit is {MAX_JOBS:,}.")

    code: dict[str, Fingerprints] = {}
    stale = {}
    for algo in (entry.algo for entry in entries if isinstance(entry.algo, UserCode | UserFunction)):
        found, stale[str(algo)] = fingerprints(algo)
        if code.setdefault(algo, found) != found:  # their jobs would be taken for each other's
            raise InputError(f"Two different functions are called {algo}. Use one, with different params.")
    variants = [variant for entry in entries for variant in entry.variants()]
    names = [str(variant.name) for variant in variants]
    refuse_repeats("algorithm", names, " Give each a name.")
    advice = "" if config.tasks else ' Give each a name, as in { file = "house.toml", name = "ours" }.'
    refuse_repeats("task" if config.tasks else "rules", [job.rules_name for job in blanks], advice)
    if (blanks[0].seconds is None) == (blanks[0].steps is None):
        raise InputError("Give each job's budget as seconds or as steps, and not as both.")
    unseeded = list(_kept_apart([variant.job(blank) for blank in blanks for variant in variants]))
    # Seed by seed, so that a benchmark that is cut short has something on every algorithm.
    jobs = [dataclasses.replace(job, seed=s, code=code.get(job.algo, {})) for s in seeds for job in unseeded]
    return Plan(config, names, seeds, jobs, stale)


def _blank_jobs(config: BenchConfig, folder: Path) -> Iterator[Job]:
    """One for each problem, with no algorithm yet."""
    sizes = config.points, config.curve_games, config.final_games
    for task in on_tasks(config.tasks or []):
        measures, steps = Measures(*sizes, luck=False, exploit_points=0), config.steps or task.task.steps
        yield Job(task.task.name, task, None, steps, measures, config.keep_agents)
    for entry in [] if config.tasks else config.rules:
        name, rules, wanted = _rules(entry, folder, config)
        problem = OnRules(rules)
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


def _rules(entry: object, folder: Path, config: BenchConfig) -> tuple[str, Rules, int]:
    """Their name, the rules, and at how many points to exploit an agent on them."""
    options = with_plain_keys(entry) if isinstance(entry, Mapping) else {"file": entry}
    name, source, version = options.pop("name", None), options.pop("file", options), options.pop("version", 1)
    exploits = check_whole(
        "exploit_points", options.pop("exploit_points", config.exploit_points), 0, MAX_POINTS
    )
    refuse_misplaced(options.keys() - {"points"}, "a set of rules")
    if source is options:
        rules = load_rules(options | {"version": version})
        start = str(options.pop("preset", rules.game if "game" in options else DEFAULT_PRESET))
    elif isinstance(source, Rules):
        rules, start = load_rules(source, **options), _name_of(source)
    elif isinstance(source, str) and as_name(source) in presets():
        rules, start = load_rules(source, **options), as_name(source)
    elif isinstance(source, str | os.PathLike):
        rules = load_rules(folder / source if os.path.lexists(folder / source) else source, **options)
        stems = [Path(each).stem for each in config.rules if isinstance(each, str | os.PathLike)]
        start = Path(source).stem if stems.count(Path(source).stem) < 2 else Path(source).as_posix()
    else:
        raise InputError(f"Rules are a preset's name, a TOML file or a table of options, not {brief(entry)}.")
    return str(name or with_changes(start, options)), rules, exploits


def _name_of(rules: Rules) -> str:
    """The nearest preset, and how these rules differ from it."""
    options, changes = rules.given_options(), {}
    for name in presets():
        if (preset := load_rules(name)).game == rules.game:
            usual = preset.to_dict()
            changes[name] = {key: value for key, value in options.items() if value != usual[key]}
    nearest = min(changes, key=lambda name: len(changes[name]))
    return with_changes(nearest, changes[nearest])
