"""The files that a run starts from and plays against. It keeps copies, so that nothing changes under it."""

import dataclasses
import os
from pathlib import Path

from golf_env.agents import BUILT_IN
from golf_env.agents.networks.agent_file import MAX_AGENT_BYTES
from golf_env.agents.networks.run_folder import newest_weights
from golf_env.parallel.user_code import load_function, user_function
from golf_env.plumbing.files import read_bytes, write_atomically
from golf_training.algorithms import is_users_own
from golf_training.experience.league import LEAGUE
from golf_training.runs.checkpoint import Checkpoint
from golf_training.runs.config import SELF, TrainConfig
from golf_training.runs.folder import RunFolder, find_checkpoint, writing


def keep_inputs(config: TrainConfig, folder: RunFolder) -> TrainConfig:
    """Describe the run in its folder, and copy its files there. The settings then name the copies."""
    originals: dict[str, Path] = {}

    def kept(role: str, source: str) -> str:
        place = folder.inputs / role
        if source in (SELF, LEAGUE, *BUILT_IN):
            return source
        if copy := next(place.glob("[!.]*"), None):
            return copy.relative_to(folder.path).as_posix()
        if not os.path.lexists(source):
            return source
        file = _file_of(Path(source), to_play=role != "init")
        name = (place / (Path(source).stem + file.suffix)).relative_to(folder.path).as_posix()
        originals[name] = file
        return name

    config = dataclasses.replace(
        config,
        init=config.init and kept("init", config.init),
        opponents=[kept(f"opponent-{number}", name) for number, name in enumerate(config.opponents, 1)],
    )
    folder.describe(config)
    with writing(folder.path):
        for name, file in originals.items():
            if file.suffix.lower() == folder.latest.suffix:
                Checkpoint.open(file).copy_to(folder.path / name)
            else:
                write_atomically(folder.path / name, read_bytes(file, MAX_AGENT_BYTES))
        if is_users_own(config.algo):
            for name, source in user_function(load_function(config.algo)).sources:
                write_atomically(folder.code / name, source)
    return config


def _file_of(source: Path, to_play: bool) -> Path:
    if source.is_dir() and to_play:
        source = newest_weights(source)
    return find_checkpoint(source).path if source.is_dir() else source
