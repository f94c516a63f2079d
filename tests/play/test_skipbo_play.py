"""Skip-Bo's commands, narration, hints and reviews. Whole games are in terminal/ and web/."""

import pytest

import golf_env
from benchmarks import levels as measuring
from golf_env import Game, InputError, Record, Seat
from golf_env.agents.players.levels import LAPSES
from golf_env.play import levels
from golf_env.play.coach import Coach
from golf_env.play.history import History
from golf_env.play.presenters import presenter_for
from golf_env.play.review import review
from golf_env.play.terminal.screens import screen_for
from golf_env.play.terminal.skipbo import commands
from tests.support.cli import golf, golf_json, refusal
from tests.support.records import played
from tests.support.skipbo_views import RULES, position

VIEW = position("1 7 7 12 S", "4", heights=(6, 3, 0, 0), discards="9 4/7/8 4")
NO_CHAMPION = golf_env.load_rules("skip-bo", players=5, stock_cards=3)


def understood(typed, view=VIEW):
    (action,) = commands.parse(RULES, view, typed.split())
    return presenter_for(RULES).describe(view, action)


@pytest.mark.parametrize(
    ("spellings", "meaning"),
    [
        ("s, s 2, s2, 4, play stock on pile 2", "play a 4 from stock on pile 2"),
        ("7, 7 1, put the 7 on 1", "play a 7 on pile 1"),
        ("1, a, ace 3", "play a 1 on pile 3"),
        ("w 2, wild 2, k2, joker 2", "play a wild 4 on pile 2"),
        ("p3, p 3, p3 2, pile 3 to pile 2", "play a 4 from p3 on pile 2"),
        ("d 7, d7, d 7 2, discard 7 on p2", "discard a 7 on p2"),
        ("d 12, dq, d q 4", "discard a 12 on p4"),
    ],
)
def test_commands_are_forgiving(spellings, meaning):
    assert {understood(typed) for typed in spellings.split(", ")} == {meaning}


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("w", "Say which pile"),
        ("7 2", "Pile 2 needs the 4"),
        ("12", "No building pile takes the 12"),
        ("5", "You have no 5"),
        ("p4", "p4 is empty"),
        ("7 p1", "To discard, begin with d"),
        ("d s 1", "Only a card in your hand"),
        ("d 4 1", "You hold no 4"),
        ("s 5", "no pile '5'"),
        ("pass", "only with an empty hand"),
        ("drwa", "is not a command"),
    ],
)
def test_a_wrong_move_is_explained(typed, complaint):
    with pytest.raises(InputError, match=complaint):
        understood(typed)


def test_passing():
    view = position("", "9")
    assert understood("pass", view) == "pass" and "[pass]" in commands.prompt(RULES, view)


def test_a_seat_is_shown_the_same_whatever_another_holds_and_draws():
    def shown(drawn):
        rules = golf_env.load_rules("skip-bo", stock_cards=1, deck="54")
        deck = ["9", "9", "1", "2", "3", "4", "S", "11", *[drawn] * 4, *"66666"]
        seats, moves = [Seat("Ann"), Seat("Bob")], [20, 24, 28, 32, 68, 113]
        history = History(Record(rules, seats, 0, shuffles=Game(rules, 0, deck=deck).shuffles, moves=moves))
        table = screen_for(rules, ["Ann", "Bob"]).table(history.view(1), history.narration(1), 80)
        return [move.text for move in history.narration(1)], "\n".join(line.plain for line in table)

    story, table = shown("7")
    assert (story, table) == shown("8") and "K=5" in table and "{ J}" in table
    assert story[0] == "Ann played an ace on pile 1."
    assert story[-2:] == ["Ann played a wild 5 on pile 1 (drew 5 cards).", "Ann discarded a jack on p2."]


def test_the_champion_ranks_each_different_move_once_with_its_chance_of_winning():
    coach = Coach(RULES)
    moves = coach.rank(VIEW)
    assert coach.description == "Judged by champion, in chances of winning the round."
    assert moves[0].action == golf_env.load_agent("champion", RULES).act(VIEW)
    assert all(0 < move.points < 100 for move in moves) and moves[-1].loss > 2
    assert moves[-1].loss == pytest.approx(moves[0].points - moves[-1].points, abs=0.002)
    assert f"{moves[0].points:.1f}%" in str(golf_env.advise(VIEW, RULES, coach=coach))
    assert len(moves) == len(VIEW.legal_actions) - 2  # the 1 and the wild card each fit two empty piles


def test_without_a_champion_the_hint_is_greedys_move():
    coach, greedy = Coach(NO_CHAMPION), golf_env.load_agent("greedy", NO_CHAMPION)
    view = Game(NO_CHAMPION, 0).view(0)
    assert [move.action for move in coach.rank(view)] == [greedy.act(view)] and "greedy" in coach.description


def test_a_review_counts_only_real_differences(tmp_path):
    shuffles = Game(NO_CHAMPION, 0, deck=["1"]).shuffles
    for pile in range(4):
        record = Record(NO_CHAMPION, [Seat("Bot", "random")] * 5, 0, shuffles=shuffles, moves=[pile])
        assert not review(record).decisions[0].mistake
    played(NO_CHAMPION, ["random", *["greedy"] * 4]).save(path := tmp_path / "game.json")
    text = golf("review", path).out
    assert "Differences from the coach: P0" in text and "P1 always played the coach's move" in text
    assert "Luck is not measured in this game." in " ".join(text.split())
    assert "<- played" in golf("review", path, "--move", 1).out


def test_a_review_tells_how_much_of_the_chance_of_winning_was_lost(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLF_RECORDS_DIR", str(tmp_path))
    record = played(RULES, ["beginner", "champion"])
    Record(
        RULES, [Seat("Ann"), Seat("Bob", "champion")], 0, shuffles=record.game.shuffles, moves=record.moves
    ).save(path := tmp_path / "game.json")
    report = golf_json("review", path)
    careless, champion = report["seats"]
    assert report["in_chances"] and not report["in_points"]
    assert champion["error_rate"] < 0.001 < 0.1 < careless["error_rate"]
    assert all(each["mistake"] == (each["loss"] >= 2) for each in report["decisions"])
    assert report["decisions"][-1]["best"]["points"] == 100
    printed = golf("review", path).out
    assert f"{careless['error_rate']:.3f}%" in printed and f"{careless['points_lost']:.1f}%" not in printed
    assert f"{careless['error_rate']:.2f}%" in golf("games", "--rate").out


def test_a_level_confuses_only_moves_with_similar_odds():
    batch, champion = golf_env.BatchEnv(RULES, 50, seed=0), golf_env.load_agent("champion", RULES)
    for _ in range(100):
        batch.step(batch.positions().greedy_actions())
    chances = champion.scores(batch.positions()).clip(min=0)
    losses = chances.max(axis=1, keepdims=True) - chances
    mixes = [golf_env.load_agent(level, RULES).probabilities(batch.positions()) for level in LAPSES]
    costs = [(mix * losses).sum() for mix in mixes]
    assert costs == sorted(costs, reverse=True) and costs[-1] > 0
    assert 0.02 < losses[mixes[0] > 0].max() < 0.05


def test_levels_have_win_rates_under_the_rules_that_were_measured(tmp_path, monkeypatch):
    (tmp_path / "skip-bo-2p.onnx").write_bytes((levels.CHAMPIONS / "skip-bo-2p.onnx").read_bytes())
    monkeypatch.setattr(measuring, "CHAMPIONS", tmp_path)
    monkeypatch.setattr(levels, "MARGINS_FILE", tmp_path / "levels.json")
    assert len(list(measuring.measure_levels(holes=180))) == 1
    weakest, *_, best = golf_json("play", "--rules", "skip-bo", "--levels")["levels"]
    assert weakest["win_rate"] < best["win_rate"] <= 1 and best["margin"] is None
    assert f"{best['win_rate']:.0%}" in golf("play", "--rules", "skip-bo", "--levels").out
    assert "not measured" in golf("play", "--rules", "skip-bo", "--set", "stock_cards=5", "--levels").out
    for option in (["--levels"], ["--vs", "casual"]):
        assert "No champion ships" in refusal("play", "--rules", "skip-bo", "--players", 5, *option)
