"""`bench`: from a config to a folder of results."""

import dataclasses
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from typing import Any, NamedTuple

from golf_env.parallel.backends import JobFailure, check_backend, open_backend
from golf_env.plumbing.display import printable
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.files import PathLike
from golf_env.plumbing.settings import choose
from golf_training.benchmark.job import Job
from golf_training.benchmark.planning.plan import Plan, planned
from golf_training.benchmark.reporting.report import write_report
from golf_training.benchmark.reporting.results import BenchResult
from golf_training.benchmark.running.kept_config import CONFIG, keep_config
from golf_training.benchmark.running.store import BenchFolder, find_outdated
from golf_training.benchmark.running.worker import run_job


class JobDone(NamedTuple):
    job: Job
    failure: JobFailure | None
    done: int  # including those that had finished before
    total: int


def bench(
    config: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    backend: str = "pool",
    workers: int | None = None,
    address: str | None = None,
    rerun: str | Iterable[str] = (),
    report: Callable[[JobDone], None] | None = None,
) -> BenchResult:
    """Do what `golf bench` does, printing nothing. `report` is called as each job is saved or fails.

    `rerun` names algorithms whose finished jobs are to run again. A folder's own config needs no `out`.
    """
    backend, workers = check_backend(backend, workers, address)
    with ExitStack() as held:
        plan = held.enter_context(planned(config))
        folder = BenchFolder.holding(config) if out is None else BenchFolder(out)
        jobs = {job.key: job for job in plan.jobs}  # two names for the same settings share one run
        again = _keys_of(rerun, plan)
        held.enter_context(folder.claimed())
        again -= folder.being_rerun()
        results = folder.finished([job for key, job in jobs.items() if key not in again])
        outdated = list(find_outdated(plan, results))
        old = again | {job.key for each in outdated for job in each.jobs}
        results = {key: result for key, result in results.items() if key not in old}
        failures: dict[str, JobFailure] = {}
        pending = [job for key, job in jobs.items() if key not in results]
        stale = [file for job in pending for owner in (job.algo, "vs") for file in plan.stale.get(owner, [])]
        if stale and backend == "serial":
            raise InputError(
                f"{stale[0]} was edited after it was imported, so this process would run the old code. "
                "Reload the module or restart Python."
            )
        if (kept := keep_config(plan, folder.path)).name != CONFIG:
            _warn(
                f"{folder.path / CONFIG} is yours, and stays. The config that works anywhere is {kept.name}."
            )
        if pending:
            with open_backend(backend, workers, address) as opened:
                place = folder.set_aside(old, again)
                for each in outdated:
                    _warn(f"{each} They run again, and their files are now in {place}.")
                for index, outcome in opened.run(run_job, pending):
                    job = pending[index]
                    if isinstance(outcome, JobFailure):
                        failures[job.key] = dataclasses.replace(outcome, message=printable(outcome.message))
                    else:
                        folder.save(job, *outcome)
                        results[job.key] = outcome[0]
                    if report:
                        report(JobDone(job, failures.get(job.key), len(results) + len(failures), len(jobs)))
        result = BenchResult(
            plan,
            folder.path,
            finished=[(job, results[job.key]) for job in plan.jobs if job.key in results],
            failed=[(job, failures[job.key]) for job in plan.jobs if job.key in failures],
            ran=len(pending) - len(failures),
            edits=outdated,
            spares_report=not results and folder.has_results(),
        )
        write_report(result)
    ran = {job.key for job in pending if job.keep_agent}
    unkept = {
        job.algorithm: run.why_not_kept for job, run in result.finished if job.key in ran and not run.agent
    }
    for name, why in unkept.items():
        _warn(f"An agent of {name} was not kept. {why}")
    if result.failed and not report:
        job, failure = result.failed[0]
        _warn(f"{len(failures)} of {len(jobs)} jobs failed, such as {job}: {failure.message}")
    return result


def _warn(message: str) -> None:
    warnings.warn(printable(message), stacklevel=3)


def _keys_of(algorithms: str | Iterable[str], plan: Plan) -> set[str]:
    """Each is named as in the report, or by its `algo`, which stands for all of its variants."""
    known = [*plan.algorithms, *dict.fromkeys(str(job.algo) for job in plan.jobs)]
    names = [algorithms] if isinstance(algorithms, str) else algorithms
    chosen = {name if name in known else choose("algorithm to rerun", name, known) for name in names}
    return {job.key for job in plan.jobs if {job.algorithm, job.algo} & chosen}
