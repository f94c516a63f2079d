"""A benchmark's config, checked in full and spread out into jobs."""

import dataclasses
import itertools
import json
import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from golf_env import InputError, Rules, load_rules, presets, suite
from golf_env.games import DEFAULT_PRESET, tree_for
from golf_env.plumbing.errors import brief
from golf_env.plumbing.files import PathLike
from golf_env.plumbing.settings import (
    MAX_SEED,
    as_name,
    check_whole,
    with_plain_keys,
)
from golf_training.benchmark.algorithm_entries import (
    AlgorithmEntry,
    options_on_rules,
    options_on_tasks,
    read_code,
    read_entry,
    variants_of,
)
from golf_training.benchmark.bench_config import (
    MAX_JOBS,
    MAX_POINTS,
    BenchConfig,
    naming,
    read_bench_config,
    refuse_misplaced,
    refuse_repeats,
    with_changes,
)
from golf_training.benchmark.fingerprints import digest
from golf_training.benchmark.job import Job, Measures, TaskJob


class RulesEntry(NamedTuple):
    name: str
    rules: Rules
    exploit_points: int


@dataclass(frozen=True)
class Plan:
    config: BenchConfig
    algorithms: list[str]
    rules: dict[str, Rules]  # by their own name, or by their task's
    seeds: list[int]
    jobs: list[Job]
    stale: dict[str, list[str]]  # each `algo`'s files that were edited after this process imported them


def plan_benchmark(source: PathLike | Mapping[str, Any]) -> Plan:
    """From a TOML file, the name of a shipped one, or a table. Raises `InputError` for any mistake."""
    config, folder = read_bench_config(source)
    seeds, tasks = _seeds(config.seeds), _tasks(config.tasks or [])
    entries = [read_entry(entry, folder, on_suite=bool(tasks)) for entry in config.algorithms]
    combinations = sum(math.prod(map(len, entry.sweep.values())) for entry in entries)
    if (count := combinations * len(tasks or config.rules) * len(seeds)) > MAX_JOBS:
        raise InputError(f"This benchmark has {count:,} jobs, and the limit is {MAX_JOBS:,}.")

    code, stale = read_code([entry.algo for entry in entries])
    variants = [variant for entry in entries for variant in variants_of(entry)]
    names = [str(variant.name) for variant in variants]
    refuse_repeats("algorithm", names, " Give each a name.")
    first_seed = list(_on_tasks(config, variants, tasks) if tasks else _on_rules(config, variants, folder))
    # Seed by seed, so that a benchmark that is cut short has something on every algorithm.
    jobs = [
        dataclasses.replace(job, seed=seed, code=code.get(job.algo, {}), keep_agent=config.keep_agents)
        for seed in seeds
        for job in first_seed
    ]
    return Plan(config, names, {job.rules_name: job.rules for job in first_seed}, seeds, jobs, stale)


def _on_rules(config: BenchConfig, variants: list[AlgorithmEntry], folder: Path) -> Iterator[Job]:
    all_rules = [_rules(entry, folder, config.exploit_points) for entry in config.rules]
    refuse_repeats("rules", [each.name for each in all_rules], " Give each a name.")
    if (config.seconds is None) == (config.steps is None):
        raise InputError("Give each job's budget as seconds or as steps, and not as both.")
    for name, rules, wanted in all_rules:
        exploits = min(wanted, config.points) if wanted and _is_solvable(rules) else 0
        measures = Measures(config.points, config.curve_games, config.final_games, config.luck, exploits)
        for variant in variants:
            with naming(f"{variant.name} on {name}"):
                options = options_on_rules(variant, rules)
            yield Job(
                str(variant.name), name, variant.algo, options, rules, config.seconds, config.steps, measures
            )


def _on_tasks(config: BenchConfig, variants: list[AlgorithmEntry], tasks: list[suite.Task]) -> Iterator[Job]:
    measures = Measures(config.points, config.curve_games, config.final_games, luck=False, exploit_points=0)
    for task, variant in itertools.product(tasks, variants):
        definition = digest(json.dumps([task.dealt, task.held_out, task.encoding, task.reward]))
        with naming(str(variant.name)):
            options = {"task": task.id, "definition": definition} | options_on_tasks(variant)
        steps = config.steps or task.steps
        yield TaskJob(str(variant.name), task.name, variant.algo, options, task.rules, None, steps, measures)


def _tasks(names: list[Any]) -> list[suite.Task]:
    tasks = [
        suite.task(name) for name in (suite.tasks() if list(map(as_name, names)) == ["suite"] else names)
    ]
    refuse_repeats("task", [task.name for task in tasks])
    return tasks


def _seeds(value: object) -> list[int]:
    if not isinstance(value, list | tuple | range) or not value:
        return list(range(check_whole("seeds", value, 1, MAX_JOBS)))
    seeds = [check_whole("A seed", seed, 0, MAX_SEED) for seed in value]
    refuse_repeats("seed", seeds)
    return seeds


def _rules(entry: object, folder: Path, exploit_points: int) -> RulesEntry:
    if isinstance(entry, Rules):
        return RulesEntry(_name_of(entry), load_rules(entry), exploit_points)
    if isinstance(entry, Mapping):
        options = with_plain_keys(entry)
        name = options.pop("name", None)
        own = check_whole("exploit_points", options.pop("exploit_points", exploit_points), 0, MAX_POINTS)
        refuse_misplaced(options.keys() - {"points"}, "a set of rules")
        rules = load_rules(options)
        del options["version"]  # it is no part of their name
        preset = str(options.pop("preset", DEFAULT_PRESET if "game" not in options else rules.game))
        return RulesEntry(str(name or with_changes(preset, options)), rules, own)
    if isinstance(entry, str) and as_name(entry) in presets():
        return RulesEntry(as_name(entry), load_rules(entry), exploit_points)
    if not isinstance(entry, str | os.PathLike):
        raise InputError(f"Rules are a preset's name, a TOML file or a table of options, not {brief(entry)}.")
    rules = load_rules(folder / entry if os.path.lexists(folder / entry) else entry)
    return RulesEntry(Path(entry).stem, rules, exploit_points)


def _name_of(rules: Rules) -> str:
    """The nearest preset, and how these rules differ from it."""
    options, changes = rules.given_options(), {}
    for name in presets():
        if (preset := load_rules(name)).game == rules.game:
            usual = preset.to_dict()
            changes[name] = {key: value for key, value in options.items() if value != usual[key]}
    nearest = min(changes, key=lambda name: len(changes[name]))
    return with_changes(nearest, changes[nearest])


def _is_solvable(rules: Rules) -> bool:
    try:
        return tree_for(rules).holes_are_independent
    except InputError:
        return False
