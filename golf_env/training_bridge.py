"""All that golf_env asks of golf_training, which lies above it and is imported only when it is needed."""

from importlib import import_module
from typing import Any

from golf_env.plumbing.errors import require_extra

_TRAIN_EXTRA = (
    "torch",
    "onnx",
    "onnxscript",
    "safetensors",
    "filelock",
    "tensorboard",
    "matplotlib",
    "jinja2",
    "tomli_w",
)


def require_train_extra(purpose: str) -> None:
    require_extra("train", purpose, *_TRAIN_EXTRA)


def from_training(name: str, purpose: str) -> Any:
    """A public name of golf_training. Without the `train` extra, the error says that `purpose` needs it."""
    require_train_extra(purpose)
    return getattr(import_module("golf_training"), name)


def add_training_commands(app: Any) -> None:
    """They are listed without the extra too, and import torch only when they run."""
    import_module("golf_training.cli").add_commands(app)
