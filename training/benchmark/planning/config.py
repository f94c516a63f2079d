"""A benchmark's config file: its settings, and the checks that its parts share."""

import dataclasses
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from golf_env import InputError
from golf_env.games import CONFIGS
from golf_env.plumbing.display import printable
from golf_env.plumbing.errors import brief
from golf_env.plumbing.files import PathLike, read_toml, user_path
from golf_env.plumbing.settings import (
    Flag,
    Seconds,
    Whole,
    as_key,
    as_name,
    check_version,
    validate,
    with_plain_keys,
)
from golf_env.suite.results import PROTOCOL_SEEDS
from golf_training.benchmark.job import Table
from golf_training.problems.on_tasks import on_tasks

BENCH_FORMAT = 2
MAX_JOBS = 10_000
MAX_POINTS = 1000
_WITH_TASKS = {"seeds": PROTOCOL_SEEDS, "curve_games": 1000, "final_games": None}  # other defaults
_NOT_WITH_TASKS = ("rules", "vs", "seconds", "luck", "exploit_points")

Name = Annotated[str, Field(min_length=1, max_length=200)]
Games = Annotated[Whole, Field(ge=1, le=10_000_000)]
OneOrMore = Annotated[
    list[Any], Field(min_length=1), BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [v])
]


@dataclass(frozen=True)
class BenchConfig:
    algorithms: OneOrMore
    rules: OneOrMore | None = None  # by default, those that `vs` was trained on
    tasks: OneOrMore | None = None  # of the suite, in place of rules
    vs: Any = None  # the agent to measure against, in place of greedy
    modules: str | None = None  # a folder that comes before any other place that has them
    seeds: Any = 3  # how many, or a list of them
    seconds: Seconds | None = None
    steps: Annotated[Whole, Field(ge=1, le=10**15)] | None = None
    title: Name = "Benchmark"
    points: Annotated[Whole, Field(ge=1, le=MAX_POINTS)] = 8
    curve_games: Games = 200
    final_games: Games | None = 1000  # None: as the suite's protocol says
    luck: Flag = True
    exploit_points: Annotated[Whole, Field(ge=0, le=MAX_POINTS)] = 3
    keep_agents: Flag = True


def read_bench_config(source: PathLike | Mapping[str, Any]) -> tuple[BenchConfig, list[str], Path]:
    """The settings, the names of those given, and the folder in which to look for their files."""
    table, folder = _read(source)
    version = check_version(table.pop("version", 1), BENCH_FORMAT, "This benchmark")
    given = list(table)
    if table.get("tasks") is not None:
        for key in _NOT_WITH_TASKS:
            if table.get(key) is not None:
                raise InputError(
                    f"{key} does not go with tasks, each of which has its own rules, steps and score."
                )
        table = _WITH_TASKS | table
    elif "final_games" in table and table["final_games"] is None:
        raise InputError("final_games must be a whole number, not None.")
    config = validate(BenchConfig, table, "setting")
    for task in on_tasks(config.tasks or [])[:1]:
        if task.exact and (idle := {"curve_games", "final_games"}.intersection(given)):
            raise InputError(f"{min(idle)} does not go with self-play tasks, which are measured exactly.")
        config = dataclasses.replace(config, points=config.points if "points" in given else task.points)
    rules = [
        {"version": version, **with_plain_keys(each)} if isinstance(each, Mapping) else each
        for each in config.rules or []
    ]
    return dataclasses.replace(config, rules=rules or None, title=printable(config.title)), given, folder


def _read(source: PathLike | Mapping[str, Any]) -> tuple[Table, Path]:
    if isinstance(source, Mapping):
        return with_plain_keys(source), Path.cwd()
    path = user_path(source)
    shipped = {file.stem: file for file in (CONFIGS / "bench").glob("*.toml")}
    if not os.path.isfile(path) and as_name(source) in shipped:  # noqa: PTH113
        path = shipped[as_name(source)]
    return with_plain_keys(read_toml(path)), path.absolute().parent


@contextmanager
def naming(part: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{part}: {error}") from None


def refuse_repeats(kind: str, names: Iterable[object], advice: str = "") -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"The {kind} {brief(repeated[0])} is listed twice.{advice}")


def refuse_misplaced(keys: Iterable[str], owner: str) -> None:
    for key in keys:
        if as_key(key) in BenchConfig.__dataclass_fields__:
            raise InputError(
                f"{key} is a setting of the whole benchmark, not of {owner}. "
                "In a TOML file it must stand above the first [[table]]."
            )


def with_changes(name: str, changes: Table) -> str:
    return printable(" ".join([name, *(f"{key}={value}" for key, value in changes.items())]))
