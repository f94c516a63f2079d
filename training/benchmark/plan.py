"""A benchmark's config file, checked in full and spread out into jobs."""

import dataclasses
import functools
import inspect
import itertools
import json
import math
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

from golf_env import InputError, Rules, load_rules, presets
from golf_env.agents import BUILT_IN
from golf_env.errors import brief, unknown
from golf_env.files import PathLike, read_toml, user_path
from golf_env.games import CONFIGS, DEFAULT_PRESET, engine_for, tree_for
from golf_env.parallel.user_code import UserCode, UserFunction, load_function, user_function
from golf_env.settings import (
    MAX_SEED,
    Flag,
    Number,
    Whole,
    as_key,
    as_name,
    check_version,
    check_whole,
    choose,
    validate,
    with_plain_keys,
)
from golf_training.algorithms import ALGORITHMS
from golf_training.benchmark.fingerprints import Fingerprints, fingerprints
from golf_training.benchmark.job import Job, Measures, Table

BENCH_FORMAT = 1
MAX_JOBS = 10_000
MAX_POINTS = 1000

Name = Annotated[str, Field(min_length=1, max_length=200)]
Games = Annotated[Whole, Field(ge=1, le=10_000_000)]
OneOrMore = Annotated[
    list[Any], Field(min_length=1), BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [v])
]


@dataclass(frozen=True)
class BenchConfig:
    algorithms: OneOrMore
    rules: OneOrMore = field(default_factory=lambda: [DEFAULT_PRESET])
    seeds: Any = 3  # how many, or a list of them
    seconds: Annotated[Number, Field(gt=0)] | None = None
    steps: Annotated[Whole, Field(ge=1, le=10**15)] | None = None
    title: Name = "Benchmark"
    points: Annotated[Whole, Field(ge=1, le=MAX_POINTS)] = 8
    curve_games: Games = 200
    final_games: Games = 1000
    luck: Flag = True
    exploit_points: Annotated[Whole, Field(ge=0, le=MAX_POINTS)] = 3


@dataclass(frozen=True)
class AlgorithmEntry:
    algo: Any  # a name or a function
    name: Name | None = None
    opponents: Any = None
    params: Table = field(default_factory=dict)
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = field(default_factory=dict)


class RulesEntry(NamedTuple):
    name: str
    rules: Rules
    exploit_points: int


@dataclass(frozen=True)
class Plan:
    config: BenchConfig
    algorithms: list[str]
    rules: dict[str, Rules]
    seeds: list[int]
    jobs: list[Job]
    stale: dict[str, list[str]]  # each `algo`'s files that were edited after this process imported them


def plan_benchmark(source: PathLike | Mapping[str, Any]) -> Plan:
    """From a TOML file, the name of a shipped one, or a table. Raises `InputError` for any mistake."""
    table, folder = _read(source)
    check_version(table.pop("version", BENCH_FORMAT), BENCH_FORMAT, "This benchmark")
    config = validate(BenchConfig, table, "setting")
    seeds, entries = _seeds(config.seeds), [_entry(entry, folder) for entry in config.algorithms]
    all_rules = [_rules(entry, folder, config.exploit_points) for entry in config.rules]
    if (config.seconds is None) == (config.steps is None):
        raise InputError("Give each job's budget as seconds or as steps, and not as both.")
    count = (
        sum(math.prod(map(len, entry.sweep.values())) for entry in entries) * len(config.rules) * len(seeds)
    )
    if count > MAX_JOBS:
        raise InputError(f"This benchmark has {count:,} jobs, and the limit is {MAX_JOBS:,}.")

    code, stale = _read_code([entry.algo for entry in entries])
    variants = [variant for entry in entries for variant in _variants(entry)]
    _refuse_repeats("rules", [each.name for each in all_rules], " Give each a name.")
    _refuse_repeats("algorithm", [variant.name for variant in variants], " Give each a name.")

    first_seed, budget = [], (config.seconds, config.steps)
    for rules_name, rules, wanted in all_rules:
        exploits = min(wanted, config.points) if wanted and _is_solvable(rules) else 0
        measures = Measures(config.points, config.curve_games, config.final_games, config.luck, exploits)
        for variant in variants:
            job = Job(
                str(variant.name),
                rules_name,
                variant.algo,
                {},
                rules,
                0,
                *budget,
                measures,
                code.get(variant.algo, {}),
            )
            with _blaming(f"{variant.name} on {rules_name}"):
                first_seed.append(dataclasses.replace(job, options=_options(variant, rules)))
    # Seed by seed, so that a benchmark that is cut short has something on every algorithm.
    jobs = [dataclasses.replace(job, seed=seed) for seed in seeds for job in first_seed]
    by_name = {each.name: each.rules for each in all_rules}
    return Plan(config, [str(variant.name) for variant in variants], by_name, seeds, jobs, stale)


def _read(source: PathLike | Mapping[str, Any]) -> tuple[Table, Path]:
    if isinstance(source, Mapping):
        return with_plain_keys(source), Path.cwd()
    path = user_path(source)
    shipped = {file.stem: file for file in (CONFIGS / "bench").glob("*.toml")}
    if not os.path.isfile(path) and as_name(source) in shipped:  # noqa: PTH113
        path = shipped[as_name(source)]
    return with_plain_keys(read_toml(path)), path.absolute().parent


@contextmanager
def _blaming(part: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{part}: {error}") from None


def _refuse_repeats(kind: str, names: Iterable[object], advice: str = "") -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"The {kind} {brief(repeated[0])} is listed twice.{advice}")


def _seeds(value: object) -> list[int]:
    if not isinstance(value, list | tuple | range) or not value:
        return list(range(check_whole("seeds", value, 1, MAX_JOBS)))
    seeds = [check_whole("A seed", seed, 0, MAX_SEED) for seed in value]
    _refuse_repeats("seed", seeds)
    return seeds


def _rules(entry: object, folder: Path, exploit_points: int) -> RulesEntry:
    if isinstance(entry, Rules):
        return RulesEntry(_name_of(entry), load_rules(entry), exploit_points)
    if isinstance(entry, Mapping):
        options = with_plain_keys(entry)
        name = options.pop("name", None)
        own = check_whole("exploit_points", options.pop("exploit_points", exploit_points), 0, MAX_POINTS)
        _refuse_misplaced(options.keys() - {"points"}, "a set of rules")
        rules = load_rules(options)
        preset = str(options.pop("preset", DEFAULT_PRESET if "game" not in options else rules.game))
        return RulesEntry(str(name or _label(preset, options)), rules, own)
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
    return _label(nearest, changes[nearest])


def _refuse_misplaced(keys: Iterable[str], owner: str) -> None:
    for key in keys:
        if as_key(key) in BenchConfig.__dataclass_fields__:
            raise InputError(
                f"{key} is a setting of the whole benchmark, not of {owner}. "
                "In a TOML file it must stand above the first [[table]]."
            )


def _is_solvable(rules: Rules) -> bool:
    try:
        return tree_for(rules).holes_are_independent
    except InputError:
        return False


def _entry(given: object, folder: Path) -> AlgorithmEntry:
    table = given if isinstance(given, Mapping) else {"algo": given}
    _refuse_misplaced(table, "an algorithm")
    with _blaming("algorithms"):
        entry = validate(AlgorithmEntry, table, "setting")
    algo, params, name = entry.algo, entry.params, entry.name
    if isinstance(algo, functools.partial) and not algo.args:
        algo, params = algo.func, algo.keywords | params
        name = name or _label(getattr(algo, "__name__", ""), entry.algo.keywords)
    if inspect.isfunction(algo) or inspect.ismethod(algo):
        algo, name = user_function(algo), name or algo.__name__
    elif not isinstance(algo, str):
        raise InputError(f"An algorithm is a name, module:function or a function, not {brief(algo)}.")
    elif ":" in algo:
        algo = _user_code(algo.strip(), folder)
    else:
        algo = choose("algorithm", algo, ALGORITHMS)
        _refuse_misplaced([*params, *entry.sweep], "a learner")
    return dataclasses.replace(entry, algo=algo, params=params, name=name)


def _read_code(algos: list[str]) -> tuple[dict[str, Fingerprints], dict[str, list[str]]]:
    code: dict[str, Fingerprints] = {}
    stale = {}
    for algo in algos:
        if isinstance(algo, UserCode | UserFunction):
            found, stale[str(algo)] = fingerprints(algo)
            if code.setdefault(algo, found) != found:  # their jobs would be taken for each other's
                raise InputError(
                    f"Two different functions are called {algo}. Use one, with different params."
                )
    return code, stale


def _variants(entry: AlgorithmEntry) -> Iterator[AlgorithmEntry]:
    """One named entry for each combination of the swept values."""
    algo = entry.algo
    if both := set(map(as_key, entry.params)) & set(map(as_key, entry.sweep)):
        raise InputError(f"{algo} has {min(both)} in both params and sweep.")
    for values in itertools.product(*entry.sweep.values()):
        swept = dict(zip(entry.sweep, values, strict=True))
        name = _label(entry.name or str(algo), swept)
        yield AlgorithmEntry(algo, name, entry.opponents, entry.params | swept)


def _label(name: str, changes: Table) -> str:
    return " ".join([name, *(f"{key}={value}" for key, value in changes.items())])


def _user_code(reference: str, folder: Path) -> UserCode | UserFunction:
    if not re.fullmatch(r"[\w.]+:\w+", reference):
        raise InputError(f"Your own algorithm is written module:function, not {brief(reference)}.")
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    return user_function(reference)


def _options(variant: AlgorithmEntry, rules: Rules) -> Table:
    """All that the algorithm is told. A built-in one's defaults are filled in, so they count as settings."""
    if isinstance(variant.algo, UserCode | UserFunction):
        return {"params": _user_params(variant)}
    from golf_training.networks import pick_encoding
    from golf_training.runs.config import LEAGUE, SELF, resolve

    if variant.algo == "td" and not engine_for(rules).chance:
        raise InputError(f"td does not apply to {rules.game}, whose luck it cannot measure. Choose ppo.")
    config = resolve(
        {"algo": variant.algo, "rules": rules, "params": variant.params, "opponents": variant.opponents}
    )
    pick_encoding(rules, config.params.get("encoding", "auto"))
    for name in config.opponents:
        if (
            choose("opponent", name, [SELF, LEAGUE, *BUILT_IN]) in BUILT_IN
        ):  # a file would not reach a cluster
            BUILT_IN[name](rules, 0)
    return {key: config.to_dict()[key] for key in ("params", "opponents", "league")}


def _user_params(variant: AlgorithmEntry) -> Table:
    function = load_function(variant.algo)
    if variant.opponents is not None:
        raise InputError("opponents is for the built-in learners. Give your own function params.")
    if not inspect.isgeneratorfunction(function):
        raise InputError("The function must yield (steps, agent) as it trains.")
    signature = inspect.signature(function)
    rest = list(signature.parameters.values())[3:]
    names = {as_key(each.name): each.name for each in rest if each.kind != each.VAR_KEYWORD}
    with_plain_keys(variant.params)  # refuses two spellings of one name
    for key in variant.params:
        if names and as_key(key) not in names and len(names) == len(rest):
            raise unknown("parameter", key, names.values())
    params = {names.get(as_key(key), key): value for key, value in variant.params.items()}
    try:
        signature.bind("rules", "seed", "budget", **params)
    except TypeError as error:
        raise InputError(f"The function must take (rules, seed, budget, **params): {error}.") from None
    try:
        return json.loads(json.dumps(params, allow_nan=False))
    except (TypeError, ValueError):
        raise InputError("params may hold only finite numbers, text, flags, lists and tables.") from None
