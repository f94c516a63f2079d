"""`greedy` plays its seats in one call when nobody watches, and that changes nothing."""

import numpy as np
import pytest

import golf_env
from golf_env.arena import CALLER, Arena
from golf_env.batch import Batch


class Watched(Arena):
    def advance(self, games, actions):
        return super().advance(games, actions)


def outcomes(kind, rules):
    batch = golf_env.BatchEnv(rules, 21, seed=3, reward="margin")
    arena, rows = kind(batch, [golf_env.load_agent("greedy", batch.rules)]), batch.all_games
    arena.seating[:] = 0
    arena.seating[rows[3:], rows[3:] % batch.rules.players] = CALLER  # the first three have no caller
    results = [arena.play_agents(rows)]
    while len(games := np.flatnonzero(~batch.field("over"))):
        results.append(arena.play(games, batch.positions(games).random_actions(0)))
    return [batch.states, *(column for result in results for column in result)]


@pytest.mark.parametrize(
    "rules",
    [
        {"preset": "mini", "players": 4, "holes": 3},
        [{"preset": "mini", "holes": 2}, {"preset": "mini", "knock": True}],
        {"preset": "skip-bo", "players": 3, "stock_cards": 2, "target": 40},
    ],
    ids=["golf", "mixed", "skip-bo"],
)
def test_greedy_plays_the_same_watched_or_not(rules, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(Batch, "play_greedy")
        watched = outcomes(Watched, rules)
    monkeypatch.delattr(golf_env.Positions, "greedy_actions")
    for quick, slow in zip(outcomes(Arena, rules), watched, strict=True):
        np.testing.assert_array_equal(quick, slow)
