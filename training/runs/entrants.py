"""A run's checkpoints as a tournament's entrants."""

from golf_env import Agent, InputError
from golf_env.files import PathLike
from golf_training import require_train_extra


def checkpoint_agents(run: PathLike) -> list[Agent]:
    require_train_extra("Reading a run's checkpoints")
    from golf_training.runs.folder import list_checkpoints

    agents: list[Agent] = []
    for checkpoint in list_checkpoints(run):
        agents.append(checkpoint.load_agent())
        agents[-1].name = f"step {checkpoint.steps:,}"
    if not agents:
        raise InputError(f"{run} holds no checkpoint.")
    return agents
