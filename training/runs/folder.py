"""The folder that holds a run, and the checkpoints in it."""

import bisect
import itertools
import json
import os
import shutil
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from golf_env import InputError
from golf_env.agents.networks.run_folder import AGENT_FILE, LATEST, RUN_CONFIG
from golf_env.plumbing.errors import NewerFormat, argument, brief
from golf_env.plumbing.files import PathLike, user_path, write_atomically
from golf_env.plumbing.settings import as_name, as_whole
from golf_training.runs.checkpoint import Checkpoint, Checkpoints
from golf_training.runs.claim import DRAFTS, LOCK, claim, writing
from golf_training.runs.config import TrainConfig
from golf_training.runs.machine import describe_machine

_NAMED = 5  # checkpoints in one message


class RunFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = user_path(path)
        self.config, self.versions = self.path / RUN_CONFIG, self.path / "versions.json"
        self.metrics, self.tensorboard = self.path / "metrics.jsonl", self.path / "tensorboard"
        self.curve, self.agent = self.path / "curve.png", self.path / AGENT_FILE
        self.inputs, self.latest = self.path / "inputs", self.path / LATEST
        self.code, self.checkpoints = self.inputs / "code", self.latest.parent
        self.best = self.checkpoints / "best.safetensors"
        self.choosing = self.checkpoints / ".choosing"  # there while `best` has yet to allow for `latest`
        self._made_here = [
            folder for folder in (self.path, *self.path.parents) if not os.path.lexists(folder)
        ]

    @classmethod
    def new(cls, algo: str) -> "RunFolder":
        """A folder in runs/ that no other run has, even one started in the same second."""
        stem = time.strftime(f"{algo.rpartition(':')[2]}-%Y%m%d-%H%M%S")
        with writing("runs"):
            for number in itertools.count(1):
                folder = cls(Path("runs", stem if number == 1 else f"{stem}-{number}"))
                folder.path.parent.mkdir(exist_ok=True)
                with suppress(FileExistsError):
                    folder.path.mkdir()
                    break
        return folder

    def __fspath__(self) -> str:
        return str(self.path)

    def has_run(self) -> bool:
        return os.path.isfile(self.config)  # noqa: PTH113

    def locate(self, name: str) -> str:
        """An opponent or a start, as the run's settings name it."""
        return str(self.path / name) if name.startswith(f"{self.inputs.name}/") else name

    def snapshot(self, steps: int) -> Path:
        return self.checkpoints / f"step-{steps:012}.safetensors"

    def snapshots(self) -> list[Path]:
        return sorted(self.checkpoints.glob("step-*.safetensors"))

    @contextmanager
    def claimed(self, resume: bool) -> Iterator[None]:
        with writing(self.path):
            if not self.has_run():
                self._refuse_contents()  # before leaving a lock file among somebody's files
        try:
            with claim(self.path, f"Another process is training in {self.path}.", self.checkpoints):
                try:
                    if not resume:
                        self._refuse_contents()
                    yield
                finally:
                    if not self.has_run():  # it could not start
                        with suppress(OSError):
                            (self.path / LOCK).unlink()
        finally:
            with suppress(OSError):
                for folder in self._made_here:
                    folder.rmdir()  # only if it is empty

    def _refuse_contents(self) -> None:
        if self.has_run():
            raise InputError(
                f"{self.path} holds a run already. "
                f"Add {argument('resume', True)}, or choose another {argument('out')}."
            )
        if self.path.exists() and any(
            file.name != LOCK and not file.match(DRAFTS) for file in self.path.iterdir()
        ):
            raise InputError(f"{self.path} is not empty, and holds no run. Choose another {argument('out')}.")

    def describe(self, config: TrainConfig) -> None:
        """Write down how the run was made. From here on it can be resumed."""
        if not self.config.exists():
            write_atomically(self.config, json.dumps(config.to_dict(), indent=2) + "\n")
        if not self.versions.exists():
            write_atomically(self.versions, json.dumps(describe_machine(), indent=2) + "\n")

    def withdraw(self) -> None:
        """Undo `describe` for a run that could not start, so that the corrected command finds no run."""
        shutil.rmtree(self.inputs, ignore_errors=True)
        for file in (self.versions, self.config):
            file.unlink(missing_ok=True)

    def whole_snapshots(self) -> Checkpoints:
        """In order of steps. A damaged one gets a warning, and is no obstacle to the others."""
        found = Checkpoints()
        for path in self.snapshots():
            if checkpoint := open_or_warn(path):
                found.append(checkpoint)
        return found

    def open_latest(self) -> Checkpoint:
        try:
            return Checkpoint.open(self.latest)
        except NewerFormat:
            raise
        except InputError as error:
            raise InputError(f"{error} {self.what_is_left()}") from None

    def what_is_left(self) -> str:
        """Advice for a run that has lost its latest checkpoint."""
        with warnings.catch_warnings(action="ignore"):
            whole = [found.path for found in self.whole_snapshots()]
            whole = whole or [path for path in (self.best,) if path.exists() and open_or_warn(path)]
        if not whole:
            return "The run has no other whole checkpoint."
        names = ", ".join(["..."] * (len(whole) > _NAMED) + [path.name for path in whole[-_NAMED:]])
        return f"These are whole: {names}. To go on, start a new run with {argument('init', str(whole[-1]))}."


def open_or_warn(path: Path) -> Checkpoint | None:
    try:
        return Checkpoint.open(path)
    except NewerFormat:
        raise
    except InputError as error:
        warnings.warn(f"{error} It is left out.", stacklevel=2)
        return None


def existing_run(run: PathLike) -> RunFolder:
    folder = RunFolder(run)
    if not folder.has_run():
        exists = os.path.lexists(folder.path)
        raise InputError(f"{folder.path} {'is not a run folder' if exists else 'does not exist'}.")
    return folder


def list_checkpoints(run: PathLike) -> Checkpoints:
    """A run's weights in order of steps: those kept at each evaluation, and the latest."""
    folder = existing_run(run)
    found = folder.whole_snapshots()
    latest = open_or_warn(folder.latest) if folder.latest.exists() else None
    if latest and all(latest.steps != snapshot.steps for snapshot in found):
        bisect.insort(found, latest, key=lambda checkpoint: checkpoint.steps)
    return found


def find_checkpoint(source: PathLike, which: str | int = "latest") -> Checkpoint:
    """A checkpoint file, or one of a run's: `latest`, `best`, or the one with that many steps."""
    folder, name = RunFolder(source), as_name(which)
    source = folder.path
    if not os.path.isdir(folder.path):  # noqa: PTH112
        if name != "latest" and os.path.lexists(folder.path):
            raise InputError(f"{source} is one file. Name a run folder to choose among its checkpoints.")
        return Checkpoint.open(source)
    named = {"latest": folder.latest, "best": folder.best}
    with suppress(InputError):  # by its file's name, so that damage to another checkpoint is no obstacle
        named[name] = folder.snapshot(as_whole(which))
    if name in named and os.path.isfile(named[name]):  # noqa: PTH113
        return folder.open_latest() if name == "latest" else Checkpoint.open(named[name])
    found = {checkpoint.steps: checkpoint for checkpoint in list_checkpoints(source)}
    if not found:
        raise InputError(f"{source} has no checkpoint yet.")
    if name == "best":
        raise InputError(f"{source} has no best checkpoint. Resuming the run chooses one.")
    with suppress(InputError, KeyError):
        return found[as_whole(which)]
    steps = ", ".join(map(str, found))
    raise InputError(f"{source} has no checkpoint {brief(which)}. Choose latest, best or the steps: {steps}.")
