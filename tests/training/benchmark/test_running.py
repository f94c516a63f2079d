"""Running a benchmark's jobs, and stopping them."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest
import torch
from numba.core.event import trigger_event

from golf_env import InputError
from golf_env.parallel.watchdog import watchdog
from golf_training import bench, find_checkpoint, train
from golf_training.benchmark.planning.plan import plan_benchmark
from golf_training.benchmark.running import trained, worker
from golf_training.problems.on_rules import OnRules
from tests.support import ROOT
from tests.support.cli import golf
from tests.support.processes import has_ended, needs_ray, wait_until
from tests.training.benchmark.small import SMALL, SWITCHING, write_config

pytestmark = pytest.mark.usefixtures("toys")


TINY = {"hidden": [8], "learning_rate": 0.01}


def started(log):
    """The seed and process of each job that has begun."""
    lines = log.read_text().splitlines() if log.exists() else []
    return [tuple(map(int, line.split())) for line in lines]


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


def test_a_stopped_rerun_carries_on(tmp_path, no_report):
    def stop(event):
        if event.done == 1:
            raise KeyboardInterrupt

    config, options = SMALL | {"algorithms": SWITCHING, "seeds": 3, "points": 1}, {"backend": "serial"}
    bench(config, tmp_path, **options)
    with pytest.raises(KeyboardInterrupt):
        bench(config, tmp_path, **options, rerun=SWITCHING, report=stop)
    assert [bench(config, tmp_path, **options, rerun=SWITCHING).ran for _ in range(2)] == [2, 3]
    assert [len([*folder.iterdir()]) for folder in (tmp_path / "jobs/outdated").iterdir()] == [3, 3]
    with pytest.raises(InputError, match="Did you mean 'toy_algorithms:switching'"):
        bench(config, tmp_path, rerun=["toy_algorithms:swiching"])


@pytest.mark.parametrize(
    ("algo", "task", "params"),
    [
        ("ppo", None, TINY | {"memory": 4, "sample": True}),
        ("td", None, TINY),
        ("ppo-cells", "house", TINY | {"games": 16}),
        ("own_learner:Reinforce", "recall", {"hidden": 8, "games": 8}),
    ],
)
@pytest.mark.filterwarnings("error:.*trained on other rules")
def test_a_job_ends_with_the_weights_of_the_same_run(algo, task, params, tmp_path, monkeypatch, no_report):
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.setattr("golf_training.runs.run.Run.publish", lambda run: None)  # tracing takes seconds
    monkeypatch.setattr("golf_training.runs.trainee.Trainee.exported", lambda trainee: b"graph")
    ended = []
    monkeypatch.setattr(
        trained._Learning, "kept", lambda job, *_: ended.append(job.trainee) or trained.Kept()
    )
    config = {"tasks": task} if task else {"rules": "mini", "luck": False, "exploit_points": 0}
    config |= {
        "seeds": [3],
        "steps": 700,
        "points": 2,
        "curve_games": 4,
        "final_games": 4,
        "keep_agents": False,
    }
    result = bench(
        config | {"algorithms": {"algo": algo, "params": params}}, tmp_path / "bench", backend="serial"
    )
    problem = {"task": task} if task else {"rules": "mini"}
    unmeasured = {"evaluations": 0, "final_games": 0}
    run = train(out=tmp_path / "run", algo=algo, params=params, steps=700, seed=3, **problem, **unmeasured)
    assert result.finished[0][1].curve[-1].steps == run.steps
    assert not (task and "observation" in "".join(result.departures))
    weights = find_checkpoint(run).read("weights")
    torch.testing.assert_close(dict(ended[0].learner.network.state_dict()), weights, rtol=0, atol=0)


def test_a_sweep_of_games_has_equal_budgets(tmp_path, no_report):
    entry = {"algo": "ppo", "params": TINY, "sweep": {"games": [8, 50]}}
    result = bench(
        SMALL | {"algorithms": entry, "seeds": 1, "points": 1, "steps": 2000}, tmp_path, backend="serial"
    )
    assert [2000 <= run.curve[-1].steps <= 2100 for _, run in result.finished] == [True, True]
    assert find_checkpoint(result.agent("ppo games=50", "mini")).steps == 2000


@pytest.mark.parametrize("step", [0, 1])
def test_a_time_budget_counts_only_training(step, monkeypatch):
    def generator(rules, seed, budget):
        now.append(100)  # setting up
        for update in range(1000):
            shares.append(budget.progress)
            yield step * update, "greedy"
            now.append(1)

    now, shares, examine = [], [], OnRules.examine
    job = plan_benchmark(SMALL | {"algorithms": generator, "steps": None, "seconds": 8}).jobs[0]
    monkeypatch.setattr(OnRules, "clock", lambda _: sum(now))
    monkeypatch.setattr(OnRules, "examine", lambda *given: now.append(100) or examine(*given))
    assert [point.seconds for point in worker.run_job(job)[0].curve] == [2, 4, 6, 8]
    assert shares[-2:] == [0.75, 0.875]


@pytest.mark.skipif(not hasattr(signal, "SIGALRM"), reason="Only a worker can be ended there.")
def test_a_job_that_hangs_fails_and_the_rest_run(tmp_path, monkeypatch, no_report):
    def hanging(rules, seed, budget, after):
        yield from [(0, "greedy")] * after
        while after < 2:
            try:
                threading.Event().wait()
            except Exception:
                continue

    monkeypatch.setattr(worker, "_SPARE_SECONDS", 0)
    entry = {"algo": hanging, "sweep": {"after": [0, 1, 2]}}
    config = SMALL | {"algorithms": entry, "seeds": 1, "steps": None, "seconds": 0.05}
    result = bench(config, tmp_path, backend="serial", report=lambda event: None)
    assert (result.ran, ["far past its budget" in each.message for _, each in result.failed]) == (
        1,
        [True] * 2,
    )
    assert "Event().wait()" in result.failed[0][1].traceback


def test_compiling_is_no_hang():
    with watchdog("It hung.") as allow, trigger_event("numba:compile"):
        allow(1e-6)
        assert not threading.Event().wait(0.01)
        allow(0)


def test_the_command_keeps_prints_aside(tmp_path, no_report):
    (tmp_path / "chatty_algorithm.py").write_text(
        "print('importing')\ndef run(rules, seed, budget):\n    yield 100, 'greedy'\n"
    )
    config = write_config(tmp_path / "bench.toml", 'algorithms = "chatty_algorithm:run"', keep_agents=True)
    arguments = ("bench", config, "--out", tmp_path / "out", "--backend", "serial")
    done = golf(*arguments, "--json")
    assert json.loads(done.out)["ran"] == 2
    assert "An agent of chatty_algorithm:run was not kept. Only a TorchAgent" in done.err
    assert "+0.00 (+0.00 to +0.00)" in golf(*arguments).out
    assert json.loads(golf(*arguments, "--rerun", "chatty_algorithm:run", "--json").out)["ran"] == 2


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
