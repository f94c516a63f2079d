"""A run in its folder: the observers that log it, measure it and save it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

import torch

from golf_env import Agent, InputError
from golf_env.evaluation.match import Evaluation
from golf_env.plumbing.files import write_atomically
from golf_training.agents.export import to_measure
from golf_training.agents.torch_agent import NotFinite
from golf_training.algorithms import is_users_own
from golf_training.problems.base import Figures, Measured, Stopped
from golf_training.runs.best import choose_best
from golf_training.runs.checkpoint import Checkpoint, refusing_damage
from golf_training.runs.config import TrainConfig, fixed_differences
from golf_training.runs.curve import draw_curve
from golf_training.runs.folder import RunFolder
from golf_training.runs.loop import Loop
from golf_training.runs.metrics import MetricsLog, read_metrics
from golf_training.runs.recovery import rewind
from golf_training.runs.trainee import Diverged, Trainee

_ROWS = 200  # of metrics in a run, apart from those at checkpoints
_PUBLISH_SECONDS = 120  # between agent files and pictures, which take a second or two to make


class Status(NamedTuple):
    progress: float  # from 0 to 1
    steps: int
    seconds: float
    evaluation: Evaluation | None  # the last match against greedy, on rules
    figures: Figures  # the last that were measured, by name


class Run:
    """As its latest checkpoint left it, or at its start."""

    def __init__(
        self, config: TrainConfig, folder: RunFolder, agents: Mapping[str, Agent] | None = None
    ) -> None:
        self.config, self.folder, self.seeds = config, folder, config.problem.seeds(config.seed)
        resuming, at_hand = folder.latest.exists(), agents or {}
        self.trainee = Trainee(config, lambda name: at_hand.get(name) or folder.locate(name), resuming)
        self.loop = Loop(self.trainee, config.seconds, config.steps)
        self._evaluations = 0  # how many of the evenly spaced marks have been passed
        self._measured = Measured({})
        if resuming:
            self._restore()
        self._row = int(self.loop.progress * _ROWS)
        self._published = self.loop.seconds
        self._saved = self._stage() if resuming else None

    def train(self, signals: Sequence[int], report: Callable[[Status], None] | None) -> None:
        """Until the budget is spent or `signals` holds something. The latest checkpoint is then now."""

        def tell(loop: Loop) -> None:
            if report and loop.metrics is not None:
                measured = self._measured
                report(Status(loop.progress, loop.steps, loop.seconds, measured.evaluation, measured.figures))

        rewind(self.folder, self.loop.steps)
        self._signals, self._snapshots = signals, self.folder.whole_snapshots()
        if self._saved and self.folder.choosing.exists():
            self._choose_best(self.folder.open_latest())
        with closing(MetricsLog(self.folder, self.loop.steps)) as self._log:
            try:
                self.loop.run([self._evaluate, self._note, self._save_if_due, tell], signals)
            except Diverged as error:
                raise Diverged(f"{error} {self.folder.latest} is the last good checkpoint.") from None
            self._save()

    def publish(self) -> None:
        """Write the agent file and the learning curve."""
        write_atomically(self.folder.agent, self.trainee.exported())
        write_atomically(self.folder.curve, draw_curve(read_metrics(self.folder), self.config).as_png())

    def _evaluate(self, loop: Loop) -> None:
        """At each mark, keep the weights, with their figures on the run's own deals."""
        config = self.config
        if (mark := int(loop.progress * config.evaluations)) <= self._evaluations or self._signals:
            return
        with suppress(Stopped):  # it then comes first on resuming
            if config.eval_games:
                self._measure()
            kept = self.trainee.keep(self.folder.snapshot(loop.steps), loop.seconds, self._measured.figures)
            self._snapshots.append(kept)
            self._evaluations = mark

    def _measure(self) -> None:
        self.trainee.check_scores()
        try:
            with torch.random.fork_rng(devices=[]):
                agent, games = to_measure(self.trainee.agent), self.config.eval_games
                self._measured = self.config.problem.measure(agent, games, self.seeds.periodic, self._signals)
        except NotFinite:
            raise self.trainee.diverged() from None
        for name, estimate in self._measured.figures.items():
            low, high = estimate.interval
            self._log.add({name: estimate.mean, f"{name}_low": low, f"{name}_high": high})

    def _note(self, loop: Loop) -> None:
        self._log.add(loop.metrics or {})
        if (row := int(loop.progress * _ROWS)) > self._row:
            self._log.write_row(loop.steps, loop.seconds)
            self._row = row

    def _save_if_due(self, loop: Loop) -> None:
        _, seconds, evaluations = self._saved or (0, 0, None)
        if evaluations != self._evaluations or loop.seconds - seconds >= self.config.checkpoint_seconds:
            self._save()
            if loop.seconds - self._published >= _PUBLISH_SECONDS and loop.progress < 1 and not self._signals:
                self.publish()
                self._published = loop.seconds

    def _stage(self) -> tuple[int, float, int]:
        return self.loop.steps, self.loop.seconds, self._evaluations

    def _save(self) -> None:
        self._log.write_row(self.loop.steps, self.loop.seconds)
        if self._saved != self._stage():
            training = self.trainee.state_dict() | {"evaluations": self._evaluations}
            write_atomically(self.folder.choosing, "", durable=False)
            latest = self.trainee.keep(self.folder.latest, self.loop.seconds, training=training)
            self._saved = self._stage()
            self._choose_best(latest)

    def _choose_best(self, latest: Checkpoint) -> None:
        choose_best(self.folder, latest, self._snapshots, self.loop.progress == 1, self._signals)

    def _restore(self) -> None:
        checkpoint = self.folder.open_latest()
        training = checkpoint.read("training")
        with refusing_damage(checkpoint.path):
            if changes := fixed_differences(checkpoint.config.to_dict(), self.config.to_dict()):
                raise InputError(f"Its settings are not those in {self.folder.config} ({changes}).")
            try:
                self.trainee.load_state_dict(training)
            except (RuntimeError, LookupError, ValueError):
                if not is_users_own(self.config.algo):
                    raise
                made = f"The code that made it is in {self.folder.code}."
                raise InputError(f"It does not fit {self.config.algo} as that is now. {made}") from None
            self.loop.seconds, self._evaluations = checkpoint.seconds, int(training["evaluations"])
