import sys

import numba
import pytest

import golf_env
from golf_env.cli import main
from golf_env.cli.compile_notice import NOTICE
from tests.support.cli import golf, golf_json, refusal


def test_rules_lists_every_preset():
    assert [line.split()[0] for line in golf("rules").out.splitlines()] == golf_env.presets()


@pytest.mark.parametrize("preset", golf_env.presets())
def test_the_printed_rule_file_loads_as_the_same_rules(preset, tmp_path):
    (tmp_path / "mine.toml").write_text(golf("rules", preset, "--players", 3).out.split("As a rule file:")[1])
    assert golf_env.load_rules(tmp_path / "mine.toml") == golf_env.load_rules(preset, players=3)


def test_set_changes_options():
    options = golf_json(
        "rules", "eight-card", "--set", "Max-Turns=1e2", "--set", "points={K = -1}", "--players", 5
    )
    assert (options["max_turns"], options["points"], options["decks"]) == (100, {"K": -1}, 3)


def test_score_counts_the_players_and_explains():
    grids = ["7 7 A 2/7 7 3 4", "K 5 6 8/K 5 9 10", "k 5 6 8/Kh 5 9 T"]
    assert golf_json("score", "--rules", "eight-card", *grids)["scores"] == [10, 53, 53]
    text = golf("score", "--rules", "eight-card", *grids).out
    assert "(7)*" in text
    assert "+20 for other players' blocks" in text


def test_eval_rounds_games_up_and_repeats_with_a_seed():
    arguments = ("eval", "greedy", "--vs", "random", "--games", 100, "--players", 3, "--seed", 4)
    report = golf_json(*arguments)
    assert report == golf_json(*arguments) != golf_json(*arguments[:-1], 5)
    assert report["games"] == 102
    assert 10 < report["margin_ci"][0] < report["margin"] < report["margin_ci"][1]
    assert report["win_rate"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rules", "nine-crad"], "Did you mean 'nine-card'?"),
        (["rules", "--set", "hole=3"], "Did you mean 'holes'?"),
        (["rules", "--set", "holes"], "KEY=VALUE"),
        (["rules", "--set", "holes=3\nplayers=4"], "holes must be a whole number"),
        (["rules", "--set", "preset=mini"], "name as the rules"),
        (["rules", "--set", "game=skip-bo"], "start from skip-bo"),
        (["score", "A 2 3/4 5 6/7 8 9"], "2 to 8 players"),
        (["score", "A 2 3/4 5 6/7 8 Z", "A 2 3/4 5 6/7 8 9"], "'Z'"),
        (["score", "A 2 3/4 5 6", "A 2 3/4 5 6/7 8 9"], "3 rows"),
        (["eval", "gredy"], "Did you mean 'greedy'?"),
        (["eval", "missing.onnx"], "does not exist"),
        (["eval", "greedy", "--games", "1.5"], "whole number"),
        (["eval", "greedy", "--games", "-1"], "whole number"),
    ],
)
def test_mistakes_name_their_cause(arguments, cause):
    assert cause in refusal(*arguments)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evl"], "evl"),
        (["eval", "--json"], "AGENT"),
        (["rules", "--jsn"], "--jsn"),
        (["rules", "--players"], "--players"),
        (["eval", "greedy", "--games", "1.5", "--json"], "golf eval --help"),
        (["rules", "mini", "--rules", "six-card"], "not both"),
        (["rules", "~draft.toml"], "~draft.toml does not exist"),
        (["eval", "~draft.onnx", "--rules", "mini"], "~draft.onnx does not exist"),
        (["eval", "", "--rules", "mini"], "Unknown agent"),
    ],
)
def test_a_mistyped_command_gets_one_line(arguments, cause):
    (line,) = refusal(*arguments).splitlines()
    assert line.startswith("Error: ") and cause in line


def test_the_program_alone_shows_its_help():
    result = golf()
    assert result == golf("--help") == golf("-h") and result.status == 0 and "Commands:" in result.out
    assert golf("--version") == (0, f"golf-env {golf_env.__version__}\n", "")


def test_running_out_of_memory_gets_one_line(monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr("golf_env.plumbing.files.read_bytes", exhausted)
    assert "not enough memory" in refusal("rules", "house.toml")


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_terminal_is_told_once_that_the_games_are_being_compiled(is_terminal, monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    first, second = numba.njit(lambda: 0), numba.njit(lambda: 0)
    monkeypatch.setattr("golf_env.cli.build_app", lambda: lambda **_: first() + second())
    with pytest.raises(SystemExit):
        main(["rules"])
    assert capsys.readouterr().err == f"{NOTICE}\n" * is_terminal
