"""`points` change the ranks that they name, and whatever was stored keeps its numbers."""

import pytest

import golf_env
from golf_env import load_rules, suite
from golf_env.play.web.lobby.fields import read_fields
from tests.support import FIXTURES
from tests.support.cli import golf_json

pytestmark = pytest.mark.filterwarnings("error")


def test_points_are_merged_however_they_are_given():
    merged = {"2": -2, "K": 5}
    assert load_rules("six-card", points={"king": 5}).points == merged
    assert load_rules(load_rules("crazy-nines"), points={"K": 5}).points == merged
    assert golf_env.Game("six-card", 0, points={"K": 5}).rules.points == merged
    assert load_rules(FIXTURES / "rules-v2.toml").points == merged
    assert golf_json("rules", "six-card", "--set", "points={K=5}")["points"] == merged
    assert read_fields(load_rules("six-card"), {"points": "K=5"}, 2).points == merged
    assert load_rules(FIXTURES / "rules-v2.toml", points={2: 7}).points == {"2": 7, "K": 5}


def test_repeated_flags_add_up():
    flags = ["points={K=5}", "Points={Q=12}", "never_cancel=X", 'never_cancel=["2", 3]']
    rules = golf_json("rules", *(part for flag in flags for part in ("--set", flag)))
    assert (rules["points"], rules["never_cancel"]) == ({"Q": 12, "K": 5}, ["2", "3", "X"])


@pytest.mark.parametrize("version", ["", "version = 1"])
def test_an_older_file_keeps_its_meaning_and_names_what_it_resets(version, tmp_path):
    (tmp_path / "old.toml").write_text(f'{version}\npreset = "six-card"\npoints = {{ K = 5 }}')
    with pytest.warns(UserWarning, match=r"old\.toml .* resets 2 from -2"):
        assert load_rules(tmp_path / "old.toml").points == {"K": 5}


def test_a_rank_set_back_gives_the_same_rules_as_an_older_file():
    with pytest.warns(UserWarning, match="resets 2 from -2"):
        old = load_rules({"preset": "six-card", "points": {"K": 5}})
    assert load_rules("six-card", points={"2": 2, "K": 5}) == old == load_rules(old.to_stored())


def test_the_recipes_and_the_task_house_keep_their_numbers():
    recipe, house = golf_env.RECIPES["six-card-jokers"], suite.task("house")
    assert load_rules(recipe.preset, **recipe.options).points == {"X": -5}
    assert [rules.points for rules in house.variants] == [table["points"] for table in house.dealt]
    assert {rules.card_points["2"] for rules in house.variants} == {-2, 2}


@pytest.mark.parametrize(
    ("preset", "option", "value"), [("nine-card", "decks", 2), ("skip-bo", "stock_cards", 20)]
)
def test_stored_options_go_on_following_the_players(preset, option, value):
    assert getattr(load_rules(load_rules(preset).to_stored(), players=5), option) == value
