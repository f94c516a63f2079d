"""What the start screen offers. A request only ever picks from this: it names no file and no module."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from golf_env.games import preset_path
from golf_env.games.base import Rules
from golf_env.games.golf.recipes import RECIPES
from golf_env.play import seating
from golf_env.play.kept_rules import NameInUse, forget, keep, kept_rules
from golf_env.play.levels import Level, levels_for, yardstick
from golf_env.play.presenters import presenter_for
from golf_env.play.titles import name_among, preset_rules, recipe_rules, title_of
from golf_env.play.web.drawings import DRAWINGS, drawing_for
from golf_env.play.web.drawings.base import Json
from golf_env.play.web.lobby.fields import BadField, describe_fields, read_fields
from golf_env.plumbing.errors import InputError, unknown
from golf_env.plumbing.files import MAX_SETTINGS_BYTES, read_text
from golf_env.plumbing.settings import Flag, Whole
from golf_env.record import Seat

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


@dataclass(frozen=True)
class NamedRules:
    name: str
    choice: RulesChoice
    replace: Flag = False


class Menu:
    """The presets, recipes, kept rules and built-in opponents, with what the command line adds."""

    def __init__(self, rules: Rules, agents: Sequence[str] = (), seats: Sequence[Seat] = ()) -> None:
        self.rules, self.preset = rules, name_among(preset_rules(), rules) or OWN_RULES
        self._rules = {name: it for name, it in preset_rules().items() if it.game in DRAWINGS}
        self._rules[self.preset] = rules
        self.own_agents = [agent for agent in dict.fromkeys(agents) if not seating.is_built_in(agent)]
        self._own = {f"own-{number}": agent for number, agent in enumerate(self.own_agents, 1)}
        ids = {agent: id for id, agent in self._own.items()}
        self._seats: list[Json] = [
            {"agent": ids.get(seat.agent, seat.agent)} if seat.agent else {"name": seat.name, "agent": HUMAN}
            for seat in seats
        ] or [{"name": seating.DEFAULT_HUMAN, "agent": HUMAN}, *[{"agent": None}] * (rules.players - 1)]

    def describe(self) -> Json:
        return {
            "presets": [_describe_preset(name, rules) for name, rules in self._rules.items()],
            "recipes": [
                _describe_rules(name, rules, RECIPES[name].title) for name, rules in recipe_rules().items()
            ],
            "kept": _describe_kept(),
            "preset": self.preset,
            "seats": self._seats,
        }

    def preview(self, choice: RulesChoice) -> Json:
        rules = self.read_rules(choice)
        default, note = seating.default_opponent(rules)
        note = note or seating.champion_caveat(rules)
        opponents = [
            {"id": id, "label": label, "default": id == default}
            for id, label in self._opponents(rules).items()
        ]
        if note is None and any(level.figure() for level in levels_for(rules)):
            counted = yardstick(rules).meaning.format(presenter_for(rules).hole_word)
            note = f"A level's figure is how many {counted}."
        words: Json = {"about": rules.explain(), "legend": drawing_for(rules).legend}
        return words | {"opponents": opponents, "note": (note or "").replace("`", "")}

    def keep(self, named: NamedRules) -> Json:
        rules = self.read_rules(named.choice)
        try:
            return {"id": keep(named.name, rules, named.replace), "kept": _describe_kept()}
        except InputError as error:
            raise BadField(str(error), "replace" if isinstance(error, NameInUse) else "name") from None

    def forget(self, id: str) -> Json:
        forget(id)
        return {"kept": _describe_kept()}

    def read(self, setup: Setup) -> tuple[Rules, list[Seat]]:
        rules = self.read_rules(RulesChoice(setup.preset, setup.options, len(setup.seats)))
        offered = [HUMAN, *self._opponents(rules)]
        for seat in setup.seats:
            if seat.agent not in offered:
                raise unknown("opponent", seat.agent, offered)
        agents = {HUMAN: None, **self._own}
        seats = [Seat(seat.name.strip(), agents.get(seat.agent, seat.agent)) for seat in setup.seats]
        return rules, seating.numbered(seats)

    def _opponents(self, rules: Rules) -> dict[str, str]:
        own = {id: seating.agent_seat(agent).name for id, agent in self._own.items()}
        levels = {level.name: _describe_level(level) for level in levels_for(rules)}
        return own | levels | {"greedy": "Greedy: a simple bot", "random": "Random: any legal move"}

    def read_rules(self, choice: RulesChoice) -> Rules:
        offered = self._rules | recipe_rules()
        if choice.preset not in offered:
            offered |= {id: kept.rules for id, kept in kept_rules().items()}
        if choice.preset not in offered:
            raise unknown("preset", choice.preset, offered)
        return read_fields(offered[choice.preset], choice.options, choice.players)


def _describe_level(level: Level) -> str:
    figure = f" ({level.figure()})" if level.figure() else ""
    return f"{level.name.capitalize()}{figure}: {level.description.lower()}"


def _describe_preset(name: str, rules: Rules) -> Json:
    if name == OWN_RULES:
        return _describe_rules(name, rules, OWN_TITLE, "The rules that you gave on the command line.")
    comment, *_ = read_text(preset_path(name), MAX_SETTINGS_BYTES).splitlines()  # it sums the preset up
    return _describe_rules(name, rules, title_of(name), comment.removeprefix("# "))


def _describe_kept() -> list[Json]:
    return [
        _describe_rules(id, kept.rules, kept.name, "Your own rules.") for id, kept in kept_rules().items()
    ]


def _describe_rules(id: str, rules: Rules, title: str, summary: str = "") -> Json:
    drawing = drawing_for(rules)
    return {
        "id": id,
        "title": title,
        "summary": summary,
        "max_seats": drawing.max_players,
        "miniature": drawing.miniature,
        "has_positions": drawing.has_positions,
        "options": describe_fields(rules),
    }
