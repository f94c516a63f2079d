import io
import random
import sys
import warnings

import pytest

import golf_env
from golf_env import IllegalAction, Record, Seat
from golf_env.play.history import History
from golf_env.play.review import review
from golf_env.play.session import Session
from golf_env.record import TakenBack
from tests.support.cli import golf
from tests.support.records import played

DRAW, TAKE, KNOCK = 0, 1, 3
ANN, BOB, BOT = Seat("Ann"), Seat("Bob"), Seat("Greedy", "greedy")


@pytest.fixture
def start(tmp_path):
    def deal(preset, *seats, **options):
        return Session.start(golf_env.load_rules(preset, **options), seats, 0, tmp_path / "game.json")

    return deal


@pytest.mark.parametrize(
    ("preset", "options"),
    [
        ("nine-card", {}),
        ("four-card", {"knock": False, "flip_after_discard": "optional", "flip_turn": True}),
        ("skip-bo", {}),
    ],
)
def test_a_move_shows_a_card_exactly_when_its_outcome_depends_on_what_is_hidden(preset, options):
    record = played(golf_env.load_rules(preset, **options), "random", moves=30)
    history = History(record)
    for number, (game, action) in enumerate(zip(record.replay(), record.moves, strict=False), 1):
        for seat in range(2):
            outcomes = set()
            for world in (game.resample(seat, seed) for seed in range(6)):
                if action in world.legal_actions():
                    world.step(action)
                outcomes.add(world.view(seat))
            if number not in history.hole_ends and (seat == game.player or preset != "skip-bo"):
                assert history.shows_card(seat, number) == (len(outcomes) > 1)


def test_it_is_free_until_a_card_is_seen_and_then_marked(start):
    session = start("nine-card", ANN, BOT)
    dealt = session.game.view(0)
    assert session.take_back_terms.kind == "refused"
    with warnings.catch_warnings(action="error"):
        session.play(TAKE)
        assert session.take_back().kind == "free"
        assert Record.load(session.path).moves == [] and review(session.record).take_back_note is None
        session.play(DRAW), session.play(4), session.play_agent(), session.play_agent()
        assert [session.take_back().kind for _ in range(2)] == ["marked", "marked"]
        assert session.game.view(0) == session.history.view(0) == dealt
        session.play(TAKE)
    again = Record.load(session.path)
    assert again.moves == [TAKE] and again.take_backs == [TakenBack(0, 2, 3), TakenBack(0, 1, 1)]
    assert "Ann took back 2 moves after seeing a new card" in golf("review", session.path).out


def test_between_people_only_a_free_move_goes_back(start):
    session = start("skip-bo", ANN, BOB)
    session.play(session.game.legal_actions()[-1])  # a discard, on which Bob draws
    with pytest.raises(IllegalAction, match="other people"):
        session.take_back()
    session.curtain_down = True
    assert session.take_back().kind == "free" and session.game.player == 0


def test_the_terminal_asks_before_it_takes_back_anothers_move(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", stdin := io.StringIO("\nk\ny\n\n\nu\nn\n"))
    stdin.isatty = lambda: True
    path = tmp_path / "game.json"
    people = ["--human", "Ann", "--human", "Bob"]
    result = golf("play", "--rules", "four-card", *people, "--coach", "greedy", "--save", path)
    assert "To take back: Ann knocked." in result.out and Record.load(path).moves == [KNOCK]


def test_a_curtain_does_not_make_cards_unseen_again(start):
    session = start("skip-bo", ANN, BOB)
    for _ in range(2):  # Ann discards, and so does Bob, having seen his hand
        session.play(session.game.legal_actions()[-1])
    session.curtain_down = True
    session.take_back()
    resumed = Session.resume(session.path)
    resumed.curtain_down = True
    assert session.take_back_terms.kind == resumed.take_back_terms.kind == "refused"


def test_going_back_over_deals_and_reshuffles_leaves_a_sound_record(start):
    session, generator = (
        start("mini", ANN, BOT, holes=4, empty_stock="reshuffle", max_turns=20),
        random.Random(0),
    )
    while not session.game.over:
        if session.agent_to_act:
            session.play_agent()
        elif generator.random() < 0.3 and session.record.moves:
            session.take_back()
        else:
            session.play(generator.choice(session.game.legal_actions()))
    afresh = History(Record.load(session.path))
    assert (afresh.holes, afresh.players) == (session.history.holes, session.history.players)
    every = range(len(afresh.players))
    assert (afresh.states(every) == session.history.states(every)).all()
    assert session.move_notice is None
    assert session.take_back_terms.why == "The game is over."


def test_another_terminal_cannot_save_over_a_mark(start):
    first = start("nine-card", ANN, BOT)
    first.play(DRAW)
    second = Session.resume(first.path)
    first.take_back()
    with pytest.warns(UserWarning, match="changed elsewhere"):
        second.play(4)
    assert Record.load(first.path).take_backs


@pytest.mark.parametrize(
    ("keyboard", "typed", "moves", "marks"),
    [
        (False, "u\nt\nundo\nd\nu\nk\n", [KNOCK], 1),
        (True, "d\nu\nn\n", [DRAW], 0),
        (True, "d\nu\ny\nk\n\nt\n", [TAKE], 1),
        (True, "k\nY\n", [KNOCK], 0),
    ],
)
def test_in_the_terminal_only_a_keyboard_is_asked_first(tmp_path, monkeypatch, keyboard, typed, moves, marks):
    monkeypatch.setattr(sys, "stdin", stdin := io.StringIO(typed))
    stdin.isatty = lambda: keyboard
    path = tmp_path / "game.json"
    result = golf("play", "--rules", "four-card", "--vs", "greedy", "--coach", "greedy", "--save", path)
    record = Record.load(path)
    assert (record.moves[:1], len(record.take_backs)) == (moves, marks)
    assert ("Type y" in result.out) == keyboard
