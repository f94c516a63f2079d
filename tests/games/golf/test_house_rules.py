"""The later options as a family meets them: typed, listed, stored and explained."""

import json
import shlex

import pytest

from golf_env import RECIPES, InputError, Record, Seat, load_rules
from golf_env.play.history import History
from tests.support import FIXTURES, ROOT
from tests.support.cli import golf, golf_json, refusal
from tests.support.records import played


def test_each_recipe_is_listed_with_flags_that_give_it_and_is_in_the_manual():
    lines, manual = golf("rules", "--recipes").out.splitlines(), (ROOT / "docs/rules.md").read_text("utf-8")
    for recipe, title, command in zip(RECIPES.values(), lines[::2], lines[1::2], strict=True):
        flags, rules = command.removeprefix("  golf play "), load_rules(recipe.preset, **recipe.options)
        assert title == recipe.title and f"| {title} | `{flags}` |" in manual
        assert load_rules(golf_json("rules", *shlex.split(flags))) == rules
        assert rules.explain() != load_rules(recipe.preset).explain()
    assert list(golf_json("rules", "--recipes")["recipes"]) == list(RECIPES)


@pytest.mark.parametrize("typed", [[-10, -15], "-10, -15", "[-10 -15]", ("-10", -15.0)], ids=repr)
def test_a_set_bonus_as_people_type_it(typed):
    assert load_rules("six-card", set_bonus=typed).set_bonus == (-10, -15)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cancel": "full-line-diagonal"}, "square grid"),
        ({"set_bonus": [-10, 2.5]}, "set_bonus: Each entry must be a whole number"),
        ({"set_bonus": {2: -10}}, "list of whole numbers"),
        ({"replace": "hidden"}, "face-down"),
        ({"out_penalty": 5000}, "out_penalty"),
    ],
    ids=str,
)
def test_a_bad_house_rule_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        load_rules("six-card", **options)


def test_a_stored_file_names_a_later_option_only_if_it_is_used():
    released = json.loads((FIXTURES / "record-v1.json").read_text())["rules"]
    for options in ({}, {"flip_turn": True, "set_bonus": [-5]}):
        rules = load_rules("six-card", **options)
        stored = json.loads(Record(rules, [Seat("A"), Seat("B")], 0).to_json())["rules"]
        assert stored.keys() == {*released, *options} and load_rules(stored) == rules


def test_the_score_command_explains_sets_and_going_out():
    rules = ["--rules", "play-nine", "--set", "out_double=true", "--set", "out_bonus=-2"]
    grids = ["6 12 6 2/6 3 6 4", "X 0 1 0/X 3 2 4"]
    assert golf_json("score", *rules, *grids)["scores"] == [11, 0]
    assert golf_json("score", *rules, "--went-out", 0, *grids)["scores"] == [20, 0]
    text = golf("score", *rules, "--went-out", 0, *grids).out
    assert "-10 for sets of columns\n  +11 for going out and being beaten\n  -2 for going out\n" in text
    assert "--went-out" in golf("score", *rules, *grids).out
    assert "--went-out must be a whole number from 0 to 1" in refusal(
        "score", *rules, "--went-out", 2, *grids
    )


@pytest.mark.parametrize("final_turn", [False, True])
def test_a_played_hole_is_explained_with_the_score_that_it_had(final_turn):
    rules = load_rules(
        "six-card", flip_turn=True, out_penalty=7, out_bonus=-1, final_turn=final_turn, max_turns=6
    )
    history = History(played(rules, "random"))
    went_out = [sum("-1 for going out" in reason for reason in hole.reasons) for hole in history.holes]
    assert set(went_out) == {0, 1}
    assert all([grid.score for grid in hole.details] == hole.scores for hole in history.holes)
    for move in history.narration(0):
        if history.view(0, move.number - 1).phase == "choose" and move.action > 3:
            assert move.text.startswith(f"P{move.seat} flipped ")
