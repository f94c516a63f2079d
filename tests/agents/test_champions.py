"""Every shipped champion loads for its own rules and is as it is described."""

from pathlib import Path

import numpy as np
import onnx
import pytest

import golf_env
from golf_env.agents.champions import CHAMPIONS, champion_path
from tests.support.cli import refusal

PLAYERS = {
    "nine-card": (2, 3, 4),
    "eight-card": (2, 3, 4),
    "six-card": (2, 4),
    "four-card": (2,),
    "skip-bo-golf": (2,),
    "mini": (2,),
    "skip-bo": (2,),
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
    if champion.has_value:
        assert_value_skips_the_moves(champion.model)
    assert path.stat().st_size < 2_000_000
    assert f"`{path.name}`" in (CHAMPIONS / "README.md").read_text(encoding="utf-8")
    assert str(Path(golf_env.__file__).parent).encode() not in champion.model
    games = 1000 if preset == "mini" else 200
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


def test_where_there_is_none_it_says_how_to_train_one():
    assert "golf train" in refusal("eval", "champion", "--rules", "skip-bo", "--players", 5)
