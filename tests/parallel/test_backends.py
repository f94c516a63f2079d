"""Every back end keeps the same promises. Ray runs only on loopback, as `open_backend` starts it."""

import ntpath
import os
import pickle
import posixpath
import secrets
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from unittest.mock import MagicMock

import pytest

from golf_env import InputError, JobFailure, open_backend
from golf_env.parallel import pool, ray_backend
from golf_env.parallel.ray_backend import private_home
from golf_env.parallel.user_code import UserCode
from tests.support.processes import has_ended, needs_ray


class Awkward(Exception):
    def __init__(self, first, second):  # which unpickling cannot call
        super().__init__(f"{first} and {second}")


def work(job):
    if job == "raise":
        raise InputError("No such thing.")
    if job == "awkward":
        raise Awkward(1, 2)
    if job == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    return os.getpid() if job == "pid" else job * 2


def check_promises(backend, deaths):
    jobs = [1, "raise", 2, *["die"] * deaths, "awkward", 3, 4]
    outcomes = [outcome for _, outcome in sorted(backend.run(work, iter(jobs)), key=lambda pair: pair[0])]
    assert [outcome for outcome in outcomes if not isinstance(outcome, JobFailure)] == [2, 4, 6, 8]
    assert (outcomes[1].message, type(outcomes[1].error)) == ("No such thing.", InputError)
    assert outcomes[-3].message == "Awkward: 1 and 2"
    assert all("worker died" in outcome.message for outcome in outcomes[3:-3])
    assert [it for it in outcomes if isinstance(it, JobFailure) and it.worker_died] == outcomes[3:-3]


def test_serial():
    with open_backend("Serial") as backend:
        check_promises(backend, deaths=0)


def test_the_pool_outlives_its_workers_and_takes_them_along():
    with open_backend("pool", 2) as backend:
        check_promises(backend, deaths=1)
        ((_, idle),) = backend.run(work, ["pid"])
        os.kill(idle, signal.SIGKILL)
        outcomes = dict(backend.run(work, ["pid", lambda: "cannot be pickled"]))
        assert isinstance(outcomes[1], JobFailure)
    assert has_ended(outcomes[0])


def test_the_pool_waits_on_no_more_pipes_than_windows_can(monkeypatch):
    def wait(pipes, patience):
        assert len(pipes) <= 63
        return [pipe for pipe in pipes if pipe % 70 == 0]

    monkeypatch.setattr(pool, "wait", wait)
    assert pool._wait(list(range(200))) == [0, 70, 140]


def test_ray_starts_in_the_private_home_on_windows_too(monkeypatch):
    homes, ray = [], MagicMock()
    ray._private.ray_constants.ENABLE_RAY_CLUSTER = False
    ray.init = lambda **_: homes.extend([ntpath.expanduser("~"), posixpath.expanduser("~")])
    monkeypatch.setitem(sys.modules, "ray", ray)
    ray_backend._start(1, ExitStack())
    assert homes == [private_home()] * 2


@pytest.fixture
def users_code(tmp_path, monkeypatch):
    """A function that needs the module beside it. The files are gone by the time that a worker wants them."""
    name = f"mine_{secrets.token_hex(4)}"
    files = {
        tmp_path / f"{name}.py": f"from {name}_parts import ANSWER\ndef answer():\n    return ANSWER\n",
        tmp_path / f"{name}_parts.py": "ANSWER = 42\n",
    }
    for file, text in files.items():
        file.write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    code = UserCode(f"{name}:answer")
    for file in files:
        file.unlink()
    return code


def test_installed_code_is_not_sent():
    assert pickle.loads(pickle.dumps(UserCode("numpy:zeros"))) == "numpy:zeros"
    assert UserCode("numpy:zeros").sources == UserCode("json:loads").sources == ()


JOIN = """
import pickle, sys
from golf_env import open_backend

def call(packed):
    from golf_env.agents.custom import import_callable
    return import_callable(pickle.loads(packed))()

with open_backend("ray", address=sys.argv[1]) as cluster:
    print(list(cluster.run(call, [sys.stdin.buffer.read()])))
"""


@needs_ray
def test_ray_locally_and_by_address(users_code, tmp_path):
    before = dict(os.environ), signal.getsignal(signal.SIGTERM)
    with open_backend("ray", 2) as backend:
        check_promises(backend, deaths=1)
        address = sys.modules["ray"].get_runtime_context().gcs_address
        assert address.startswith("127.0.0.1:")
        command = [sys.executable, "-c", JOIN, address]
        same_user = os.environ | {"HOME": private_home()}  # as whoever started the head
        joined = subprocess.run(
            command, env=same_user, input=pickle.dumps(users_code), cwd=tmp_path, capture_output=True
        )
        assert joined.stdout.decode().strip() == "[(0, 42)]", joined.stderr.decode()
    assert (dict(os.environ), signal.getsignal(signal.SIGTERM)) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pol"], "Did you mean 'pool'"),
        (["pool", 0], "workers must be a whole number"),
        (["pool", None, "127.0.0.1:1"], "needs backend='ray'"),
    ],
)
def test_mistakes(arguments, message):
    with pytest.raises(InputError, match=message), open_backend(*arguments):
        pass


@needs_ray
def test_a_wrong_address_is_refused_at_once():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address, message in (
            ("nonsense", "HOST:PORT"),
            (f"127.0.0.1:{deaf.getsockname()[1]}", "answers"),
        ):
            with pytest.raises(InputError, match=message), open_backend("ray", address=address):
                pass
