"""`bench`: from a config to a folder of results."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from golf_env.parallel.backends import JobFailure, check_backend, open_backend
from golf_env.plumbing.errors import InputError, argument, shell_command
from golf_env.plumbing.files import PathLike
from golf_env.plumbing.settings import choose
from golf_training.benchmark.job import Job, Run
from golf_training.benchmark.plan import Plan, plan_benchmark
from golf_training.benchmark.report import write_report
from golf_training.benchmark.results import BenchResult
from golf_training.benchmark.store import BenchFolder
from golf_training.benchmark.suite_result import SuiteResult
from golf_training.benchmark.task_worker import run_task_job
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
    rerun: str | Iterable[str] = (),
    report: Callable[[JobDone], None] | None = None,
) -> BenchResult:
    """Do what `golf bench` does, printing nothing. `report` is called as each job is saved or fails.

    `rerun` names algorithms whose finished jobs are to run again.
    """
    backend, workers = check_backend(backend, workers, address)
    plan, folder = plan_benchmark(config), BenchFolder(out)
    keys = [job.key for job in plan.jobs]
    jobs = dict(zip(keys, plan.jobs, strict=True))  # two names for the same settings share one run
    again = _keys_of(rerun, plan)
    with folder.claimed():
        results = {
            key: saved for key, job in jobs.items() if key not in again and (saved := folder.load(job))
        }
        pending = [job for key, job in jobs.items() if key not in results]
        _refuse_stale_code(plan, pending, backend)
        failures: dict[str, JobFailure] = {}
        if pending:
            work: Callable[[Job], tuple[Run, bytes | None]] = run_task_job if plan.config.tasks else run_job
            with open_backend(backend, workers, address) as opened:
                for index, outcome in opened.run(work, pending):
                    job = pending[index]
                    if isinstance(outcome, JobFailure):
                        failures[job.key] = outcome
                    else:
                        folder.save(job, *outcome)
                        results[job.key] = outcome[0]
                    if report:
                        report(JobDone(job, failures.get(job.key), len(results) + len(failures), len(jobs)))
        keyed = list(zip(keys, plan.jobs, strict=True))
        result = (SuiteResult if plan.config.tasks else BenchResult)(
            plan,
            folder.path,
            finished=[(job, results[key]) for key, job in keyed if key in results],
            failed=[(job, failures[key]) for key, job in keyed if key in failures],
            ran=len(pending) - len(failures),
            spares_report=not results and folder.has_results(),
        )
        write_report(result)
    for edit in result.edits:
        remedy = argument("rerun", edit.algorithm, shell_command("--rerun", edit.algorithm))
        warnings.warn(f"{edit} To run them again, give {remedy}.", stacklevel=2)
    if result.failed and not report:
        job, failure = result.failed[0]
        warnings.warn(
            f"{len(failures)} of {len(jobs)} jobs failed, such as {job}: {failure.message}", stacklevel=2
        )
    return result


def _keys_of(algorithms: str | Iterable[str], plan: Plan) -> set[str]:
    """Each is named as in the report, or by its `algo`, which stands for all of its variants."""
    known = [*plan.algorithms, *dict.fromkeys(str(job.algo) for job in plan.jobs)]
    names = [algorithms] if isinstance(algorithms, str) else algorithms
    chosen = {name if name in known else choose("algorithm to rerun", name, known) for name in names}
    return {job.key for job in plan.jobs if {job.algorithm, job.algo} & chosen}


def _refuse_stale_code(plan: Plan, pending: list[Job], backend: str) -> None:
    for job in pending:
        if (files := plan.stale.get(job.algo)) and backend == "serial":
            raise InputError(
                f"{files[0]} was edited after it was imported, so this process would run the old code. "
                "Reload the module or restart Python."
            )
