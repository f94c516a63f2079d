"""A run's settings: the algorithm's defaults, then a config file, then the caller's own."""

import dataclasses
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from golf_env import InputError, Rules, load_rules, presets, suite
from golf_env.agents import BUILT_IN
from golf_env.games import DEFAULT_PRESET, Changes, engine_for, layered_rules, split_rules
from golf_env.plumbing.errors import argument, brief
from golf_env.plumbing.files import MAX_SETTINGS_BYTES, PathLike, read_json, read_toml, user_path
from golf_env.plumbing.settings import (
    MAX_SEED,
    Seconds,
    Whole,
    as_name,
    check_version,
    choose,
    differences,
    validate,
    with_dotted_keys,
    with_plain_keys,
)
from golf_training.algorithms import algorithm_name, is_users_own, learner_class, settings_file
from golf_training.algorithms.settings import Basics
from golf_training.experience.league import LEAGUE, LeagueSettings
from golf_training.problems.base import Problem
from golf_training.problems.on_rules import OnRules
from golf_training.problems.on_tasks import OnTask, on_task

CONFIG_FORMAT = 2
DEFAULT_SECONDS = 60
FEWEST_UPDATES = 20  # in a budget of steps, since the last may overshoot it
SELF, CHAMPION = "self", "champion"
SHIPPED = (CHAMPION, "generalist")  # the agents that a run can start from
MAY_CHANGE_ON_RESUME = ("threads", "device", "checkpoint_seconds")

Games = Annotated[Whole, Field(ge=0, le=10_000_000)]
Table = dict[str, Any]


@dataclass(frozen=True)
class TrainConfig:
    """Every setting of a run. `resolve` makes one."""

    algo: Any  # as `algorithm_name` gives it
    rules: Any  # a `Rules`, which `load_rules` has checked
    params: Table  # the learner's `Settings`, but for those that the problem fixes
    league: LeagueSettings
    task: str | None = None  # the id of one, whose rules those are
    seconds: Seconds | None = None
    steps: Annotated[Whole, Field(ge=1, le=10**15)] | None = None
    seed: Annotated[Whole, Field(ge=0, le=MAX_SEED)] = 0
    opponents: list[str] = field(default_factory=lambda: [SELF])
    init: str | None = None
    evaluations: Annotated[Whole, Field(ge=0, le=10_000)] = 10  # at even steps through the run
    eval_games: Games = 200
    final_games: Games = 1000
    checkpoint_seconds: Seconds = 30
    threads: Annotated[Whole, Field(ge=1, le=1024)] = 1
    device: str = "cpu"

    @property
    def problem(self) -> Problem:
        return on_task(self.task) if self.task else OnRules(self.rules)

    @property
    def title(self) -> str:
        played = suite.task(self.task).name if self.task else f"{self.rules.players} players"
        return f"{self.algo}, {played}, seed {self.seed}"

    def learner_settings(self) -> Any:
        return validate(learner_class(self.algo).Settings, self.params, "parameter")

    def to_dict(self) -> Table:
        """Plain data, which `resolve` reads back."""
        table = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        table |= {"algo": str(self.algo), "league": dataclasses.asdict(self.league)}
        table["rules"] = None if self.task else self.rules.to_stored()
        return {"version": CONFIG_FORMAT} | {key: value for key, value in table.items() if value is not None}


_SETTINGS = tuple(field.name for field in dataclasses.fields(TrainConfig))
_KEYS = (*_SETTINGS, "version", "game", "set")  # any other is an option of the rules


def param_argument(name: str, value: object) -> str:
    """A hyperparameter as this user would type it."""
    return argument("params", {name: value}, f"--param {name}={str(value).replace(' ', '')}")


def default_algorithm(problem: Problem) -> str:
    """td relies on measuring luck, and on an encoding of its own."""
    return "td" if engine_for(problem.rules).chance and not problem.fixed else "ppo"


def read_config(path: PathLike | Mapping[str, Any]) -> Table:
    """A TOML file, or the `config.json` of a run. Paths in it are looked for beside it first."""
    if not isinstance(path, str | os.PathLike):  # the table of such a file
        return {"version": 1} | with_plain_keys(path)
    is_json = Path(path).suffix.lower() == ".json"
    table = with_plain_keys(read_json(path, MAX_SETTINGS_BYTES) if is_json else read_toml(path))
    table.setdefault("version", 1)
    folder = user_path(path).parent
    if "opponents" in table:
        table["opponents"] = _opponents(table["opponents"], folder)
    for key, names in (("rules", presets()), ("init", SHIPPED)):
        if isinstance(table.get(key), str):
            table[key] = _located(table[key], folder, names)
    return table


def resolve(*layers: Mapping[str, Any], importing: bool = True) -> TrainConfig:
    """Check and merge tables of settings, each overriding those before it. None means "not given".

    A table without a `version` holds a caller's own keywords, which are of the newest. Without `importing`,
    the params of a user's learner are taken as they are.
    """
    tables = [_given(layer) for layer in layers]
    named = [table["algo"] for table in tables if "algo" in table]
    problem = _problem(tables)
    algo = algorithm_name(named[-1] if named else default_algorithm(problem))
    file = settings_file(algo, problem.kind)
    defaults = _given({**(read_toml(file) if file else {}), **problem.defaults})
    games = [problem.rules.game, *_table(defaults, "game")]

    merged: Table = {"seconds": DEFAULT_SECONDS}
    params: Table = {}
    league: Table = {}
    chose_games = False
    for table in (defaults, *tables):
        if "seconds" in table and "steps" in table:
            raise InputError("Give seconds or steps, not both.")
        if "seconds" in table or "steps" in table:
            merged |= {"seconds": None, "steps": None}
        league |= _table(table, LEAGUE)
        for key, value in (_params(table, "params") | _params_of_game(table, games)).items():
            part, dot, name = key.partition(".")
            if dot and part == LEAGUE:
                league[name] = value
            elif key not in problem.fixed:
                params[key] = value
                chose_games |= key == "games" and table is not defaults
            elif table is not defaults and value not in (problem.fixed[key], "auto"):
                raise InputError(f"This task fixes {key} as {problem.fixed[key]}, so leave that out.")
        merged |= {key: value for key, value in table.items() if key in _SETTINGS}

    if misplaced := sorted(params.keys() & _SETTINGS):
        raise InputError(f"{misplaced[0]} is not a hyperparameter. {_place_of(misplaced[0])}")
    if importing or not is_users_own(algo):
        params = _checked_params(algo, params, problem)
    merged |= {
        "algo": algo,
        "rules": problem.rules,
        "task": problem.task.id if isinstance(problem, OnTask) else None,
        "params": params,
        "init": start_named(tables),
        "league": validate(LeagueSettings, league, "league parameter"),
        "opponents": _opponents(merged.get("opponents", SELF), Path()),
    }
    config = validate(TrainConfig, merged, "setting")
    if not chose_games:
        rollout = 1 if problem.hard_budget else None  # a baseline keeps its settings wherever it can
        config = dataclasses.replace(config, params=fitted_to_budget(config.params, config.steps, rollout))
    if config.seconds and "evaluations" not in merged:  # few enough to be a small part of a short run
        return dataclasses.replace(config, evaluations=min(max(round(config.seconds / 10), 4), 20))
    return config


def agents_named(layers: Sequence[Mapping[str, Any]]) -> list[Any]:
    """What these settings start from and play against."""
    given = {key: value for layer in layers for key, value in _given(layer).items()}
    return [*filter(None, [start_named(layers)]), *_opponents(given.get("opponents", SELF), Path())]


def start_named(layers: Sequence[Mapping[str, Any]]) -> str | None:
    starts = [table["init"] for table in map(_given, layers) if "init" in table]
    if starts and not isinstance(starts[-1], str | os.PathLike):
        raise InputError(f"init must be a run, a checkpoint or an agent file, not {brief(starts[-1])}.")
    return _located(os.fspath(starts[-1]), Path(), SHIPPED) if starts else None


def fitted_to_budget(params: Table, steps: float | None, rollout: int | None = None) -> Table:
    """With fewer games at once, where a budget of `steps` would be spent in a few updates."""
    while steps and (games := params.get("games", 1)) > 1:
        if games * (rollout or params.get("rollout", 0)) * FEWEST_UPDATES <= steps:
            break
        params = params | {"games": games // 2}
    return params


def resolve_again(saved: Mapping[str, Any], *layers: Mapping[str, Any]) -> TrainConfig:
    """The settings for resuming a run. `layers` may repeat what was saved, but not change it."""
    before = resolve(saved)
    for table in map(_given, layers):  # first, because another algorithm would not know the saved params
        _refuse_changes({"algo": before.algo}, {"algo": algorithm_name(table.get("algo", before.algo))})
    after = resolve(saved, *layers)
    _refuse_changes(before.to_dict(), after.to_dict())
    return after


def saved_config(table: Mapping[str, Any]) -> TrainConfig:
    """`resolve` would open the files that the table names and import its code. Reading a run must not."""
    table = with_plain_keys(table)
    init = table.pop("init", None)
    if not isinstance(table.get("rules", {}), Mapping) or not isinstance(init, str | None):
        raise InputError("Its settings are damaged.")
    return dataclasses.replace(resolve(table, importing=False), init=init)


def fixed_differences(before: Table, after: Table) -> str:
    """The `differences` that make two sets of settings those of different runs."""

    def fixed(table: Table) -> Table:
        """A run has its own copy of each file, under the same name."""
        files = {"init": Path(table.get("init", "")).stem or None}
        files |= {"opponents": ", ".join(Path(name).stem for name in table.get("opponents", ()))}
        return table | files | dict.fromkeys(MAY_CHANGE_ON_RESUME)

    return "; ".join(differences(fixed(before), fixed(after)))


def _refuse_changes(before: Table, after: Table) -> None:
    if changes := fixed_differences(before, after):
        raise InputError(
            f"A run resumes with the settings that it started with ({changes}). "
            f"Leave those out, or start a new run from its weights with {argument('init')}."
        )


def _given(layer: Mapping[str, Any]) -> Table:
    table = {key: value for key, value in with_plain_keys(layer).items() if value is not None}
    return table | {
        "version": check_version(table.get("version", CONFIG_FORMAT), CONFIG_FORMAT, "This config")
    }


def _place_of(setting: str) -> str:
    if setting in (LEAGUE, "params"):  # tables, which have no flag
        return f"Name one of its entries, as in {param_argument(f'{LEAGUE}.size', 2)}."
    return f"It is a setting of one training run. Give it as {argument(setting)} there."


def _table(table: Table, key: str) -> Table:
    if not isinstance(value := table.get(key, {}), Mapping):
        raise InputError(f"{key} must be a table of names and values, not {brief(value)}.")
    return with_plain_keys(value)


def _params(table: Table, key: str) -> Table:
    return with_plain_keys(with_dotted_keys(_table(table, key)))


def _checked_params(algo: str, params: Table, problem: Problem) -> Table:
    kind = learner_class(algo)
    if problem.exact and not is_users_own(algo) and hasattr(kind.Settings, "sample"):
        params = {"sample": True} | params  # what is measured is its policy
    settings: Any = validate(kind.Settings, params, "parameter")
    if Basics.of(settings).memory and problem.exact:
        raise InputError(
            "An agent with memory cannot be measured exactly, and this task shows all that it could "
            f"remember. Give {param_argument('memory', 0)}."
        )
    kind.choose_encoding(problem, settings)  # which refuses a problem that it cannot learn
    chosen = {
        name: value for name, value in dataclasses.asdict(settings).items() if name not in problem.fixed
    }
    for name, value in chosen.items():
        if name in _SETTINGS:
            raise InputError(f"{name} is a setting of the run, so the Settings of {algo} cannot have it.")
        if isinstance(value, Mapping):
            raise InputError(
                f"The setting {name} of {algo} is a table. Give each entry a setting of its own."
            )
    try:
        return json.loads(json.dumps(chosen, allow_nan=False))
    except (TypeError, ValueError):
        raise InputError("Settings may hold only finite numbers, text, flags and lists.") from None


def _problem(tables: Sequence[Table]) -> Problem:
    if not (tasks := [table["task"] for table in tables if "task" in table]):
        return OnRules(_merge_rules(tables))
    problem = on_task(tasks[-1])
    if any("rules" in table or table.get("set") or table.keys() - _KEYS for table in tables):
        _merge_rules(tables)  # a misspelt setting is named as that
        raise InputError(
            f"The task {problem.task.name} has its own rules, so leave out the rules and their options."
        )
    return problem


def _merge_rules(tables: Sequence[Table]) -> Rules:
    """A later `rules` takes the place of a preset or a rule file, and the options that were listed stay.

    They stand loose, in `set`, or beside a `preset`. Whole rules, as a run stores them, name every option.
    """
    start: str | Rules = DEFAULT_PRESET
    layers: list[Changes] = []
    for table in tables:
        if "rules" in table:
            start, listed = split_rules(table["rules"], table["version"])
            layers = [] if isinstance(start, Rules) else [*(each for each in layers if not each.file), listed]
        loose = {key: value for key, value in table.items() if key not in _KEYS}
        layers += [Changes(options, table["version"]) for options in (_table(table, "set"), loose)]
    try:
        return layered_rules(start, layers, (*_KEYS, "preset"))
    except InputError:
        _refuse_loose_params({key: value for each in layers for key, value in each.options.items()}, tables)
        raise


def _refuse_loose_params(options: Table, tables: Sequence[Table]) -> None:
    for algo in [table["algo"] for table in tables if "algo" in table][-1:] or ["td", "ppo"]:
        settings = {} if is_users_own(algo := algorithm_name(algo)) else vars(learner_class(algo).Settings())
        for key in options.keys() & settings:
            advice = param_argument(key, options[key])
            raise InputError(f"{key} is a hyperparameter, so it belongs in params: {advice}.") from None


def _params_of_game(table: Table, games: list[str]) -> Table:
    """The `[game.NAME]` table of `games[0]`. Any other must be for a game that exists."""
    tables, params = _table(table, "game"), {}
    for name in tables:
        if as_name(name) not in map(as_name, games):
            choose("game", name, {load_rules(preset).game for preset in presets()})
        if as_name(name) == as_name(games[0]):
            params = _params(tables, name)
    return params


def _opponents(value: object, folder: Path) -> list[str]:
    if isinstance(value, str) and not os.path.lexists(folder / value):
        value = [name.strip() for name in value.split(",")]
    names: list[Any] = list(value) if isinstance(value, list | tuple) else [value]
    if not names or not all(isinstance(name, str | os.PathLike) and name for name in names):
        raise InputError(f"opponents must be self, league, or names and paths of agents, not {brief(value)}.")
    names = [_located(os.fspath(name), folder, [SELF, LEAGUE, *BUILT_IN]) for name in names]
    if SELF in names and len(names) > 1:
        raise InputError("self cannot be mixed with other opponents. Use league for that.")
    return names


def _located(text: str, folder: Path, names: Sequence[str] = ()) -> str:
    """One of `names`, or a path made absolute, so that the run can be resumed from any folder."""
    if as_name(text) in names:
        return as_name(text)
    path = folder / user_path(text)
    return str(path.resolve()) if os.path.lexists(path) else text
