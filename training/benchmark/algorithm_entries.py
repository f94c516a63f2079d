"""The algorithms that a benchmark's config lists: finding each, and checking what it is told."""

import dataclasses
import functools
import inspect
import itertools
import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from golf_env import InputError, Rules
from golf_env.agents import BUILT_IN
from golf_env.parallel.user_code import UserCode, UserFunction, load_function, user_function
from golf_env.plumbing.errors import brief, unknown
from golf_env.plumbing.settings import (
    as_key,
    choose,
    validate,
    with_dotted_keys,
    with_plain_keys,
)
from golf_training.algorithms import ALGORITHMS, learner_class
from golf_training.baselines import BASELINES
from golf_training.benchmark.bench_config import Name, naming, refuse_misplaced, with_changes
from golf_training.benchmark.fingerprints import Fingerprints, fingerprints
from golf_training.benchmark.job import Table


@dataclass(frozen=True)
class AlgorithmEntry:
    algo: Any  # a name or a function
    name: Name | None = None
    opponents: Any = None
    params: Table = field(default_factory=dict)
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = field(default_factory=dict)


def read_entry(given: object, folder: Path, on_suite: bool) -> AlgorithmEntry:
    table = given if isinstance(given, Mapping) else {"algo": given}
    refuse_misplaced(table, "an algorithm")
    with naming("algorithms"):
        if isinstance(sweep := with_plain_keys(table).get("sweep"), Mapping):
            table = with_plain_keys(table) | {"sweep": with_dotted_keys(sweep)}
        entry = validate(AlgorithmEntry, table, "setting")
    algo, params, name = entry.algo, entry.params, entry.name
    if isinstance(algo, functools.partial) and not algo.args:
        fixed, algo = algo.keywords, algo.func
        params, name = fixed | params, name or with_changes(getattr(algo, "__name__", ""), fixed)
    if inspect.isfunction(algo) or inspect.ismethod(algo):
        name, algo = name or algo.__name__, user_function(algo)
    elif not isinstance(algo, str):
        raise InputError(f"An algorithm is a name, module:function or a function, not {brief(algo)}.")
    elif ":" in algo:
        algo = _user_code(algo.strip(), folder)
    elif on_suite:
        algo = choose("baseline", algo, BASELINES)
    else:
        algo, params = choose("algorithm", algo, ALGORITHMS), with_dotted_keys(params)
        refuse_misplaced([*params, *entry.sweep], "a learner")
    return dataclasses.replace(entry, algo=algo, params=params, name=name)


def read_code(algos: list[str]) -> tuple[dict[str, Fingerprints], dict[str, list[str]]]:
    """The `fingerprints` of each of the user's own."""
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


def variants_of(entry: AlgorithmEntry) -> Iterator[AlgorithmEntry]:
    """One named entry for each combination of the swept values."""
    algo = entry.algo
    if both := set(map(as_key, entry.params)) & set(map(as_key, entry.sweep)):
        raise InputError(f"{algo} has {min(both)} in both params and sweep.")
    for values in itertools.product(*entry.sweep.values()):
        swept = dict(zip(entry.sweep, values, strict=True))
        name = with_changes(entry.name or str(algo), swept)
        yield AlgorithmEntry(algo, name, entry.opponents, entry.params | swept)


def _user_code(reference: str, folder: Path) -> UserCode | UserFunction:
    if not re.fullmatch(r"[\w.]+:\w+", reference):
        raise InputError(f"Your own algorithm is written module:function, not {brief(reference)}.")
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    return user_function(reference)


def options_on_rules(variant: AlgorithmEntry, rules: Rules) -> Table:
    """All that the algorithm is told. A built-in one's defaults are filled in, so they count as settings."""
    if isinstance(variant.algo, UserCode | UserFunction):
        return {"params": _params(variant, load_function(variant.algo), ("rules", "seed", "budget"))}
    from golf_training.runs.config import LEAGUE, SELF, resolve

    config = resolve(
        {"algo": variant.algo, "rules": rules, "params": variant.params, "opponents": variant.opponents}
    )
    learner_encoding(variant.algo, rules, config.params)  # which refuses rules that it cannot learn
    for name in config.opponents:
        # A file would not reach a cluster.
        if choose("opponent", name, [SELF, LEAGUE, *BUILT_IN]) in BUILT_IN:
            BUILT_IN[name](rules, 0)
    return {key: config.to_dict()[key] for key in ("params", "opponents", "league")}


def learner_encoding(algo: str, rules: Rules, params: Table) -> str:
    learner = learner_class(algo)
    return learner.choose_encoding(rules, validate(learner.Settings, params, "parameter"))


def options_on_tasks(variant: AlgorithmEntry) -> Table:
    """A baseline's defaults are its hyperparameters, so they count as settings. A user's count as code."""
    function = load_function(BASELINES.get(variant.algo, variant.algo))
    params = _params(variant, function, ("task", "seed"))
    if variant.algo not in BASELINES:
        return {"params": params}
    parameters = inspect.signature(function).parameters.values()
    defaults = {each.name: each.default for each in parameters if each.default is not each.empty}
    return {"params": json.loads(json.dumps(defaults)) | params}


def _params(variant: AlgorithmEntry, function: Callable[..., Any], handed: tuple[str, ...]) -> Table:
    """The params as `function` spells them, after the arguments that it is `handed`."""
    on_suite = "task" in handed
    if variant.opponents is not None:
        why = "Every task is played against greedy" if on_suite else "Give your own function params"
        raise InputError(f"opponents is for the built-in learners on rules. {why}.")
    if not inspect.isgeneratorfunction(function):
        raise InputError(
            f"The function must yield {'its model' if on_suite else '(steps, agent)'} as it trains."
        )
    signature = inspect.signature(function)
    rest = list(signature.parameters.values())[len(handed) :]
    names = {as_key(each.name): each.name for each in rest if each.kind != each.VAR_KEYWORD}
    with_plain_keys(variant.params)  # refuses two spellings of one name
    for key in variant.params:
        if names and as_key(key) not in names and len(names) == len(rest):
            raise unknown("parameter", key, names.values())
    params = {names.get(as_key(key), key): value for key, value in variant.params.items()}
    try:
        signature.bind(*handed, **params)
    except TypeError as error:
        raise InputError(f"The function must take ({', '.join(handed)}, **params): {error}.") from None
    try:
        return json.loads(json.dumps(params, allow_nan=False))
    except (TypeError, ValueError):
        raise InputError("params may hold only finite numbers, text, flags, lists and tables.") from None
