"""`golf bench`: its config, its jobs and its report."""

import codecs
import csv
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from golf_env import InputError
from golf_env.evaluation.exploitability import exploit
from golf_env.parallel.backends import JobFailure
from golf_training import bench, find_checkpoint
from golf_training.benchmark import runner, worker
from golf_training.benchmark.plan import plan_benchmark
from golf_training.benchmark.store import BenchFolder
from tests.support import FIXTURES
from tests.support.cli import golf, refusal
from tests.support.processes import has_ended, needs_ray, wait_until

HERE = Path(__file__).parent
SWITCHING = "toy_algorithms:switching"
SMALL = {"rules": "mini", "seeds": 2, "steps": 100, "points": 4, "curve_games": 40, "final_games": 40}
SMALL |= {"luck": False, "exploit_points": 0}


@pytest.fixture(autouse=True)
def toys(monkeypatch, tmp_path):
    shutil.copy(HERE / "toy_algorithms.py", tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "toy_algorithms", raising=False)


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr(runner, "write_report", lambda result: None)


def write_config(path, algorithms, **changes):
    lines = [f"{key} = {json.dumps(value)}" for key, value in (SMALL | changes).items()]
    path.write_text("\n".join([*lines, algorithms]))
    return path


def started(log):
    """The seed and process of each job that has begun."""
    lines = log.read_text().splitlines() if log.exists() else []
    return [tuple(map(int, line.split())) for line in lines]


def test_the_grid_and_its_names():
    sweep = {"algo": "TD", "sweep": {"Learning-Rate": ["1e-3", 0.002], "games": [8, 16]}}
    rules = ["Mini", {"preset": "six-card", "players": 3}]
    plan = plan_benchmark(SMALL | {"algorithms": [sweep, SWITCHING], "rules": rules, "seeds": [4, 9]})
    assert len({job.key for job in plan.jobs}) == len(plan.jobs) == 5 * 2 * 2
    assert list(plan.rules) == ["mini", "six-card players=3"]
    assert plan.algorithms[1] == "td Learning-Rate=1e-3 games=16"
    assert [plan.jobs[1].options["params"][key] for key in ("learning_rate", "games")] == [0.001, 16]


@pytest.mark.parametrize(("name", "jobs"), [("quick", 18), ("learners", 48)])
def test_shipped_configs(name, jobs):
    assert len(plan_benchmark(name).jobs) == jobs


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sedes": 3}, "Did you mean 'seeds'"),
        ({"seeds": 1.5}, "seeds must be a whole number"),
        ({"seeds": [1, 1]}, "seed 1 is listed twice"),
        ({"seconds": 5}, "not as both"),
        ({"version": 3}, "newer version"),
        ({"rules": ["mini", "nine-crd"]}, "Did you mean 'nine-card'"),
        ({"algorithms": []}, "at least 1"),
        ({"algorithms": ["td", "TD"]}, "listed twice"),
        ({"algorithms": ["td", "pop"]}, "Did you mean 'ppo'"),
        ({"algorithms": {"algo": "td", "sweep": {"games": [8, -1]}}}, "td games=-1 on mini: games must"),
        ({"algorithms": {"algo": "td", "sweep": {"games": 8}}}, "sweep.games must be a valid list"),
        ({"algorithms": {"algo": "td", "sweep": {k: list(range(99)) for k in "abcdef"}}}, "limit is 10,000"),
        ({"algorithms": {"algo": "td", "opponents": "agent.onnx"}}, "Unknown opponent"),
        ({"algorithms": {"algo": "ppo", "params": {"encoding": "featurs"}}}, "Did you mean 'features'"),
        ({"algorithms": ["ppo", "td"], "rules": "skip-bo"}, "td on skip-bo: td .*does not apply"),
        ({"algorithms": {"algo": "td", "steps": 9}, "steps": None}, "steps is a setting of the whole"),
        ({"algorithms": {"algo": "td", "params": {"steps": 9}}}, "steps is a setting of the whole"),
        ({"rules": {"preset": "mini", "seeds": 9}}, "seeds is a setting of the whole"),
        ({"algorithms": 7}, "module:function or a function, not 7"),
        ({"algorithms": "no_such_module:train"}, "Cannot load"),
        ({"algorithms": "toy_algorithms:not_a_generator"}, "must yield"),
        ({"algorithms": "toy_algorithms:gated"}, "missing a required argument"),
        ({"algorithms": {"algo": SWITCHING, "params": {"swich_at": 1}}}, "Did you mean 'switch_at'"),
    ],
)
def test_mistakes_are_found_before_any_work(changes, message, tmp_path):
    with pytest.raises(InputError, match=message):
        bench(SMALL | {"algorithms": SWITCHING} | changes, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_only_new_jobs_run(tmp_path, no_report):
    log = tmp_path / "log"
    entry = {"algo": SWITCHING, "params": {"log": str(log)}}
    first = bench(SMALL | {"algorithms": entry}, tmp_path, backend="serial")
    curve = first.finished[0][1].curve
    assert [point.steps for point in curve] == [30, 50, 80, 100]
    assert curve[0].margin < -1
    assert [point.margin for point in curve[1:]] == [0, 0, 0]  # greedy against itself

    more = SMALL | {"algorithms": entry | {"name": "renamed"}, "seeds": 3}
    second = bench(more, tmp_path, backend="serial")
    assert [seed for seed, _ in started(log)] == [0, 1, 2]
    assert [result for _, result in second.finished[:2]] == [result for _, result in first.finished]
    assert bench(more | {"steps": 200}, tmp_path, backend="serial").ran == 3


def test_keys_of_the_first_release_stand():
    config = {"algorithms": ["td", "ppo", "dqn", "sb3-ppo"], "seeds": 1, "steps": 1000}
    keys = ["342c74fdf8e4f5f9", "f7b74a260cb53db8", "9f3db9c657b2c9f7", "f7e0b3be258c38db"]
    assert [job.key for job in plan_benchmark(config).jobs] == keys
    assert (
        plan_benchmark(config | {"algorithms": "ppo", "rules": "skip-bo"}).jobs[0].key == "23af5a6f7e49de52"
    )


def test_seeds_are_too_far_apart_to_share_deals():
    jobs = plan_benchmark(SMALL | {"algorithms": SWITCHING, "seeds": 1000}).jobs
    seeds = np.sort([job.spaced_seed for job in jobs])
    assert np.diff([1000, *seeds, 2**31]).min() > 500_000


def test_a_time_budget_counts_only_training(monkeypatch):
    class Clock:
        now, process_time = 0.0, staticmethod(lambda: 0.0)

        def perf_counter(self):
            return self.now

    def train(rules, seed, budget):
        clock.now += 100  # setting up
        for steps in range(1000):
            shares.append(budget.progress)
            yield steps, "greedy"
            clock.now += 1

    def slow_evaluate(*arguments, evaluate=worker.evaluate, **options):
        clock.now += 100
        return evaluate(*arguments, **options)

    clock, shares = Clock(), []
    job = plan_benchmark(SMALL | {"algorithms": SWITCHING, "steps": None, "seconds": 8}).jobs[0]
    monkeypatch.setattr(worker, "time", clock)
    monkeypatch.setattr(worker, "evaluate", slow_evaluate)
    monkeypatch.setattr(worker, "load_function", lambda name: train)
    assert [point.seconds for point in worker.run_job(job)[0].curve] == [2, 4, 6, 8]
    assert shares[-2:] == [0.75, 0.875]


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
    config = write_config(tmp_path / "é b.toml", algorithms, seeds=3, title="<b>mine</b>")
    config.write_bytes(codecs.BOM_UTF16_LE + config.read_text().replace("\n", "\r\n").encode("utf-16-le"))
    done = golf("bench", config, "--out", tmp_path / "out", "--backend", "serial", "--json")
    report, best = json.loads(done.out), f"{name} switch_at=0.5"
    assert (done.status, report["ran"], report["ranking"][0]) == (1, 6, best)
    assert report["improvement"][0]["value"] == 1
    for failed, words in zip(report["failed"], ("ValueError", "must yield", "steps so far"), strict=True):
        assert words in failed["message"]
    assert json.loads((tmp_path / "out/results.json").read_text())["summary"] == report["summary"]

    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;script&gt;alert(1)" in page
    assert "&lt;b&gt;mine" in page
    assert not re.search(r"<script|<b>mine|<b>\$|href=|url\(|src=\"(?!data:)", page)
    for file, count in (("results.csv", 6), ("curves.csv", 24), ("summary.csv", 8)):
        rows = list(csv.DictReader((tmp_path / "out" / file).read_text().splitlines()))
        assert (len(rows), rows[0]["algorithm"]) == (count, f"'{best}")
    assert float(rows[-2]["iqm"]) < 0  # a negative number stays a number


def test_the_command_keeps_prints_aside(tmp_path, no_report):
    (tmp_path / "chatty_algorithm.py").write_text(
        "print('importing')\ndef run(rules, seed, budget):\n    yield 100, 'greedy'\n"
    )
    config = write_config(tmp_path / "bench.toml", 'algorithms = "chatty_algorithm:run"')
    arguments = ("bench", config, "--out", tmp_path / "out", "--backend", "serial")
    assert json.loads(golf(*arguments, "--json").out)["ran"] == 2
    assert "+0.00 (+0.00 to +0.00)" in golf(*arguments).out
    assert json.loads(golf(*arguments, "--rerun", "chatty_algorithm:run", "--json").out)["ran"] == 2


def test_a_report_of_nothing_but_failures(tmp_path):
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


def test_stored_formats(tmp_path, no_report):
    config = FIXTURES / "bench-v1.toml"
    (job,) = plan_benchmark(config).jobs
    stored = tmp_path / "jobs" / f"{job.key}.json"
    stored.parent.mkdir()
    text = (FIXTURES / "bench-job-v1.json").read_text()
    stored.write_text(text)
    with pytest.warns(UserWarning, match="has changed"):
        result = bench(config, tmp_path)
    assert result.ran == 0
    before, now = (
        json.loads((FIXTURES / "bench-results-v1.json").read_text()),
        result.to_dict() | {"jobs": []},
    )
    assert {key: now[key] for key in before} == before
    for content, message in (
        (text[:200], "is damaged"),
        ('{"version": 1, "result": 3}', "is damaged"),
        (text.replace('"seed": 0', '"seed": 1'), "not this job's"),
        (text.replace('"version": 1', '"version": 3'), "newer version"),
    ):
        stored.write_text(content)
        assert message in refusal("bench", config, "--out", tmp_path)


def test_the_folder_is_guarded(tmp_path):
    config = FIXTURES / "bench-v1.toml"
    with BenchFolder(tmp_path / "busy").claimed():
        assert "Another benchmark is running" in refusal("bench", config, "--out", tmp_path / "busy")
    (tmp_path / "results.csv").write_text("mine")
    assert "would replace its results.csv" in refusal("bench", config, "--out", tmp_path)
    assert "Cannot write" in refusal("bench", config, "--out", tmp_path / "results.csv")


def test_killing_a_worker_and_then_the_benchmark_loses_no_finished_job(tmp_path, no_report):
    log, gate, out = tmp_path / "log", tmp_path / "gate", tmp_path / "out"
    entry = f"algo = 'toy_algorithms:gated'\nparams = {{ log = '{log}', gate = '{gate}' }}"
    config = write_config(tmp_path / "bench.toml", f"[[algorithms]]\n{entry}", seeds=[0, 1, 2])
    command = [sys.executable, "-m", "golf_env", "bench", config, "--out", out, "--workers", "1"]

    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as first:
        os.kill(wait_until(lambda: started(log)[1:])[0][1], signal.SIGKILL)
        assert "seed 1 failed: Its worker died" in first.communicate()[1]
    assert first.returncode == 1

    write_config(config, f"[[algorithms]]\n{entry}", seeds=[0, 2, 3, 1])
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as second:
        orphan = wait_until(lambda: started(log)[4:])[0][1]
        second.kill()
    wait_until(lambda: has_ended(orphan))

    gate.touch()
    result = bench(config, out, backend="serial")
    assert (result.ran, len(result.finished), result.failed) == (1, 4, [])
    assert [seed for seed, _ in started(log)] == [0, 1, 2, 3, 1, 1]


@needs_ray
def test_with_a_step_budget_the_pool_and_ray_agree(tmp_path, no_report):
    td = {"algo": "td", "params": {"games": 32, "rollout": 8, "minibatch": 128, "hidden": [16]}}
    config = SMALL | {"algorithms": [td, SWITCHING], "steps": 2000, "points": 2}
    found = []
    for backend in ("pool", "ray"):
        result = bench(config, tmp_path / backend, backend=backend, workers=1)
        assert (result.ran, result.failed) == (4, [])
        curves = [[(p.steps, p.margin, p.win_rate) for p in run.curve] for _, run in result.finished]
        checkpoint = find_checkpoint(result.folder / "jobs" / f"{result.plan.jobs[0].key}.safetensors")
        weights = [tensor.tolist() for tensor in checkpoint.read("weights").values()]
        found.append((curves, result.summary(), weights))
    assert found[0] == found[1]
    assert curves[0] != curves[2]  # the seeds do differ


def test_exploitability_where_it_is_exact(tmp_path):
    tiny = {"name": "tiny", "preset": "mini", "max_turns": 1}
    config = SMALL | {
        "algorithms": [SWITCHING, "toy_algorithms:fickle"],
        "rules": [tiny, "four-card", {"preset": "mini", "exploit_points": 0}],
    }
    result = bench(
        config | {"seeds": 1, "points": 3, "exploit_points": 2, "steps": 30}, tmp_path, backend="serial"
    )
    rules = result.plan.rules["tiny"]
    expected = exploit("greedy", rules, method="exact").exploitability
    found = [point.exploitability for point in result.runs(SWITCHING, "tiny")[0].curve]
    assert found == [None, pytest.approx(expected), pytest.approx(expected)]
    assert result.solved_rules == ["tiny"]
    assert result.final("toy_algorithms:fickle", "tiny", "exploitability") is None
    page = result.report.read_text()
    assert f"{expected:.3f}" in page
    assert "plays at random" in page
