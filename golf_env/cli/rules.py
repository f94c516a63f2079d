"""`golf rules`."""

import json
from typing import Annotated, Any

import typer

from golf_env.cli.options import JsonOption, PlayersOption, SetOption, print_json, rules_from
from golf_env.games import DEFAULT_PRESET, load_rules, preset_path, presets
from golf_env.games.golf.recipes import RECIPES, Recipe
from golf_env.plumbing.errors import InputError, shell_command


def rules(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A preset or a TOML file.")] = None,
    source: Annotated[str | None, typer.Option("--rules", metavar="RULES", help="The same as NAME.")] = None,
    players: PlayersOption = None,
    assignments: SetOption = None,
    recipes: Annotated[
        bool, typer.Option("--recipes", help="List common house rules, and how to ask for them.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """List the presets, or explain one set of rules."""
    if name and source and name != source:
        raise InputError(f"Name one set of rules, not both {name} and {source}.")
    if not (name or source or assignments) and players is None:
        (_list_recipes if recipes else _list_presets)(as_json)
        return
    if recipes:
        raise InputError("--recipes lists them all. Leave it out to have one set of rules explained.")
    chosen = rules_from(name or source or DEFAULT_PRESET, players, assignments)
    if as_json:
        print_json(chosen.to_dict())
        return
    print(*chosen.explain(), "\nAs a rule file:\n", sep="\n")
    for option, value in chosen.given_options().items():
        print(f"{option} = {_as_toml(value)}")


def _list_presets(as_json: bool) -> None:
    if as_json:
        print_json({"presets": {name: load_rules(name).to_dict() for name in presets()}})
        return
    for name in presets():
        summary = preset_path(name).read_text(encoding="utf-8").splitlines()[0].removeprefix("# ")
        print(f"{name:<14}{summary}")


def _list_recipes(as_json: bool) -> None:
    if as_json:
        print_json({"recipes": {name: recipe._asdict() for name, recipe in RECIPES.items()}})
        return
    for recipe in RECIPES.values():
        print(f"{recipe.title}\n  golf play {_as_flags(recipe)}")


def _as_flags(recipe: Recipe) -> str:
    flags = ["--rules", recipe.preset]
    for option, value in recipe.options.items():
        flags += ["--set", f"{option}={value if isinstance(value, str) else _as_toml(value)}"]
    return shell_command(*flags)


def _as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {item}" for key, item in value.items()) + "}"
    return json.dumps(value)
