"""The commands that answer from the rules alone: `golf rules`, `golf score`, `golf solve` and `golf deck`."""

import dataclasses
import json
from typing import Annotated, Any

import typer

from golf_env.cli.options import (
    JsonOption,
    PlayersOption,
    RulesOption,
    SetOption,
    number_option,
    print_json,
    print_table,
    rule_changes,
    rules_from,
)
from golf_env.games import DEFAULT_PRESET, load_rules, preset_path, presets
from golf_env.games.cards import DECKS, typed_rows
from golf_env.games.golf.recipes import RECIPES, Recipe
from golf_env.games.golf.rules import GolfRules
from golf_env.games.kernels import MAX_PLAYERS
from golf_env.games.skipbo.rules import FACES
from golf_env.plumbing.errors import InputError, shell_command
from golf_env.scoring import explain_score
from golf_env.solver.store import DEFAULT_SECONDS, solve

_DECKS_NEEDED = 3
_HOW = 'Put each in quotes, as "5 K 2/5 9 X/7 7 A".'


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


def score(
    grids: Annotated[
        list[str], typer.Argument(metavar="GRID...", help='One per player, as "5 K 2/5 9 X/7 7 A".')
    ],
    rules: RulesOption = DEFAULT_PRESET,
    players: PlayersOption = None,
    assignments: SetOption = None,
    went_out: Annotated[
        int | None,
        typer.Option(
            metavar="SEAT", help="Who went out: 0 for the first grid, 1 for the second. By default, nobody."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Score one grid per player, and show why."""
    if not 2 <= len(grids) <= MAX_PLAYERS:
        raise InputError(f"Give one grid for each of 2 to {MAX_PLAYERS} players, not {len(grids)}. {_HOW}")
    chosen = load_rules(rules, **{"players": len(grids)} | rule_changes(players, assignments))
    scored = explain_score(chosen, [typed_rows(grid) for grid in grids], went_out=went_out)
    if as_json:
        details = [dataclasses.asdict(grid) for grid in scored]
        print_json({"scores": [grid.score for grid in scored], "grids": details})
        return
    for seat, grid in enumerate(scored):
        print(f"Player {seat + 1} scores {grid.score}", *grid.explain(), "", sep="\n")
    print(f"Cards in brackets cancel, and * marks a block{' or a set' * any(grid.sets for grid in scored)}.")
    if went_out is None and isinstance(chosen, GolfRules) and chosen.scores_going_out:
        print("These rules score going out. If somebody did, give their seat with --went-out.")


def solve_game(
    rules: RulesOption = DEFAULT_PRESET,
    players: PlayersOption = None,
    assignments: SetOption = None,
    seconds: Annotated[
        float, number_option("--seconds", "With private cards, when to stop short.")
    ] = DEFAULT_SECONDS,
    as_json: JsonOption = False,
) -> None:
    """Solve a small two-player game, such as --rules mini or bluff. The agent `optimal` then plays it."""
    solution = solve(rules_from(rules, players, assignments), seconds=seconds)
    if as_json:
        print_json(solution.to_dict())
        return
    print(f"Solved {solution.positions:,} {solution.counted}.")
    print(f"With perfect play, the leader's margin is {solution.value:+.4f} points per hole.")
    if solution.exploitability:
        print(f"The mixed strategy that was found is exploitable by {solution.exploitability:.4f}.")


def deck(as_json: JsonOption = False) -> None:
    """Show how three 54-card decks make a Skip-Bo pack."""
    copies = {
        rank: {face: _DECKS_NEEDED * DECKS["54"][face] for face in faces} for rank, faces in FACES.items()
    }
    counts = {rank: sum(faces.values()) for rank, faces in copies.items()}
    total = sum(counts.values())
    if as_json:
        cards = [{"rank": rank, "faces": copies[rank], "count": counts[rank]} for rank in copies]
        print_json({"decks": _DECKS_NEEDED, "total": total, "cards": cards})
        return
    print(f"Three 54-card decks, jokers included, make the {total} cards of Skip-Bo. Suits do not matter.\n")
    rows = [[_in_words(faces), rank, str(counts[rank])] for rank, faces in copies.items()]
    print_table(["ordinary card", "Skip-Bo card", "count"], rows)
    print("\nS is wild. To play with the ordinary faces: golf play --rules skip-bo --set deck=54")


def _in_words(faces: dict[str, int]) -> str:
    names = {face: "joker" if face == "X" else face for face in faces}
    return " and ".join(
        name if len(faces) == 1 else f"{name} ({faces[face]})" for face, name in names.items()
    )
