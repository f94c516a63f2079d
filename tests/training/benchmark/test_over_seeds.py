"""The statistics over seeds, against values worked by hand."""

import numpy as np
import pytest

from golf_training.benchmark.over_seeds import interquartile_mean, iqm, probability_of_improvement


@pytest.mark.parametrize(
    ("scores", "expected"),
    [([7], 7), ([1, 2, 9], 4), ([100, 2, 4, -50], 3), ([9, 1, 8, 2, 1000, 3, 4, -1000, 5], 4.4)],
)
def test_interquartile_mean(scores, expected):
    assert interquartile_mean(scores) == pytest.approx(expected)


def test_interval_of_two_runs():
    # The resamples' means are 1, 2 and 3, with chances of 1/4, 1/2 and 1/4.
    assert iqm([[1, 3]]) == (2, 1, 3)


def test_the_bootstrap_never_mixes_rules():
    assert iqm([[0, 0], [10, 10]]) == (5, 5, 5)
    assert iqm([[0, 0, 10, 10]]) == (5, 0, 10)


def test_one_run_gives_no_interval():
    assert iqm([[1], [2, 3]]) == (2, None, None)
    assert probability_of_improvement([[1]], [[0, 2]]) == (0.5, None, None)


def test_probability_of_improvement():
    # On the first rules 1 beats 0, 3 beats 0 and ties with 3: 2.5 pairs of 4. On the second, none of 6.
    first, second = [[1, 3], [0, 0, 0]], [[0, 3], [5, 6]]
    assert probability_of_improvement(first, second) == (0.3125, 0, 0.5)
    assert probability_of_improvement(second, first) == (0.6875, 0.5, 1)


def test_intervals_hold_the_truth_about_as_often_as_they_say():
    random = np.random.default_rng(0)
    found = [iqm(random.normal([[-0.5], [0.5]], size=(2, 15))) for _ in range(200)]
    assert 0.88 <= np.mean([each.low <= 0 <= each.high for each in found]) <= 0.99
