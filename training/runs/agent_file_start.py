"""Starting a run from the weights in an agent file."""

import os

from golf_env import InputError, Rules, load_agent
from golf_env.errors import argument
from golf_training.algorithms import learner_class
from golf_training.algorithms.base import Weights

CHAMPION = "champion"


def is_agent_file(source: str) -> bool:
    return source == CHAMPION or (source.lower().endswith(".onnx") and not os.path.isdir(source))  # noqa: PTH112


def agent_file_weights(source: str, algo: str, rules: Rules) -> Weights:
    if (weights := learner_class(algo).weights_in(load_agent(source, rules))) is None:
        raise InputError(
            f"{algo} cannot start from {source}. Of agent files, only one trained by td will do, and only "
            f"for td. Give {argument('init')} a run folder or a checkpoint."
        )
    return weights
