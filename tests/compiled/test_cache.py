"""The compile cache is never stale, and damage to it only costs time."""

import os
import subprocess
import sys

import numba
import pytest

import golf_env
from golf_env.compiled import array_view, inline, kernel, subroutine
from golf_env.compiled import fingerprint as fingerprints

PROGRAM = """
import numpy as np
from golf_env.games.rng import _fill_seeds, spawn_seeds
print(spawn_seeds(1, 1)[0], "cached" if _fill_seeds.stats.cache_hits else "compiled")
"""


def start(cache, program=PROGRAM, folder=None):
    environment = os.environ | {"GOLF_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", program]
    return subprocess.Popen(command, env=environment, cwd=folder, stdout=subprocess.PIPE, text=True)


def output(process):
    text = process.communicate()[0]
    assert process.returncode == 0
    return text.split()


@pytest.fixture
def first_seed():
    return str(golf_env.BatchEnv("mini", 1, seed=1).seeds[0])


def test_processes_compiling_at_once_leave_a_good_cache_and_damage_is_repaired(tmp_path, first_seed):
    racers = [start(tmp_path) for _ in range(3)]
    assert [output(racer)[0] for racer in racers] == [first_seed] * 3
    assert output(start(tmp_path)) == [first_seed, "cached"]
    (entry,) = tmp_path.iterdir()
    content = entry.read_bytes()
    for damaged in (content[:1000], content[:2000] + bytes(500) + content[2500:]):
        entry.write_bytes(damaged)
        assert output(start(tmp_path)) == [first_seed, "compiled"]
    assert output(start(tmp_path)) == [first_seed, "cached"]


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path, first_seed):
    (tmp_path / "file").touch()
    assert output(start(tmp_path / "file" / "cache")) == [first_seed, "compiled"]


IMPORTS = {
    "name": ("from house.helper import answer", "answer()"),
    "module": ("from house import helper", "helper.answer()"),
    "relative": ("from . import helper", "helper.answer()"),
    "dotted": ("import house.helper", "house.helper.answer()"),
    "constant": ("from .helper import ANSWER", "ANSWER"),
    "table": ("from .helper import TABLE", "TABLE[0]"),
}


def test_a_change_is_noticed_however_it_is_imported(tmp_path):
    """Numba's own cache would go on giving the old answer."""
    (house := tmp_path / "house").mkdir()
    for name, (line, call) in IMPORTS.items():
        (house / f"by_{name}.py").write_text(
            f"from golf_env.compiled import kernel\n{line}\nask = kernel(lambda: {call})\n"
        )
    program = "".join(
        f"from house.by_{name} import ask\nprint(ask(), len(ask.stats.cache_hits))\n" for name in IMPORTS
    )
    for answer, cached in (("1", "0"), ("2", "0"), ("2", "1")):
        (house / "helper.py").write_text(
            "import numpy\nfrom golf_env.compiled import inline\n"
            f"ANSWER = {answer}\nTABLE = numpy.array([ANSWER])\nanswer = inline(lambda: {answer})\n"
        )
        assert output(start(tmp_path / "cache", program, tmp_path)) == [answer, cached] * len(IMPORTS)


def test_a_helper_that_changes_its_decorator_is_noticed():
    def caller_of(helper):
        return lambda: helper()

    callers = [caller_of(decorate(lambda: 1)) for decorate in (inline, inline, subroutine, array_view)]
    first, again, *others = map(fingerprints.fingerprint, callers)
    assert first == again and len({first, *others}) == 3


def test_switching_the_compiler_off_is_explained(monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)
    with pytest.raises(golf_env.InputError, match="NUMBA_DISABLE_JIT"):
        kernel(lambda: 1)()


def test_every_kernel_has_the_same_fingerprint_in_each_process(tmp_path):
    """One that held an address would be compiled afresh on every run."""
    program = """
import gc, hashlib, pkgutil, importlib, numba, golf_env.games
from golf_env.compiled.fingerprint import fingerprint
for module in pkgutil.walk_packages(golf_env.games.__path__, "golf_env.games."):
    importlib.import_module(module.name)
from numba.core.registry import CPUDispatcher
kernels = [each.py_func for each in gc.get_objects() if issubclass(type(each), CPUDispatcher)]
ours = [each for each in kernels if each.__module__.startswith("golf_env")]
print(*sorted(hashlib.sha256(fingerprint(each)).hexdigest() for each in ours))
"""
    first, second = (output(process) for process in [start(tmp_path, program) for _ in range(2)])
    assert len(first) > 100 and first == second


def test_the_compilers_code_counts_and_its_comments_do_not(monkeypatch):
    def of(source):
        monkeypatch.setattr(fingerprints, "_SOURCES", [source])
        return fingerprints.fingerprint(output)

    assert any(b"def _pick_by_halves" in source for source in fingerprints._SOURCES)
    monkeypatch.setattr(fingerprints, "_compiler", fingerprints._compiler.__wrapped__)
    assert of(b"WIDTH = 16") == of(b"\nWIDTH = 16  # lanes") != of(b"WIDTH = 8")


def test_an_entry_holds_every_subroutine_that_its_kernel_reaches(tmp_path):
    """Also those of a kernel that it calls, which itself came from the cache."""
    (tmp_path / "nested.py").write_text(
        "from golf_env.compiled import inline, kernel, subroutine\n"
        "deepest = subroutine(lambda x: x + 1)\n"
        "middle = inline(lambda x: 2 * deepest(x))\n"
        "upper = subroutine(lambda x: middle(x) + 5)\n"
        "inner = kernel(lambda x: upper(x))\n"
        "outer = kernel(lambda x: inner(x) + 100)\n"
    )
    for name, printed in (("inner", ["9", "0"]), ("outer", ["109", "0"]), ("outer", ["109", "1"])):
        program = f"from nested import {name} as ask\nprint(ask(1), len(ask.stats.cache_hits))"
        assert output(start(tmp_path / "cache", program, tmp_path)) == printed
