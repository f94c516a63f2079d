"""A path that programs import the back ends from. They live in `golf_env.parallel`."""

from golf_env.parallel.backends import BACKENDS, Backend, JobFailure, check_backend, open_backend

__all__ = ["BACKENDS", "Backend", "JobFailure", "check_backend", "open_backend"]
