"""One seat in each of many games, as a Gymnasium vector environment."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from golf_env.adapters import common
from golf_env.adapters.seat_batch import Infos, SeatBatch
from golf_env.arrays import Flags, Floats
from golf_env.errors import InputError
from golf_env.games import DEFAULT_PRESET, RulesLike


class GolfVectorEnv(VectorEnv[Floats, Any, NDArray[Any]]):
    """`num_envs` games in one compiled batch. `options` are those of `SingleSeatEnv`, and `shaping`.

    The step that ends a game already shows the next, and its info holds `final_obs` and `final_info`.
    """

    autoreset_mode = AutoresetMode.SAME_STEP  # TorchRL reads it here, where Gymnasium's own classes have it
    metadata = {  # noqa: RUF012
        "autoreset_mode": autoreset_mode,
        "render_modes": common.RENDER_MODES,
        "render_fps": common.RENDER_FPS,
    }

    def __init__(self, rules: RulesLike = DEFAULT_PRESET, num_envs: int = 1, **options: Any) -> None:
        self.games = games = SeatBatch(rules, num_envs, **options)
        self.rules, self.layout, self.render_mode = games.rules, games.batch.layout, games.render_mode
        self.num_envs = len(games.batch)
        self.single_observation_space, self.single_action_space = games.observation_space, games.action_space
        self.observation_space = batch_space(games.observation_space, self.num_envs)
        self.action_space = batch_space(games.action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Start `Game(rules, seed + i)` in row `i`, or without a seed each row's next game."""
        if isinstance(options, Mapping) and "reset_mask" in options:
            raise InputError("Games that end restart by themselves, so there is no reset_mask.")
        observations, infos = self.games.reset(seed, options)
        if isinstance(seed, int):
            super().reset(seed=seed)
        return observations, _spread(infos, np.ones(self.num_envs, bool))

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Flags, Flags, dict[str, Any]]:
        step = self.games.step(actions)
        infos = _spread(step.infos, np.ones(self.num_envs, bool))
        if step.done.any():
            finals = np.full(self.num_envs, None, object)
            for game, observation in zip(np.flatnonzero(step.done), step.final_observations, strict=True):
                finals[game] = observation
            infos["final_obs"], infos["final_info"] = finals, _spread(step.final_infos, step.done)
            infos["_final_obs"], infos["_final_info"] = step.done.copy(), step.done.copy()
        return step.observations, step.rewards, step.done, np.zeros(self.num_envs, bool), infos

    def action_masks(self) -> Flags:
        """The learner's legal actions, a row for each game."""
        return self.games.action_masks()

    def render(self) -> Any:
        return tuple(self.games.render())


def _spread(infos: Infos, present: Flags) -> dict[str, Any]:
    """Gymnasium's form: a row for every game, and `_key` to say which rows hold something."""
    spread = {}
    for key, values in infos.items():
        spread[key] = np.zeros((len(present), *values.shape[1:]), values.dtype)
        spread[key][present], spread[f"_{key}"] = values, present.copy()
    return spread
