"""The games, and how a preset or a file becomes the rules of one."""

import contextlib
import dataclasses
import functools
import inspect
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from golf_env.games.base import Engine, Rules
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.engine import GolfEngine
from golf_env.games.golf.options import merged_points, reset_points
from golf_env.games.golf.rules import GolfRules
from golf_env.games.skipbo.core.view import SkipBoView
from golf_env.games.skipbo.engine import SkipBoEngine
from golf_env.games.skipbo.rules import SkipBoRules
from golf_env.games.tree import PublicTree, Tree
from golf_env.plumbing.errors import InputError, brief, unknown
from golf_env.plumbing.files import PathLike, read_toml
from golf_env.plumbing.settings import as_name, check_version, choose, validate, with_plain_keys

RULES_FORMAT = 2
DEFAULT_PRESET = "nine-card"
CONFIGS = Path(str(resources.files("golf_env.configs")))

# For each game: its rules, its engine, and the preset that fills in what a file leaves out.
_GAMES: dict[str, tuple[type[Rules], Callable[[Any], Engine], str]] = {
    "golf": (GolfRules, GolfEngine, DEFAULT_PRESET),
    "skip-bo": (SkipBoRules, SkipBoEngine, "skip-bo"),
}

_FILE_KEYS = ("preset", "game", "version")
# Kernels trust the limits, and rules made by `dataclasses.replace` have not been held to them.
_CHECKED = "_checked"

RulesLike = Rules | PathLike | Mapping[str, Any]

if TYPE_CHECKING:

    class AnyView(GolfView, SkipBoView):
        """Which view a game gives is known only when it runs, so editors are offered the fields of each."""

        discards: Any

else:
    AnyView = GolfView | SkipBoView


class Changes(NamedTuple):
    """Options to lay over some rules."""

    options: Mapping[str, Any]
    version: int = RULES_FORMAT  # in version 1, `points` replace those below them
    file: PathLike | None = None  # the rule file that they are from


def presets() -> list[str]:
    """The names of the built-in rules."""
    return sorted(path.stem for path in (CONFIGS / "rules").glob("*.toml"))


def preset_path(name: str) -> Path:
    return CONFIGS / "rules" / f"{choose('preset', name, presets())}.toml"


def load_rules(source: RulesLike = DEFAULT_PRESET, /, **options: Any) -> Rules:
    """Rules from a preset's name, a TOML file, a table of options or other rules, with `options` on top."""
    if isinstance(source, Rules) and not options and hasattr(source, _CHECKED):
        return source
    return changed_rules(source, options)


def rules_for(caller: Callable[..., Any], source: RulesLike, options: Mapping[str, Any]) -> Rules:
    """Keywords that `caller` does not know are rule options, or a misspelling of either kind."""
    if not options:
        return load_rules(source)
    arguments = inspect.signature(caller).parameters.values()
    return changed_rules(source, options, [each.name for each in arguments if each.default is not each.empty])


def changed_rules(source: RulesLike, options: Mapping[str, Any], arguments: Iterable[str] = ()) -> Rules:
    """`load_rules` for a caller whose own `arguments` a misspelt option may have been meant for."""
    start, listed = split_rules(source)
    known = {"game", *_GAMES[_options_of(start)["game"]][0].__dataclass_fields__}
    misspelt_in_source = not listed.options.keys() <= known
    return layered_rules(start, [listed, Changes(options)], _FILE_KEYS if misspelt_in_source else arguments)


def layered_rules(start: str | Rules, layers: Sequence[Changes], beside: Iterable[str] = ()) -> Rules:
    """A preset or rules, with what a user typed on top, the last layer uppermost."""
    rules = _checked(functools.reduce(overridden, layers, _options_of(start)), beside)
    for option, reason in rules.idle_options().items():
        if any(option in with_plain_keys(layer.options) for layer in layers):
            warnings.warn(f"Part of {option} has no effect: {reason}.", stacklevel=4)
    return rules


def split_rules(source: RulesLike, version: int = 1) -> tuple[str | Rules, Changes]:
    """The preset or rules that `source` starts from, and what it changes. A table may inherit a `version`."""
    if isinstance(source, Rules) or (isinstance(source, str) and as_name(source) in presets()):
        return source, Changes({})
    if isinstance(source, Mapping):
        start, changes = _split_table(with_plain_keys(source), version)
        if "preset" not in source and _is_whole(source):  # as it is stored: `decks` go on following `players`
            return _checked(overridden(_options_of(start), changes), _FILE_KEYS), Changes({})
        return start, changes
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Rules are a preset's name or a TOML file's path, not {brief(source)}.")
    if isinstance(source, str) and not (os.path.lexists(source) or Path(source).suffix or os.sep in source):
        raise unknown("preset", source, presets())
    start, changes = _split_table(_without_header(with_plain_keys(read_toml(source))))
    return start, changes._replace(file=source)


def overridden(table: Mapping[str, Any], changes: Changes) -> dict[str, Any]:
    """Each option takes the place of the one in `table`, but `points` do so rank by rank."""
    game, options = table["game"], with_plain_keys(changes.options)
    if "preset" in options:
        raise InputError("preset is not an option. Give the preset's name as the rules.")
    if (wanted := choose("game", options.get("game", game), _GAMES)) != game:
        raise InputError(f"These rules are for {game}. For {wanted}, start from {_GAMES[wanted][2]}.")
    if table.get("points") and "points" in options:
        with contextlib.suppress(InputError):  # it comes again when all the options are checked
            options["points"] = _points_over(table["points"], options["points"], changes)
    return {**table, **options, "game": game}


@functools.lru_cache(maxsize=256)
def rules_title(rules: Rules) -> str:
    """The preset that plays as these rules do, whatever the number of players or holes. Else their size."""
    for name in presets():
        with contextlib.suppress(InputError):  # it may not seat so many
            if load_rules(name, players=rules.players).plays_like(rules):
                return name
    return f"{rules.brief()}, house rules"


@functools.lru_cache(maxsize=64)
def engine_for(rules: Rules) -> Engine:
    return _GAMES[rules.game][1](load_rules(rules))


@functools.lru_cache(maxsize=16)
def tree_for(rules: Rules) -> Tree | PublicTree:
    return engine_for(rules).tree()


def _points_over(below: object, points: object, changes: Changes) -> object:
    if changes.version > 1:
        return merged_points(below, points)
    if reset := reset_points(below, points):
        ranks = ", ".join(f"{rank} from {worth}" for rank, worth in reset.items())
        warnings.warn(
            f"Without `version = 2`, the points in {changes.file or 'these settings'} replace the preset's, "
            f"which resets {ranks} to the deck's usual points. Add that line to keep them.",
            stacklevel=6,
        )
    return points


def _checked(table: dict[str, Any], beside: Iterable[str]) -> Rules:
    options = {name: value for name, value in table.items() if name != "game"}
    rules = validate(_GAMES[table["game"]][0], options, beside=beside)
    object.__setattr__(rules, _CHECKED, True)
    return rules


def _is_whole(table: Mapping[str, Any]) -> bool:
    """Whether it names its game, and every option that has no default."""
    return any(
        table.get("game") == game
        and all(
            each.name in table for each in dataclasses.fields(kind) if each.default is dataclasses.MISSING
        )
        for game, (kind, *_) in _GAMES.items()
    )


def _without_header(table: dict[str, Any]) -> dict[str, Any]:
    """People put a `[rules]` line above their options."""
    if not isinstance(table.get("rules"), Mapping):
        return table
    below = with_plain_keys(table.pop("rules"))
    if twice := sorted(table.keys() & below.keys()):
        raise InputError(f"'{twice[0]}' is given twice: above [rules] and below it.")
    return table | below


def _split_table(table: dict[str, Any], version: int = 1) -> tuple[str, Changes]:
    version = check_version(table.pop("version", version), RULES_FORMAT, "This rule file")
    if "preset" in table:
        return choose("preset", table.pop("preset"), presets()), Changes(table, version)
    return _GAMES[choose("game", table.pop("game", "golf"), _GAMES)][2], Changes(table, version)


def _options_of(start: str | Rules) -> dict[str, Any]:
    return start.given_options() if isinstance(start, Rules) else _preset_options(as_name(start))


@functools.cache
def _preset_options(name: str) -> dict[str, Any]:
    table = read_toml(preset_path(name))
    if "preset" not in table:
        return {"game": "golf"} | table
    start, changes = _split_table(table)
    return overridden(_preset_options(start), changes)
