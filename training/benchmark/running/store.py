"""A benchmark's folder: one file for each finished job, named after its settings."""

import dataclasses
import itertools
import json
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from golf_env import InputError
from golf_env.parallel.user_code import UserCode, UserFunction
from golf_env.plumbing.errors import NewerFormat, argument
from golf_env.plumbing.files import PathLike, move_into_place, read_json, user_path, write_atomically
from golf_env.plumbing.settings import check_version, validate
from golf_training.algorithms import learner_class
from golf_training.benchmark.fingerprints import changed, fingerprints, first_format_digest
from golf_training.benchmark.job import REVISION, Job, JobResult
from golf_training.benchmark.planning.plan import Plan
from golf_training.benchmark.running.kept_config import CONFIG, is_kept_config
from golf_training.problems.on_tasks import OnTask
from golf_training.runs.claim import claim, writing

JOB_FORMAT = 3  # 2 had no revision or hyperparameters. 1 knew only one digest of the user's code
_MAX_BYTES = 5_000_000
FIGURES = ("curves", "scores", "exploitability", "sweep")
_REPORTS = [
    *(
        "report.html",
        "failures.html",
        "results.json",
        "results.csv",
        "summary.csv",
        "curves.csv",
        "pairs.csv",
    ),
    *(f"{name}.{form}" for name in FIGURES for form in ("png", "pdf")),
]
_MARK = ".golf-bench"


class Outdated(NamedTuple):
    """Finished jobs of an algorithm that might not end as they did."""

    algorithm: str
    files: list[str]  # of the user's, which were edited
    jobs: list[Job]

    def __str__(self) -> str:
        cause = f"Its code ({', '.join(self.files)})" if self.files else "The way that it is trained"
        return f"{len(self.jobs)} of the jobs of {self.algorithm} are outdated. {cause} has changed."


def find_outdated(plan: Plan, saved: Mapping[str, JobResult]) -> Iterator[Outdated]:
    """A whole row that another revision of golf-env made may stand, but no new job joins it."""
    for name in plan.algorithms:
        row = [job for job in plan.jobs if job.algorithm == name]
        runs = [(job, saved[job.key]) for job in row if job.key in saved]
        same = {
            job.key: run.revision
            for job, run in runs
            if run.code == job.code and run.hyperparameters in (None, job.hyperparameters)
        }
        is_whole = len(same) == len(row) and len(set(same.values())) == 1
        if not is_whole and (old := [job for job, _ in runs if same.get(job.key) != REVISION]):
            yield Outdated(
                name, sorted({file for job, run in runs for file in changed(run.code, job.code)}), old
            )


class BenchFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = user_path(path)
        self.jobs, self.outdated = self.path / "jobs", self.path / "jobs" / "outdated"
        self._rerun = self.jobs / ".rerun"  # the keys that a command set aside to rerun, until it ends

    @classmethod
    def holding(cls, config: object) -> "BenchFolder":
        """The folder whose own config this is."""
        if isinstance(config, str | os.PathLike):
            file = user_path(config)
            if is_kept_config(file) or (file.name == CONFIG and file.with_name(_MARK).exists()):
                return cls(file.parent)
        raise InputError(f"Name a folder for the results, with {argument('out')}.")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        with writing(self.path):
            taken = [name for name in _REPORTS if (self.path / name).exists()]
            was_copied = self.jobs.is_dir() and is_kept_config(self.path / CONFIG)  # without hidden files
            if taken and not ((self.path / _MARK).exists() or was_copied):
                raise InputError(f"{self.path} holds no benchmark, and one would replace its {taken[0]}.")
            self.path.mkdir(parents=True, exist_ok=True)
            (self.path / _MARK).touch()
        with claim(self.jobs, f"Another benchmark is running in {self.path}.", self.path):
            yield
            self._rerun.unlink(missing_ok=True)

    def has_results(self) -> bool:
        return (self.path / "report.html").exists() and any(self.jobs.rglob("*.json"))

    def being_rerun(self) -> set[str]:
        return set(self._rerun.read_text(errors="replace").split()) if self._rerun.exists() else set()

    def set_aside(self, keys: Collection[str], rerun: Collection[str]) -> Path:
        """Move these jobs' files to a new folder. `rerun` are noted, in case the command is stopped."""
        place = next(path for n in itertools.count(1) if not (path := self.outdated / str(n)).exists())
        with writing(self.path):
            for file in sorted(file for file in self.jobs.glob("*.*") if file.stem in keys):
                place.mkdir(parents=True, exist_ok=True)
                move_into_place(file, place / file.name)
        if rerun:
            write_atomically(self._rerun, "\n".join(self.being_rerun().union(rerun)))
        return place

    def save(self, job: Job, result: JobResult, agent: bytes | None) -> None:
        if result.agent and agent:  # first, because the JSON file is what marks the job as finished
            write_atomically(self.path / result.agent, agent)
        record = {"version": JOB_FORMAT, "settings": job.settings(), "result": dataclasses.asdict(result)}
        write_atomically(self.path / job.file(".json"), json.dumps(record, indent=1) + "\n")

    def finished(self, jobs: list[Job]) -> dict[str, JobResult]:
        return {job.key: self._load(job) for job in jobs if (self.path / job.file(".json")).exists()}

    def _load(self, job: Job) -> JobResult:
        path = self.path / job.file(".json")
        damaged = InputError(
            f"{path} is damaged, or is not this job's result. Delete it to run the job again."
        )
        try:
            record = read_json(path, _MAX_BYTES)
            version = check_version(record["version"], JOB_FORMAT, str(path))
            result = validate(JobResult, record["result"])
        except NewerFormat:
            raise
        except (InputError, KeyError, TypeError, AttributeError):
            raise damaged from None
        figures = [getattr(point, job.problem.headline) for point in result.curve]
        if record.get("settings") != job.settings() or len(figures) != job.measures.points or None in figures:
            raise damaged
        if version < JOB_FORMAT:
            result = dataclasses.replace(result, **_upgrade(job, record))
        return (
            _rescaled(result, job.problem.scale)
            if result.scale and isinstance(job.problem, OnTask)
            else result
        )


def _upgrade(job: Job, record: dict[str, Any]) -> dict[str, Any]:
    """The fields of a result that an earlier format lacked, or had in another form."""
    if isinstance(job.algo, UserCode | UserFunction):
        if record["version"] == 1:
            return {
                "code": job.code
                if record.get("source") == first_format_digest(job.algo)
                else {"its module": ""}
            }
        unedited = record["result"].get("code") == fingerprints(job.algo, with_our_modules=True)[0]
        return {"code": job.code} if unedited else {}
    if record["version"] == 1 and job.training:
        encoding = learner_class(job.algo).choose_encoding(job.problem, job.training.learner_settings())
        return {"observation": encoding, "agent": job.file(".safetensors")}
    return {}


def _rescaled(result: JobResult, scale: tuple[float, float]) -> JobResult:
    """While a new task is calibrated, the ends of its scale move. No run needs repeating for that."""
    if result.scale == scale:
        return result
    (low, high), (random, reference) = result.scale or scale, scale

    def moved(score: Any) -> Any:
        return None if score is None else (100 * (low - random) + score * (high - low)) / (reference - random)

    curve = [dataclasses.replace(point, score=moved(point.score)) for point in result.curve]
    ends: Any = tuple(map(moved, result.score_ci or (None, None)))
    return dataclasses.replace(result, curve=curve, score_ci=ends, seen=moved(result.seen), scale=scale)
