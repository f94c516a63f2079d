"""Where jobs run: in this process, in a pool of processes, or on Ray.

A job carries its inputs and returns its outputs by value, because a cluster has no shared disk.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from golf_env.parallel.jobs import Backend, JobFailure, SerialBackend
from golf_env.parallel.pool import PoolBackend
from golf_env.parallel.ray_backend import ray_backend
from golf_env.plumbing.cores import usable_cores
from golf_env.plumbing.errors import InputError, argument, require_extra
from golf_env.plumbing.settings import check_whole, choose

__all__ = ["BACKENDS", "Backend", "JobFailure", "check_backend", "open_backend"]

BACKENDS = ("pool", "ray", "serial")
MAX_WORKERS = 4096


def check_backend(name: str, workers: int | None, address: str | None) -> tuple[str, int | None]:
    """The back end's name and its number of workers, checked without starting anything."""
    name = choose("back end", name, BACKENDS)
    if address is not None and name != "ray":
        raise InputError(
            f"{argument('address')} names a Ray cluster, so it needs {argument('backend', 'ray')}."
        )
    if name == "ray":
        require_extra("ray", "The ray back end", "ray")
    return name, None if workers is None else check_whole("workers", workers, 1, MAX_WORKERS)


@contextmanager
def open_backend(
    name: str = "pool", workers: int | None = None, address: str | None = None
) -> Iterator[Backend]:
    """A back end that runs `workers` jobs at once, by default one per core. Leaving it stops its workers."""
    name, workers = check_backend(name, workers, address)
    if name == "serial":
        yield SerialBackend()
    elif name == "pool":
        with closing(PoolBackend(workers or usable_cores())) as pool:
            yield pool
    else:
        with ray_backend(workers if address else workers or usable_cores(), address) as cluster:
            yield cluster
