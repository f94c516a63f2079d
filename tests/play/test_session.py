import warnings

import pytest

import golf_env
from golf_env import Record, Seat
from golf_env.play.coach import Coach
from golf_env.play.review import review
from golf_env.play.session import Session
from golf_env.play.web.room import Table
from tests.support.cli import golf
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
    table = Table(second, Coach(RULES, "greedy"))
    with pytest.warns(UserWarning, match="changed elsewhere"):
        frame = table.move(0, second.game.legal_actions()[-1])
    assert Record.load(path).game.over
    assert Record.load(second.path).moves == second.record.moves
    assert str(second.path) in frame["warning"]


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
