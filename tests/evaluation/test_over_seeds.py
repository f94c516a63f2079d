"""The statistics over seeds, against values worked by hand, SciPy and simulation."""

import numpy as np
import pytest
from scipy import stats

from golf_env.evaluation.over_seeds import iqm, mean, probability_of_improvement


@pytest.mark.parametrize(
    ("scores", "expected"),
    [([7], 7), ([1, 2, 9], 4), ([100, 2, 4, -50], 3), ([9, 1, 8, 2, 1000, 3, 4, -1000, 5], 4.4)],
)
def test_interquartile_mean(scores, expected):
    assert iqm([scores]).value == pytest.approx(expected)


def test_intervals_on_one_set_of_rules_are_the_textbook_ones():
    scores = np.random.default_rng(0).normal(size=12)
    assert mean(scores)[1:] == pytest.approx(stats.ttest_1samp(scores, 0).confidence_interval(), abs=2e-3)
    assert iqm([scores])[1:] == pytest.approx(stats.mstats.trimmed_mean_ci(scores, (0.25, 0.25)), abs=2e-3)


def test_differences_between_rules_are_not_taken_for_noise():
    assert iqm([[0, 0], [10, 10]]) == (5, 5, 5)
    assert iqm([[0, 0, 10, 10]]).low < 0


def test_one_run_gives_no_interval():
    assert iqm([[1], [2, 3]]) == mean([2]) == (2, None, None)
    assert probability_of_improvement([[1]], [[0, 2]]) == (0.5, None, None)


def test_probability_of_improvement():
    # On the first rules 1 beats 0, 3 beats 0 and ties with 3: 2.5 pairs of 4. On the second, none of 6.
    first, second = [[1, 3], [0, 0, 0]], [[0, 3], [5, 6]]
    value, low, high = probability_of_improvement(first, second)
    assert low < value == 0.3125 < high
    assert probability_of_improvement(second, first) == pytest.approx((1 - value, 1 - high, 1 - low))
    assert probability_of_improvement([[6, 7, 8, 9, 10]], [[1, 2, 3, 4, 5]]).low > 0.5


@pytest.mark.parametrize(("rules", "seeds"), [(1, 2), (1, 3), (1, 5), (2, 3), (4, 3), (8, 5), (2, 15)])
def test_intervals_hold_the_truth_about_as_often_as_they_say(rules, seeds):
    random, levels = np.random.default_rng(0), np.arange(rules)[:, None] - (rules - 1) / 2
    first, second = random.normal(levels, size=(2, 400, rules, seeds))
    assert 0.91 <= np.mean([low <= 0 <= high for _, low, high in map(iqm, first)]) <= 0.99
    chances, truth = map(probability_of_improvement, first + 1, second), stats.norm.cdf(0.5**0.5)
    assert np.mean([low <= truth <= high for _, low, high in chances]) >= 0.92
