import json
import random
import re

import pytest

import golf_env
from golf_env import Game, InputError, Record, Seat
from golf_env.record import TakenBack
from tests.support import FIXTURES
from tests.support.cli import golf, golf_json, refusal
from tests.support.records import played

FIXTURE = FIXTURES / "record-v1.json"
HOLES = [[10, 3], [11, 2]]  # of the fixture
RULES = golf_env.load_rules("nine-card", holes=2)


def complaint(table):
    with pytest.raises(InputError) as error:
        Record.from_json(table if isinstance(table, str) else json.dumps(table))
    return str(error.value)


def test_the_first_format_replays_from_its_shuffles_whatever_the_seed():
    table = json.loads(FIXTURE.read_text())
    for seed in (table["seed"], 12345):
        record = Record.from_json(json.dumps(table | {"seed": seed}))
        assert record.game.over and record.game.holes == HOLES
        assert record.seats == (Seat("Zoë"), Seat("Greedy", "greedy"))
        assert len(record.shuffles) > 2  # it holds a reshuffle


def test_the_second_format_holds_take_backs_and_is_the_one_written():
    text = (FIXTURES / "record-v2.json").read_text()
    record = Record.from_json(text)
    assert record.game.over and record.take_backs == [TakenBack(seat=0, move=5, moves=4)]
    assert record.to_json() == text
    for junk in ({"seat": 2}, {"move": 0}, {"moves": "x"}, {"who": 1}):
        complaint(json.loads(text) | {"take_backs": [vars(record.take_backs[0]) | junk]})
    assert json.loads(Record.load(FIXTURE).to_json())["version"] == 2


@pytest.mark.parametrize("preset", golf_env.presets())
def test_a_record_read_back_plays_on_the_same(preset):
    whole = played(golf_env.load_rules(preset), moves=150, seed=2**64 - 1)
    half = len(whole.moves) // 2
    resumed = Record.from_json(
        Record(whole.rules, whole.seats, whole.seed, moves=whole.moves[:half]).to_json()
    )
    for action in whole.moves[half:]:
        resumed.play(action)
    assert resumed.to_json() == whole.to_json()
    assert resumed.game.view(0) == whole.game.view(0)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_as_an_editor_saves_it(tmp_path, encoding):
    path = tmp_path / "partie finie é.json"
    shouted = re.sub(r"TRUE|FALSE|NULL|\\U", lambda word: word[0].lower(), FIXTURE.read_text().upper())
    path.write_bytes(shouted.replace("\n", "\r\n").encode(encoding))
    assert Record.load(path).game.holes == HOLES


def test_an_edit_is_found_at_its_move_even_if_it_is_legal():
    record = played(RULES)
    legal = [game.legal_actions() for game in record.replay()]
    for index in range(0, len(record.moves), 7):
        another = next(action for action in legal[index] if action != record.moves[index])
        for edit in (another, 3, 99, -1, 1.5, True, None, "draw"):
            table = json.loads(record.to_json())
            table["moves"][index] = edit
            assert f"first bad move is move {index + 1}. " in complaint(table)


def test_edited_cards_and_rules_are_found_where_they_first_matter():
    record = played(RULES)
    ends = [number for number, game in enumerate(record.replay()) if game.hole_ended]
    table = json.loads(record.to_json())
    first, second = table["shuffles"]
    assert "before move 1" in complaint(table | {"shuffles": [first + " K", second]})
    for shuffles in ([first], [first, "K " + second], [first, " ".join(reversed(second.split()))]):
        assert f"move {ends[0]}. " in complaint(table | {"shuffles": shuffles})
    costly = table["rules"] | {"points": dict.fromkeys(RULES.ranks, 50)}
    assert f"move {ends[0]}. " in complaint(table | {"rules": costly})
    assert "move 11 is missing" in complaint(table | {"moves": table["moves"][:10]})


def test_a_file_cut_anywhere_names_the_move():
    text = played(RULES, moves=30).to_json().rstrip()
    moves_start = text.index("[", text.index('"moves"')) + 1
    for length in range(40, len(text)):
        whole_moves = text[moves_start:length].count(",")
        expected = f"at move {whole_moves + 1}." if length >= moves_start else "before move 1."
        assert complaint(text[:length]).endswith(
            "after move 30." if "]" in text[moves_start:length] else expected
        )


def test_foreign_newer_and_hostile_files_get_one_message(tmp_path):
    table = json.loads(FIXTURE.read_text())
    assert "newer version" in complaint(table | {"version": 3, "extra": 1})
    assert "does not say" in complaint({"version": 1})
    assert "not valid JSON" in complaint("hello")
    assert "Did you mean 'moves'" in complaint(table | {"movse": []})
    assert "rules must be a table" in complaint(table | {"rules": "some/file.toml"})
    assert "printable" in complaint(table | {"seats": [{"name": "\x1b[2J"}, {"name": "B"}]})
    assert "does not exist" in refusal("review", tmp_path / "none.json")


def test_damage_at_random_never_escapes_as_another_error():
    generator, text = random.Random(0), FIXTURE.read_text()
    junk = [None, True, -1, 1.5, "x", "", [], [[]], {}, [{}], {"a": []}, 10**40]
    texts = [json.dumps(json.loads(text) | {key: value}) for key in json.loads(text) for value in junk]
    for _ in range(300):
        at = generator.randrange(len(text))
        texts.append(text[:at] + generator.choice('019"[]{},:-Kx ') + text[at + 1 :])
    for damaged in texts:
        try:
            assert Record.from_json(damaged).game.holes == HOLES
        except InputError as error:
            assert "is not a usable game record" in str(error)


def test_replaying_copies_no_history_and_takes_back_a_move_whose_shuffle_is_wrong(monkeypatch):
    record = played(RULES)
    monkeypatch.delattr(Game, "copy")  # a copy for each move made long records quadratic
    game = Game(RULES, 0, shuffles=[record.shuffles[0], ["K"]])
    with pytest.raises(InputError, match="Shuffle 2"):
        for action in record.moves:
            before = game.view(0)
            game.step(action)
    assert (game.view(0), game.holes, game.revealed, len(game.shuffles)) == (before, [], [], 1)


@pytest.mark.parametrize(("preset", "length"), [("nine-card", "holes=2"), ("skip-bo", "stock_cards=1")])
def test_eval_saves_every_game_and_overwrites_none(tmp_path, preset, length):
    arguments = ["eval", "random", "--games", 4, "--rules", preset, "--set", length, "--no-luck"]
    arguments += ["--record", tmp_path / "a b"]
    report = golf_json(*arguments)
    records = [Record.load(path) for path in (tmp_path / "a b").iterdir()]
    totals = [record.game.totals[record.names.index("Random")] for record in records]
    holes = sum(len(record.game.holes) for record in records)
    assert len(records) == 4 and sum(totals) / holes == pytest.approx(report["mean_score"])
    assert golf(*arguments).status == 0
    assert len(list((tmp_path / "a b").iterdir())) == 8
    assert "Cannot make" in refusal("eval", "random", "--record", FIXTURE)


@pytest.mark.parametrize("name", ["山田\u3000太郎", "علی\u200cپور", "Jean\xa0Luc", "👩\u200d🌾", "דן\u200f"])
def test_names_in_any_script_are_kept_as_typed(name):
    assert Record.from_json(Record("mini", [Seat(name), Seat("B")]).to_json()).names[0] == name


@pytest.mark.parametrize("name", ["\u3000", "\u200b", "a\nb", "a\x9bb", "a\u2028b", "a\u202eb", "a\ud800"])
def test_a_name_must_show_and_must_not_act(name):
    with pytest.raises(InputError, match="printable"):
        Seat(name)


def test_the_longest_game_with_the_largest_pack_fits_in_a_record():
    rules = golf_env.load_rules(decks=185, holes=3)
    assert len(played(rules).to_json()) / 3 * 10_000 < golf_env.record.MAX_RECORD_BYTES


def test_a_record_too_large_to_read_is_never_written(tmp_path, monkeypatch):
    short, path = played(RULES, moves=5), tmp_path / "game.json"
    monkeypatch.setattr("golf_env.record.MAX_RECORD_BYTES", len(short.to_json()))
    short.save(path)
    with pytest.raises(InputError, match="could not be read again"):
        played(RULES, moves=6).save(path)
    assert Record.load(path).moves == short.moves


def test_a_record_takes_options_and_prints_without_its_secrets():
    record = Record("nine-card", [Seat("Ann"), Seat("Bob")], 7, holes=2)
    assert record.rules == RULES
    assert repr(record) == "<Record of golf: Ann 0, Bob 0; 0 moves, Ann to play>"


def test_bad_records() -> None:
    with pytest.raises(golf_env.InputError, match="must be a Seat"):
        golf_env.Record("mini", ["Ann", "Bo"])
    text = golf_env.Record("mini", [golf_env.Seat("Ann"), golf_env.Seat("Bo")], 1, moves=[0]).to_json()
    with pytest.raises(golf_env.InputError, match="'holes' is given twice"):
        golf_env.Record.from_json(text.replace('"holes": 1', '"holes": 2, "holes": 1'))


def test_a_record_replaces_only_a_record(tmp_path):
    (other := tmp_path / "config.json").write_text('{"algo": "td"}')
    with pytest.raises(InputError, match="not a game record"):
        Record.load(FIXTURES / "record-v2.json").save(other)
    assert other.read_text() == '{"algo": "td"}'
