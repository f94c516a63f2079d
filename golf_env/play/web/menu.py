"""What the start screen offers. A request only ever picks from this: it names no file and no module."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from golf_env.agents.levels import has_levels
from golf_env.errors import InputError, brief, unknown
from golf_env.files import MAX_SETTINGS_BYTES, read_text
from golf_env.games import load_rules, preset_path, presets
from golf_env.games.base import Rules
from golf_env.play.levels import Level, levels_for
from golf_env.play.presenters import presenter_for
from golf_env.play.seating import (
    DEFAULT_HUMAN,
    agent_seat,
    champion_caveat,
    default_opponent,
    is_built_in,
    numbered,
)
from golf_env.play.web.drawing import Json, Option
from golf_env.play.web.drawings import DRAWINGS, drawing_for
from golf_env.record import Seat
from golf_env.settings import Whole, check_whole

HUMAN = "human"
OWN_RULES, OWN_TITLE = "own", "House rules"


@dataclass(frozen=True)
class RulesChoice:
    preset: str
    options: dict[str, Any]
    players: Whole


@dataclass(frozen=True)
class SeatChoice:
    name: str
    agent: str  # HUMAN, or an opponent's id


@dataclass(frozen=True)
class Setup:
    preset: str
    options: dict[str, Any]
    seats: list[SeatChoice]


@functools.cache
def _presets() -> dict[str, Rules]:
    """The usual game first, and the toy one last."""
    loaded = {name: rules for name in presets() if (rules := load_rules(name)).game in DRAWINGS}
    return dict(sorted(loaded.items(), key=lambda item: (item[0] != "nine-card", item[0] == "mini")))


def preset_of(rules: Rules) -> str:
    """The preset that these rules are, whatever the number of players and the length of the game."""

    def essence(rules: Rules) -> Json:
        length = drawing_for(rules).options[0].name
        return rules.given_options() | {"players": None, length: None}

    return next((name for name, preset in _presets().items() if essence(preset) == essence(rules)), OWN_RULES)


def title_of(preset: str) -> str:
    return (
        OWN_TITLE
        if preset == OWN_RULES
        else preset.capitalize().replace("Skip-bo", "Skip-Bo").replace("Bo-", "Bo ")
    )


def game_title(rules: Rules) -> str:
    """What a game in play is called. House rules still say which game they are for."""
    preset = preset_of(rules)
    return f"{title_of(rules.game)}, house rules" if preset == OWN_RULES else title_of(preset)


class Menu:
    """The presets and built-in opponents, with the rules, agents and seats of the command line."""

    def __init__(self, rules: Rules, agents: Sequence[str] = (), seats: Sequence[Seat] = ()) -> None:
        self.rules, self.preset = rules, preset_of(rules)
        self._rules = _presets() | {self.preset: rules}
        self.own_agents = [agent for agent in dict.fromkeys(agents) if not is_built_in(agent)]
        self._own = {f"own-{number}": agent for number, agent in enumerate(self.own_agents, 1)}
        ids = {agent: id for id, agent in self._own.items()}
        self._seats: list[Json] = [
            {"name": seat.name, "agent": HUMAN}
            if seat.agent is None
            else {"agent": ids.get(seat.agent, seat.agent)}
            for seat in seats
        ] or [{"name": DEFAULT_HUMAN, "agent": HUMAN}, *[{"agent": None}] * (rules.players - 1)]

    def describe(self) -> Json:
        return {
            "presets": [_describe_preset(name, rules) for name, rules in self._rules.items()],
            "preset": self.preset,
            "seats": self._seats,
        }

    def preview(self, choice: RulesChoice) -> Json:
        rules = self._read_rules(choice)
        default, note = default_opponent(rules)
        note = note or champion_caveat(rules)
        opponents = [
            {"id": id, "label": label, "default": id == default}
            for id, label in self._opponents(rules).items()
        ]
        if note is None and any(level.margin is not None for level in levels_for(rules)):
            note = (
                f"A level's figure is how many points a {presenter_for(rules).hole_word} it beats Greedy by."
            )
        elif note is None and not has_levels(rules):
            note = "This game has no difficulty levels: Random, Greedy and Champion rise in strength."
        return {"about": rules.explain(), "opponents": opponents, "note": (note or "").replace("`", "")}

    def read(self, setup: Setup) -> tuple[Rules, list[Seat]]:
        rules = self._read_rules(RulesChoice(setup.preset, setup.options, len(setup.seats)))
        offered = [HUMAN, *self._opponents(rules)]
        for seat in setup.seats:
            if seat.agent not in offered:
                raise unknown("opponent", seat.agent, offered)
        if all(seat.agent != HUMAN for seat in setup.seats):
            raise InputError("At least one player must be a person.")
        agents = {HUMAN: None, **self._own}
        seats = [Seat(seat.name.strip(), agents.get(seat.agent, seat.agent)) for seat in setup.seats]
        return rules, numbered(seats)

    def _opponents(self, rules: Rules) -> dict[str, str]:
        own = {id: agent_seat(agent).name for id, agent in self._own.items()}
        levels = {level.name: _describe_level(level) for level in levels_for(rules)}
        return own | levels | {"greedy": "Greedy: a simple bot", "random": "Random: any legal move"}

    def _read_rules(self, choice: RulesChoice) -> Rules:
        if choice.preset not in self._rules:
            raise unknown("preset", choice.preset, self._rules)
        base, changes = self._rules[choice.preset], {}
        options = {option.name: option for option in drawing_for(base).options}
        for name, value in choice.options.items():
            if name not in options:
                raise unknown("house rule", name, options)
            if value != _describe_option(options[name], base)["value"]:
                changes[name] = _read_option(options[name], value)
        chosen = base.given_options() | changes | {"players": choice.players}
        return load_rules({name: value for name, value in chosen.items() if value is not None})


def _describe_level(level: Level) -> str:
    margin = "" if level.margin is None else f" ({level.margin:+.1f})"
    return f"{level.name.capitalize()}{margin}: {level.description.lower()}"


def _describe_preset(name: str, rules: Rules) -> Json:
    drawing, summary = drawing_for(rules), "The rules that you gave on the command line."
    if name != OWN_RULES:  # a preset's file opens with a comment that sums it up
        summary = read_text(preset_path(name), MAX_SETTINGS_BYTES).partition("\n")[0].removeprefix("# ")
    return {
        "id": name,
        "title": title_of(name),
        "summary": summary,
        "max_seats": drawing.max_players,
        "miniature": drawing.miniature,
        "options": [_describe_option(option, rules) for option in drawing.options],
    }


def _describe_option(option: Option, rules: Rules) -> Json:
    value = getattr(rules, option.name) if option.name in rules.given_options() else ""
    if isinstance(value, Mapping):
        value = ", ".join(f"{key}={number}" for key, number in value.items())
    elif isinstance(value, tuple):
        value = " ".join(map(str, value))
    elif option.choices:
        value = str(value)
    choices = option.choices and list(({value: value} | dict(option.choices)).items())
    return {"name": option.name, "label": option.label, "value": value, "choices": choices}


def _read_option(option: Option, value: object) -> object:
    if not isinstance(value, str | int):
        raise InputError(f"{option.label} cannot be {brief(value)}.")
    if option.most is not None:
        return check_whole(option.label, value, option.least, option.most)
    return option.parse(str(value)) if option.parse else value
