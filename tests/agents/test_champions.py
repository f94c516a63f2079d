"""Every shipped champion loads for its own rules and is as it is described."""

import warnings
from pathlib import Path

import numpy as np
import onnx
import pytest

import golf_env
from benchmarks import skipbo_chances
from golf_env.agents.champions import CHAMPIONS, champion_path, champion_rules
from golf_env.play.coach import Coach
from golf_env.play.levels import levels_for
from tests.support.cli import refusal

PLAYERS = {
    "nine-card": (2, 3, 4),
    "eight-card": (2, 3, 4),
    "six-card": (2, 4),
    "four-card": (2,),
    "skip-bo-golf": (2,),
    "mini": (2,),
    "skip-bo": (2, 3, 4),
}
SHIPPED = [(preset, players) for preset, counts in PLAYERS.items() for players in counts]


def assert_value_skips_the_moves(model):
    """Luck correction would take twice as long if the layers that score the moves always ran."""
    always = {name for node in onnx.load_from_string(model).graph.node for name in node.input}
    assert "network.position.0.weight" in always and "network.head.0.weight" not in always


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("preset", "players"), SHIPPED)
def test_it_beats_greedy(preset, players):
    rules = golf_env.load_rules(preset, players=players)
    path, champion = champion_path(rules), golf_env.load_agent("champion", rules)
    assert champion.info.rules == rules
    assert champion.has_value
    if champion.scores_are_points:
        assert_value_skips_the_moves(champion.model)
    assert path.stat().st_size < 2_000_000
    assert f"`{path.stem}`" in (CHAMPIONS / "README.md").read_text(encoding="utf-8")
    assert str(Path(golf_env.__file__).parent).encode() not in champion.model
    games = {"mini": 1000, "skip-bo": 100 * players}.get(preset, 200)
    assert golf_env.evaluate(champion, "greedy", rules, games=games, luck=False).verdict == "better"


@pytest.mark.parametrize("preset", ["nine-card", "four-card"])
def test_its_value_and_scores_are_points(preset):
    """In self-play, what a seat is told to expect is what it then gets, on average."""
    rules = golf_env.load_rules(preset, holes=1)
    champion, batch = golf_env.load_agent("champion", rules), golf_env.BatchEnv(rules, 1500, seed=0)
    for _ in range(3):
        batch.step(champion.act_batch(batch.positions()))
    games, movers = batch.all_games, batch.players
    forecasts = [
        champion.scores(batch.positions()).max(axis=1),
        champion.values(batch.positions()),
        -champion.values(batch.positions(games, 1 - movers)),
    ]
    while len(games):
        games = games[~batch.advance(games, champion.act_batch(batch.positions(games))).done]
    margins = (batch.totals[:, 1] - batch.totals[:, 0]) * (1 - 2 * movers)
    for forecast in forecasts:
        assert np.polyfit(forecast, margins, 1)[0] == pytest.approx(1, abs=0.25)
        assert forecast.mean() == pytest.approx(margins.mean(), abs=0.8)


def test_skip_bos_value_and_scores_are_chances_of_winning():
    """Self-play from late in greedy's games, where the chances are far apart."""
    rules = golf_env.load_rules("skip-bo", players=3)
    champion, batch = golf_env.load_agent("champion", rules), golf_env.BatchEnv(rules, 300, seed=0)
    for _ in range(240):
        batch.step(batch.positions().greedy_actions())
    games, won = batch.all_games, np.zeros((300, 3))
    chances = np.stack([champion.values(batch.positions(games, 0 * games + seat)) for seat in range(3)], 1)
    assert champion.scores_are_chances and not champion.scores_are_points
    assert champion.scores(batch.positions()).max(axis=1) == pytest.approx(chances[games, batch.players])
    assert chances.sum(axis=1).mean() == pytest.approx(1, abs=0.06)
    while len(games):
        outcome = batch.advance(games, champion.act_batch(batch.positions(games)))
        won[games], games = outcome.rewards == 1, games[~outcome.done]
    assert np.polyfit(chances.ravel(), won.ravel(), 1)[0] == pytest.approx(1, abs=0.2)
    final = champion.values(batch.positions(batch.all_games, 0 * batch.all_games))
    assert final == pytest.approx(won[:, 0], abs=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("players", "stock", "within"), [(2, 5, 0.03), (3, 5, 0.03), (4, 3, 0.04)])
def test_skip_bos_chances_add_up_in_short_games_and_it_seldom_holds_back_its_stock_card(
    players, stock, within
):
    champion = golf_env.load_agent("champion", "skip-bo", players=players, stock_cards=stock)
    played = skipbo_chances.play(champion, golf_env.BatchEnv(champion.rules, 300, seed=0), seed=0)
    assert played.chances.sum(axis=1).mean() == pytest.approx(1, abs=within)
    assert skipbo_chances.gaps(played)[0] < 5
    assert len(played.held) < 0.03 * played.turns


def test_skip_bos_is_doubted_only_beyond_the_stock_sizes_that_it_learnt_on():
    champion = golf_env.load_agent("champion", "skip-bo")
    with warnings.catch_warnings(action="error"):
        champion.act(golf_env.Game("skip-bo", 0, stock_cards=7).view(0))
        assert not Coach("skip-bo", champion, stock_cards=7).doubt
    with pytest.warns(UserWarning, match="trained on other rules.*stock_cards"):
        assert Coach("skip-bo", champion, stock_cards=31).doubt


def test_where_there_is_none_it_says_how_to_train_one():
    assert "golf train" in refusal("eval", "champion", "--rules", "skip-bo", "--players", 5)


@pytest.mark.parametrize("path", sorted(CHAMPIONS.glob("*-*p.onnx")), ids=lambda path: path.stem)
def test_its_levels_were_measured_with_this_very_file(path):
    assert all(level.figure() for level in levels_for(champion_rules(path)))
