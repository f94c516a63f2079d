"""The coach, reviews and levels."""

import json

import numpy as np
import pytest

import golf_env
from benchmarks import levels as measuring
from golf_env import Record, Seat
from golf_env.agents.players.levels import LAPSES
from golf_env.play import levels
from golf_env.play.coach import Coach
from golf_env.play.review import review
from tests.support.cli import golf, golf_json, refusal
from tests.support.records import played

MINI, NINE_CARD = golf_env.load_rules("mini"), golf_env.load_rules("nine-card", holes=2)
HOUSE_RULES = golf_env.load_rules("four-card", players=3, columns=5, holes=2)


def views(record):
    return [game.view(game.player) for game in record.replay() if not game.over]


def test_the_coach_ranks_every_legal_move_as_the_champion_scores_it():
    coach, champion = Coach(NINE_CARD), golf_env.load_agent("champion", NINE_CARD)
    assert coach.description == "Judged by champion, in expected points."
    for view in views(played(NINE_CARD, "random", moves=30)):
        moves = coach.rank(view)
        assert sorted(move.action for move in moves) == list(view.legal_actions)
        assert moves[0].action == champion.act(view)
        assert [move.loss for move in moves] == pytest.approx(
            [moves[0].points - m.points for m in moves], abs=2e-3
        )


@pytest.mark.parametrize("preset", ["nine-card", "eight-card", "six-card", "four-card"])
def test_greedys_costs_put_greedys_move_first(preset):
    rules = golf_env.load_rules(preset, players=3, holes=3)
    coach, greedy = Coach(rules, "greedy"), golf_env.load_agent("greedy", rules)
    for view in views(played(rules, ["greedy", "random", "greedy"])):
        assert coach.rank(view)[0].action == greedy.act(view)


def test_greedys_costs_are_points():
    game = golf_env.Game("four-card", 0, deck=["5", "5", "9", "2", *"AAAA", "K"])
    game.step(1)
    losses = {move.text: move.loss for move in Coach(game.rules, "greedy").rank(game.view(0))}
    assert losses["put the king on a2, for the 9"] == 0
    assert losses["put the king on b2, for the 2"] == pytest.approx(7)


def test_the_coach_says_what_it_judges_by():
    assert "greedy's costs" in Coach(HOUSE_RULES, "greedy").description

    class First:
        def act(self, view):
            return view.legal_actions[0]

    coach, record = Coach(NINE_CARD, First()), played(NINE_CARD)
    assert "First, which gives only a ranking" in coach.description
    rated = review(record, coach)
    assert rated.seats[0].error_rate is None and rated.decisions[0].best.points is None
    assert all(each.mistake == (each.played != each.best) for each in rated.decisions)


def test_a_review_judges_by_what_the_mover_knew():
    record = played(HOUSE_RULES, "random", seed=3)
    coach, seen = Coach(HOUSE_RULES, "greedy"), views(record)
    rated = review(record, coach)
    assert rated.luck_judged_by == "champion" and rated.decisions
    assert all(each.options == coach.rank(seen[each.number - 1]) for each in rated.decisions)
    assert all(each.hole == seen[each.number - 1].hole + 1 for each in rated.decisions)


@pytest.mark.parametrize("agent", ["random", "greedy"])
def test_error_rates_on_mini_are_near_the_exact_ones(agent):
    records = [played(MINI, agent, seed) for seed in range(100)]
    estimate, exact = (
        np.mean([each.loss for record in records for each in review(record, coach).decisions])
        for coach in (Coach(MINI), Coach(MINI, "optimal"))
    )
    assert estimate == pytest.approx(exact, rel=0.2)


def test_a_reviews_luck_is_what_evaluation_measures():
    """Not against `greedy` or `random`, where an evaluation values fewer of the cards."""
    games, coach = [], Coach(NINE_CARD)
    result = golf_env.evaluate("casual", "beginner", NINE_CARD, games=4, on_game=games.append)
    seats = [
        review(Record(NINE_CARD, [Seat("A"), Seat("B")], game.seed, moves=game.actions), coach).seats[
            game.agents.index(0)
        ]
        for game in games
    ]
    assert np.mean([seat.margin for seat in seats]) / 2 == pytest.approx(result.raw_margin.mean)
    assert np.mean([seat.margin_without_luck for seat in seats]) / 2 == pytest.approx(
        result.margin.mean, abs=1e-3
    )


def test_golf_review(tmp_path):
    played(NINE_CARD, ["random", "champion"]).save(path := tmp_path / "game.json")
    report = golf_json("review", path)
    careless, champion = report["seats"]
    losses = {each["number"]: each["loss"] for each in report["decisions"] if each["seat"] == 0}
    assert careless["error_rate"] == pytest.approx(np.mean(list(losses.values())))
    assert champion["error_rate"] < 0.001 < 0.5 < careless["error_rate"]
    worst = careless["worst"][0]
    assert losses[worst] == max(losses.values())
    text = golf("review", path, "--all").out
    assert (
        f"Worst mistakes: P0\nMove {worst}," in text and "better: " in text and "P1 made no mistakes" in text
    )
    assert max(map(len, text.splitlines())) <= 80
    assert "<- played" in golf("review", path, "--move", worst).out
    assert "The game has" in refusal("review", path, "--move", 10**6)


@pytest.mark.parametrize("moves", [0, 1, 5])
def test_a_review_of_a_game_just_begun(tmp_path, moves):
    played(NINE_CARD, moves=moves).save(path := tmp_path / "game.json")
    assert len(golf_json("review", path)["decisions"]) == moves
    assert "An unfinished game" in golf("review", path).out


def test_a_level_makes_only_mistakes_of_its_size():
    coach = Coach(NINE_CARD)
    rates = []
    for level, lapses in LAPSES.items():
        losses = [each.loss for each in review(played(NINE_CARD, level), coach).decisions]
        assert 0 < max(losses) <= lapses.worst + 1e-3
        rates.append(np.mean(losses))
    assert rates[0] > 2 * rates[-1]


def test_levels_are_measured_and_a_stale_margin_is_not_shown(tmp_path, monkeypatch):
    (tmp_path / "mini-2p.onnx").write_bytes((levels.CHAMPIONS / "mini-2p.onnx").read_bytes())
    monkeypatch.setattr(measuring, "CHAMPIONS", tmp_path)
    monkeypatch.setattr(levels, "MARGINS_FILE", tmp_path / "levels.json")
    assert len(list(measuring.measure_levels(holes=600))) == 1
    measured = golf_json("play", "--levels", "--rules", "mini")["levels"]
    assert [level["name"] for level in measured] == [*LAPSES, "champion"]
    assert measured[0]["margin"] < measured[2]["margin"] < measured[4]["margin"]
    stored = json.loads(levels.MARGINS_FILE.read_text())
    stored["champions"]["mini-2p"]["fingerprint"] = "of another network"
    levels.MARGINS_FILE.write_text(json.dumps(stored))
    assert "not measured" in golf("play", "--levels", "--rules", "mini").out
    assert "not measured" in golf("play", "--levels", "--set", "columns=5").out
