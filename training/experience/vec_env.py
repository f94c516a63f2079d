"""One seat in each of many games, as a stable-baselines3 `VecEnv`."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from golf_env.adapters.seat_batch import Observations, SeatBatch, infos_by_game
from golf_env.games import DEFAULT_PRESET
from golf_env.games.mixed import MixedRules
from golf_env.plumbing.settings import check_seed


class GolfVecEnv(VecEnv):
    """`num_envs` games in one compiled batch. `options` are those of `golf_env.GolfVectorEnv`."""

    def __init__(self, rules: MixedRules = DEFAULT_PRESET, num_envs: int = 1, **options: Any) -> None:
        self.games = games = SeatBatch(rules, num_envs, **options)
        self.rules, self.layout, self.render_mode = games.rules, games.batch.layout, games.render_mode
        super().__init__(len(games), games.observation_space, games.action_space)

    def __repr__(self) -> str:
        return f"<GolfVecEnv: {self.games}>"

    def seed(self, seed: int | None = None) -> list[int | None]:
        """The library would add the row to the seed, so that neighbouring seeds shared their deals."""
        self._seeds = [*self.games.row_seeds(check_seed(seed))]
        return self._seeds

    def reset(self) -> Observations:
        observations, infos = self.games.reset(self._seeds, list(self._options))
        self.reset_infos = infos_by_game(infos)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        step = self.games.step(self._actions)
        infos = infos_by_game(step.infos)
        finals = zip(step.final_observations, infos_by_game(step.final_infos), strict=True)
        for game, (observation, info) in zip(np.flatnonzero(step.done), finals, strict=True):
            self.reset_infos[game] = infos[game]
            infos[game] = info | {
                "terminal_observation": observation,
                "TimeLimit.truncated": bool(step.truncated[game]),
            }
        return step.observations, step.rewards, step.done, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """The learner's legal actions, a row for each game."""
        return self.games.action_masks()

    def get_images(self) -> list[Any]:
        return self.games.render()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """The games share their attributes."""
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"Cannot set {attr_name}: the games are rows of one batch, not environments.")

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> list[Any]:
        games = list(self._get_indices(indices))
        if method_name == "action_masks":
            return list(self.action_masks()[games])
        if method_name == "render":
            return self.games.render(games)
        raise AttributeError(f"Cannot call {method_name}: a game here has only action_masks and render.")

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""
