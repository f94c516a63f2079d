"""Files and values as people really save and type them."""

import codecs

import pytest

import golf_env
from golf_env.plumbing.files import read_json
from tests.support.cli import golf_json, refusal

HOUSE = '# Règles\nversion = 2\npreset = "six-card"\n'
HOUSE += 'max_turns = 1000\nnever_cancel = ["10", "X"]\npoints = { K = -1 }\n'
EXPECTED = golf_env.load_rules("six-card", max_turns=1000, never_cancel=["10", "X"], points={"K": -1})

SAVED_AS = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "utf-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_encodings(way, tmp_path):
    path = tmp_path / "mes règles" / "à nous.toml"
    path.parent.mkdir()
    path.write_bytes(SAVED_AS[way](HOUSE))
    assert golf_env.load_rules(path) == EXPECTED

    record = golf_env.Record("mini", [golf_env.Seat("Zoë"), golf_env.Seat("Ann")], 1, moves=[0, 4, 1])
    path.write_bytes(SAVED_AS[way](record.to_json().replace("\\u00eb", "ë")))
    assert golf_env.Record.load(path).to_json() == record.to_json()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("comment", ["€", "é", "ÅÄÖ"])
def test_the_shortest_files(comment, encoding, tmp_path):
    (tmp_path / "house.toml").write_text(f"# {comment}\nholes=2\n", encoding=encoding, newline="")
    assert golf_env.load_rules(tmp_path / "house.toml").holes == 2


def test_a_name_in_two_scripts_is_read_as_utf8(tmp_path):
    (tmp_path / "name.json").write_text('{"name":"\u0393b"}', encoding="utf-8")
    assert read_json(tmp_path / "name.json", 100) == {"name": "\u0393b"}


@pytest.mark.parametrize(
    ("plain", "typed"),
    [
        ('preset = "six-card"', '  PRESET   =  " Six_Card " '),
        ("max_turns = 1000", "Max-Turns = 1e3"),
        ("max_turns = 1000", "max_turns = 1_000"),
        ("max_turns = 1000", 'max_turns = " 1000 "'),
        ('["10", "X"]', '["joker", "t"]'),
        ('["10", "X"]', '["10h", " x ", 10]'),
        ('["10", "X"]', '"10, X"'),
        ("K = -1", "king = -1.0"),
        ("K = -1", "K = \u22121"),
        ("K = -1", "K = \u20131"),
        ("K = -1", 'K = "\u22121"'),
        ("max_turns = 1000", "\u00a0max_turns\u00a0=\u202f1000"),
        ("max_turns = 1000", "max_turns = 1000\nfinal_turn = False"),
        ("max_turns = 1000", "max_turns = 1000\npeek = FALSE  # as before"),
    ],
)
def test_spellings_in_a_file(plain, typed, tmp_path):
    (tmp_path / "house.toml").write_text(HOUSE.replace(plain, typed), encoding="utf-8")
    assert golf_env.load_rules(tmp_path / "house.toml") == EXPECTED


@pytest.mark.parametrize(
    "typed",
    [
        ["max_turns=1000", 'never_cancel=["10", "X"]', "points={K = -1}"],
        [" MAX-TURNS = 1e3 ", "never-cancel=T,joker", "Points={k=-1}", "knock=False", "cancel=Adjacent_Pair"],
        ["max_turns=1_000", "never_cancel=[10h, X]", "points={K=-1}", "deck=52"],
    ],
)
def test_spellings_on_the_command_line(typed):
    assignments = [part for assignment in typed for part in ("--set", assignment)]
    assert golf_json("rules", "SIX_CARD", *assignments) == EXPECTED.to_dict()


@pytest.mark.parametrize("count", ["1.5", "true", "-1"])
@pytest.mark.parametrize(
    "command",
    [
        "rules --set holes={}",
        "rules --players {}",
        "eval greedy --games {}",
        "eval greedy --seed {}",
        "eval greedy --workers {}",
        "tournament greedy random --games {}",
        "train --steps {}",
        "train --param games={}",
    ],
)
def test_a_count_must_be_one(command, count, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "must be" in refusal(*command.format(count).split())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("command", "doubt"),
    [
        ("train --steps 100.000", "100 or 100000"),
        ("train --seconds 3.600", "3.6 or 3600"),
        ("eval greedy --games 2.000", "2 or 2000"),
        ("rules --set max_turns=1.000", "1 or 1000"),
        ("rules --set points={K=1.000}", "1 or 1000"),
        ("rules --set set_bonus=-1,000", "one number or two"),
        ("train --param games=1.000", "1 or 1000"),
        ("train --param hidden=1,024", "Write 1024, or '1, 24'"),
        ("train --param hidden=[512,2,048]", "Write 2048"),
        ("train steps.toml", "100 or 100000"),
        ("bench seconds.toml --out out", "3.6 or 3600"),
    ],
)
def test_a_number_that_reads_in_two_ways_is_refused(command, doubt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "steps.toml").write_text("steps = 100.000")
    (tmp_path / "seconds.toml").write_text('algorithms = "td"\nseconds = 3.600')
    assert doubt in refusal(*command.split())


@pytest.mark.parametrize("text", ["# players = 3\n", "version = 2\n[rules]\n# players = 3"])
@pytest.mark.parametrize("command", ["rules", "train", "bench --out out"])
def test_a_file_that_sets_nothing_is_refused(command, text, tmp_path):
    (tmp_path / "mine.toml").write_text(text)
    assert "mine.toml sets nothing" in refusal(*command.split(), tmp_path / "mine.toml")


@pytest.mark.parametrize("grid", ["- 4/K -", "-,4/Kh,-", "-- 4/K --"])
def test_a_grid_may_start_with_a_dash(grid):
    rest = ["--rules", "mini", "--discard", "9", "--coach", "greedy", "--seed", 0]
    assert golf_json("advise", grid, grid, *rest) == golf_json("advise", "? 4/K ?", "? 4/K ?", *rest)


@pytest.mark.parametrize("between", [" / ", "\r\n", ";", " | "])
def test_spellings_of_a_grid(between):
    grid = between.join(["5 k 2", "5h 9♠ Joker", "7,7,a", ""])
    assert golf_json("score", grid, "5 K 2/5 9 X/7 7 A")["scores"] == [24, 24]
