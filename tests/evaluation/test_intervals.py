"""Intervals hold the truth, also between agents that seldom differ. Deals are resampled from one pool."""

import numpy as np
import pytest

import golf_env
from golf_env.evaluation.deals import DealsJob, DealsResult, play_deals
from golf_env.evaluation.luck_correction import find_value_network, without_luck
from golf_env.evaluation.statistics import Estimate

MINI = golf_env.load_rules("mini")


class Slip:
    """Greedy, but one move in 200 is random."""

    def __init__(self):
        self.random = np.random.default_rng(0)

    def act_batch(self, positions):
        slips = self.random.random(len(positions)) < 1 / 200
        return np.where(slips, positions.random_actions(0), positions.greedy_actions())


@pytest.fixture(scope="module")
def pool():
    return play_deals(DealsJob(MINI, (Slip(), "greedy"), (0, 1), find_value_network(MINI), 0, 0, 4000))


@pytest.fixture
def resampled(pool, monkeypatch):
    def play(job):
        deals = np.random.default_rng(job.seed).integers(len(pool.margins), size=job.deals)
        margins, luck, scores, wins = (figure[deals] for figure in pool[:4])
        return DealsResult(margins, luck * (job.value is not None), scores, wins, 1, 0, [])

    monkeypatch.setitem(golf_env.evaluate.__globals__, "play_deals", play)
    monkeypatch.setattr("golf_env.evaluation.deals.play_deals", play)


@pytest.mark.parametrize("games", [20, 100, 200])
def test_intervals_cover_when_agents_seldom_differ(pool, resampled, games):
    truth, value = pool.margins[..., 0].mean(), find_value_network(MINI)
    held = []
    for seed in range(200):
        options = {"games": games, "seed": seed, "luck": value}
        result = golf_env.evaluate("random", "greedy", MINI, **options)
        standings = golf_env.tournament(["random", "greedy"], MINI, **options)
        row = standings.names.index("random")
        figures = (
            result.raw_margin,
            result.margin,
            standings.ratings[row],
            standings.cross_table[row][1 - row],
        )
        held.append([abs(figure.mean - truth) <= figure.half_width for figure in figures])
        assert result.margin.half_width <= 1.25 * result.raw_margin.half_width
        assert abs(result.margin.mean - truth) < 3
    assert np.mean(held, axis=0).min() >= 0.9


def test_an_ordinary_interval_is_as_wide_as_students():
    played = play_deals(DealsJob(MINI, ("champion", "greedy"), (0, 1), None, 0, 0, 50))
    result = golf_env.evaluate("champion", "greedy", MINI, games=100, luck=False)
    plain = Estimate.of(played.margins[..., 0].mean(axis=1))
    assert result.margin.half_width == pytest.approx(plain.half_width, rel=0.01)


def test_a_multiple_fitted_on_one_speck_of_luck_stays_sane():
    raw, luck = np.zeros((2, 100))
    raw[:2], luck[:2] = [4, 4], [0.001, 4]
    assert without_luck(raw, luck)[:2] == pytest.approx([4, -1], abs=0.01)


def test_luck_that_only_adds_noise_is_left_in():
    raw, luck = np.random.default_rng(0).normal(size=(2, 50))
    assert (without_luck(raw, 10 * luck) == raw).all()
