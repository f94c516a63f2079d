"""Every algorithm by name: a learner, a baseline, which is a file of a learner's settings, or `module:Class`.

A learner is imported only when it is asked for.
"""

import importlib
import inspect
import re
from pathlib import Path
from typing import TYPE_CHECKING

from golf_env.games import CONFIGS
from golf_env.parallel.user_code import load_function, user_function
from golf_env.plumbing.errors import InputError, brief
from golf_env.plumbing.files import read_toml
from golf_env.plumbing.settings import choose

if TYPE_CHECKING:
    from golf_training.algorithms.base import Learner

LEARNERS = {
    "td": "td.learner.TD",
    "ppo": "ppo.PPO",
    "dqn": "dqn.DQN",
    "nfsp": "nfsp.NFSP",
    "sb3-ppo": "sb3_ppo.SB3PPO",
    "maskable-ppo": "maskable_ppo.StockPPO",
}
_BASELINES = sorted((CONFIGS / "baselines").glob("*/*.toml"))  # in a folder for each kind of problem
ALGORITHMS = list(dict.fromkeys([*LEARNERS, *(file.stem for file in _BASELINES)]))


def is_users_own(algo: str) -> bool:
    return ":" in algo


def algorithm_name(given: object) -> str:
    """One of `ALGORITHMS`, or the `module:Class` of a user's own. Nothing is imported."""
    if inspect.isclass(given):
        return user_function(given)
    if not (isinstance(given, str) and is_users_own(given)):
        return choose("algorithm", given, ALGORITHMS)
    if not re.fullmatch(r"\s*[\w.]+:\w+\s*", given):
        raise InputError(f"Your own algorithm is written module:Class, not {brief(given)}.")
    return given.strip() if type(given) is str else given


def settings_file(algo: str, kind: str) -> Path | None:
    """The algorithm's settings for this kind of problem, or else those that it has for any."""
    files = [CONFIGS / "baselines" / kind / f"{algo}.toml", CONFIGS / "train" / f"{algo}.toml", *_BASELINES]
    return next((file for file in files if file.stem == algo and algo in ALGORITHMS and file.exists()), None)


def learner_name(algo: str) -> str:
    """The learner that a baseline gives settings to. Any other name is that of a learner already."""
    file = settings_file(algo, "")
    return read_toml(file)["algo"] if file else algo


def learner_class(algo: str) -> type["Learner"]:
    from golf_training.algorithms.base import Learner, check_learner

    if not is_users_own(algo):
        module, name = LEARNERS[learner_name(algorithm_name(algo))].rsplit(".", 1)
        return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    if not (inspect.isclass(found := load_function(algo)) and issubclass(found, Learner)):
        raise InputError(
            f"{algo} is not a subclass of golf_training.Learner. Only `golf bench` runs a generator."
        )
    return check_learner(found, algo)
