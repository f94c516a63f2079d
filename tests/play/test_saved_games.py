import errno
import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest

import golf_env
from golf_env import InputError, Record, Seat
from golf_env.play import kept_rules
from golf_env.play.review import review
from golf_env.play.saved_games import SavedGames
from tests.support import FIXTURES
from tests.support.cli import golf, golf_json, refusal
from tests.support.records import played

MINI = golf_env.load_rules("mini")
FIRST, SECOND = "2024-03-01-101500-aaaaaa", "2024-03-02-090000-bbbbbb"


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLF_RECORDS_DIR", str(tmp_path / "games"))
    monkeypatch.setattr("golf_env.play.saved_games.cache_folder", lambda: tmp_path / "cache")
    return SavedGames()


def keep(saved, id, seed=0, moves=10**9):
    record = played(MINI, "random", seed, moves)
    record.seats = (Seat("Ann"), Seat("Random", "random"))
    record.save(saved.folder / f"{id}.json")
    return record


def test_games_are_listed_newest_first_and_damage_hides_none(saved):
    assert golf_json("games")["games"] == []
    whole, _ = keep(saved, FIRST), keep(saved, SECOND, moves=3)
    os.utime(shutil.copy(FIXTURES / "record-v1.json", saved.folder), (1e9, 1e9))
    (saved.folder / "cut.json").write_text(whole.to_json()[:-30])
    (saved.folder / "folder.json").mkdir()
    report = golf_json("games")
    begun, finished, old = report["games"]
    assert (begun["id"], begun["finished"], begun["winners"]) == (SECOND, False, [])
    assert (finished["date"], finished["rules"]) == ("2024-03-01T10:15:00", "mini")
    assert (finished["totals"], finished["winners"]) == (whole.game.totals, whole.game.winners)
    assert old["result"] == "Greedy won: Zoë 21, Greedy 5" and old["date"].startswith("2001")
    assert [each["id"] for each in report["damaged"]] == ["cut", "folder"]
    text = golf("games", "--last", 1).out
    assert SECOND in text and FIRST not in text and "cut short" in text


def test_a_file_is_replayed_only_when_it_changes(saved, monkeypatch, tmp_path):
    keep(saved, FIRST), keep(saved, SECOND, moves=3)
    before, loaded, load = saved.listing(), [], Record.load
    monkeypatch.setattr(Record, "load", lambda path: loaded.append(path.stem) or load(path))
    assert SavedGames().listing() == before and loaded == []
    keep(saved, SECOND, moves=4)
    assert saved.listing().games[0].moves == 4 and loaded == [SECOND]
    (index,) = (tmp_path / "cache").rglob("*.json")
    index.write_text(index.read_text().replace("Ann", "Bob"))
    assert saved.listing().games[1] == before.games[1]


def test_putting_away_loses_nothing(saved):
    first = keep(saved, FIRST)
    golf("review", FIRST)
    assert golf_json("games", "--put-away", FIRST)["games"] == []
    second = keep(saved, FIRST, seed=1)
    assert Record.load(saved.put_away(FIRST)).moves == second.moves
    assert len(golf_json("games", "--shelf")["games"]) == 2
    (back,) = golf_json("games", "--bring-back", FIRST)["games"]
    assert Record.load(back["path"]).moves == first.moves and back["coach"] == "champion"
    assert "no saved game" in refusal("games", "--put-away", "nothing")
    for id in (f"../{FIRST}", str(saved.folder / FIRST), "\0", "x" * 5000):
        with pytest.raises(InputError, match="no saved game"):
            saved.shelf.path_of(id)


def test_a_received_game_keeps_its_mark_and_date_when_its_name_is_taken(saved):
    id = f"{FIRST}-received"
    for seed in range(2):
        keep(saved, id, seed)
        saved.put_away(id)
    keep(saved, id, 2)
    saved.bring_back(id)
    games = saved.listing().games + saved.shelf.listing().games
    assert [(game.received, game.date) for game in games] == [(True, "2024-03-01T10:15:00")] * 3


def test_a_suffix_may_be_in_capitals(saved):
    keep(saved, FIRST)
    (saved.folder / f"{FIRST}.json").rename(saved.folder / f"{FIRST}.JSON")
    assert golf_json("review", FIRST) == golf_json("review", "last")
    assert [(game.id, game.coach) for game in saved.listing().games] == [(FIRST, "champion")]
    assert golf_json("games", "--put-away", FIRST, "--shelf")["games"][0]["coach"] == "champion"


@pytest.mark.parametrize(
    "command", ["games", "games --put-away x", "review", "review x", "play --resume last"]
)
def test_an_unreadable_folder_is_not_taken_for_an_empty_one(saved, monkeypatch, command):
    def denied(folder):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, "iterdir", denied)  # a mode would not stop root
    assert f"{saved.folder}: Permission denied" in refusal(*command.split())


def test_noting_a_review_neither_reads_nor_rewrites_the_other_games_entries(saved, monkeypatch, tmp_path):
    records = {FIRST: keep(saved, FIRST), SECOND: keep(saved, SECOND, seed=1)}
    saved.listing()
    (index,) = (tmp_path / "cache").rglob("*.json")
    with monkeypatch.context() as patch:
        patch.delattr(SavedGames, "_read_index")
        for id, record in records.items():
            before = index.read_bytes()[:-1] if id == SECOND else index.read_bytes()
            index.write_bytes(before)  # the first note is cut short, as by a kill
            saved.note_review(saved.path_of(id), review(record))
            assert index.read_bytes().startswith(before)
    assert [game.coach for game in saved.listing().games] == ["champion", None]


def test_a_record_that_was_sent_is_kept_once_and_is_not_counted_as_ones_own(saved):
    for _ in range(2):
        report = golf_json("games", "--add", FIXTURES / "record-v1.json", "--rate")
        assert [game["received"] for game in report["games"]] == [True] and report["error_rates"] == {}
    assert "not a usable game record" in refusal("games", "--add", FIXTURES / "bench-job-v1.json")


def test_error_rates_follow_a_person_through_the_reviewed_games(saved):
    records = [keep(saved, FIRST), keep(saved, SECOND, seed=1), keep(saved, "begun", moves=4)]
    golf("review", SECOND), golf("review", "begun")
    assert [game.id for game in saved.listing().error_rates()["Ann"]] == [SECOND]
    (saved.folder / f"{SECOND}.json").touch()
    assert len(saved.listing().error_rates()["Ann"]) == 1
    assert "Points lost per decision" in golf("games", "--rate").out
    ((name, games),) = saved.listing().error_rates().items()
    assert name == "Ann"
    assert [game.error_rate for game in games] == [review(each).seats[0].error_rate for each in records[:2]]


def test_each_set_of_rules_has_its_own_line_and_name(saved):
    variants = [{}, {"holes": 2}, {"knock": True}, {"max_turns": 2}, {"out_bonus": -1}]
    for number, options in enumerate(variants):
        record = played(golf_env.load_rules("mini", **options), "random")
        record.seats = (Seat("Ann"), Seat("Random", "random"))
        record.save(path := saved.folder / f"{FIRST}{number}.json")
        saved.note_review(path, review(record, "greedy"))
    kept_rules.keep("Oma's GOLF", record.rules)
    assert {trend.rules: len(trend.games) for trend in saved.listing().trends()} == {
        "Mini": 2,
        "Mini, house rules (knock=true)": 1,
        "Mini, house rules (max_turns=2)": 1,
        "Oma's GOLF (out_bonus=-1)": 1,
    }
    assert golf("games").out.count("Oma's GOLF") == 2


def test_an_index_of_the_first_version_keeps_its_error_rates(saved):
    """The fixture is the index of a folder that held record-v1.json, after a review of it."""
    saved.folder.mkdir()
    status = Path(shutil.copy(FIXTURES / "record-v1.json", saved.folder)).stat()
    index = json.loads((FIXTURES / "saved-games-index-v1.txt").read_text().splitlines()[1])
    index["record-v1"]["stamp"] = [status.st_mtime, status.st_size, status.st_ino]
    text = json.dumps(index)
    saved._index_path.parent.mkdir(parents=True)
    saved._index_path.write_text(f"{hashlib.sha256(text.encode()).hexdigest()}\n{text}")
    for _ in range(2):
        (game,) = saved.listing().games
        assert vars(game).items() >= index["record-v1"]["summary"].items()
        assert game.error_rates and game.title and game.why_not_counted is None


def test_a_game_that_ends_level_at_the_turn_limit_was_won_by_nobody(saved):
    played(golf_env.load_rules("skip-bo", max_turns=1), "random", 0).save(saved.folder / f"{FIRST}.json")
    assert saved.listing().games[0].result.startswith("Nobody won: ")
