"""What a set of rules is called: the name that its players gave it, or else a preset's or a recipe's."""

import contextlib
import functools
from collections.abc import Iterable
from typing import Any

from golf_env.games import load_rules, presets
from golf_env.games.base import Rules
from golf_env.games.golf.recipes import RECIPES
from golf_env.play.kept_rules import Kept, kept_rules
from golf_env.plumbing.errors import InputError

_TITLES = {"crazy-nines": "Crazy Nines", "play-nine": "Play Nine", "skip-bo-golf": "Skip-Bo golf"}
_TOYS = ("bluff", "mini")
_LENGTHS = ("holes", "target")  # a longer game is the same game


@functools.cache
def preset_rules() -> dict[str, Rules]:
    """The usual game first, and the toy ones last."""
    names = sorted(presets(), key=lambda name: (name != "nine-card", name in _TOYS))
    return {name: load_rules(name) for name in names}


@functools.cache
def recipe_rules() -> dict[str, Rules]:
    return {name: load_rules(recipe.preset, **recipe.options) for name, recipe in RECIPES.items()}


@functools.lru_cache(maxsize=4096)
def _differences(named: Rules, rules: Rules) -> dict[str, Any]:
    """The options of `rules` that are not as `named` has them for as many players."""
    with contextlib.suppress(InputError):  # it may not seat so many
        named = load_rules(named.given_options() | {"players": rules.players})
    usual, usual_effect, effect = named.to_dict(), named.play_options(), rules.play_options()
    return {
        name: value
        for name, value in rules.to_dict().items()
        if value != usual.get(name) and (name not in effect or effect[name] != usual_effect.get(name))
    }


def _changes(named: Rules, rules: Rules) -> dict[str, Any]:
    return {name: value for name, value in _differences(named, rules).items() if name not in _LENGTHS}


def name_among(named: dict[str, Rules], rules: Rules) -> str | None:
    """Which of them these rules are, whatever the number of players and the length of the game."""
    return next((name for name, other in named.items() if not _changes(other, rules)), None)


def _nearest_preset(rules: Rules) -> str:
    apart = {name: len(_changes(it, rules)) for name, it in preset_rules().items() if it.game == rules.game}
    return min(apart, key=apart.__getitem__)


def title_of(name: str) -> str:
    return _TITLES.get(name) or name.capitalize().replace("Skip-bo", "Skip-Bo")


def game_title(rules: Rules, kept: Iterable[Kept] | None = None) -> str:
    """Remembered rules that are a preset but for their length name only the games of that length."""
    own = {each.name: each.rules for each in (kept_rules().values() if kept is None else kept)}
    exact = {name: other for name, other in own.items() if not _differences(other, rules)}
    presets = {title_of(name): other for name, other in preset_rules().items()}
    recipes = {RECIPES[name].title: other for name, other in recipe_rules().items()}
    names = filter(None, (name_among(named, rules) for named in (exact, presets, own, recipes)))
    return next(names, None) or f"{title_of(_nearest_preset(rules))}, house rules"


def variant_of(rules: Rules) -> str:
    """As `skip-bo, players=3, stock_cards=10`. It tells apart all rules that differ in more than length."""
    preset = preset_rules()[name := _nearest_preset(rules)]
    seats = {} if rules.players == preset.players else {"players": rules.players}
    changes = seats | _changes(preset, rules)
    return ", ".join([name, *(f"{option}={_written(value)}" for option, value in changes.items())])


def _written(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}={number}" for key, number in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(str, value))}]"
    return str(value).lower()
