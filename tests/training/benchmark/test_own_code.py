"""Users' algorithms in files, notebooks and closures: they reach the workers, and edits are noticed."""

import functools
import importlib
import pickle
import sys
import types

import pytest

from golf_env import Agent, BatchEnv, InputError, load_agent, load_rules
from golf_env.adapters import SingleSeatEnv
from golf_training import bench
from golf_training.benchmark.planning.plan import plan_benchmark
from golf_training.benchmark.running import final_agent, worker
from tests.support import ROOT

SMALL = {"rules": "mini", "seeds": 1, "steps": 1, "points": 1, "final_games": 20, "luck": False}
SMALL |= {"exploit_points": 0, "keep_agents": False}
CELL = """
SETTINGS = {"level": "greedy"}
class Chooser:
    @staticmethod
    def choose(strong=True):
        return SETTINGS["level"] if strong else "random"
def train(rules, seed, budget, unused=0):
    yield 1, [Chooser().choose() for _ in range(1)][0]
"""


pytestmark = pytest.mark.usefixtures("no_pictures")


@pytest.fixture
def notebook(monkeypatch):
    """Runs a cell in a module that has no file."""
    module = types.ModuleType("notebook")
    monkeypatch.setitem(sys.modules, "notebook", module)

    def run(cell):
        exec(cell, vars(module))
        return module.train

    return run


def test_an_edit_to_an_imported_module_outdates_the_jobs(tmp_path, monkeypatch):
    (tmp_path / "edited_top.py").write_text(
        "def train(*_):\n    import edited_mid\n    yield 1, edited_mid.LEVEL\n"
    )
    (tmp_path / "edited_mid.py").write_text("from edited_low import LEVEL\n")
    (tmp_path / "edited_low.py").write_text("LEVEL = 'greedy'\n")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("edited_mid")

    def other(rules, seed, budget):
        yield 1, "greedy"

    config = SMALL | {"algorithms": [{"algo": "edited_top:train", "name": "mine"}, other]}
    run = functools.partial(bench, out=tmp_path / "out", backend="serial")
    assert run(config).edits == []

    (tmp_path / "edited_low.py").write_text("LEVEL = 'random'  # weaker\n")
    with pytest.raises(InputError, match=r"edited_low\.py was edited after it was imported"):
        run(config | {"seeds": 2})
    for name in ("edited_low", "edited_mid"):
        importlib.reload(sys.modules[name])
    with pytest.warns(
        UserWarning, match=r"jobs of mine are outdated. Its code \(edited_low.py\) has changed"
    ):
        fresh = run(config | {"seeds": 2})
    old = fresh.plan.jobs[0].key
    assert (fresh.ran, fresh.to_dict()["edited"]) == (
        3,
        [{"algorithm": "mine", "files": ["edited_low.py"], "jobs": [old]}],
    )
    assert all(each.curve[-1].margin < 0 for each in fresh.runs("mine", "mini"))
    assert (tmp_path / f"out/jobs/outdated/1/{old}.json").exists()
    assert run(config | {"seeds": 2}).ran == 0


@pytest.mark.parametrize(
    ("old", "new", "noticed"),
    [
        ("SETTINGS =", "\n\nUNRELATED = 1  # and other lines\nSETTINGS =", False),
        ('"greedy"', '"random"', True),
        ("strong=True", "strong=False", True),
        ("if strong", "if not strong", True),
        ("range(1)", "range(2)", True),
    ],
)
def test_a_redefinition_in_a_notebook_is_noticed(old, new, noticed, notebook):
    before = plan_benchmark(SMALL | {"algorithms": notebook(CELL)}).jobs[0]
    notebook(CELL.replace(old, new))
    after = plan_benchmark(SMALL | {"algorithms": "notebook:train"}).jobs[0]
    assert (after.key, after.code != before.code) == (before.key, noticed)


def test_moving_a_name_within_golf_env_is_no_edit(notebook, monkeypatch):
    config = SMALL | {
        "algorithms": notebook("from golf_env import Agent\ndef train(*_):\n    yield 1, Agent")
    }
    before = plan_benchmark(config).jobs[0].code
    monkeypatch.setattr(Agent, "__module__", "golf_env.elsewhere")
    assert plan_benchmark(config).jobs[0].code == before


def test_a_learner_in_a_notebook_reaches_the_workers(notebook, monkeypatch):
    learner = notebook((ROOT / "examples/own_learner.py").read_text() + "train = Reinforce")
    config = {"tasks": "basic", "algorithms": {"algo": learner, "params": {"games": 4}}, "steps": 200}
    config |= {"seeds": 1, "points": 1, "final_games": 4, "keep_agents": False}
    (job,) = plan_benchmark(config).jobs
    packed = pickle.dumps(job)
    assert (job.algorithm, job.code) == ("Reinforce", plan_benchmark(config).jobs[0].code)
    monkeypatch.delitem(sys.modules, "notebook")
    assert worker.run_job(pickle.loads(packed))[0].curve[0].steps == 200


def test_a_function_that_workers_cannot_import_reaches_them(notebook, monkeypatch):
    config = SMALL | {"algorithms": functools.partial(notebook(CELL), unused=3)}
    plan = plan_benchmark(config | {"rules": load_rules("six-card", players=3)})
    assert str(plan.jobs[0]) == "train unused=3 on six-card players=3, seed 0"
    packed = pickle.dumps(plan.jobs[0])
    monkeypatch.delitem(sys.modules, "notebook")
    assert worker.run_job(pickle.loads(packed))[0].curve[0].margin == pytest.approx(0)


class Reader:
    def act(self, view):
        return view.legal_actions[0]


class Observer:
    def act_batch(self, positions):
        return positions[:].observe()[1].argmax(axis=1)


def test_the_report_states_each_observation(tmp_path):
    def fixed(rules, seed, budget, agent):
        yield 1, {"reader": Reader(), "observer": Observer()}.get(agent, agent)

    sweep = {"algo": fixed, "sweep": {"agent": ["reader", "observer", "champion", "greedy"]}}
    with pytest.warns(UserWarning, match="was not kept"):
        result = bench(SMALL | {"algorithms": sweep, "keep_agents": True}, tmp_path, backend="serial")
    shown = [result.observation(name) for name in result.plan.algorithms]
    assert shown == ["views", "features", "afterstates", "none"]
    assert "had different observations" in result.report.read_text()
    assert result.agent("fixed agent=champion", "mini").read_bytes() == load_agent("champion", "mini").model


def test_a_stable_baselines_model_is_played_and_kept():
    sb3_contrib = pytest.importorskip("sb3_contrib")
    env = SingleSeatEnv("mini")
    model = sb3_contrib.MaskablePPO("MlpPolicy", env, policy_kwargs={"net_arch": [4]}, seed=0, device="cpu")
    agent = final_agent.playable(model, load_rules("mini"))
    positions = BatchEnv("mini", 32, seed=0).positions()
    observations, masks = positions.observe()
    expected, _ = model.predict(observations, deterministic=True, action_masks=masks)
    assert agent.act_batch(positions).tolist() == expected.tolist()
    assert final_agent.agent_file_of(agent, agent.rules, "features") == agent.model


def test_two_functions_of_one_name_are_not_taken_for_one():
    def make(level):
        def train(rules, seed, budget):
            yield 1, level

        return {"algo": train, "name": level}

    with pytest.raises(InputError, match="Two different functions"):
        plan_benchmark(SMALL | {"algorithms": [make("greedy"), make("random")]})
