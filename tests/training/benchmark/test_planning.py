"""From a benchmark's config to its jobs."""

import numpy as np
import pytest

from golf_env import InputError
from golf_training import bench
from golf_training.benchmark.planning.plan import plan_benchmark
from golf_training.benchmark.running import trained
from tests.support import FIXTURES
from tests.training.benchmark.small import SMALL, SWITCHING

pytestmark = pytest.mark.usefixtures("toys")


def test_the_grid_and_its_names():
    sweep = {"algo": "TD", "sweep": {"Learning-Rate": ["1e-3", 0.002], "games": [8, 16]}}
    rules = ["Mini", {"preset": "six-card", "players": 3}]
    plan = plan_benchmark(SMALL | {"algorithms": [sweep, SWITCHING], "rules": rules, "seeds": [4, 9]})
    assert len({job.key for job in plan.jobs}) == len(plan.jobs) == 5 * 2 * 2
    assert list(plan.problems) == ["mini", "six-card players=3"]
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
        ({"algorithms": "toy_algorithms:Fickle"}, "not a subclass of golf_training.Learner"),
        ({"rules": ["mini", {"preset": "mini"}]}, "listed twice. Give each a name, as in { file"),
        ({"algorithms": 7}, "module:function, not 7"),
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


def test_rule_files_of_one_name_are_told_apart(tmp_path):
    for folder, turns in (("a", 2), ("b", 3)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "house.toml").write_text(f'preset = "mini"\nmax_turns = {turns}')
    rules = 'rules = ["a/house.toml", "b/house.toml", { file = "b/house.toml", name = "long", holes = 2 }]'
    (tmp_path / "bench.toml").write_text(f'{rules}\nalgorithms = "{SWITCHING}"\nsteps = 9')
    problems = plan_benchmark(tmp_path / "bench.toml").problems
    found = {name: (each.rules.max_turns, each.rules.holes) for name, each in problems.items()}
    assert found == {"a/house.toml": (2, 1), "b/house.toml": (3, 1), "long": (3, 2)}


LEARNERS = ["td", "ppo", "dqn", "sb3-ppo"]
BASELINES = ["ppo", "dqn", "ppo-gru", "maskable-ppo", "ppo-cells"]
CHANGED = [
    {"algo": "ppo-gru", "params": {"memory": 32}, "sweep": {"learning_rate": [0.01, 1]}},
    {"algo": "ppo", "params": {"hidden": [32]}},
]


@pytest.mark.parametrize(
    ("algorithms", "config", "keys"),
    [
        (LEARNERS, {"steps": 1000}, "342c74fdf8e4f5f9 f7b74a260cb53db8 9f3db9c657b2c9f7 f7e0b3be258c38db"),
        (
            LEARNERS[1:],
            {"rules": "skip-bo", "seconds": 5},
            "54b43d2e8460e1bb f421c0f4b54daa6f b8b6d010b11a1936",
        ),
        (
            {"algo": "ppo", "opponents": "league", "sweep": {"games": [64, 2048]}},
            {"rules": "six-card", "steps": 100_000},
            "e77c7e87480548a4 ee5f5ec49ef66dac",
        ),
        (
            BASELINES,
            {"tasks": "house"},
            "712d03e0d440d3c3 f6ade5b4565925e7 273b57b07f5f242d b84ee10f15bfcca2 766799e99516b2cf",
        ),
        (CHANGED, {"tasks": "recall", "steps": 5000}, "5ec098fedbc792aa e8a88dbc08e2f2fc 82b79923955eadcb"),
        (
            {"algo": "mine:on_rules", "sweep": {"level": ["greedy", "random"]}},
            {"rules": "mini", "steps": 100},
            "f509aa68b5906041 0827369ccf5cc19e",
        ),
        ("mine:on_task", {"tasks": "basic"}, "7d11cbf1db0d4614"),
    ],
)
def test_the_keys_of_released_jobs_stand(algorithms, config, keys, monkeypatch):
    monkeypatch.syspath_prepend(FIXTURES / "bench-released")
    assert [
        job.key for job in plan_benchmark(config | {"algorithms": algorithms, "seeds": 1}).jobs
    ] == keys.split()


@pytest.mark.parametrize(
    ("algo", "problem", "same", "other"),
    [
        ("ppo", {"rules": "mini"}, {"memory": 0, "network": "mlp"}, {"memory": 8}),
        ("ppo", {"rules": "mini"}, {"epochs": 1}, {"games": 256}),  # a default, but then it is not halved
        ("ppo", {"tasks": "basic"}, {"sample": False, "games": 512}, {"clip": 0.1}),
        ("ppo-cells", {"tasks": "basic"}, {"network": "Cells"}, {"network": "mlp"}),
    ],
)
def test_jobs_share_a_key_only_if_they_train_alike(algo, problem, same, other):
    entries = [{"algo": algo, "name": str(params), "params": params} for params in ({}, same, other)]
    plain, alike, unlike = plan_benchmark(problem | {"algorithms": entries, "seeds": 1, "steps": 1000}).jobs
    assert plain.key == alike.key != unlike.key


def test_seeds_are_too_far_apart_to_share_deals():
    assert np.diff([1000, *sorted(map(trained.spaced_seed, range(1000))), 2**31]).min() > 500_000
