"""A benchmark's folder: one file for each finished job, named after its settings."""

import dataclasses
import json
from collections.abc import Iterator
from contextlib import contextmanager

import filelock

from golf_env import InputError
from golf_env.errors import NewerFormat
from golf_env.files import PathLike, read_json, user_path, write_atomically
from golf_env.parallel.user_code import UserCode, UserFunction
from golf_env.settings import check_version, validate
from golf_training.benchmark.fingerprints import first_format_digest
from golf_training.benchmark.job import Job, JobResult

JOB_FORMAT = 2
_MAX_JOB_BYTES = 5_000_000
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
        ours = (
            "report.html",
            "results.json",
            "results.csv",
            "summary.csv",
            "curves.csv",
            "curves.png",
            "failures.html",
        )
        return [name for name in ours if (self.path / name).exists()]

    def has_results(self) -> bool:
        return (self.path / "report.html").exists() and any(self.jobs.glob("*.json"))

    def save(self, job: Job, result: JobResult, weights: bytes | None) -> None:
        if weights:  # first, because the JSON file is what marks the job as finished
            write_atomically(self.jobs / f"{job.key}.safetensors", weights)
        record = {"version": JOB_FORMAT, "settings": job.settings(), "result": dataclasses.asdict(result)}
        write_atomically(self.jobs / f"{job.key}.json", json.dumps(record, indent=1) + "\n")

    def load(self, job: Job) -> JobResult | None:
        """The result, if the job has finished."""
        path = self.jobs / f"{job.key}.json"
        if not path.exists():
            return None
        damaged = InputError(
            f"{path} is damaged, or is not this job's result. Delete it to run the job again."
        )
        try:
            record = read_json(path, _MAX_JOB_BYTES)
            version = check_version(record["version"], JOB_FORMAT, str(path))
            result = validate(JobResult, record["result"])
        except NewerFormat:
            raise
        except (InputError, KeyError, TypeError, AttributeError):
            raise damaged from None
        if record.get("settings") != job.settings() or len(result.curve) != job.measures.points:
            raise damaged
        if version == 1 and isinstance(job.algo, UserCode | UserFunction):
            unedited = record.get("source") == first_format_digest(job.algo)
            return dataclasses.replace(
                result, code=job.code if unedited else {"its code": str(record.get("source"))}
            )
        return result
