"""No interval leaves the range of what it measures."""

from types import SimpleNamespace

import pytest

import golf_env
from golf_env import suite
from golf_env.evaluation import exploitability
from golf_env.evaluation.statistics import Estimate
from golf_env.suite.results import SuiteResults


@pytest.mark.parametrize("games", [2, 4, 40])
def test_win_rates_of_matches_and_tournaments(games):
    rules = golf_env.load_rules("skip-bo", stock_cards=3)
    low, high = golf_env.evaluate("greedy", "random", rules, games=games, luck=False).win_rate.interval
    assert 0 <= low < high == 1
    standings = golf_env.tournament(["greedy", "random"], rules, games=games, luck=False)
    low, high = standings.cross_table[0][1].interval
    assert -50 <= low < high == 50
    low, high = standings.ratings[1].interval
    assert -100 <= low < high <= 100


def test_a_response_that_loses_shows_no_exploitability(monkeypatch):
    response = SimpleNamespace(margin=Estimate(-0.25, 0.75), provenance={})
    monkeypatch.setattr(exploitability, "from_training", lambda *_: lambda *_, **__: response)
    found = golf_env.exploit("greedy", "mini", method="trained")
    assert (found.exploitability, found.interval, found.weakness_found) == (0, (0, 0.5), False)


def test_a_task_played_for_the_win_keeps_its_intervals_wide_and_in_range():
    task = suite.task("sparse")
    low, high = task.score("random", games=50, seed=2).interval
    assert task.limits[0] <= low < 0 < high
    assert task.returns("random", games=8, seed=1).interval[0] >= -1
    assert SuiteResults({}, {}).overall([[-8, 0]], [task]).low == task.limits[0]
