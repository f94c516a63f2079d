"""An environment's spec as plain data, since Minari keeps it as JSON and makes the environment from that."""

import dataclasses
import os
from collections.abc import Mapping
from enum import Enum
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec

from golf_env.adapters.seat_batch import SeatBatch
from golf_env.games import presets


class PlainSpec:
    """Gymnasium sets `spec` once it has made the environment, to the arguments as they were given."""

    games: SeatBatch
    _spec: EnvSpec | None = None

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.games}>"

    @property
    def spec(self) -> EnvSpec | None:
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        self._spec = spec and dataclasses.replace(spec, kwargs=_plain(self._with_whole_rules(spec.kwargs)))

    def _with_whole_rules(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Any rules but a preset's are written out with their options, as a rule file may change or go."""
        if "rules" not in arguments or arguments["rules"] in presets():
            return arguments
        variants, options = self.games.batch.engine.variants, self.games.rules.to_dict()
        stored = [rules.to_stored() for rules in variants]
        others = {name: value for name, value in arguments.items() if name not in options}
        return others | {"rules": stored if len(stored) > 1 else stored[0]}


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Enum):
        return value.value
    return os.fspath(value) if isinstance(value, os.PathLike) else value
