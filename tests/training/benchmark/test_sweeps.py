"""Reading a sweep: its columns, its plot and its paired intervals."""

import csv

import numpy as np
import pytest
from scipy import stats

from golf_training.benchmark.job import JobResult, Point
from golf_training.benchmark.planning.plan import plan_benchmark
from golf_training.benchmark.reporting import charts
from golf_training.benchmark.reporting.report import write_report
from golf_training.benchmark.reporting.results import BenchResult
from golf_training.benchmark.reporting.tables import csv_files
from tests.training.benchmark.small import SMALL, SWITCHING

pytestmark = pytest.mark.usefixtures("toys")

SWEEP = SMALL | {"algorithms": {"algo": SWITCHING, "name": "a", "sweep": {"switch_at": [1, 0.01]}}}
FIRST, SECOND = "a switch_at=1", "a switch_at=0.01"


def made_up(plan, figure, folder=None):
    figures = [(job, it) for job in plan.jobs if (it := figure(job)) is not None]
    runs = [(job, JobResult([Point(10, 1, it, 0.5, it, it)], 1, {})) for job, it in figures]
    return BenchResult(plan, folder, runs)


def rows(result, name):
    return list(csv.DictReader(csv_files(result)[name].splitlines()))


def test_hyperparameters_are_columns_and_text_stays_text():
    def own(rules, seed, budget, **params):
        yield 1, "greedy"

    ppo = {"algo": "ppo", "params": {"hidden": [8, 4]}, "sweep": {"memory": [0, 8]}}
    odd = {"algo": own, "params": {"steps": -3, "=a": "@b"}}
    result = made_up(plan_benchmark(SMALL | {"algorithms": [ppo, odd], "seeds": 1}), lambda job: 1)
    for name in ("results.csv", "curves.csv", "summary.csv"):
        found = {row["algorithm"]: row for row in rows(result, name)}
        assert [found[f"ppo memory={size}"]["memory"] for size in (0, 8)] == ["0", "8"]
        assert (found["ppo memory=0"]["hidden"], found["own"]["hidden"]) == ("[8, 4]", "")
        assert [found["own"][key] for key in ("params.steps", "'=a", "vs")] == ["-3", "'@b", "greedy"]


def test_shipped_seeds_and_curves_are_in_the_data():
    result = made_up(plan_benchmark({"tasks": "basic", "algorithms": "dqn", "seeds": 2}), lambda job: 1)
    runs = result.kind.shipped.baselines["ppo"].tasks[result.kind.task.id]
    finals, curves = (
        [
            row
            for row in rows(result, name)
            if row["algorithm"] == "ppo (shipped)" and row["shipped"] == "True"
        ]
        for name in ("results.csv", "curves.csv")
    )
    assert [(int(row["seed"]), float(row["score"])) for row in finals] == list(enumerate(runs.scores))
    assert [(int(row["steps"]), float(row["score"])) for row in curves] == [p for c in runs.curves for p in c]
    assert [row["shipped"] for row in rows(result, "results.csv") if row["job"]] == ["False"] * 2
    listed = [job for job in result.to_dict()["shipped_jobs"] if job["algorithm"] == "ppo (shipped)"]
    assert [job["curve"][-1]["score"] for job in listed] == runs.scores


def test_differences_pair_the_seeds_that_both_finished():
    figures = {FIRST: [None, 11.0, 21.2, 30.9, 40], SECOND: [0, 10, 20, 30, None]}
    result = made_up(plan_benchmark(SWEEP | {"seeds": 5}), lambda job: figures[job.algorithm][job.seed])
    expected = stats.ttest_rel(figures[FIRST][1:4], figures[SECOND][1:4]).confidence_interval()
    assert result.difference(FIRST, SECOND)[1:] == pytest.approx(expected, rel=1e-3)
    assert {row["seeds"] for row in rows(result, "pairs.csv")} == {"3"}


def test_paired_intervals_cover_though_a_seeds_runs_go_together():
    plan, random = (
        plan_benchmark(SWEEP | {"seeds": 3, "rules": ["mini", "four-card"]}),
        np.random.default_rng(0),
    )

    def covers():
        luck = {FIRST: random.normal(1, 2, 3), SECOND: random.normal(0, 1, 3)}
        result = made_up(plan, lambda job: luck[job.algorithm][job.seed] + random.normal(0, 0.3))
        _, low, high = result.difference(FIRST, SECOND)
        return low <= 1 <= high

    assert 0.93 < np.mean([covers() for _ in range(1000)]) < 0.97


def test_exploitabilities_are_compared_by_their_ratio():
    plan = plan_benchmark({"tasks": "bluff", "algorithms": ["ppo", "dqn"], "seeds": 2})
    result = made_up(plan, lambda job: (1 + job.seed) * (1 if job.algo == "ppo" else 4))
    assert result.difference("ppo", "dqn") == pytest.approx([0.25] * 3)


def test_the_plot_has_each_score_at_its_value(monkeypatch):
    monkeypatch.setattr(charts, "_saved", lambda figure, form: figure)
    result = made_up(plan_benchmark(SWEEP), lambda job: 3 * job.options["params"]["switch_at"])
    (panel,) = charts.draw_sweeps(result, "png").axes
    assert panel.lines[0].get_xydata().ravel().tolist() == pytest.approx([0.01, 0.03, 1, 3])
    assert (panel.get_xscale(), panel.get_xlabel()) == ("log", "switch_at")


def test_only_its_own_outdated_pictures_are_removed(tmp_path, no_pictures):
    (tmp_path / "sweep.pdf").write_text(f"/Creator ({charts.CREATOR})")
    (tmp_path / "sweep.png").write_text("mine")
    write_report(made_up(plan_benchmark(SMALL | {"algorithms": SWITCHING}), lambda job: 1, tmp_path))
    assert [file.name for file in tmp_path.glob("sweep.*")] == ["sweep.png"]
