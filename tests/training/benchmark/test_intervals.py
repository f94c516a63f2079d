"""A benchmark's rows, overall figures and bands, from runs made up for the purpose."""

from golf_training.benchmark.job import JobResult, Point, TaskPoint, TaskResult
from golf_training.benchmark.plan import plan_benchmark
from golf_training.benchmark.results import BenchResult
from golf_training.benchmark.suite_result import SuiteResult

RUN = {"cpu_seconds": 1, "machine": {}}


def test_rows_and_bands_stay_in_range(tmp_path):
    plan = plan_benchmark({"algorithms": ["td"], "rules": "mini", "seeds": 2, "steps": 10, "points": 2})
    curves = [[Point(5, 1, 0, 0, each), Point(10, 2, each, each, each)] for each in (0.1, 0.8)]
    runs = [JobResult(curve=curve, margin_ci=(0, 0), luck_corrected_by=None, **RUN) for curve in curves]
    result = BenchResult(plan, tmp_path, list(zip(plan.jobs, runs, strict=True)), [], 0)
    assert result.final("td") == result.final("td", "mini") and result.final("td").low < 0
    assert [point.score[1:] for point in result.curve("td", "mini", "win_rate")] == [(0, 3 / 400), (0, 1)]
    assert result.final("td", "mini", "win_rate") == result.curve("td", "mini", "win_rate")[-1].score
    assert [point.score.low for point in result.curve("td", "mini", "exploitability")] == [0, 0]
    assert result.final("td", "mini", "exploitability").low == 0


def test_with_one_task_overall_is_its_column(tmp_path):
    plan = plan_benchmark({"algorithms": ["ppo"], "tasks": ["basic"]})
    runs = [
        TaskResult(curve=[TaskPoint(10, 1, score)], score_ci=(0, 0), seen=None, scale=(0, 1), **RUN)
        for score in (10, 60, 61, 62, 67)
    ]
    result = SuiteResult(plan, tmp_path, list(zip(plan.jobs, runs, strict=True)), [], 0)
    assert result.final("ppo") == result.final("ppo", "basic") and result.final("ppo").value == 52
    listed = result.own.scores(result.tasks)
    assert listed["overall"]["ppo"].items() <= listed["tasks"]["basic"]["ppo"].items()
