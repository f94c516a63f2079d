"""The files that a run starts from and plays against. It keeps copies, so that nothing changes under it."""

import dataclasses
import filecmp
import os
import re
import warnings
from pathlib import Path

from golf_env import InputError
from golf_env.agents import BUILT_IN, FACTORY
from golf_env.agents.champions import champion_path, is_solved
from golf_env.agents.networks.agent_file import MAX_AGENT_BYTES
from golf_env.agents.networks.run_folder import newest_weights
from golf_env.agents.players.generalist import GENERALIST, has_generalist
from golf_env.parallel.user_code import load_function, user_function
from golf_env.plumbing.files import read_bytes, write_atomically
from golf_training.algorithms import is_users_own
from golf_training.experience.league import LEAGUE
from golf_training.runs.checkpoint import Checkpoint
from golf_training.runs.claim import writing
from golf_training.runs.config import CHAMPION, SELF, SHIPPED, TrainConfig
from golf_training.runs.folder import RunFolder, find_checkpoint


def keep_inputs(config: TrainConfig, folder: RunFolder) -> TrainConfig:
    """Describe the run in its folder, and copy its files there. The settings then name the copies."""
    originals: dict[str, Path] = {}

    def kept(role: str, source: str) -> str:
        place, shipped = folder.inputs / role, _shipped_file(source, config, to_play=role != "init")
        if source in (SELF, LEAGUE, *BUILT_IN) and not shipped:
            return source
        if copy := next(place.glob("[!.]*"), None):
            if source.endswith(".onnx") and os.path.isfile(source) and not filecmp.cmp(source, copy, False):  # noqa: PTH113
                warnings.warn(f"{source} is not what this run began with. It keeps to {copy}.", stacklevel=5)
            return copy.relative_to(folder.path).as_posix()
        if not (shipped or os.path.lexists(source)):
            return source
        if shipped and role == "init" and folder.latest.exists():  # it may have begun with an earlier one
            return source
        file = shipped or _file_of(Path(source), to_play=role != "init")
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
                _without_folders(Checkpoint.open(file)).copy_to(folder.path / name)
            else:
                write_atomically(folder.path / name, read_bytes(file, MAX_AGENT_BYTES))
        for factory in (name for name in config.opponents if re.fullmatch(FACTORY, name)):
            for copy in _keep_code(factory, folder):
                raise InputError(
                    f"{copy.name} was edited, so {factory} is another opponent. Put back {copy}."
                )
        if is_users_own(config.algo):
            _keep_code(config.algo, folder)
    return config


def keep_mended_learner(config: TrainConfig, folder: RunFolder) -> None:
    """Once an edited learner has taken up the run, its code takes the place of the old, which is kept."""
    with writing(folder.path):
        for copy, source in _keep_code(config.algo, folder).items() if is_users_own(config.algo) else ():
            write_atomically(copy.with_suffix(f".until-{folder.open_latest().steps}.txt"), copy.read_bytes())
            write_atomically(copy, source)


def _keep_code(reference: str, folder: RunFolder) -> dict[Path, bytes]:
    """Copy what is not there yet. Returns the copies of its own module that differ now, with the new code."""
    module, edited = re.split("[.:]", reference)[0], {}
    for name, source in user_function(load_function(reference)).sources:
        if not (copy := folder.code / name).exists():
            write_atomically(copy, source)
        elif Path(Path(name).parts[0]).stem == module and copy.read_bytes() != source:
            edited[copy] = source
    return edited


def _shipped_file(source: str, config: TrainConfig, to_play: bool) -> Path | None:
    """A later release may ship another. No one file plays as the champion of mixed or solved rules does."""
    if source == CHAMPION:
        has_no_file = len(config.problem.variants) > 1 or is_solved(config.rules)
        return None if to_play and has_no_file else champion_path(config.rules)
    return GENERALIST if source in SHIPPED and has_generalist(config.rules) else None


def _without_folders(checkpoint: Checkpoint) -> Checkpoint:
    """Its settings may name its own start and opponents by their places on one computer."""
    config = checkpoint.config
    init, opponents = config.init and Path(config.init).name, [Path(it).name for it in config.opponents]
    return dataclasses.replace(checkpoint, config=dataclasses.replace(config, init=init, opponents=opponents))


def _file_of(source: Path, to_play: bool) -> Path:
    if source.is_dir() and to_play:
        source = newest_weights(source)
    return find_checkpoint(source).path if source.is_dir() else source
