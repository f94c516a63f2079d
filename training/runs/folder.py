"""The folder that holds a run, and the checkpoints in it."""

import itertools
import json
import os
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path

import filelock

from golf_env import InputError
from golf_env.agents import AGENT_FILE
from golf_env.errors import brief
from golf_env.files import PathLike, user_path, write_atomically
from golf_env.settings import as_name, as_whole
from golf_training.runs.checkpoint import Checkpoint
from golf_training.runs.config import TrainConfig

_LOCK = ".lock"
_DRAFTS = ".*.partial"  # what a kill in the middle of `write_atomically` leaves
_PACKAGES = ("golf-env", "torch", "numpy", "numba", "onnx", "onnxruntime", "stable-baselines3", "sb3-contrib")


class RunFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = user_path(path)
        self.config, self.versions = self.path / "config.json", self.path / "versions.json"
        self.metrics, self.tensorboard = self.path / "metrics.jsonl", self.path / "tensorboard"
        self.curve, self.agent = self.path / "curve.png", self.path / AGENT_FILE
        self.checkpoints = self.path / "checkpoints"
        self.latest = self.checkpoints / "latest.safetensors"
        self.best = self.checkpoints / "best.safetensors"
        self._made_here = [
            folder for folder in (self.path, *self.path.parents) if not os.path.lexists(folder)
        ]

    @classmethod
    def new(cls, algo: str) -> "RunFolder":
        """A folder in runs/ that no other run has, even one started in the same second."""
        stem = time.strftime(f"{algo}-%Y%m%d-%H%M%S")
        with writing("runs"):
            for number in itertools.count(1):
                folder = cls(Path("runs", stem if number == 1 else f"{stem}-{number}"))
                folder.path.parent.mkdir(exist_ok=True)
                with suppress(FileExistsError):
                    folder.path.mkdir()
                    break
        return folder

    def has_run(self) -> bool:
        return os.path.isfile(self.config)  # noqa: PTH113

    def snapshot(self, steps: int) -> Path:
        return self.checkpoints / f"step-{steps:012}.safetensors"

    def snapshots(self) -> list[Path]:
        return sorted(self.checkpoints.glob("step-*.safetensors"))

    @contextmanager
    def claimed(self, resume: bool) -> Iterator[None]:
        """Hold the folder against other processes. The system lets go of the lock if this one is killed."""
        lock = filelock.FileLock(self.path / _LOCK)
        with writing(self.path):
            if not self.has_run():
                self._refuse_contents()  # before leaving a lock file among somebody's files
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=0)
            except filelock.Timeout:
                raise InputError(f"Another process is training in {self.path}.") from None
        try:
            if not resume:
                self._refuse_contents()
            with writing(self.path):
                for draft in (*self.path.glob(_DRAFTS), *self.checkpoints.glob(_DRAFTS)):
                    draft.unlink()
            yield
        finally:
            if not self.has_run():  # it could not start
                with suppress(OSError):
                    (self.path / _LOCK).unlink()
            lock.release()
            with suppress(OSError):
                for folder in self._made_here:
                    folder.rmdir()  # only if it is empty

    def _refuse_contents(self) -> None:
        if self.has_run():
            raise InputError(f"{self.path} holds a run already. Add --resume, or choose another --out.")
        if self.path.exists() and any(
            file.name != _LOCK and not file.match(_DRAFTS) for file in self.path.iterdir()
        ):
            raise InputError(f"{self.path} is not empty, and holds no run. Choose another --out.")

    def describe(self, config: TrainConfig) -> None:
        """Write down how the run was made. From here on it can be resumed."""
        versions = {"python": platform.python_version(), "platform": platform.platform()}
        for package in _PACKAGES:
            with suppress(metadata.PackageNotFoundError):
                versions[package] = metadata.version(package)
        if not self.config.exists():
            write_atomically(self.config, json.dumps(config.to_dict(), indent=2) + "\n")
        if not self.versions.exists():
            write_atomically(self.versions, json.dumps(versions, indent=2) + "\n")

    def withdraw(self) -> None:
        """Undo `describe` for a run that could not start, so that the corrected command finds no run."""
        for file in (self.versions, self.config):
            file.unlink(missing_ok=True)

    def refuse_starting_over(self) -> None:
        """A run saves before its first snapshot, so snapshots alone mean that `latest` was taken away."""
        if not self.latest.exists() and (self.snapshots() or self.best.exists() or self.agent.exists()):
            raise InputError(
                f"{self.latest} is missing, so this run cannot resume. "
                "To go on from its weights, start a new run with --init and one of its checkpoint files."
            )

    def rewind(self, steps: int) -> None:
        """Drop the snapshots that a killed run took after its latest checkpoint. It will repeat them."""
        with writing(self.checkpoints):
            for path in self.snapshots():
                if path > self.snapshot(steps):
                    path.unlink()
            if best := _best([Checkpoint.open(path) for path in self.snapshots()]):
                write_atomically(self.best, best.path.read_bytes())
            else:
                self.best.unlink(missing_ok=True)


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write in {path}: {error.strerror}.") from None


def check_export_path(path: PathLike) -> None:
    """Refuse, before any work, a place where an agent file cannot or must not go."""
    file = user_path(path).absolute()
    if os.path.isdir(file):  # noqa: PTH112
        raise InputError(f"{path} is a folder. Name the agent file to write.")
    if file.suffix.lower() in (".safetensors", ".zip"):
        raise InputError(f"{path} would take the place of a checkpoint. Name an .onnx file.")
    nearest = next(folder for folder in file.parents if os.path.lexists(folder))
    if not (os.path.isdir(nearest) and os.access(nearest, os.W_OK)):  # noqa: PTH112
        raise InputError(f"Cannot write {path}: {nearest} is not a folder that can be written in.")


def list_checkpoints(run: PathLike) -> list[Checkpoint]:
    """A run's weights in order of steps: those kept at each evaluation, and the latest."""
    folder = RunFolder(run)
    if not folder.has_run():
        raise InputError(f"{run} is not a run folder." if os.path.lexists(run) else f"{run} does not exist.")
    found = [Checkpoint.open(path) for path in folder.snapshots()]
    if folder.latest.exists():
        latest = Checkpoint.open(folder.latest)
        if not found or latest.steps > found[-1].steps:
            found.append(latest)
    return found


def find_checkpoint(source: PathLike, which: str | int = "latest") -> Checkpoint:
    """A checkpoint file, or one of a run's: `latest`, `best`, or the one with that many steps."""
    folder, name = RunFolder(source), as_name(which)
    if not os.path.isdir(folder.path):  # noqa: PTH112
        if name != "latest" and os.path.lexists(folder.path):
            raise InputError(f"{source} is one file. Name a run folder to choose among its checkpoints.")
        return Checkpoint.open(source)
    named = {"latest": folder.latest, "best": folder.best}
    with suppress(InputError):  # by its file's name, so that damage to another checkpoint is no obstacle
        named[name] = folder.snapshot(as_whole(which))
    if name in named and os.path.isfile(named[name]):  # noqa: PTH113
        return Checkpoint.open(named[name])
    found = {checkpoint.steps: checkpoint for checkpoint in list_checkpoints(source)}
    if not found:
        raise InputError(f"{source} has no checkpoint yet.")
    if name == "best":
        raise InputError(f"{source} has no best checkpoint, because it has not been evaluated.")
    with suppress(InputError, KeyError):
        return found[as_whole(which)]
    steps = ", ".join(map(str, found))
    raise InputError(f"{source} has no checkpoint {brief(which)}. Choose latest, best or the steps: {steps}.")


def _best(checkpoints: list[Checkpoint]) -> Checkpoint | None:
    rated = [(found.headline.mean, found.steps, found) for found in checkpoints if found.headline]
    return max(rated, key=lambda entry: entry[:2])[2] if rated else None
