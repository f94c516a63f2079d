"""The training loop: updates, with evaluations and checkpoints between them."""

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
import torch

from golf_env import Agent, BatchEnv, InputError, Positions, Rules, load_agent
from golf_env.agents import AgentLike
from golf_env.agents.base import GreedyAgent
from golf_env.arrays import Indices
from golf_env.errors import argument
from golf_env.evaluation.match import Evaluation, evaluate
from golf_env.files import write_atomically
from golf_env.settings import differences
from golf_training.agents.export import to_measure
from golf_training.agents.torch_agent import NotFinite, TorchAgent
from golf_training.algorithms import learner_class
from golf_training.experience.league import BOTS, LEAGUE, League
from golf_training.experience.opponents import Opponents
from golf_training.precision import matmul_precision
from golf_training.runs.agent_file_start import agent_file_start, is_agent_file
from golf_training.runs.checkpoint import Checkpoint, refusing_damage
from golf_training.runs.config import SELF, TrainConfig, fixed_differences, param_argument
from golf_training.runs.curve import draw_curve
from golf_training.runs.folder import RunFolder, find_checkpoint
from golf_training.runs.metrics import MetricsLog, read_metrics
from golf_training.runs.process import find_device, stopwatch
from golf_training.runs.recovery import rewind

_ROWS = 200  # of metrics in a run, apart from those at checkpoints
_PUBLISH_SECONDS = 120  # between agent files and pictures, which take a second or two to make


class Diverged(InputError):
    """The loss or the weights are no longer finite. The run keeps its last good checkpoint."""


class Status(NamedTuple):
    progress: float  # from 0 to 1
    steps: int
    seconds: float
    evaluation: Evaluation | None  # the last one against greedy


class Seeds(NamedTuple):
    """Hashes of the run's seed, in a range that no typed seed is near, so `golf eval` deals other games."""

    opponents: int
    periodic: int
    final: int

    @classmethod
    def of(cls, seed: int) -> "Seeds":
        hashes = np.random.SeedSequence(seed, spawn_key=(1,)).generate_state(3, np.uint64)
        return cls(*(int(value) | 2**63 for value in hashes))


class _Stopped(BaseException):
    """Like KeyboardInterrupt, it is no agent's fault, and so passes whatever catches those."""


class _WatchfulGreedy(GreedyAgent):
    """Looks for a signal at each move, since an evaluation can take minutes."""

    thread_safe = True

    def __init__(self, rules: Rules, signals: Sequence[int]) -> None:
        super().__init__(rules)
        self._signals = signals

    def act_batch(self, positions: Positions) -> Indices:
        if self._signals:
            raise _Stopped
        return super().act_batch(positions)


def play_greedy(
    agent: AgentLike, rules: Rules, games: int, seed: int, signals: Sequence[int]
) -> Evaluation | None:
    """None if a signal came. There is no luck correction, which would take longer than a short run."""
    try:
        return evaluate(agent, _WatchfulGreedy(rules, signals), rules, games=games, seed=seed, luck=False)
    except _Stopped:
        return None


class Loop:
    """A run in memory, as its latest checkpoint left it or at its start."""

    def __init__(
        self, config: TrainConfig, folder: RunFolder, agents: Mapping[str, Agent] | None = None
    ) -> None:
        self.config, self.folder, self.seeds = config, folder, Seeds.of(config.seed)
        kind, device = learner_class(config.algo), find_device(config.device)
        self.learner = learner = kind(config.rules, config.learner_settings(), config.seed, device)
        learner.threads = config.threads
        self.seconds = 0.0  # spent in updates
        self._evaluations = 0  # how many of the evenly spaced marks have been passed
        self._evaluation: Evaluation | None = None
        self._agent = TorchAgent(learner.network, config.rules, learner.encoding, config.algo)
        self._probe = BatchEnv(config.rules, 16, seed=0).positions()

        resuming = folder.latest.exists()
        if config.init and not resuming:
            init = folder.locate(config.init)
            (self._start_from_agent_file if is_agent_file(init) else self._start_from)(init)
        self._opponents = self._make_opponents(agents or {})
        learner.use_opponents(self._opponents)
        if resuming:
            self._restore(folder.open_latest())

    def _make_opponents(self, agents: Mapping[str, Agent]) -> Opponents:
        """Agents named beside `league` join its bots."""
        config, is_league = self.config, LEAGUE in self.config.opponents
        names = [name for name in config.opponents if name not in (SELF, LEAGUE)]
        named = [agents.get(name, self.folder.locate(name)) for name in names]
        named = [*BOTS, *named] if is_league else named
        fixed = [load_agent(it, config.rules, self.seeds.opponents) for it in named]
        return League(self._agent, fixed, config.league) if is_league else Opponents(config.rules, fixed)

    @property
    def progress(self) -> float:
        config = self.config
        return min(
            1, self.learner.steps / config.steps if config.steps else self.seconds / (config.seconds or 1)
        )

    @property
    def _evaluation_is_due(self) -> bool:
        return int(self.progress * self.config.evaluations) > self._evaluations

    def run(self, signals: Sequence[int], report: Callable[[Status], None] | None) -> None:
        """Train until the budget is spent or `signals` holds something. The latest checkpoint is then now."""
        config, learner = self.config, self.learner
        rewind(self.folder, learner.steps)
        if not self.folder.latest.exists():
            self._save()
        saved, published, saving = self.seconds, self.seconds, True
        with closing(MetricsLog(self.folder, learner.steps)) as log:
            while (self.progress < 1 or self._evaluation_is_due) and not signals:
                row = int(self.progress * _ROWS)
                if not self._evaluation_is_due:  # one that a signal cut short comes first
                    log.add(self._update())
                if evaluating := self._evaluation_is_due:
                    log.add(self._evaluate(signals))
                saving = evaluating or self.seconds - saved >= config.checkpoint_seconds
                if saving or int(self.progress * _ROWS) > row:
                    log.write_row(learner.steps, self.seconds)
                if saving:
                    self._save()
                    saved = self.seconds
                    if self.seconds - published >= _PUBLISH_SECONDS and self.progress < 1 and not signals:
                        self.publish()
                        published = self.seconds
                if report:
                    report(Status(self.progress, learner.steps, self.seconds, self._evaluation))
            log.write_row(learner.steps, self.seconds)
        if not saving:
            self._save()

    def publish(self) -> None:
        """Write the agent file and the learning curve."""
        self.folder.agent.unlink(missing_ok=True)  # its own, even if damaged
        self.folder.open_latest().export(self.folder.agent)
        write_atomically(self.folder.curve, draw_curve(read_metrics(self.folder), self.config).as_png())

    def _update(self) -> dict[str, float]:
        try:
            # Lower precision is much faster, and enough for gradients.
            with stopwatch(self._charge), matmul_precision("medium"):
                self._opponents.follow(self.progress)
                metrics = self.learner.update(self.progress)
        except Exception:
            self._check_scores()  # NaN scores surface as all sorts of errors
            raise
        losses = [value for name, value in metrics.items() if "loss" in name]
        weights = self.learner.network.parameters()
        if not all(map(math.isfinite, losses)) or not all(weight.sum().isfinite() for weight in weights):
            raise self._diverged()
        return metrics

    def _charge(self, seconds: float) -> None:
        self.seconds += seconds

    def _evaluate(self, signals: Sequence[int]) -> dict[str, float]:
        """Keep the weights as they are now, with their result against greedy on the run's own deals."""
        config, folder = self.config, self.folder
        figures: dict[str, float] = {}
        self._check_scores()
        steps, weights = self.learner.steps, self.learner.network.state_dict()
        snapshot = Checkpoint(folder.snapshot(steps), steps, self.seconds, None, config)
        if games := config.eval_games:
            try:
                with torch.random.fork_rng(devices=[]):
                    agent = to_measure(self._agent)
                    result = play_greedy(agent, config.rules, games, self.seeds.periodic, signals)
            except NotFinite:
                raise self._diverged() from None
            if result is None:
                return figures
            self._evaluation = result
            snapshot = dataclasses.replace(snapshot, margin=result.margin, win_rate=result.win_rate)
            for name, estimate in (("margin", result.margin), ("win_rate", result.win_rate)):
                low, high = estimate.interval
                figures |= {name: estimate.mean, f"{name}_low": low, f"{name}_high": high}
        snapshot.write(weights=weights)
        best = Checkpoint.open(folder.best).headline if folder.best.exists() else None
        if snapshot.headline and (best is None or snapshot.headline.mean >= best.mean):
            dataclasses.replace(snapshot, path=folder.best).write(weights=weights)
        self._evaluations = int(self.progress * config.evaluations)
        return figures

    def _check_scores(self) -> None:
        """Weights can be finite and yet so large that the scores are not."""
        try:
            self._agent.scores(self._probe)
        except NotFinite:
            raise self._diverged() from None

    def _diverged(self) -> Diverged:
        lower = param_argument("learning_rate", float(f"{self.config.params['learning_rate'] / 10:.1g}"))
        return Diverged(
            f"Training diverged after {self.learner.steps:,} steps: the loss or the weights are no longer "
            f"finite. {self.folder.latest} is the last good checkpoint. Try {lower}."
        )

    def _save(self) -> None:
        self._check_scores()
        learner = self.learner
        training = {
            "learner": learner.state_dict(),
            "opponents": self._opponents.state_dict(),
            "evaluations": self._evaluations,
        }
        checkpoint = Checkpoint(self.folder.latest, learner.steps, self.seconds, None, self.config)
        checkpoint.write(weights=learner.network.state_dict(), training=training)

    def _restore(self, checkpoint: Checkpoint) -> None:
        training = checkpoint.read("training")
        with refusing_damage(checkpoint.path):
            if changes := fixed_differences(checkpoint.config.to_dict(), self.config.to_dict()):
                raise InputError(f"Its settings are not those in {self.folder.config} ({changes}).")
            self._opponents.load_state_dict(training["opponents"])
            self.learner.load_state_dict(training["learner"])
            self.seconds, self._evaluations = checkpoint.seconds, int(training["evaluations"])

    def _start_from_agent_file(self, source: str) -> None:
        weights, settings = agent_file_start(source, self.config.algo, self.config.rules)
        try:
            self.learner.network.load_state_dict(weights)
        except RuntimeError:
            raise InputError(f"The network of {source} has another shape ({settings}).") from None

    def _start_from(self, source: str) -> None:
        checkpoint, config = find_checkpoint(source), self.config
        if (algo := checkpoint.config.algo) != config.algo:
            raise InputError(f"{source} was trained by {algo}, so choose {argument('algo', algo)}.")
        if changes := differences(checkpoint.config.rules.shape(), config.rules.shape()):
            raise InputError(f"{source} does not fit these rules ({'; '.join(changes)}).")
        weights = checkpoint.read("weights")
        try:
            self.learner.network.load_state_dict(weights)
        except RuntimeError:
            changes = differences(checkpoint.config.params, config.params)
            raise InputError(f"The network of {source} has another shape ({'; '.join(changes)}).") from None
