"""Starting a run from the weights of another, or from those in an agent file."""

import os

from golf_env import InputError, load_agent
from golf_env.agents.champions import load_network
from golf_env.plumbing.errors import argument
from golf_env.plumbing.settings import differences
from golf_training.algorithms import learner_class, learner_name
from golf_training.algorithms.base import Start
from golf_training.runs.config import CHAMPION, SHIPPED, TrainConfig
from golf_training.runs.folder import find_checkpoint

_SHAPING_THE_NETWORK = ("encoding", "network", "memory", "hidden", "value_hidden", "net_arch")


def is_agent_file(source: str) -> bool:
    return source in SHIPPED or (source.lower().endswith(".onnx") and not os.path.isdir(source))  # noqa: PTH112


def start_of(source: str, config: TrainConfig) -> Start:
    if is_agent_file(source):
        network = load_network(config.rules) if source == CHAMPION else load_agent(source, config.rules)
        if start := learner_class(config.algo).start_from(network):
            return start
        raise InputError(
            f"{config.algo} cannot start from {source}. Of agent files, td takes its own, and dqn those that "
            f"give chances. Give {argument('init')} a run folder or a checkpoint."
        )
    checkpoint = find_checkpoint(source)
    earlier = checkpoint.config
    if learner_name(earlier.algo) != learner_name(config.algo):
        raise InputError(
            f"{source} was trained by {earlier.algo}, so choose {argument('algo', earlier.algo)}."
        )
    if changes := differences(earlier.rules.shape(), config.rules.shape()):
        raise InputError(f"{source} does not fit these rules ({'; '.join(changes)}).")
    params = {**earlier.params, **earlier.problem.fixed}
    shape = {name: params[name] for name in _SHAPING_THE_NETWORK if name in params and name in config.params}
    return Start(checkpoint.read("weights"), shape)
