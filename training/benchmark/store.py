"""A benchmark's folder: one file for each finished job, named after its settings."""

import dataclasses
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import filelock

from golf_env import InputError, suite
from golf_env.parallel.user_code import UserCode, UserFunction
from golf_env.plumbing.errors import NewerFormat
from golf_env.plumbing.files import PathLike, read_json, user_path, write_atomically
from golf_env.plumbing.settings import check_version, validate
from golf_training.benchmark.algorithm_entries import learner_encoding
from golf_training.benchmark.fingerprints import first_format_digest
from golf_training.benchmark.job import Job, JobResult, Run, TaskJob, TaskResult

JOB_FORMAT = 2
_MAX_JOB_BYTES = 5_000_000
_REPORT_FILES = (
    "report.html",
    "failures.html",
    "results.json",
    "results.csv",
    "summary.csv",
    "curves.csv",
    "curves.png",
)
_MARK = ".golf-bench"
_DRAFTS = ".*.partial"


class BenchFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = user_path(path)
        self.jobs = self.path / "jobs"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder against other processes. The system lets go of the lock if this one is killed."""
        lock = filelock.FileLock(self.jobs / ".lock")
        try:
            if not (self.path / _MARK).exists() and (taken := self._files_in_the_way()):
                raise InputError(f"{self.path} holds no benchmark, and one would replace its {taken[0]}.")
            self.path.mkdir(parents=True, exist_ok=True)
            (self.path / _MARK).touch()
            self.jobs.mkdir(exist_ok=True)
            lock.acquire(timeout=0)
            for draft in (*self.path.glob(_DRAFTS), *self.jobs.glob(_DRAFTS)):
                draft.unlink()
        except filelock.Timeout:
            raise InputError(f"Another benchmark is running in {self.path}.") from None
        except OSError as error:
            lock.release()
            raise InputError(f"Cannot write in {self.path}: {error.strerror}.") from None
        try:
            yield
        finally:
            lock.release()

    def _files_in_the_way(self) -> list[str]:
        return [name for name in _REPORT_FILES if (self.path / name).exists()]

    def has_results(self) -> bool:
        return (self.path / "report.html").exists() and any(self.jobs.glob("*.json"))

    def save(self, job: Job, result: Run, agent: bytes | None) -> None:
        if result.agent and agent:  # first, because the JSON file is what marks the job as finished
            write_atomically(self.path / result.agent, agent)
        record = {"version": JOB_FORMAT, "settings": job.settings(), "result": dataclasses.asdict(result)}
        write_atomically(self.path / job.file(".json"), json.dumps(record, indent=1) + "\n")
        if not result.agent:  # an earlier run's would be taken for this one's
            (self.path / job.file(".onnx")).unlink(missing_ok=True)

    def load(self, job: Job) -> Run | None:
        """The result, if the job has finished."""
        path = self.path / job.file(".json")
        if not path.exists():
            return None
        damaged = InputError(
            f"{path} is damaged, or is not this job's result. Delete it to run the job again."
        )
        try:
            record = read_json(path, _MAX_JOB_BYTES)
            version = check_version(record["version"], JOB_FORMAT, str(path))
            result: Run = validate(TaskResult if isinstance(job, TaskJob) else JobResult, record["result"])
        except NewerFormat:
            raise
        except (InputError, KeyError, TypeError, AttributeError):
            raise damaged from None
        if record.get("settings") != job.settings() or len(result.curve) != job.measures.points:
            raise damaged
        if isinstance(result, TaskResult):
            task = suite.task(job.rules_name)
            if result.scale != (task.random, task.reference):
                return _rescaled(result, task.random, task.reference)
        return self._from_first_format(job, result, str(record.get("source"))) if version == 1 else result

    def _from_first_format(self, job: Job, result: Run, source: str) -> Run:
        if isinstance(job.algo, UserCode | UserFunction):
            unedited = source == first_format_digest(job.algo)
            return dataclasses.replace(result, code=job.code if unedited else {"its module": source})
        encoding = learner_encoding(job.algo, job.rules, job.options["params"])
        return dataclasses.replace(result, observation=encoding, agent=job.file(".safetensors"))


def _rescaled(result: TaskResult, random: float, reference: float) -> TaskResult:
    """While a new task is calibrated, the ends of its scale move. No run needs repeating for that."""
    low, high = result.scale

    def moved(score: Any) -> Any:
        return None if score is None else (100 * (low - random) + score * (high - low)) / (reference - random)

    return dataclasses.replace(
        result,
        curve=[dataclasses.replace(point, score=moved(point.score)) for point in result.curve],
        score_ci=(moved(result.score_ci[0]), moved(result.score_ci[1])),
        seen=moved(result.seen),
        scale=(random, reference),
    )
