"""The learners, one to a file. Each is imported only when it is asked for."""

import importlib
from typing import TYPE_CHECKING

from golf_env.settings import choose

if TYPE_CHECKING:
    from golf_training.algorithms.base import Learner

ALGORITHMS = {"td": "td.learner.TD", "ppo": "ppo.PPO", "dqn": "dqn.DQN", "sb3-ppo": "sb3_ppo.SB3PPO"}


def learner_class(algo: str) -> type["Learner"]:
    module, name = ALGORITHMS[choose("algorithm", algo, ALGORITHMS)].rsplit(".", 1)
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)
