"""A benchmark's folder holds all that repeats it, and says what made it."""

import json
import shutil
import sys
import types

import numpy as np
import pytest

import golf_env
from golf_env import InputError, Pool, evaluate, load_rules, presets
from golf_env.agents.base import file_digest
from golf_env.agents.champions import champion_path
from golf_training import bench, find_checkpoint
from golf_training.benchmark.planning.plan import plan_benchmark
from golf_training.benchmark.running.kept_config import keep_config
from tests.support import FIXTURES
from tests.support.cli import golf_json, refusal
from tests.training.benchmark.small import SMALL, SWITCHING, write_config

pytestmark = pytest.mark.usefixtures("toys", "no_pictures")

AGENT, CHAMPION = FIXTURES / "agent-v1.onnx", champion_path(load_rules("mini"))
QUICK = SMALL | {"algorithms": SWITCHING, "seeds": 1, "points": 1, "final_games": 10}


def jobs_of(config):
    return [(str(job), job.key, job.code) for job in plan_benchmark(config).jobs]


def test_a_moved_folder_repeats_without_its_originals(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (home / "mine.py").write_text(
        "def train(*_):\n    from moved_parts import level\n    yield 1, level.NAME\n"
    )
    (home / "moved_parts").mkdir()
    (home / "moved_parts/level.py").write_text("NAME = 'random'\n")
    (home / "house.toml").write_text('preset = "mini"\nholes = 2')
    shutil.copy(AGENT, home / "old.onnx")
    changes = {"rules": str(home / "house.toml"), "vs": "old.onnx", "luck": True, "points": 1}
    config = write_config(home / "b.toml", 'algorithms = "mine:train"', **changes)
    first = golf_json("bench", config, "--out", home / "out", "--backend", "serial")
    files = {"old.onnx": file_digest(AGENT), "champion": file_digest(CHAMPION)}
    assert first["provenance"] == {
        "version": golf_env.__version__,
        "seed": 0,
        "seeds": [0, 1],
        "agents": files,
    }

    moved = shutil.copytree(home / "out", tmp_path / "moved", ignore=shutil.ignore_patterns(".*"))
    shutil.rmtree(home)
    original, kept = sys.modules["mine"], (moved / "config.toml").read_text()
    assert "home" not in kept and "Against old.onnx" in (moved / "report.html").read_text()
    for out, ran in (([], 0), (["--out", tmp_path / "again"], 2)):
        again = golf_json("bench", moved / "config.toml", *out, "--backend", "serial")
        assert (again["ran"], again["summary"], again["provenance"]) == (
            ran,
            first["summary"],
            first["provenance"],
        )
    assert (moved / "config.toml").read_text() == (tmp_path / "again/config.toml").read_text() == kept
    assert sys.modules["mine"] is original
    assert json.loads((moved / "results.json").read_text())["provenance"] == first["provenance"]


@pytest.mark.parametrize(
    "changes",
    [
        {"rules": [*map(load_rules, presets()), load_rules("six-card", players=4, points={"K": 5})]},
        {"rules": {"preset": "mini", "points": {2: np.int64(0)}}, "version": 2, "seeds": range(3, 5)},
        {"algorithms": {"algo": SWITCHING, "params": {"log": None}, "sweep": {"switch_at": (0.5, 100.0)}}},
        {"algorithms": ["ppo", {"algo": "td", "opponents": "league", "params": {"league.size": 2}}]},
        {"vs": Pool(["Greedy", AGENT], [1, 3]), "rules": None},
        {"vs": FIXTURES / "run-v1", "rules": None},
        {"vs": "mine:rival"},
        {"tasks": "bluff", "algorithms": "ppo"}
        | dict.fromkeys(["rules", "luck", "exploit_points", "curve_games", "final_games"]),
    ],
)
@pytest.mark.filterwarnings("ignore:Without `version = 2`")
def test_a_table_is_written_as_the_same_jobs(changes, tmp_path):
    (tmp_path / "mine.py").write_text("from golf_env import Pool\ndef rival(*_): return Pool(['random'])")
    config = {key: value for key, value in (QUICK | changes).items() if value is not None}
    kept = keep_config(plan_benchmark(config), tmp_path / "out")
    assert jobs_of(kept) == jobs_of(config)
    assert str(FIXTURES) not in kept.read_text()


def test_a_script_is_kept_as_a_module_and_a_closure_is_owned_up_to(tmp_path, monkeypatch):
    script = types.ModuleType("__main__")
    script.__file__ = str(tmp_path / "toy_algorithms.py")
    exec((tmp_path / "toy_algorithms.py").read_text(), vars(script))
    monkeypatch.setitem(sys.modules, "__main__", script)
    kept = keep_config(plan_benchmark(QUICK | {"algorithms": script.baseline}), tmp_path / "out")
    assert plan_benchmark(kept).jobs[0].algo == "toy_algorithms:baseline"
    result = bench(QUICK | {"algorithms": lambda *_: (yield 1, "greedy")}, tmp_path / "out", backend="serial")
    assert "is not kept" in kept.read_text() and "cannot repeat" in result.report.read_text()


def test_a_users_config_is_never_replaced(tmp_path, no_report):
    own = write_config(tmp_path / "config.toml", f'algorithms = "{SWITCHING}"', seeds=1, points=1)
    assert "--out" in refusal("bench", own)
    before = own.read_bytes()
    for config in (own, QUICK):
        with pytest.warns(UserWarning, match="is yours.* config-2.toml"):
            bench(config, tmp_path, backend="serial")
    assert own.read_bytes() == before and jobs_of(tmp_path / "config-2.toml") == jobs_of(QUICK)

    kept = keep_config(plan_benchmark(QUICK), tmp_path / "out")
    kept.write_text(edited := kept.read_text().replace("seeds = 1", "seeds = 2  # more"))
    assert bench(kept, backend="serial").ran == 2 and not kept.with_name("config-2.toml").exists()
    assert keep_config(plan_benchmark(QUICK), kept.parent).name == "config-2.toml"
    assert kept.read_text() == edited


def test_an_edit_to_a_copy_is_set_aside(tmp_path):
    (tmp_path / "edited_parts").mkdir()
    (tmp_path / "edited_parts/__init__.py").write_text(code := "def train(*_):\n    yield 1, 'random'\n")
    plan = plan_benchmark(write_config(tmp_path / "b.toml", 'algorithms = "edited_parts:train"'))
    copy = keep_config(plan, out := tmp_path / "out").parent / "inputs/code/edited_parts"
    edits = {"__init__.py": "# edited", "more.py": "# added"}
    for name, text in edits.items():
        (copy / name).write_text(text)
    keep_config(plan, out)
    assert [file.read_text() for file in copy.glob("*.py")] == [code]
    assert {file.name: file.read_text() for file in out.glob("inputs/replaced/*/*")} == edits


def test_an_opponent_is_known_by_its_content(tmp_path):
    def key(vs):
        return plan_benchmark(QUICK | {"vs": vs}).jobs[0].key

    copy = shutil.copy(AGENT, tmp_path / "copy.onnx")
    assert key(None) == key("Greedy") != key("champion") != key("search")
    assert key(copy) == key(AGENT) == key(golf_env.load_agent(AGENT)) != key(None)
    assert key(shutil.copy(CHAMPION, copy)) != key(AGENT)
    assert key(Pool([AGENT, CHAMPION], [1, 3])) != key(Pool([CHAMPION, AGENT], [1, 3]))
    for changes, words in (
        ({"vs": "champoin"}, "vs: .*Did you mean 'champion'"),
        ({"vs": "lost.onnx"}, "vs: lost.onnx does not exist"),
        ({"vs": 3}, "no `act` method"),
        ({"vs": AGENT, "rules": "six-card"}, "vs on six-card: agent-v1.onnx"),
        ({"vs": "champion", "rules": None, "tasks": "basic"}, "vs does not go with tasks"),
    ):
        with pytest.raises(InputError, match=words):
            plan_benchmark(QUICK | changes)


def test_the_figures_are_those_of_a_match_against_vs(tmp_path):
    td = {"algo": "td", "params": {"hidden": [8]}}
    result = bench(QUICK | {"algorithms": td, "vs": "champion"}, tmp_path, backend="serial")
    seed = int(np.random.SeedSequence(0, spawn_key=(2,)).generate_state(2, np.uint64)[1])
    player = find_checkpoint(file := result.agent("td", "mini")).player()
    match = evaluate(player, "champion", "mini", games=10, seed=seed, luck=False)
    assert result.final("td").value == pytest.approx(match.margin.mean)
    assert result.provenance["agents"] == {
        "champion": file_digest(CHAMPION),
        f"jobs/{file.name}": file_digest(file),
    }
    assert "Against champion" in str(result)
