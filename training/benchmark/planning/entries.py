"""The algorithms that a benchmark's config lists: finding each, and checking what it is told."""

import dataclasses
import functools
import inspect
import itertools
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field

from golf_env import InputError
from golf_env.agents import BUILT_IN
from golf_env.parallel.user_code import UserCode, UserFunction, load_function, user_function
from golf_env.plumbing.errors import brief, unknown
from golf_env.plumbing.files import load_json, parse_table, read_toml
from golf_env.plumbing.settings import as_key, choose, validate, with_dotted_keys, with_plain_keys
from golf_training.algorithms import algorithm_name, is_users_own, settings_file
from golf_training.algorithms.settings import stated
from golf_training.benchmark.job import Job, Table
from golf_training.benchmark.planning.config import Name, naming, refuse_misplaced, with_changes
from golf_training.benchmark.planning.inputs import Inputs
from golf_training.problems.on_tasks import OnTask

_IN_ITS_NAME = ("ppo-cells", "network")  # so its jobs' keys do not hold that setting


@dataclass(frozen=True)
class AlgorithmEntry:
    algo: Any  # a name, a class or a function
    name: Name | None = None
    opponents: Any = None
    params: Table = field(default_factory=dict)
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = field(default_factory=dict)

    @property
    def is_learner(self) -> bool:
        return not is_users_own(self.algo) or inspect.isclass(load_function(self.algo))

    def variants(self) -> Iterator[tuple["AlgorithmEntry", Table]]:
        """Each combination of the swept values, after a named entry for it."""
        if both := set(map(as_key, self.params)) & set(map(as_key, self.sweep)):
            raise InputError(f"{self.algo} has {min(both)} in both params and sweep.")
        for values in itertools.product(*self.sweep.values()):
            swept = dict(zip(self.sweep, values, strict=True))
            name = with_changes(self.name or str(self.algo), swept)
            yield AlgorithmEntry(self.algo, name, self.opponents, self.params | swept), swept

    def portable(self, inputs: Inputs) -> Table | str:
        """As the folder's config lists it."""
        algo = inputs.code(self.algo) if isinstance(self.algo, UserCode | UserFunction) else self.algo
        table = {key: value for key, value in vars(self).items() if value} | {"algo": algo}
        return table if len(table) > 1 else algo

    def job(self, blank: Job) -> Job:
        """This algorithm on the problem and budget of `blank`."""
        with naming(f"{self.name} on {blank.rules_name}"):
            if self.opponents is not None and (fixed := blank.problem.defaults.get("opponents")):
                raise InputError(f"opponents is for learners on rules. This task is played against {fixed}.")
            told = _for_learner(self, blank) if self.is_learner else _for_generator(self, blank)
        return dataclasses.replace(blank, algorithm=str(self.name), algo=self.algo, **told)


def read_entry(given: object, inputs: Inputs) -> AlgorithmEntry:
    table: Table = with_plain_keys(given) if isinstance(given, Mapping) else {"algo": given}
    refuse_misplaced(table, "an algorithm")
    with naming("algorithms"):
        for key in ("params", "sweep"):
            if isinstance(table.get(key), str):  # which can hold a None, as TOML cannot
                table[key] = parse_table(table[key], load_json, f"{key} must be a table, or one in JSON")
        if isinstance(table.get("sweep"), Mapping):
            table["sweep"] = with_dotted_keys(table["sweep"])
        entry = validate(AlgorithmEntry, table, "setting")
    algo, params, name = entry.algo, entry.params, entry.name
    if isinstance(algo, functools.partial) and not algo.args:
        fixed, algo = algo.keywords, algo.func
        params, name = fixed | params, name or with_changes(getattr(algo, "__name__", ""), fixed)
    if inspect.isfunction(algo) or inspect.ismethod(algo) or inspect.isclass(algo):
        name, algo = name or algo.__name__, user_function(algo)
    elif isinstance(algo, str) and not is_users_own(algo):
        algo = algorithm_name(algo)
    elif isinstance(algo, str) and re.fullmatch(r"[\w.]+:\w+", algo.strip()):
        algo = inputs.find(algo)
    else:
        raise InputError(f"An algorithm is a name, module:Class or module:function, not {brief(algo)}.")
    entry = dataclasses.replace(entry, algo=algo, params=params, name=name)
    if not entry.is_learner:
        return entry
    refuse_misplaced([*params, *entry.sweep], "a learner")
    return dataclasses.replace(entry, params=with_dotted_keys(params))


def _for_learner(entry: AlgorithmEntry, job: Job) -> Table:
    """The run that `golf train` would make. Its defaults count as settings, so the key holds them."""
    from golf_training.runs.config import LEAGUE, SELF, TrainConfig, resolve

    def hyperparameters(config: TrainConfig) -> Table:
        chosen = stated(config.learner_settings())
        return {name: value for name, value in config.params.items() if name in chosen}

    problem, given = job.problem, {"params": entry.params, "opponents": entry.opponents}
    usual = {"algo": entry.algo, **problem.as_settings}
    training = resolve(usual, given, {"seconds": job.seconds, "steps": job.steps})
    for name in training.opponents:
        if (
            choose("opponent", name, [SELF, LEAGUE, *BUILT_IN]) in BUILT_IN
        ):  # a file would not reach a cluster
            BUILT_IN[name](problem.rules, 0)
    if isinstance(problem, OnTask):  # its file's params, and what the config changes
        file, before = settings_file(entry.algo, problem.kind), resolve(usual).params if entry.params else {}
        params = read_toml(file).get("params", {}) if file else {}
        params = {name: value for name, value in params.items() if (entry.algo, name) != _IN_ITS_NAME}
        for name, value in with_plain_keys(entry.params).items():
            if name in params or training.params.get(name) != before.get(name):
                params[name] = value
        options: Table = {"params": _as_json(params)}
    else:
        league = dataclasses.asdict(training.league)
        params = hyperparameters(resolve(usual, given))
        options = {"params": params, "opponents": training.opponents, "league": league}
    return {"options": options, "training": training, "hyperparameters": hyperparameters(training)}


def _for_generator(entry: AlgorithmEntry, job: Job) -> Table:
    """The params as the function spells them. Its defaults count as code."""
    function, on_task = load_function(entry.algo), isinstance(job.problem, OnTask)
    handed = ("task", "seed") if on_task else ("rules", "seed", "budget")
    if entry.opponents is not None:
        raise InputError("opponents is for learners on rules. Give your own function params.")
    if not inspect.isgeneratorfunction(function):
        yielded = "its model" if on_task else "(steps, agent)"
        raise InputError(f"The function must yield {yielded} as it trains.")
    signature = inspect.signature(function)
    rest = list(signature.parameters.values())[len(handed) :]
    names = {as_key(each.name): each.name for each in rest if each.kind != each.VAR_KEYWORD}
    with_plain_keys(entry.params)  # refuses two spellings of one name
    for key in entry.params:
        if names and as_key(key) not in names and len(names) == len(rest):
            raise unknown("parameter", key, names.values())
    params = {names.get(as_key(key), key): value for key, value in entry.params.items()}
    try:
        signature.bind(*handed, **params)
    except TypeError as error:
        raise InputError(f"The function must take ({', '.join(handed)}, **params): {error}.") from None
    return {"options": {"params": _as_json(params)}}


def _as_json(params: Table) -> Table:
    try:
        return json.loads(json.dumps(params, allow_nan=False))
    except (TypeError, ValueError):
        raise InputError("params may hold only finite numbers, text, flags, lists and tables.") from None
