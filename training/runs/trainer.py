"""`train`: from settings to a finished run folder."""

import os
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from golf_env import Agent, InputError
from golf_env.evaluation.match import Evaluation
from golf_env.files import PathLike, write_atomically
from golf_training.agents.precision import matmul_precision
from golf_training.runs.config import TrainConfig, read_config, resolve, resolve_again
from golf_training.runs.folder import RunFolder, check_export_path
from golf_training.runs.loop import Diverged, Loop, Status, play_greedy
from golf_training.runs.process import deferred_signals, torch_threads

__all__ = ["Diverged", "Interrupted", "TrainResult", "train"]


@dataclass(frozen=True)
class TrainResult:
    folder: Path
    agent: Path  # the agent file, with the latest weights
    steps: int
    seconds: float  # of training alone
    evaluation: Evaluation | None  # of the agent file against greedy, unless it was left out
    seed: int  # the run's. The evaluation has its own

    def to_dict(self) -> dict[str, Any]:
        run = {
            "steps": self.steps,
            "seconds": self.seconds,
            "seed": self.seed,
            "run": str(self.folder),
            "agent": str(self.agent),
        }
        if self.evaluation is None:
            return run
        return run | self.evaluation.to_dict() | {"seed": self.seed, "final_seed": self.evaluation.seed}


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped a run, which was saved first and can be resumed."""

    def __init__(self, result: TrainResult, signal: int) -> None:
        super().__init__(result, signal)
        self.result, self.signal = result, signal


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
    """Do what `golf train` does, printing nothing. `report` is called after each update.

    `config` is a config file or its table, and `settings` override it: `algo`, `rules`, `seconds` or
    `steps`, `seed`, `opponents`, `params` and the rest of `TrainConfig`. `agents` gives names to agents
    in memory, for use in `opponents`.
    """
    if export is not None:
        check_export_path(export)
    layers = [read_config(config) if isinstance(config, str | os.PathLike) else config or {}, settings]
    chosen = _settings_to_resume(out, layers) if resume else resolve(*layers)
    folder = RunFolder.new(chosen.algo) if out is None else RunFolder(out)

    with (
        folder.claimed(resume),
        deferred_signals() as signals,
        torch_threads(chosen.threads),
        matmul_precision("highest"),
    ):
        loop = _start(chosen, folder, agents)
        loop.run(signals, report)
        loop.publish()
        if export is not None:
            write_atomically(export, folder.agent.read_bytes())

    evaluation = None
    if chosen.final_games and not signals:
        evaluation = play_greedy(folder.agent, chosen, chosen.final_games, loop.seeds.final)
    result = TrainResult(folder.path, folder.agent, loop.learner.steps, loop.seconds, evaluation, chosen.seed)
    if signals:
        raise Interrupted(result, signals[0])
    return result


def _settings_to_resume(out: PathLike | None, layers: list[Mapping[str, Any]]) -> TrainConfig:
    if out is None:
        raise InputError("--resume needs --out, the folder of the run.")
    folder = RunFolder(out)
    if folder.has_run():
        return resolve_again(read_config(folder.config), *layers)
    # A run killed in its first moment has saved nothing, and its own command with --resume must still work.
    if not any(layer.get(budget) is not None for layer in layers for budget in ("seconds", "steps")):
        raise InputError(f"{out} holds no run to resume.")
    config = resolve(*layers)
    warnings.warn(f"{out} holds no run to resume, so this one starts from the beginning.", stacklevel=3)
    return config


def _start(config: TrainConfig, folder: RunFolder, agents: Mapping[str, Agent] | None) -> Loop:
    is_new = not folder.has_run()
    folder.refuse_starting_over()
    folder.describe(config)  # first, because building the learner may take long to compile
    try:
        return Loop(config, folder, agents)
    except Exception as error:
        if is_new:
            folder.withdraw()
        if isinstance(error, MemoryError):
            raise InputError(
                "These settings need more memory than there is. Lower --param games or rollout."
            ) from None
        raise
