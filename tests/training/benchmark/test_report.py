"""A benchmark's figures and files."""

import codecs
import csv
import json
import re
import shutil

import pytest
from matplotlib.figure import Figure

from golf_env import JobFailure
from golf_env.evaluation.exploitability import exploit
from golf_training import bench
from golf_training.benchmark.job import JobResult, Point
from golf_training.benchmark.planning.plan import plan_benchmark
from golf_training.benchmark.reporting.results import BenchResult
from golf_training.runs.levels import label_log_axis
from tests.support import FIXTURES
from tests.support.cli import golf
from tests.training.benchmark.small import SMALL, SWITCHING, write_config

pytestmark = pytest.mark.usefixtures("toys")


def test_rows_and_bands_stay_in_range(tmp_path):
    plan = plan_benchmark({"algorithms": ["td"], "rules": "mini", "seeds": 2, "steps": 10, "points": 2})
    curves = [[Point(5, 1, 0, 0, each), Point(10, 2, each, each, each)] for each in (0.1, 0.8)]
    runs = [JobResult(curve, 1, {}) for curve in curves]
    result = BenchResult(plan, tmp_path, list(zip(plan.jobs, runs, strict=True)))
    assert result.final("td") == result.final("td", "mini") and result.final("td").low < 0
    assert [point.score[1:] for point in result.curve("td", "mini", "win_rate")] == [(0, 3 / 400), (0, 1)]
    assert result.final("td", "mini", "win_rate") == result.curve("td", "mini", "win_rate")[-1].score
    assert [point.score.low for point in result.curve("td", "mini", "exploitability")] == [0, 0]
    assert result.final("td", "mini", "exploitability").low == 0


def test_with_one_task_overall_is_its_column(tmp_path):
    plan = plan_benchmark({"algorithms": ["ppo"], "tasks": ["basic"]})
    runs = [JobResult([Point(10, 1, score=score)], 1, {}) for score in (10, 60, 61, 62, 67)]
    result = BenchResult(plan, tmp_path, list(zip(plan.jobs, runs, strict=True)))
    assert result.final("ppo") == result.final("ppo", "basic") and result.final("ppo").value == 52
    listed = result.to_dict()
    assert listed["overall"]["ppo"].items() <= listed["tasks"]["basic"]["ppo"].items()


def test_the_report_with_failures_and_hostile_names(tmp_path):
    name = "=1+1 <b>$\\x$</b>"
    algorithms = f"""
    [[algorithms]]
    algo = "toy_algorithms:faulty"
    [[algorithms]]
    algo = "{SWITCHING}"
    name = '{name}'
    sweep = {{ switch_at = [0.5, 2] }}
    """
    config = write_config(tmp_path / "é b.toml", algorithms, seeds=3, title="<b>mine</b>\x1b")
    config.write_bytes(codecs.BOM_UTF16_LE + config.read_text().replace("\n", "\r\n").encode("utf-16-le"))
    done = golf("bench", config, "--out", tmp_path / "out", "--backend", "serial", "--json")
    report, best = json.loads(done.out), f"{name} switch_at=0.5"
    assert (done.status, report["ran"], report["ranking"][0]) == (1, 6, best)
    assert "\\x1b[2J caf\\udce9" in done.err and "\x1b" not in done.err
    assert report["improvement"][0]["value"] == 1
    for failed, words in zip(report["failed"], ("ValueError", "must yield", "steps so far"), strict=True):
        assert words in failed["message"]
    assert json.loads((tmp_path / "out/results.json").read_text())["summary"] == report["summary"]

    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;script&gt;alert(1)" in page
    assert "&lt;b&gt;mine" in page
    assert not re.search(r"\x1b|<script|<b>mine|<b>\$|href=|url\(|src=\"(?!data:)", page)
    for file, count in (("results.csv", 6), ("curves.csv", 24), ("summary.csv", 8)):
        rows = list(csv.DictReader((tmp_path / "out" / file).read_text().splitlines()))
        assert (len(rows), rows[0]["algorithm"]) == (count, f"'{best}")
    assert float(rows[-2]["iqm"]) < 0  # a negative number stays a number
    assert all((tmp_path / f"out/{name}.pdf").read_bytes()[:4] == b"%PDF" for name in ("curves", "sweep"))


def test_a_report_of_nothing_but_failures(tmp_path, no_pictures):
    (tmp_path / "jobs").mkdir()
    for earlier in (False, True):
        with pytest.warns(UserWarning, match="2 of 2 jobs failed, such as .* ValueError"):
            result = bench(SMALL | {"algorithms": "toy_algorithms:faulty"}, tmp_path, backend="serial")
        assert [type(failure) for _, failure in result.failed] == [JobFailure] * 2
        assert "0 of 2 jobs finished" in result.report.read_text()
        if not earlier:
            shutil.copy(FIXTURES / "bench-job-v1.json", tmp_path / "jobs")
            for name in ("report.html", "results.json"):
                (tmp_path / name).write_text("good")
    assert (tmp_path / "report.html").read_text() == (tmp_path / "results.json").read_text() == "good"


def test_exploitability_where_it_is_exact(tmp_path, no_pictures):
    tiny = {"name": "tiny", "preset": "mini", "max_turns": 1}
    config = SMALL | {
        "algorithms": [SWITCHING, "toy_algorithms:fickle"],
        "rules": [tiny, "four-card", {"preset": "mini", "exploit_points": 0}],
    }
    result = bench(
        config | {"seeds": 1, "points": 3, "exploit_points": 2, "steps": 30}, tmp_path, backend="serial"
    )
    rules = result.plan.problems["tiny"].rules
    expected = exploit("greedy", rules, method="exact").exploitability
    found = [point.exploitability for point in result.runs(SWITCHING, "tiny")[0].curve]
    assert found == [None, pytest.approx(expected), pytest.approx(expected)]
    assert result.solved_rules == ["tiny"]
    assert result.final("toy_algorithms:fickle", "tiny", "exploitability") is None
    page = result.report.read_text()
    assert f"{expected:.3f}" in page
    assert "plays at random" in page


@pytest.mark.parametrize(("ends", "labels"), [((0.58, 1.3), "0.6 0.7 0.8 0.9 1"), ((0.08, 1.3), "0.1 0.3 1")])
def test_a_log_axis_can_be_read_however_short(ends, labels):
    axis = Figure().add_subplot(xscale="log", xlim=ends).xaxis
    label_log_axis(axis)
    shown = [label.get_text() for label in axis.get_ticklabels(which="both")]
    assert sorted(text for text in shown if text and ends[0] < float(text) < ends[1]) == labels.split()
