"""Starting a run from the weights in an agent file."""

import os

from golf_env import InputError, Rules, load_agent
from golf_env.errors import argument
from golf_training.algorithms import learner_class
from golf_training.algorithms.base import Start

CHAMPION = "champion"
SHIPPED = (CHAMPION, "generalist")


def is_agent_file(source: str) -> bool:
    return source in SHIPPED or (source.lower().endswith(".onnx") and not os.path.isdir(source))  # noqa: PTH112


def agent_file_start(source: str, algo: str, rules: Rules) -> Start:
    if (start := learner_class(algo).start_from(load_agent(source, rules))) is None:
        raise InputError(
            f"{algo} cannot start from {source}. Of agent files, only one trained by td will do, and only "
            f"for td. Give {argument('init')} a run folder or a checkpoint."
        )
    return start
