"""Sessions, and `golf play` in the terminal."""

import io
import os
import re
import select
import signal
import subprocess
import sys

import pytest
from rich.console import Console
from rich.text import Text

import golf_env
from golf_env import IllegalAction, InputError, Record, Seat
from golf_env.agents.champions import champion_path
from golf_env.play.history import History
from golf_env.play.seating import arrange_seats
from golf_env.play.session import Session
from golf_env.play.terminal.screens import screen_for
from tests.support.cli import golf, refusal
from tests.support.records import played

PRESETS = ["nine-card", "eight-card", "six-card", "four-card", "mini", "skip-bo-golf", "play-nine"]
GUESSES = "d,t,x,k,f,a1,f a1,t a1,f b2,z9,7,the,s,s 2,p1,p5 1,w 0,d 7,d s,1 p1,pass".split(",")  # noqa: SIM905
ALWAYS_AUTO = "auto\n" * 2000


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLF_RECORDS_DIR", str(tmp_path / "my gämes"))
    monkeypatch.setenv("COLUMNS", "80")
    return tmp_path / "my gämes"


@pytest.fixture
def play(monkeypatch):
    def run(typed, *arguments):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        result = golf("play", *arguments)
        assert result.status == 0, result.err
        return result

    return run


def saved(folder):
    (path,) = folder.iterdir()
    return Record.load(path)


def test_a_whole_game_through_the_real_program_needs_no_torch(folder):
    rules = golf_env.load_rules(holes=3)
    expected, screen = played(rules, ["greedy", "champion"], seed=5), screen_for(rules, ["", ""])
    turns = zip(expected.replay(), expected.moves, strict=False)
    typed = [
        screen.commands.command(rules, game.view(0), action) for game, action in turns if game.player == 0
    ]
    code = "import sys, golf_env.cli\ntry: golf_env.cli.main()\nfinally: print('torch' in sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", code, "play", "--seed", "5", "--set", "holes=3"],
        input=b"\xef\xbb\xbfh\r\n\xff\r\n" + "\r\n".join(typed).encode(),
        capture_output=True,
        check=True,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
    )
    text = result.stdout.decode()
    assert saved(folder).moves == expected.moves and saved(folder).game.over
    assert "Judged by champion" in text.partition("Hole 1 is over")[0] and "is not a command" in text
    assert f"You scored {expected.game.holes[2][0]}: columns" in text.partition("Hole 3 is over")[2]
    assert "Game over." in text and "\x1b" not in text and text.endswith("False\n")


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_people_at_one_keyboard_see_only_their_own_cards_and_ctrl_c_saves(folder):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "golf_env", "play", "--rules", "four-card", "--seed", "1"]
    program = subprocess.Popen(
        [*command, "--human", "Ann", "--human", "Bob"],
        stdin=theirs,
        stdout=theirs,
        env=os.environ | {"TERM": "xterm", "NO_COLOR": "1"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(theirs)

    def screen_after(typed, awaited):
        os.write(ours, typed.encode())
        shown = b""
        while awaited.encode() not in shown:
            shown += os.read(ours, 65536)
        return re.sub(r"\x1b\[[\d;]*m", "", shown.decode(errors="replace").rpartition("\x1b[2J")[2])

    try:
        grids = [golf_env.Game("four-card", 1).view(seat).grids[seat] for seat in range(2)]
        assert "Pass the keyboard to Ann" in screen_after("", "can see.")
        assert re.findall(r"\((\w+)\)│", screen_after("\n", "Ann> ")) == list(grids[0][2:])
        assert re.search(r"Ann drew an? (?!card)", screen_after("d\n", "Ann> "))
        handover = screen_after("a1\n", "can see.")
        assert "Pass the keyboard to Bob" in handover and "Ann" not in handover
        bobs = screen_after("\n", "Bob> ")
        assert re.findall(r"\((\w+)\)[│║]", bobs) == list(grids[1][2:])
        assert "Ann drew a card, then put it face down on a1" in bobs
        program.send_signal(signal.SIGINT)
        if not select.select([ours], [], [], 5)[0]:  # readline misses a signal that comes just as it prompts
            program.send_signal(signal.SIGINT)
        assert "--resume" in screen_after("", ".json")
        assert program.wait() == 0 and len(saved(folder).moves) == 2
    finally:
        program.kill()
        os.close(ours)


@pytest.mark.parametrize(
    "options",
    [
        *(["--rules", preset, "--set", "holes=1"] for preset in PRESETS),
        ["--rules", "skip-bo", "--set", "deck=54", "--vs", "random"],
        ["--rules", "skip-bo", "--players", 6, "--human", "A" * 40, "--human", "[red]名前"],
        ["--players", 8, "--seat", 7, "--vs", "random"],
        ["--rules", "four-card", "--players", 8, "--human", "A" * 40, "--human", "[red]名前"],
        ["--players", 3, "--set", "columns=6", "--set", "decks=2"],
        ["--set", "rows=1", "--set", "columns=1", "--human", "Ann", "--human", "Bob"],
    ],
    ids=str,
)
def test_any_table_plays_to_the_end_in_80_columns(play, folder, options):
    short = ["--set", "stock_cards=4", "--set", "target=100"] * ("skip-bo" in options)
    short += ["--set", "holes=2"] * (not short and "holes=1" not in options)
    text = play("?\nrules\nhint all\nscore\ntable\n\n" + ALWAYS_AUTO, *options, *short, "--seed", 1).out
    assert saved(folder).game.over and "Game over." in text
    assert max(len(line.rstrip()) for line in text.splitlines()[:-1]) <= 80


@pytest.mark.parametrize(
    "rules",
    [
        *(golf_env.load_rules(preset, holes=1) for preset in PRESETS),
        *(golf_env.load_rules("skip-bo", deck=deck) for deck in ("skip-bo", "54")),
        golf_env.load_rules("six-card", flip_turn=True, replace="face-down"),
    ],
    ids=[*PRESETS, "skip-bo", "skip-bo-54", "house-rules"],
)
def test_every_legal_move_can_be_typed_and_nothing_else(rules):
    screen = screen_for(rules, ["A", "B"])
    for game in played(rules, "random", moves=40).replay():
        view = game.view(game.player)
        for action in view.legal_actions:
            assert screen.commands.parse(
                rules, view, screen.commands.command(rules, view, action).split()
            ) == [action]
        for typed in GUESSES * (not game.over):
            twin = game.copy()
            try:
                actions = screen.commands.parse(rules, view, typed.split())
            except InputError:
                continue
            for action in actions:
                twin.step(action)


@pytest.mark.parametrize(
    ("typed", "moves"),
    [
        ("DRAW\n Flip B2 \n", [0, 17]),
        ("d\nfb2\n", [0, 17]),
        ("d\ndiscard it, and flip 2b.\n", [0, 17]),
        ("d\nf b 2\n", [0, 17]),
        ("drwa\nb2\nd\nx\nz9\nput it on b2\n", [0, 8]),
        ("take the discard\nx\nc 1\n", [1, 6]),
        ("t c1\n", [1, 6]),
    ],
)
def test_commands_are_forgiving(play, folder, typed, moves):
    play(typed, "--vs", "greedy")
    assert saved(folder).moves[:2] == moves


@pytest.mark.parametrize(("preset", "length"), [("nine-card", "holes=2"), ("skip-bo", "stock_cards=5")])
def test_the_end_of_input_saves_and_resuming_gives_the_same_game(play, tmp_path, preset, length):
    options = ["--vs", "greedy", "--seed", 2, "--rules", preset, "--set", length]
    play(ALWAYS_AUTO, *options, "--save", tmp_path / "whole.json")
    assert "golf play --resume" in play("auto\n" * 5, *options).out
    play("auto\n" * 20 + "q\nauto\n", "--resume", "last")
    assert "golf review" in play(ALWAYS_AUTO, "--resume", "last").out
    assert saved(tmp_path / "my gämes").to_json() == (tmp_path / "whole.json").read_text()
    assert "is over" in refusal("play", "--resume", "last")
    assert "exists" in refusal("play", "--save", tmp_path / "whole.json")
    assert "its own rules" in refusal("play", "--resume", "last", "--players", 3)


def test_a_record_loads_no_agent_unless_the_user_names_it_again(play, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "named_in_a_record.py").write_text("from golf_env.agents.base import RandomAgent as make")
    agent, path = "named_in_a_record:make", tmp_path / "game.json"
    Record("nine-card", [Seat("You"), Seat("Bot", agent)], 0).save(path)
    assert "name it again with --vs" in refusal("play", "--resume", path)
    assert golf("review", path).status == 0
    assert "named_in_a_record" not in sys.modules
    assert f"--vs {agent} --resume" in play("t a1\n", "--resume", path, "--vs", agent).out
    assert len(Record.load(path).moves) == 4


def test_a_failed_save_warns_and_loses_no_game(play, folder, tmp_path, monkeypatch):
    folder.write_text("a file, where the folder should be")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "spare"))
    result = play("t a1\nt a2\n", "--vs", "greedy")
    assert result.err.count("The game is not being saved") == 1
    assert len(saved(tmp_path / "spare").moves) == 8 and "spare" in result.out


def test_house_rules_have_a_champion_who_says_where_it_is_unsure(play, folder):
    text = " ".join(play("h\n", "--set", "out_bonus=9").out.split())
    assert "in expected points. It is unsure" in text
    assert saved(folder).seats[1].agent == "champion"


def at_keyboard(monkeypatch, typed):
    """Makes `golf play` redraw a screen of 80 by 24."""
    keyboard = io.StringIO(typed)
    keyboard.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", keyboard)
    screen = Console(file=io.StringIO(), width=80, height=24, force_terminal=True, _environ={"TERM": "xterm"})
    monkeypatch.setattr(sys.modules["golf_env.cli.play"], "console", lambda: screen)
    return lambda: [Text.from_ansi(part).plain for part in screen.file.getvalue().split("\x1b[2J")[1:]]


@pytest.mark.parametrize("preset", ["nine-card", "eight-card"])
def test_six_players_cards_and_moves_fit_one_screen(monkeypatch, preset):
    screens = at_keyboard(monkeypatch, "auto\n" * 6)
    golf("play", "--rules", preset, "--players", 6, "--vs", "greedy", "--seed", 1)
    last = screens()[-1].partition("\nGame saved")[0]
    assert len(last.splitlines()) <= 24 and "Stock" in last
    assert len(re.findall(r"^Greedy \d (drew|took)", last, re.MULTILINE)) == 5


def test_a_warning_outlasts_the_first_redraw(monkeypatch):
    screens = at_keyboard(monkeypatch, "h\n")
    specialist = champion_path(golf_env.load_rules())
    golf("play", "--set", "knock=true", "--vs", specialist, "--coach", specialist)
    screen = " ".join(screens()[-1].split())
    assert "may play worse" in screen and "It was trained on other rules." in screen


def test_seating():
    seats = arrange_seats(4, ["Ann"], ["runs/long/agent.onnx", "GREEDY", "greedy"], first=1)
    assert [seat.name for seat in seats] == ["Greedy 1", "Ann", "long", "Greedy 2"]
    assert "leave 3 for agents, not 2" in refusal("play", "--players", 4, "--vs", "greedy", "--vs", "random")
    assert "Did you mean 'casual'" in refusal("play", "--vs", "casaul")
    assert "for --web" in refusal("play", "--port", 8000)


def test_a_session_refuses_moves_out_of_turn():
    session = Session.start(golf_env.load_rules("nine-card"), arrange_seats(2, ["You"], ["greedy"], first=1))
    with pytest.raises(IllegalAction, match="Greedy's turn"):
        session.play(0)
    session.play_agent()
    assert Record.load(session.path).moves == session.record.moves != []


def test_narration_tells_a_seat_only_what_it_knows():
    def told(seat, drawn, peeked):
        deck = golf_env.Game("four-card", 0, deck=["2", "3", peeked, peeked, *"AAAA", "5", drawn]).shuffles
        record = Record("four-card", [Seat("Ann"), Seat("Bob")], 0, shuffles=deck, moves=[0, 4])
        return [move.text for move in History(record).narration(seat)]

    assert told(0, "K", "9") == ["Ann drew a king.", "Ann put the king on a1, discarding a 2."]
    assert told(1, "K", "9") == told(1, "7", "Q")
    assert told(1, "K", "9") == ["Ann drew a card.", "Ann put it face down on a1, discarding a 2."]


def test_a_whole_game_of_skip_bo_by_typed_commands(play, folder):
    rules = golf_env.load_rules("skip-bo", stock_cards=4, target=60)
    expected, screen = played(rules, seed=5), screen_for(rules, ["", ""])
    turns = zip(expected.replay(), expected.moves, strict=False)
    typed = [
        screen.commands.command(rules, game.view(0), action) for game, action in turns if game.player == 0
    ]
    options = ["--rules", "skip-bo", "--set", "stock_cards=4", "--set", "target=60", "--seed", 5]
    text = play(
        "\n".join(["h", "piles", "pass", *typed]), *options, "--vs", "greedy", "--coach", "greedy"
    ).out
    assert saved(folder).moves == expected.moves and "s" in typed
    assert "Judged by greedy, a simple bot" in text and "from the top down" in text and "empty hand" in text
    assert f"scored {max(expected.game.holes[1])}: 25 for the win" in text.partition("Round 2 is over")[2]
    assert "Game over." in text and not re.search(r"\b[Hh]ole", text)


def test_a_holes_score_is_explained():
    presenter = History(Record("nine-card", [Seat("A"), Seat("B")])).presenter
    reasons, _ = presenter.explain_hole([], [list("77X77K2Q3"), list("A2345689J")])
    assert reasons == ["columns 2 + 10 + 1 (7s cancel), -10 for the block of 7s", "columns 13 + 16 + 19"]
