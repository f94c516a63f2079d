"""Learners for golf-env. Needs the `train` extra, which is imported only when a name below is used.

train               train an agent into a run folder, and get a TrainResult
Learner             the class that an algorithm derives from; make_scorer gives it a network for any encoding
read_metrics        a run's losses and evaluations
plot_curve          its learning curve
list_checkpoints    its weights along the way; find_checkpoint picks one
bench               compare algorithms over rules and seeds, and get a BenchResult
TorchAgent          your own torch module as an agent
export_agent        the same as an agent file; export_sb3_zip does it for a MaskablePPO zip
GolfVecEnv          many games as a stable-baselines3 VecEnv
"""

import importlib
from typing import TYPE_CHECKING, Any

from golf_env.plumbing.errors import InputError
from golf_env.training_bridge import require_train_extra

if TYPE_CHECKING:
    from golf_training.agents.export import export_agent
    from golf_training.agents.sb3_export import export_sb3_zip
    from golf_training.agents.torch_agent import TorchAgent
    from golf_training.algorithms.base import Learner
    from golf_training.benchmark.reporting.results import BenchResult
    from golf_training.benchmark.runner import bench
    from golf_training.experience.vec_env import GolfVecEnv
    from golf_training.networks.scorers import make_scorer
    from golf_training.runs.checkpoint import Checkpoint
    from golf_training.runs.curve import plot_curve
    from golf_training.runs.folder import find_checkpoint, list_checkpoints
    from golf_training.runs.metrics import read_metrics
    from golf_training.runs.response import train_response
    from golf_training.runs.trainee import Diverged
    from golf_training.runs.trainer import Interrupted, TrainResult, train

__all__ = [
    "BenchResult",
    "Checkpoint",
    "Diverged",
    "GolfVecEnv",
    "Interrupted",
    "Learner",
    "TorchAgent",
    "TrainResult",
    "bench",
    "export_agent",
    "export_sb3_zip",
    "find_checkpoint",
    "list_checkpoints",
    "make_scorer",
    "plot_curve",
    "read_metrics",
    "train",
    "train_response",
]

_HOMES = {
    "benchmark.reporting.results": ("BenchResult",),
    "benchmark.runner": ("bench",),
    "runs.checkpoint": ("Checkpoint",),
    "agents.export": ("export_agent",),
    "runs.response": ("train_response",),
    "runs.curve": ("plot_curve",),
    "runs.metrics": ("read_metrics",),
    "runs.folder": ("find_checkpoint", "list_checkpoints"),
    "agents.sb3_export": ("export_sb3_zip",),
    "agents.torch_agent": ("TorchAgent",),
    "algorithms.base": ("Learner",),
    "networks.scorers": ("make_scorer",),
    "runs.trainee": ("Diverged",),
    "runs.trainer": ("Interrupted", "TrainResult", "train"),
    "experience.vec_env": ("GolfVecEnv",),
}


def __dir__() -> list[str]:
    """`help` fetches every name listed here, so without the extra there are none."""
    try:
        require_train_extra(__name__)
    except InputError:
        return []
    return __all__


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            require_train_extra(f"{__name__}.{name}")
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
