"""Minari's folders. A dataset is written out of sight and then renamed, so it is whole or absent."""

import functools
import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import gymnasium
import minari
from gymnasium.envs.registration import EnvSpec, WrapperSpec
from minari.dataset.minari_dataset import parse_dataset_id
from minari.dataset.minari_storage import MinariStorage
from minari.namespace import NAMESPACE_METADATA_FILENAME
from minari.storage import get_dataset_path

from golf_env.datasets.episodes import Episode, Recorder
from golf_env.datasets.hdf5 import append_episodes
from golf_env.datasets.recovery import WideTokens, holding_opponents
from golf_env.plumbing.errors import InputError, brief
from golf_env.plumbing.files import move_into_place, write_atomically

_DATA = "data"  # Minari takes any folder that holds one of this name for a dataset
_EPISODES = "main_data.hdf5"
_LONGEST_ID = 200  # in bytes, to fit a file's name


class NewDataset:
    """A place for one. It is checked at once, since the games take time."""

    def __init__(self, id: str) -> None:
        self._id = _check_id(id)
        with self._explaining():
            self._root: Path = get_dataset_path().absolute()
            self.path = self._root / id
            self._namespaces = [self._root / outer for outer in Path(id).parents[:-1]]
            for outer in self._namespaces:
                if (outer / _DATA).exists():
                    raise InputError(f"{id} would lie inside the dataset in {outer}. Choose another id.")
            self._require_free()

    @contextmanager
    def writing(
        self, recorder: Recorder, spec: EnvSpec, about: Mapping[str, Any]
    ) -> Iterator[Callable[[list[Episode]], None]]:
        draft = self._root / f".golf-{secrets.token_hex(6)}"  # on Windows, mkdtemp would shut others out
        try:
            with self._explaining():
                draft.mkdir()
                storage = _new_storage(draft / _DATA, recorder, spec)
                storage.update_metadata(
                    {"dataset_id": self._id, "minari_version": minari.__version__, **about}
                )
                yield functools.partial(_add, storage)
                for folder in self._namespaces:  # on Windows, Minari's own way overwrites those that exist
                    if not (marker := folder / NAMESPACE_METADATA_FILENAME).exists():
                        write_atomically(marker, "{}")
                self._require_free()
                move_into_place(draft, self.path)  # which never replaces a folder that holds anything
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _require_free(self) -> None:
        if os.path.lexists(self.path):
            raise InputError(
                f"The dataset {self._id} exists already, in {self.path}. Choose another name or version, "
                f"or remove it with `minari delete {self._id}`."
            )

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot write the dataset {self._id}: {error}. MINARI_DATASETS_PATH sets the folder."
            ) from None


def _check_id(id: str) -> str:
    try:
        parse_dataset_id(id)
    except (TypeError, ValueError):  # the first, if it has no version
        raise InputError(
            f"A dataset's id looks like golf/champion-v0, not {brief(id)}. Use letters, digits, - and _, "
            "with two or more before the slash, and end with a version."
        ) from None
    if {"", _DATA} & {*id.split("/")} or len(id.encode()) > _LONGEST_ID:
        raise InputError(
            f"Minari cannot keep {brief(id)}. An id has at most {_LONGEST_ID} bytes, and no part "
            f"that is empty or named {_DATA}."
        )
    return id


def _new_storage(folder: Path, recorder: Recorder, spec: EnvSpec) -> Any:
    env: gymnasium.Env[Any, Any] = recorder.env
    if isinstance(env.observation_space, gymnasium.spaces.MultiDiscrete):
        wrapper = WrapperSpec(WideTokens.__name__, f"{WideTokens.__module__}:{WideTokens.__name__}", {})
        env, spec = WideTokens(env), replace(spec, additional_wrappers=(wrapper,))
    spec, files = holding_opponents(spec, recorder.opponents)
    storage = MinariStorage.new(folder, env.observation_space, env.action_space, spec)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return storage


def _add(storage: Any, episodes: list[Episode]) -> None:
    append_episodes(storage.data_path / _EPISODES, episodes, storage.observation_space.dtype)
    totals = {
        "total_episodes": storage.total_episodes + len(episodes),
        "total_steps": storage.total_steps + sum(len(episode.actions) for episode in episodes),
    }
    storage.update_metadata(totals | {"dataset_size": storage.get_size()})
