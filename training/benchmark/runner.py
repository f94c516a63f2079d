"""`bench`: from a config to a folder of results."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from golf_env.files import PathLike
from golf_env.parallel.backends import JobFailure, check_backend, open_backend
from golf_training.benchmark.job import Job
from golf_training.benchmark.plan import plan_benchmark
from golf_training.benchmark.report import write_report
from golf_training.benchmark.results import BenchResult
from golf_training.benchmark.store import BenchFolder
from golf_training.benchmark.worker import run_job


class JobDone(NamedTuple):
    job: Job
    failure: JobFailure | None
    done: int  # including those that had finished before
    total: int


def bench(
    config: PathLike | Mapping[str, Any],
    out: PathLike,
    *,
    backend: str = "pool",
    workers: int | None = None,
    address: str | None = None,
    report: Callable[[JobDone], None] | None = None,
) -> BenchResult:
    """Do what `golf bench` does, printing nothing. `report` is called as each job is saved or fails."""
    check_backend(backend, workers, address)
    plan, folder = plan_benchmark(config), BenchFolder(out)
    keys = [job.key for job in plan.jobs]
    jobs = dict(zip(keys, plan.jobs, strict=True))  # two names for the same settings share one run
    with folder.claimed():
        results = {key: saved for key, job in jobs.items() if (saved := folder.load(job))}
        pending = [job for key, job in jobs.items() if key not in results]
        failures: dict[str, JobFailure] = {}
        if pending:
            with open_backend(backend, workers, address) as opened:
                for index, outcome in opened.run(run_job, pending):
                    job = pending[index]
                    if isinstance(outcome, JobFailure):
                        failures[job.key] = outcome
                    else:
                        folder.save(job, *outcome)
                        results[job.key] = outcome[0]
                    if report:
                        report(JobDone(job, failures.get(job.key), len(results) + len(failures), len(jobs)))
        keyed = list(zip(keys, plan.jobs, strict=True))
        result = BenchResult(
            plan,
            folder.path,
            finished=[(job, results[key]) for key, job in keyed if key in results],
            failed=[(job, failures[key]) for key, job in keyed if key in failures],
            ran=len(pending) - len(failures),
        )
        write_report(result)
    return result
