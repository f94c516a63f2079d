"""What the browser calls a set of rules."""

import functools

from golf_env.games import load_rules, presets
from golf_env.games.base import Rules
from golf_env.games.golf.recipes import RECIPES
from golf_env.play.web.drawings import DRAWINGS, drawing_for
from golf_env.play.web.drawings.base import Json

_TITLES = {"crazy-nines": "Crazy Nines", "play-nine": "Play Nine", "skip-bo-golf": "Skip-Bo golf"}
_TOYS = ("bluff", "mini")


@functools.cache
def preset_rules() -> dict[str, Rules]:
    """The usual game first, and the toy ones last."""
    loaded = {name: rules for name in presets() if (rules := load_rules(name)).game in DRAWINGS}
    return dict(sorted(loaded.items(), key=lambda item: (item[0] != "nine-card", item[0] in _TOYS)))


@functools.cache
def recipe_rules() -> dict[str, Rules]:
    return {name: load_rules(recipe.preset, **recipe.options) for name, recipe in RECIPES.items()}


def name_among(named: dict[str, Rules], rules: Rules) -> str | None:
    """Which of them these rules are, whatever the number of players and the length of the game."""

    def essence(rules: Rules) -> Json:
        length = drawing_for(rules).options[0].name
        return rules.given_options() | {"players": None, length: None}

    return next((name for name, other in named.items() if essence(other) == essence(rules)), None)


def title_of(name: str) -> str:
    return _TITLES.get(name) or name.capitalize().replace("Skip-bo", "Skip-Bo")


def game_title(rules: Rules) -> str:
    """What a game in play is called. House rules still say which game they are for."""
    if preset := name_among(preset_rules(), rules):
        return title_of(preset)
    recipe = name_among(recipe_rules(), rules)
    return RECIPES[recipe].title if recipe else f"{title_of(rules.game)}, house rules"
