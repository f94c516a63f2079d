import os
import threading
import warnings
from types import SimpleNamespace

import pytest

import golf_env
from golf_env import Record, Seat
from golf_env.play.coach import Coach
from golf_env.play.review import review
from golf_env.play.session import Session
from golf_env.play.web.table.live import LiveGame
from golf_env.plumbing.errors import argument, shell_command, speaking_flags
from tests.support.cli import golf, refusal
from tests.support.records import played

RULES = golf_env.load_rules("nine-card", holes=1)


@pytest.fixture
def path(tmp_path):
    Record(RULES, [Seat("Ann"), Seat("Bob")], 0).save(tmp_path / "game.json")
    return tmp_path / "game.json"


def finish(session):
    greedy, game = golf_env.load_agent("greedy", RULES), session.game
    while not game.over:
        session.play(greedy.act(game.view(game.player)))


def test_no_save_replaces_moves_that_it_has_not_seen(path):
    first, second = Session.resume(path), Session.resume(path)
    finish(first)
    table = LiveGame(second, Coach(RULES, "greedy"))
    with pytest.warns(UserWarning, match="changed elsewhere"):
        frame = table.move(table.frame()["step"], second.game.legal_actions()[-1])
    assert Record.load(path).game.over
    assert Record.load(second.path).moves == second.record.moves
    assert str(second.path) in frame["warning"]


def test_a_move_made_between_anothers_check_and_write_is_not_lost(path, monkeypatch):
    first, second = Session.resume(path), Session.resume(path)
    ours, theirs = first.game.legal_actions()[:2]
    rival, save = threading.Thread(target=second.play, args=(theirs,)), first.record.save

    def save_late(*arguments, **options):
        rival.start()
        rival.join(0.2)  # long enough for it to save, were it not kept waiting
        save(*arguments, **options)

    monkeypatch.setattr(first.record, "save", save_late)
    with pytest.warns(UserWarning, match="changed elsewhere"):
        first.play(ours)
        rival.join()
    assert [Record.load(each.path).moves for each in (first, second)] == [[ours], [theirs]]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_other_users_cannot_read_a_game_in_play(path, data_folder, monkeypatch):
    assert path.stat().st_mode & 0o777 == 0o600
    path.chmod(0o644)
    Session.resume(path).save()
    assert path.stat().st_mode & 0o777 == 0o600
    data_folder.chmod(0o755)
    monkeypatch.delenv("GOLF_RECORDS_DIR", raising=False)
    assert golf_env.SavedGames().folder.parent.stat().st_mode & 0o777 == 0o700


def test_a_game_is_not_dealt_where_it_cannot_be_saved(path):
    (notes := path.with_name("notes.txt")).write_text("mine")
    assert "not a game record" in refusal("play", "--save", notes)
    assert "not a folder" in refusal("play", "--save", notes / "game.json")
    assert "it is a folder" in refusal("play", "--save", path.parent)
    assert notes.read_text() == "mine"


def test_printed_commands_are_quoted_for_the_systems_shell(tmp_path, monkeypatch):
    played(golf_env.load_rules("mini")).save(path := tmp_path / "my game.json")
    assert shell_command("golf", "review", str(path)) in refusal("play", "--resume", path)
    monkeypatch.setattr("golf_env.plumbing.errors.os", SimpleNamespace(name="nt"))
    commands = [line for line in golf("rules", "--recipes").out.splitlines() if "golf play" in line]
    assert commands and not any("'" in command for command in commands)
    with speaking_flags():
        assert argument("out", "my run") == '--out "my run"'


def test_a_file_that_holds_nothing_new_is_kept_in_use(path):
    first, second = Session.resume(path), Session.resume(path)
    with warnings.catch_warnings(action="error"):
        second.save()
        finish(first)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("other", [lambda: "my notes", lambda: played(RULES, seed=1, moves=0).to_json()])
def test_something_else_in_the_files_place_is_left_alone(path, other):
    session = Session.resume(path)
    path.write_text(other())
    with pytest.warns(UserWarning, match="changed elsewhere"):
        finish(session)
    assert path.read_text() == other() and Record.load(session.path).game.over


def test_a_long_game_is_reviewed_in_parts_with_the_same_result(monkeypatch):
    record = played(golf_env.load_rules("mini", holes=4), "random")
    whole = review(record, "champion")
    monkeypatch.setattr("golf_env.play.review._MOVES_AT_ONCE", 5)
    parts = review(record)
    assert [(d.number, d.hole) for d in parts.decisions] == [(d.number, d.hole) for d in whole.decisions]
    for part, seat in zip(parts.seats, whole.seats, strict=True):
        assert (part.luck, part.points_lost) == pytest.approx((seat.luck, seat.points_lost), abs=0.01)
    assert f"{whole.seats[0].luck:+.1f}" in repr(whole).splitlines()[2]


def test_a_review_by_greedy_suggests_the_agent_that_played(path):
    rules = golf_env.load_rules("skip-bo", players=5)  # which no champion fits
    Record(rules, [Seat("You"), *map(Seat, "ABC"), Seat("Mine", "runs/my run")], 0).save(path)
    assert f"golf review {path} --coach 'runs/my run'" in golf("review", path).err
    assert not golf("review", path, "--coach", "greedy").err
