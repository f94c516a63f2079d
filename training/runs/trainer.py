"""`train`: from settings to a finished run folder."""

import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from golf_env import Agent, InputError
from golf_env.evaluation.match import Evaluation
from golf_env.evaluation.provenance import Provenance, provenance
from golf_env.evaluation.rule_choice import rules_to_play
from golf_env.plumbing.display import Table, Tabular
from golf_env.plumbing.errors import argument
from golf_env.plumbing.files import PathLike, user_path, write_atomically
from golf_training.agents.export import check_export_path
from golf_training.algorithms import is_users_own
from golf_training.precision import matmul_precision, torch_threads
from golf_training.problems.base import Figures, Measured, Stopped
from golf_training.runs.checkpoint import Checkpoint, Checkpoints
from golf_training.runs.config import (
    TrainConfig,
    agents_named,
    param_argument,
    read_config,
    resolve,
    resolve_again,
    start_named,
)
from golf_training.runs.curve import Curve, plot_curve
from golf_training.runs.folder import RunFolder, find_checkpoint, list_checkpoints
from golf_training.runs.inputs import keep_inputs, keep_mended_learner
from golf_training.runs.metrics import Metrics, read_metrics
from golf_training.runs.process import deferred_signals
from golf_training.runs.recovery import refuse_starting_over
from golf_training.runs.run import Run, Status
from golf_training.runs.start import is_agent_file, start_of


@dataclass(frozen=True, repr=False)
class TrainResult(Tabular):
    """A run as `train` left it. It stands for its folder wherever a run or an agent is taken."""

    folder: Path
    agent: Path  # the agent file, with the latest weights
    steps: int
    seconds: float  # of training alone
    config: TrainConfig
    figures: Figures  # of the agent file, unless its measurement was left out
    evaluation: Evaluation | None  # on rules, the match against greedy that gave them
    provenance: Provenance  # with the files of the agent, its start and its opponents

    @property
    def seed(self) -> int:
        """The run's. The evaluation has its own."""
        return self.config.seed

    def __fspath__(self) -> str:
        return str(self.folder.absolute())

    def metrics(self) -> Metrics:
        """The losses and evaluations along the way."""
        return read_metrics(self.folder)

    def curve(self) -> Curve:
        """The learning curve, as a matplotlib figure."""
        return plot_curve(self.folder)

    def checkpoints(self) -> Checkpoints:
        """The weights kept at each evaluation, and the latest."""
        return list_checkpoints(self.folder)

    def as_table(self) -> Table:
        rows = [("steps", f"{self.steps:,}"), ("seconds", f"{self.seconds:,.1f}"), ("seed", str(self.seed))]
        if final := self.evaluation:
            rows += [
                ("margin over greedy", str(final.margin)),
                ("win rate", final.win_rate.as_percent()),
                ("games", f"{final.games:,}"),
            ]
        elif self.figures:
            rows.append((self.config.problem.label, self.config.problem.show(self.figures)))
        return Table(f"Training run {self.folder}", (), [*rows, ("agent", str(self.agent))])

    def to_dict(self) -> dict[str, Any]:
        run = {
            "steps": self.steps,
            "seconds": self.seconds,
            "seed": self.seed,
            "run": str(self.folder),
            "agent": str(self.agent),
            "provenance": self.provenance,
        }
        for name, figure in self.figures.items():
            run |= {name: figure.mean, f"{name}_ci": list(figure.interval)}
        if self.evaluation is None:
            return run | ({"task": self.config.task} if self.config.task else {})
        return self.evaluation.to_dict() | run | {"final_seed": self.evaluation.seed}


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped a run, which was saved first and can be resumed."""

    def __init__(self, result: TrainResult, signal: int) -> None:
        super().__init__(result, signal)
        self.result, self.signal = result, signal

    def __str__(self) -> str:
        options = f"{argument('resume', True)} and {argument('out', str(self.result.folder))}"
        return f"Saved after {self.result.steps:,} steps. To carry on, train with {options}."


def train(
    config: PathLike | Mapping[str, Any] | None = None,
    *,
    out: PathLike | None = None,
    resume: bool = False,
    export: PathLike | None = None,
    report: Callable[[Status], None] | None = None,
    agents: Mapping[str, Agent] | None = None,
    **settings: Any,
) -> TrainResult:
    """Do what `golf train` does, printing nothing. `report` is given a `Status` after each update.

    `config` is a config file or its table, and `settings` override it: `algo`, `rules` or `task`,
    `seconds` or `steps`, `seed`, `opponents`, `params` and the rest of `TrainConfig`, or options of the
    rules, such as `players=3`. `algo` also takes a `Learner`'s class, and `init` and `opponents` a
    `TrainResult` or a `Checkpoint`. `agents` gives names to agents in memory, for use in `opponents`.
    """
    if export is not None:
        check_export_path(export)
    layers: list[Mapping[str, Any]] = [read_config({} if config is None else config), settings]
    _look_for_code(config, out if resume else None)
    chosen = _settings_to_resume(out, layers) if resume else _settings_to_start(layers)
    folder = RunFolder.new(chosen.algo) if out is None else RunFolder(out)

    with (
        folder.claimed(resume),
        deferred_signals() as signals,
        torch_threads(chosen.threads),
        matmul_precision("highest"),
    ):
        run = _start(chosen, folder, agents)
        run.train(signals, report)
        run.publish()
        if export is not None and run.loop.progress == 1:
            check_export_path(export)
            write_atomically(export, folder.agent.read_bytes())
        measured = Measured({})
        with suppress(Stopped):
            if chosen.final_games and not signals:
                measured = _measure_last(run, signals)

    result = TrainResult(
        folder.path, folder.agent, run.loop.steps, run.loop.seconds, run.config, *measured, _provenance(run)
    )
    if signals:
        raise Interrupted(result, signals[0])
    return result


def _provenance(run: Run) -> Provenance:
    files = [run.folder.agent, Path(run.folder.locate(run.config.init or ""))]
    return provenance(run.config.seed, [*filter(Path.is_file, files), *run.trainee.opponents.agents])


def _measure_last(run: Run, signals: Sequence[int]) -> Measured:
    """An exact figure is not worked out again."""
    problem, last = run.config.problem, run.folder.snapshot(run.loop.steps)
    if problem.exact and last.exists() and (figures := Checkpoint.open(last).figures):
        return Measured(figures)
    return problem.measure(run.folder.agent, run.config.final_games, run.seeds.final, signals)


def _look_for_code(config: object, resumed: PathLike | None) -> None:
    """A run is repeated by its own copy of a user's module, and resumed by that only for want of another."""
    places = [Path(), *([] if resumed is None else [RunFolder(resumed).code])]
    if isinstance(config, str | os.PathLike):
        places.insert(1, beside := user_path(config).parent)
        if resumed is None and RunFolder(beside).code.is_dir():
            sys.path.insert(0, str(RunFolder(beside).code.absolute()))
    sys.path += [str(it.absolute()) for it in places if str(it.absolute()) not in sys.path]


def _settings_to_start(layers: list[Mapping[str, Any]]) -> TrainConfig:
    """Unless told otherwise, a run has the rules of its agents, and the learner and network of its start."""
    if all(layer.get(key) is None for layer in layers for key in ("rules", "task")):
        layers = [{"rules": rules_to_play(train, agents_named(layers), None, {})}, *layers]
    if (init := start_named(layers)) is None:
        return resolve(*layers)
    if not is_agent_file(init) and not is_users_own(algo := find_checkpoint(init).config.algo):
        layers = [{"algo": algo}, *layers]
    return resolve({"params": start_of(init, resolve(*layers)).settings}, *layers)


def _settings_to_resume(out: PathLike | None, layers: list[Mapping[str, Any]]) -> TrainConfig:
    if out is None:
        raise InputError(f"{argument('resume', True)} needs {argument('out')}, the folder of the run.")
    folder = RunFolder(out)
    if folder.has_run():
        return resolve_again(read_config(folder.config), *layers)
    # A run killed in its first moment has saved nothing, and its own command with --resume must still work.
    if not any(layer.get(budget) is not None for layer in layers for budget in ("seconds", "steps")):
        raise InputError(f"{out} holds no run to resume.")
    config = _settings_to_start(layers)
    warnings.warn(f"{out} holds no run to resume, so this one starts from the beginning.", stacklevel=3)
    return config


def _start(config: TrainConfig, folder: RunFolder, agents: Mapping[str, Agent] | None) -> Run:
    is_new = not folder.has_run()
    refuse_starting_over(folder)
    try:
        # The folder comes first, because building the learner may take long to compile.
        run = Run(keep_inputs(config, folder), folder, agents)
        if folder.latest.exists():
            keep_mended_learner(config, folder)
        return run
    except Exception as error:
        if is_new:
            folder.withdraw()
        if isinstance(error, MemoryError):
            fewer = param_argument("games", max(config.params.get("games", 1) // 4, 1))
            raise InputError(f"These settings need more memory than there is. Try {fewer}.") from None
        raise
