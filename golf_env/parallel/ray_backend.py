"""The Ray back end: a private instance on loopback, or a cluster that the user names."""

import atexit
import functools
import logging
import os
import shutil
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from golf_env.parallel.jobs import Backend, Job, JobFailure, Outcomes, Result, environment, unpack
from golf_env.plumbing.errors import InputError, brief
from golf_env.plumbing.files import write_atomically

# Left to itself, Ray reports usage and finds its own address by aiming at a public DNS server.
_PRIVATE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_AUTO_CONNECT": "0",
}
_HOME_VARIABLES = ("HOME", "USERPROFILE")  # Windows reads only the second
_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
_QUEUED = 1024  # jobs handed to a cluster at once, so that its autoscaler sees the demand
_CONNECT_SECONDS = 10


class RayBackend(Backend):
    def __init__(self, workers: int | None, local: bool) -> None:
        import ray

        self.workers = workers or max(1, int(ray.cluster_resources().get("CPU", 1)))
        self._at_once = workers or max(_QUEUED, 2 * self.workers)
        home = dict.fromkeys(_HOME_VARIABLES, str(Path.home())) if local else {}
        path = sys.path.copy() if local else []

        # Nested, so that Ray sends it by value and it runs before golf_env looks for its compile cache.
        def golf_job(packed: bytes) -> bytes:
            os.environ.update(home)
            sys.path.extend(folder for folder in path if folder not in sys.path)
            from golf_env.parallel.jobs import run_packed

            return run_packed(packed)

        self._task = ray.remote(num_cpus=1, max_retries=0)(golf_job)

    def run(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Outcomes[Result]:
        import ray

        running: dict[Any, int] = {}
        try:
            for index, job in enumerate(jobs):
                try:
                    packed = ray.cloudpickle.dumps((function, job))  # type: ignore[no-untyped-call]
                except Exception as error:
                    yield index, JobFailure.of(error)
                    continue
                running[self._task.remote(packed)] = index
                if len(running) >= self._at_once:
                    yield _collect(running)
            while running:
                yield _collect(running)
        finally:
            if ray.is_initialized():
                for reference in running:
                    ray.cancel(reference, force=True)


def _collect(running: dict[Any, int]) -> tuple[int, Any]:
    import ray

    (reference,), _ = ray.wait(list(running))
    index = running.pop(reference)
    try:
        return index, unpack(ray.get(reference))
    except ray.exceptions.RayTaskError as error:
        return index, JobFailure.of(error.cause)
    except ray.exceptions.RayError as error:
        return index, JobFailure(
            f"Its worker died ({type(error).__name__}).", None, str(error), worker_died=True
        )


@contextmanager
def ray_backend(workers: int | None, address: str | None) -> Iterator[RayBackend]:
    """Starts Ray or joins the cluster at `address`. A session that the caller has opened is used as it is."""
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        if address is not None:
            raise InputError("This process is connected to Ray already. Leave out the address.")
        yield RayBackend(workers, local=False)
        return
    if address is not None:
        address = _reachable(address.strip())
    with ExitStack() as stack:
        stack.callback(_restore_environment, dict(os.environ))
        os.environ.update(_PRIVATE)
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM) or signal.SIG_DFL)
        try:
            if address is None:
                _start(workers, stack)
            else:
                _join(address, stack)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"Cannot use Ray{f' at {address}' if address else ''}: {error}") from None
        yield RayBackend(workers, local=address is None)


@functools.cache
def private_home() -> str:
    """One for the whole process, because Ray writes an access token there only the first time."""
    home = tempfile.mkdtemp(prefix="golf-ray-")
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    return home


def _start(workers: int | None, stack: ExitStack) -> None:
    # A new Ray head probes cloud metadata addresses unless it finds this file in its home folder.
    write_atomically(Path(private_home(), "ray_bootstrap_config.yaml"), "{}")
    with environment(dict.fromkeys(_HOME_VARIABLES, private_home())):
        import ray

        if ray._private.ray_constants.ENABLE_RAY_CLUSTER:
            raise InputError(
                "Ray was imported already, so it would not stay on this machine. "
                "Import it later, or call ray.init yourself first."
            )
        stack.callback(ray.shutdown)
        ray.init(address="local", include_dashboard=False, num_cpus=workers, **_QUIET)


def _join(address: str, stack: ExitStack) -> None:
    """This starts no head, so the home folder, where Ray keeps a cluster's token, stays as it is."""
    import ray

    stack.callback(ray.shutdown)
    ray.init(address=address, **_QUIET)


def _restore_environment(before: dict[str, str]) -> None:
    """Ray sets variables of its own too."""
    for name in os.environ.keys() - before.keys():
        del os.environ[name]
    os.environ.update(before)


def _reachable(address: str) -> str:
    """Ray itself would retry a mistyped address for many minutes."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if not (parts.hostname and parts.port and parts.scheme in ("", "ray")):
            raise ValueError
        socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
    except ValueError:
        raise InputError(f"A Ray address is HOST:PORT or ray://HOST:PORT, not {brief(address)}.") from None
    except OSError as error:
        raise InputError(f"No Ray cluster answers at {address}: {error.strerror or error}.") from None
    return address
