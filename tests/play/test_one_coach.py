"""A hint, a review, What if? and typed advice say the same of one position, and mean it."""

import dataclasses

import pytest

import golf_env
from golf_env.games.golf.core.state import REPLACE, TAKE
from golf_env.play.coach import Coach
from golf_env.play.history import History
from golf_env.play.presenters.card_words import cell_name, spoken
from golf_env.play.review import review
from golf_env.play.typed_position import as_typed
from golf_env.play.web.table.position import Position, advise_on, position_of
from tests.support.cli import golf_json
from tests.support.records import played

TABLES = [*((preset, 2) for preset in golf_env.presets()), ("four-card", 3)]


def figures(moves):
    return {move["action"]: move.get("points", move.get("margin")) for move in moves}


def plain(moves):
    return [dataclasses.asdict(move) for move in moves]


def check_the_line(coach, history, position, reason):
    """What is said of taking the discard is true of the cell that the coach would then choose."""
    game = golf_env.Game.from_view(coach.rules, history.view(history.players[position], position), seed=0)
    game.step(TAKE)
    view = game.view(game.player)
    best = coach.rank(view)[0]
    cell = best.action - REPLACE
    if reason.startswith("can complete"):
        assert best.reason.startswith(reason.replace("can complete", "completes"))
    elif reason.startswith("can save"):
        assert reason.endswith(f"in place of the {spoken(view.grids[view.seat][cell])}")
    else:
        assert f" for {cell_name(coach.rules, cell)}," in reason


@pytest.mark.parametrize(("preset", "players"), TABLES)
def test_every_way_of_asking_gives_the_same_figures(preset, players):
    rules = golf_env.load_rules(preset, players=players)
    coach, asked = Coach(rules), 0
    record = played(rules, ["greedy", "random", "greedy"][:players], seed=2, moves=36)
    history = History(record)
    # A typed position has no history. So after the first turn of `bluff`, it gets the generalist's figures.
    decisions = review(record, coach).decisions
    stand_ins = review(record, "generalist").decisions if preset == "bluff" else decisions
    for decision, stand_in in zip(decisions, stand_ins, strict=True):
        view = history.view(decision.seat, decision.number - 1)
        answers = [plain(coach.rank(view, history)), plain(golf_env.advise(view, coach=coach).moves)]
        verdicts = [decision, decision]
        if rules.game == "golf":
            told, typed = as_typed(view), stand_in if view.turn else decision
            answers.append(plain(golf_env.advise(told.pop("grids"), coach=coach, **told).moves))
            answers += [
                advise_on(Position(**position_of(view)), coach, original, False, print)["moves"]
                for original in (view, None)
            ]
            verdicts += [typed, decision, typed]
            for move in decision.options:
                if move.action == TAKE:
                    check_the_line(coach, history, decision.number - 1, move.reason)
        for answer, verdict in zip(answers, verdicts, strict=True):
            if rules.game == "golf":
                assert figures(answer) == pytest.approx(figures(plain(verdict.options)), abs=2e-3)
            assert max(figures(answer).values()) == pytest.approx(verdict.best.points, abs=2e-3)
        asked += 1
    assert asked >= 2


def test_the_shell_can_say_which_cards_were_placed():
    rules = golf_env.load_rules("four-card")
    game = golf_env.Game(rules, 0, deck=[*"AA95", *"QQJJ", "3", "2", "K", "8"])
    for action in (TAKE, REPLACE + 2, 0, REPLACE, 0, REPLACE + 3, 0, REPLACE + 1):
        game.step(action)
    facts = ["--rules", "four-card", "--discard", "Q", "--seen", "9 Q 5"]
    exact = figures(plain(Coach(rules).rank(game.view(0))))
    told = figures(golf_json("advise", "? ?/(taken:3) (Drawn:K)", "(?) (?)/? ?", *facts)["moves"])
    untold = figures(golf_json("advise", "? ?/3 K", "? ?/? ?", *facts, "--turn", 4)["moves"])
    assert told == pytest.approx(exact, abs=2e-3) and max(untold.values()) > max(told.values()) + 1


def test_a_reason_does_not_name_a_cell_that_the_coach_would_leave_alone():
    advice = golf_env.advise(["Q 5 ?/J ? ?", "8 ? ?/? 3 ?"], "six-card", discard="K")
    assert advice.moves[0].text == "take the king" and "for c1" in advice.moves[0].reason


def test_the_person_called_you_is_you_within_a_sentence():
    advice = golf_env.advise(["? 5 ?/K 5 ?/? ? ?", "? ? ?/? 9 ?/? ? ?"], drawn=9, names=["Ada", "You"])
    assert any("gives you a 9" in move.reason for move in advice.moves)


@pytest.mark.parametrize("typed", ["Kings", "king's", "KINGS"])
def test_a_rank_may_be_in_the_plural(typed):
    points = {typed: 1, "twos": -2, "Sixes": 0, "10s": 3, "aces": 4}
    assert golf_env.load_rules("mini", deck="52", points=points).points == {
        "K": 1,
        "2": -2,
        "6": 0,
        "10": 3,
        "A": 4,
    }
