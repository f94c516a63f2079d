"""Minari's folders. A dataset is written out of sight and then renamed, so it is whole or absent."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import gymnasium
import minari
import numpy as np
from gymnasium.envs.registration import EnvSpec
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_dataset import parse_dataset_id
from minari.dataset.minari_storage import MinariStorage
from minari.namespace import create_namespace
from minari.storage import get_dataset_path

from golf_env.datasets.episodes import Episode
from golf_env.errors import InputError, brief

_DATA = "data"  # Minari takes any folder that holds one of this name for a dataset
_LONGEST_ID = 200  # in bytes, to fit a file's name


class NewDataset:
    """A place for one. It is checked at once, since the games take time."""

    def __init__(self, id: str) -> None:
        self._id, self._namespace = id, _namespace_of(id)
        with self._explaining():
            self._root: Path = get_dataset_path().absolute()
            self.path = self._root / id
            for outer in Path(id).parents[:-1]:
                if (self._root / outer / _DATA).exists():
                    raise InputError(f"{id} would lie inside the dataset {outer}. Choose another id.")
            self._require_free()

    @contextmanager
    def writing(
        self, env: gymnasium.Env[Any, Any], spec: EnvSpec, about: Mapping[str, Any]
    ) -> Iterator[Callable[[list[Episode]], None]]:
        with self._explaining(), tempfile.TemporaryDirectory(prefix=".golf-", dir=self._root) as hidden:
            (draft := Path(hidden, "draft")).mkdir()
            storage = MinariStorage.new(draft / _DATA, env.observation_space, env.action_space, spec)
            storage.update_metadata({"dataset_id": self._id, "minari_version": minari.__version__, **about})
            yield lambda episodes: storage.update_episodes(map(_as_buffer, episodes))
            if self._namespace:
                with suppress(ValueError):  # it exists already
                    create_namespace(self._namespace)
            self._require_free()
            draft.rename(self.path)  # which fails rather than replace a folder that holds anything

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


def _namespace_of(id: str) -> str | None:
    try:
        namespace, _, _ = parse_dataset_id(id)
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
    return namespace


def _as_buffer(episode: Episode) -> Any:
    steps = len(episode.actions)
    return EpisodeBuffer(
        seed=episode.seed,
        observations=episode.observations,
        actions=episode.actions,
        rewards=episode.rewards,
        terminations=np.arange(steps) == steps - 1,
        truncations=np.zeros(steps, bool),
        infos={"action_mask": episode.masks, "seat": np.full(steps + 1, episode.seat)},
    )
