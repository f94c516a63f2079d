"""House rules as the start screen's fields: their values, and complaints in the fields' own words."""

import re
from collections.abc import Mapping
from typing import Any

from golf_env.games import Changes, load_rules, overridden
from golf_env.games.base import Rules
from golf_env.play.web.drawings import drawing_for
from golf_env.play.web.drawings.base import Json, Option
from golf_env.plumbing.errors import InputError, brief, unknown
from golf_env.plumbing.settings import check_whole


class BadField(InputError):
    """A complaint about the house rule called `field`, if it is about one."""

    def __init__(self, message: str, field: str | None) -> None:
        super().__init__(message)
        self.field = field


def describe_fields(rules: Rules) -> list[Json]:
    given, options = rules.given_options(), drawing_for(rules).options
    return [_describe(it, getattr(rules, it.name) if it.name in given else "") for it in options]


def read_fields(base: Rules, values: Mapping[str, Any], players: int) -> Rules:
    """`base`, with the values that the form sent."""
    options = {option.name: option for option in drawing_for(base).options}
    for name in values:
        if name not in options:
            raise unknown("house rule", name, options)
    shown = {field["name"]: field["value"] for field in describe_fields(base)}
    try:
        changes = {name: _read(options[name], it) for name, it in values.items() if it != shown[name]}
        chosen = overridden(base.given_options(), Changes(changes | {"players": players}))
        rules = load_rules({name: value for name, value in chosen.items() if value is not None})
        _refuse_idle(rules, changes)
        return rules
    except InputError as error:
        raise _in_own_words(str(error), options) from None


def _refuse_idle(rules: Rules, changes: Mapping[str, Any]) -> None:
    """Only what was typed counts: the rules below may have a value for a card that their new pack lacks."""
    for name in rules.idle_options().keys() & changes.keys():
        if reason := load_rules(rules.to_dict() | {name: changes[name]}).idle_options().get(name):
            raise InputError(f"{name}: {reason.replace('no X', 'no jokers')}. Choose another deck or card.")


def _describe(option: Option, value: object) -> Json:
    if isinstance(value, Mapping):
        value = ", ".join(f"{key}={number}" for key, number in value.items())
    elif isinstance(value, tuple):
        value = " ".join(map(str, value))
    elif option.choices:
        value = str(value)
    choices = option.choices and list(({value: value} | dict(option.choices)).items())
    words = {"label": option.label, "group": option.group, "example": option.example}
    return {"name": option.name, "value": value, "choices": choices, **words}


def _read(option: Option, value: object) -> object:
    if not isinstance(value, str | int):
        raise InputError(f"{option.name} cannot be {brief(value)}.")
    if option.parse and (value := option.parse(str(value))) is None:
        return None
    return value if option.most is None else check_whole(option.name, value, option.least, option.most)


def _in_own_words(message: str, options: Mapping[str, Option]) -> BadField:
    """The rules' complaints open with an option's name, or else mention the one that would mend them."""
    words = re.findall(r"\w+", message)
    if (option := options.get(words[0])) is None:
        return BadField(message, next((word for word in words if word in options), None))
    rest = message.removeprefix(option.name).replace(" = ", ": ", 1)
    labels = {value: f"“{label}”" for value, label in (option.choices or {}).items() if "-" in value}
    rest = re.sub(r"[\w-]+", lambda word: labels.get(word[0], word[0]), rest)
    return BadField(f"“{option.label}”{rest}", option.name)
