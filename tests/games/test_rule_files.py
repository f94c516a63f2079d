"""Loading rules: a user's own TOML files, and options on top of them."""

import pickle
import re
from pathlib import Path

import pytest

import golf_env
from tests.support import FIXTURES, ROOT
from tests.support.cli import golf, golf_json

HOUSE = 'preset = "nine-card"\nplayers = 4\nnever_cancel = ["X"]\npoints = { X = -5, 2 = -2 }\n'

MINI_IN_FULL = """
players = 2
holes = 1
rows = 2
columns = 2
deck = { K = 6, 4 = 6, 9 = 6 }
players_per_deck = 2
opening_flips = 0
peek = false
place_face_up = true
flip_after_discard = "always"
knock = false
final_turn = true
cancel = "adjacent-pair"
block_bonus = 0
block_penalty = 0
lead = "rotate"
empty_stock = "end-hole"
max_turns = 5
"""


def write(folder: Path, text: str) -> Path:
    path = folder / "house.toml"
    path.write_text(text)
    return path


def test_a_file_may_start_from_a_preset(tmp_path: Path) -> None:
    path = write(tmp_path, HOUSE)
    expected = golf_env.load_rules("nine-card", players=4, never_cancel=["X"], points={"X": -5, "2": -2})
    assert golf_env.load_rules(path).to_dict() == expected.to_dict()
    assert golf_env.load_rules(str(path)).to_dict() == expected.to_dict()


def test_a_file_may_give_every_option(tmp_path: Path) -> None:
    assert (
        golf_env.load_rules(write(tmp_path, MINI_IN_FULL)).to_dict() == golf_env.load_rules("mini").to_dict()
    )


def test_options_override_the_file_and_the_pack_follows(tmp_path: Path) -> None:
    path = write(tmp_path, HOUSE)
    assert golf_env.load_rules(path).pack["X"] == 4
    assert golf_env.load_rules(path, players=7).pack["X"] == 6
    assert golf_env.load_rules(path, decks=1).pack["X"] == 2


def test_other_tables_and_lists_are_replaced_whole() -> None:
    assert list(golf_env.load_rules("eight-card", never_cancel=["A"]).never_cancel) == ["A"]
    assert golf_env.load_rules("mini", deck={"A": 20}).ranks == ("A",)


def test_a_real_rank_that_the_deck_lacks_is_ignored() -> None:
    with pytest.warns(UserWarning, match="no effect"):
        rules = golf_env.load_rules("four-card", points={"X": 9, "S": 9}, never_cancel=["X", "12"])
    assert rules.card_points == golf_env.load_rules("four-card").card_points


def test_rules_are_a_frozen_value() -> None:
    rules = golf_env.load_rules("mini")
    assert rules == golf_env.load_rules("mini") == pickle.loads(pickle.dumps(rules))
    assert rules != golf_env.load_rules("mini", holes=2)
    with pytest.raises((AttributeError, ValueError)):
        setattr(rules, "players", 3)  # noqa: B010


def test_the_file_in_the_docs_loads(tmp_path: Path) -> None:
    page = (ROOT / "docs" / "rules.md").read_text()
    (text,) = re.findall(r"```toml\n(.*?)```", page, flags=re.DOTALL)
    assert golf_env.load_rules(write(tmp_path, text), holes=3).card_points["Q"] == 12


def test_the_first_format_is_still_read_and_a_newer_one_refused() -> None:
    rules = golf_env.load_rules(FIXTURES / "rules-v1.toml")
    assert dict(rules.pack) == {"A": 16, "7": 16, "K": 16, "X": 8}
    assert (rules.card_points["K"], rules.never_cancel, rules.lead, rules.columns) == (-1, ("A",), "loser", 4)
    with pytest.raises(ValueError, match="newer version"):
        golf_env.load_rules({"version": 3})


@pytest.mark.filterwarnings("error")
def test_only_a_rank_that_the_user_gave_is_warned_of(tmp_path: Path) -> None:
    with pytest.warns(UserWarning, match="points has no effect: the pack has no 1\\."):
        rules = golf_env.load_rules(points={1: -5})
    with pytest.warns(UserWarning, match="never_cancel has no effect: the pack has no X"):
        golf_env.load_rules(write(tmp_path, 'deck = "52"\nnever_cancel = ["X"]'))
    assert golf_env.load_rules(rules.to_dict()) == golf_env.load_rules(rules, players=2)
    golf_env.load_rules("eight-card", deck="52")


def test_a_repeated_setting_is_warned_of() -> None:
    assert "players is given twice" in golf("rules", "--players", 3, "--set", "players=4").err
    assert not golf("rules", "--players", 3, "--set", "players=3").err


def test_a_file_may_have_a_header(tmp_path: Path) -> None:
    plain = golf_env.load_rules(write(tmp_path, HOUSE))
    assert golf_env.load_rules(write(tmp_path, f"version = 1\n[Rules]\n{HOUSE}")) == plain
    with pytest.raises(ValueError, match="'players' is given twice"):
        golf_env.load_rules(write(tmp_path, f"players = 2\n[rules]\n{HOUSE}"))


def test_whatever_takes_rules_takes_options_and_results_print() -> None:
    grids = [[["K", "4"], ["K", "9"]], [["9", "9"], ["9", "9"]]]
    assert golf_env.score("mini", grids, block_penalty=20) == [33, 0]
    first, _ = golf_env.explain_score("mini", grids, block_penalty=20)
    assert repr(first).startswith("Scores 33, +20 for other players' blocks\n  (K)  4")
    solution = golf_env.solve("mini", max_turns=1)
    assert solution.rules.max_turns == 1 and f"{solution.value:+.4f}" in repr(solution)
    assert re.search(r"\n  max_turns +1\n", str(solution.rules)) and "\n" not in repr(solution.rules)


@pytest.mark.parametrize("between", ["\r", "\r\n", "\u2028"])
def test_any_line_break_splits_the_rows_of_a_grid(between: str) -> None:
    assert golf_json("score", "--rules", "mini", f"K 4{between}K 9", "9 9/4 9")["scores"] == [13, 13]
