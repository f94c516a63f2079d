"""The games, and how a preset or a file becomes the rules of one."""

import contextlib
import functools
import inspect
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

from golf_env.errors import InputError, brief, unknown
from golf_env.files import PathLike, read_toml
from golf_env.games.base import Engine, Rules
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.engine import GolfEngine
from golf_env.games.golf.rules import GolfRules
from golf_env.games.skipbo.core.view import SkipBoView
from golf_env.games.skipbo.engine import SkipBoEngine
from golf_env.games.skipbo.rules import SkipBoRules
from golf_env.games.tree import Tree
from golf_env.settings import as_name, check_version, choose, validate, with_plain_keys

RULES_FORMAT = 1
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
    options = with_plain_keys(options)
    if "preset" in options:
        raise InputError("preset is not an option. Give the preset's name as the rules.")
    given, in_file = _options_in(source)
    table = _overriding(given, options)
    game = table.pop("game")
    in_source = not given.keys() <= {"game", *_GAMES[game][0].__dataclass_fields__}
    rules = validate(_GAMES[game][0], table, beside=_FILE_KEYS if in_source else arguments)
    object.__setattr__(rules, _CHECKED, True)
    for option, reason in rules.idle_options().items():
        if option in options or option in in_file:  # presets and stored rules were not typed by this user
            warnings.warn(f"Part of {option} has no effect: {reason}.", stacklevel=3)
    return rules


@functools.lru_cache(maxsize=256)
def rules_title(rules: Rules) -> str:
    """The preset that plays as these rules do, whatever the number of players or holes. Else their size."""
    for name in presets():
        with contextlib.suppress(InputError):  # it may not seat so many
            preset = load_rules(name, players=rules.players)
            if (preset.shape(), preset.play_options()) == (rules.shape(), rules.play_options()):
                return name
    return f"{rules.brief()}, house rules"


@functools.lru_cache(maxsize=64)
def engine_for(rules: Rules) -> Engine:
    return _GAMES[rules.game][1](load_rules(rules))


@functools.lru_cache(maxsize=16)
def tree_for(rules: Rules) -> Tree:
    return engine_for(rules).tree()


def _options_in(source: RulesLike) -> tuple[dict[str, Any], set[str]]:
    """All the options, and the names of those that a user's file gave."""
    if isinstance(source, Rules):
        return source.given_options(), set()
    if isinstance(source, Mapping):
        return _on_top_of_preset(source), set()
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Rules are a preset's name or a TOML file's path, not {brief(source)}.")
    if isinstance(source, str) and as_name(source) in presets():
        return _preset_options(source), set()
    if isinstance(source, str) and not (os.path.lexists(source) or Path(source).suffix or os.sep in source):
        raise unknown("preset", source, presets())
    table = _without_header(with_plain_keys(read_toml(source)))
    return _on_top_of_preset(table), set(table)


def _without_header(table: dict[str, Any]) -> dict[str, Any]:
    """People put a `[rules]` line above their options."""
    if not isinstance(table.get("rules"), Mapping):
        return table
    below = with_plain_keys(table.pop("rules"))
    if twice := sorted(table.keys() & below.keys()):
        raise InputError(f"'{twice[0]}' is given twice: above [rules] and below it.")
    return table | below


def _preset_options(name: str) -> dict[str, Any]:
    table = read_toml(preset_path(name))
    return _on_top_of_preset(table) if "preset" in table else {"game": "golf"} | table


def _on_top_of_preset(table: Mapping[str, Any]) -> dict[str, Any]:
    table = with_plain_keys(table)
    check_version(table.pop("version", RULES_FORMAT), RULES_FORMAT, "This rule file")
    default = _GAMES[choose("game", table.get("game", "golf"), _GAMES)][2]
    preset = table.pop("preset", default)
    return _overriding(_preset_options(preset), table)


def _overriding(table: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    game = table["game"]
    if (wanted := choose("game", changes.get("game", game), _GAMES)) != game:
        raise InputError(f"These rules are for {game}. For {wanted}, start from {_GAMES[wanted][2]}.")
    return table | changes | {"game": game}
