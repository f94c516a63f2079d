"""A benchmark's folder, as this release and earlier ones left it."""

import csv
import json
import shutil

import pytest

from golf_training import bench, find_checkpoint
from golf_training.benchmark import fingerprints
from golf_training.benchmark.job import REVISION, JobResult
from golf_training.benchmark.planning.plan import plan_benchmark
from golf_training.benchmark.running import store
from golf_training.benchmark.running.store import BenchFolder
from tests.support import FIXTURES
from tests.support.cli import refusal
from tests.training.benchmark.small import SMALL

pytestmark = pytest.mark.usefixtures("toys")


@pytest.mark.parametrize("kind", ["rules", "task"])
def test_a_released_folder_reports_as_it_is_and_is_never_pooled_with_new_jobs(kind, tmp_path, no_pictures):
    def rows(name):
        return [*csv.reader((out / name).read_text().splitlines())]

    shutil.copytree(FIXTURES / "bench-released", tmp_path, dirs_exist_ok=True)
    config, out = tmp_path / f"{kind}.toml", tmp_path / kind
    results, summary = rows("results.csv"), rows("summary.csv")
    result = bench(config, out, backend="serial")
    own = [row[: len(results[0])] for row in rows("results.csv") if "(shipped)" not in row[0]]
    assert (result.ran, own, rows("summary.csv")[0][: len(summary[0])]) == (0, results, summary[0])
    now = [row[:4] for row in rows("summary.csv") if row[0] != "ppo-cells-gru (shipped)"]  # a later baseline
    assert sorted(now) == sorted(row[:4] for row in summary)
    if kind == "rules":
        assert find_checkpoint(result.agent("ppo", "mini", 1)).load_agent().rules == result.kind.rules

    (out / result.plan.jobs[0].file(".json")).unlink()
    with pytest.warns(UserWarning, match="1 of the jobs of mine:on_.* are outdated|was not kept"):
        again = bench(config, out, backend="serial")
    assert [run.revision for _, run in again.finished] == [REVISION, 0, REVISION, 0]
    assert again.runs(again.algorithms[1], again.plan.jobs[0].rules_name) == [
        run for _, run in result.finished[1::2]
    ]
    assert [file.stem for file in (out / "jobs/outdated/1").iterdir()] == [result.plan.jobs[2].key]


def test_a_job_with_other_hyperparameters_under_its_key_is_outdated():
    fitted, given = (
        plan_benchmark(SMALL | {"algorithms": {"algo": "ppo", "params": params}})
        for params in ({}, {"games": 256})
    )
    saved = {job.key: JobResult([], 0, {}, REVISION, {}, job.hyperparameters) for job in fitted.jobs}
    assert [len(each.jobs) for plan in (fitted, given) for each in store.find_outdated(plan, saved)] == [2]


def test_the_first_format(tmp_path, no_report):
    config, text = FIXTURES / "bench-v1.toml", (FIXTURES / "bench-job-v1.json").read_text()
    plan = plan_benchmark(config)
    stored = tmp_path / plan.jobs[0].file(".json")
    stored.parent.mkdir()
    stored.write_text(text)  # its algorithm's module has been edited since
    assert len([*store.find_outdated(plan, BenchFolder(tmp_path).finished(plan.jobs))]) == 1
    stored.write_text(text.replace("27bcfc0fb871665b", fingerprints.first_format_digest(plan.jobs[0].algo)))
    result, before = bench(config, tmp_path), json.loads((FIXTURES / "bench-results-v1.json").read_text())
    assert result.ran == 0 and before.items() <= (result.to_dict() | {"jobs": []}).items()
    for content, message in (
        (text[:200], "is damaged"),
        ('{"version": 1, "result": 3}', "is damaged"),
        (text.replace('"margin"', '"score"'), "is damaged"),
        (text.replace('"seed": 0', '"seed": 1'), "not this job's"),
        (text.replace('"version": 1', '"version": 4'), "newer version"),
    ):
        stored.write_text(content)
        assert message in refusal("bench", config, "--out", tmp_path)


def test_a_stored_job_follows_the_ends_of_its_scale(tmp_path):
    record = json.loads((FIXTURES / "bench-job-v2.json").read_text())
    (job,) = plan_benchmark({"tasks": "basic", "algorithms": "ppo", "seeds": 1, "points": 1}).jobs
    (random, reference), file = job.problem.scale, tmp_path / job.file(".json")
    file.parent.mkdir()
    record["result"]["scale"] = [random, (random + reference) / 2]
    file.write_text(json.dumps(record | {"settings": job.settings()}))
    assert BenchFolder(tmp_path).finished([job])[job.key].final("score") == pytest.approx(1.05 / 2)


def test_the_folder_is_guarded(tmp_path):
    config = FIXTURES / "bench-v1.toml"
    with BenchFolder(tmp_path / "busy").claimed():
        assert "Another benchmark is running" in refusal("bench", config, "--out", tmp_path / "busy")
    (tmp_path / "results.csv").write_text("mine")
    assert "would replace its results.csv" in refusal("bench", config, "--out", tmp_path)
    assert "Cannot write" in refusal("bench", config, "--out", tmp_path / "results.csv")
