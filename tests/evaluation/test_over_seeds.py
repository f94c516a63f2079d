"""The statistics over seeds, against values worked by hand, SciPy and simulation."""

import numpy as np
import pytest
from scipy import stats

from golf_env import suite
from golf_env.evaluation.over_seeds import across_tasks, iqm, mean, probability_of_improvement, win_rate
from golf_env.suite.results import SuiteResults


@pytest.mark.parametrize(
    ("scores", "expected"),
    [([7], 7), ([1, 2, 9], 3), ([100, 2, 4, -50], 3), ([9, 1, 8, 2, 1000, 3, 4, -1000, 5], 39 / 9)],
)
def test_interquartile_mean(scores, expected):
    assert iqm([scores]).value == pytest.approx(expected)


def test_intervals_on_one_set_of_rules_are_the_textbook_ones():
    scores = np.random.default_rng(0).normal(size=12)
    assert mean(scores)[1:] == pytest.approx(stats.ttest_1samp(scores, 0).confidence_interval(), abs=2e-3)
    assert across_tasks(np.matmul, [scores]) == pytest.approx(mean(scores))
    assert SuiteResults({}, {}).overall([scores], [suite.task("basic")]) == mean(scores)


def test_trimming_does_not_erase_the_spread():
    value, low, high = iqm([[-10.56, -10.90], [-30.05, -29.10]])
    assert low < -21 and value == pytest.approx(-20) and high > -19
    assert iqm([[3.09, 3.20, 3.21, 3.21, 3.52]]) == pytest.approx((3.207, 3.007, 3.446), abs=1e-3)


def test_a_task_weighs_the_same_with_a_seed_missing():
    assert iqm([[0, 0], [10, 10, 10, 10, 10]]).value == pytest.approx(5)


def test_the_order_of_tasks_and_seeds_does_not_matter():
    scores = np.random.default_rng(0).normal(size=(4, 3))
    assert iqm(scores) == iqm(scores) == pytest.approx(iqm(scores[::-1, ::-1]))


def test_win_rates_stay_in_range_and_are_never_certain():
    assert win_rate([[0.02, 0.9]], games=100) == pytest.approx((0.46, 0, 1))
    assert win_rate([[0, 0, 0]], games=100) == (0, 0, 0.01)
    assert win_rate([[1, 1], [1, 1]], games=75) == pytest.approx((1, 0.99, 1))


def test_differences_between_rules_are_not_taken_for_noise():
    assert iqm([[0, 0], [10, 10]]) == pytest.approx((5, 5, 5))
    assert iqm([[0, 0, 10, 10]]).low < 0


def test_one_run_gives_no_interval():
    assert iqm([[1], [3, 3]]) == mean([2]) == (2, None, None)
    assert probability_of_improvement([[1]], [[0, 2]]) == (0.5, None, None)


def test_probability_of_improvement():
    # On the first rules 1 beats 0, 3 beats 0 and ties with 3: 2.5 pairs of 4. On the second, none of 6.
    first, second = [[1, 3], [0, 0, 0]], [[0, 3], [5, 6]]
    value, low, high = probability_of_improvement(first, second)
    assert low < value == 0.3125 < high
    assert probability_of_improvement(second, first) == pytest.approx((1 - value, 1 - high, 1 - low))
    assert probability_of_improvement([[6, 7, 8, 9, 10]], [[1, 2, 3, 4, 5]]).low > 0.5


SIZES = [(1, 2), (1, 5), (2, 2), (3, 3), (8, 2), (8, 5)]


def coverage(statistic, draw, tasks, seeds):
    """The truth is from very many seeds. Few tasks have little coverage to spare, so they get more trials."""
    truth = stats.trim_mean(draw((tasks, 40_000)), 0.25, axis=None)
    found = (statistic(draw((tasks, seeds))) for _ in range(1200 // tasks))
    return np.mean([low <= truth <= high for _, low, high in found])


@pytest.mark.parametrize("apart", [0.3, 20])
@pytest.mark.parametrize(("tasks", "seeds"), SIZES)
def test_intervals_hold_the_truth(tasks, seeds, apart):
    random, task = np.random.default_rng(0), np.arange(tasks)[:, None]
    on_the_suite = lambda scores: SuiteResults({}, {}).overall(scores, [suite.task("basic")])  # noqa: E731
    statistic = on_the_suite if apart > 1 else iqm  # which differ with one task
    assert (
        coverage(statistic, lambda size: random.normal(apart * task, 1 + task % 3, size), tasks, seeds)
        >= 0.93
    )


@pytest.mark.parametrize(("tasks", "seeds"), [(1, 2), (1, 5), (3, 3)])
def test_intervals_hold_lopsided_truths_near_a_limit(tasks, seeds):
    random = np.random.default_rng(0)

    def rare_wins(size):
        return random.binomial(200, random.beta(2, 300, size)) / 200

    assert coverage(lambda runs: win_rate(runs, 200), rare_wins, tasks, seeds) >= 0.93
    assert coverage(iqm, lambda size: random.lognormal(0, 0.7, size), tasks, seeds) >= 0.93


def test_intervals_are_no_wider_than_they_need_be():
    runs = np.random.default_rng(0).normal(size=(50, 8, 5))
    least = 2 * 1.96 / 40**0.5  # of a mean whose spread is known
    assert np.mean([high - low for _, low, high in map(iqm, runs)]) < 1.5 * least


@pytest.mark.parametrize(("lead", "spread"), [(1, 1), (8, 10)])
@pytest.mark.parametrize(("tasks", "seeds"), SIZES)
def test_comparisons_hold_the_truth(tasks, seeds, lead, spread):
    first, second = np.random.default_rng(0).normal(size=(2, 300, tasks, seeds))
    chances = map(probability_of_improvement, lead + spread * first, second)
    truth = stats.norm.cdf(lead / np.hypot(1, spread))
    assert np.mean([low <= truth <= high for _, low, high in chances]) >= 0.93
