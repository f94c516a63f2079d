"""One seat in each of many games, as a Gymnasium vector environment."""

import inspect
import traceback
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from numpy.typing import ArrayLike, NDArray

from golf_env.adapters import common
from golf_env.adapters.seat_batch import Infos, Observations, SeatBatch
from golf_env.adapters.spec import PlainSpec
from golf_env.games import DEFAULT_PRESET
from golf_env.games.mixed import MixedRules
from golf_env.plumbing.arrays import Flags, Floats
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import check_seed, choose

_MODES = {spelling: mode for mode in AutoresetMode for spelling in (mode.name, mode.value)}
_MISCOUNTS = tuple(map(int, gymnasium.__version__.split(".")[:2])) < (1, 4)


class GolfVectorEnv(PlainSpec, VectorEnv[Observations, Any, NDArray[Any]]):
    """`num_envs` games in one compiled batch. `options` are those of `SingleSeatEnv`.

    By default the step that ends a game already shows the next, and its info holds `final_obs` and
    `final_info`. `autoreset_mode` may also be Gymnasium's `NEXT_STEP` or `DISABLED`.
    """

    autoreset_mode = AutoresetMode.SAME_STEP  # TorchRL reads it here, where Gymnasium's own classes have it
    metadata = {  # noqa: RUF012
        "autoreset_mode": autoreset_mode,
        "render_modes": common.RENDER_MODES,
        "render_fps": common.RENDER_FPS,
    }

    def __init__(
        self,
        rules: MixedRules = DEFAULT_PRESET,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        **options: Any,
    ) -> None:
        name = autoreset_mode.name if isinstance(autoreset_mode, AutoresetMode) else autoreset_mode
        self.autoreset_mode = _MODES[choose("autoreset mode", name, _MODES)]
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.games = games = SeatBatch(rules, num_envs, **options)
        self._ended = np.zeros(len(games), bool)  # and not yet restarted
        self.rules, self.layout, self.render_mode = games.rules, games.batch.layout, games.render_mode
        self.num_envs = len(games)
        self.single_observation_space, self.single_action_space = games.observation_space, games.action_space
        self.observation_space = batch_space(games.observation_space, self.num_envs)
        self.action_space = batch_space(games.action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Start new games: from one seed, from a list with a `Game`'s seed for each row, or else the next."""
        if isinstance(options, Mapping) and "reset_mask" in options:
            return self._reset_some(np.asarray(options["reset_mask"]), seed)
        observations, infos = self.games.reset(seed, options)
        if np.isscalar(seed):
            super().reset(seed=check_seed(seed))
        self._ended[:] = False
        return observations, _spread(infos)

    def _reset_some(self, mask: NDArray[Any], seed: object) -> tuple[Observations, dict[str, Any]]:
        if self.autoreset_mode is not AutoresetMode.DISABLED:
            raise InputError("Games that end restart by themselves, so there is no reset_mask.")
        if mask.shape != (self.num_envs,) or mask.dtype != bool or seed is not None:
            raise InputError(f"reset_mask must be {self.num_envs} bools, and takes no seed.")
        self.games.require_games("reset with a reset_mask")
        self.games.restart(np.flatnonzero(mask))
        self._ended &= ~mask
        observations, infos = self.games.observe()
        return observations, _spread(infos)

    def step(self, actions: ArrayLike) -> tuple[Observations, Floats, Flags, Flags, dict[str, Any]]:
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            return self._step_and_restart(actions)
        if self.autoreset_mode is AutoresetMode.DISABLED and self._ended.any():
            raise common.reset_needed("step")
        rewards, terminated, truncated = self.games.move(actions, resting=self._ended)
        self.games.restart(np.flatnonzero(self._ended))
        self._ended = terminated | truncated
        observations, infos = self.games.observe()
        return observations, rewards, terminated, truncated, _spread(infos)

    def _step_and_restart(
        self, actions: ArrayLike
    ) -> tuple[Observations, Floats, Flags, Flags, dict[str, Any]]:
        if _MISCOUNTS:
            _refuse_episode_statistics()
        step = self.games.step(actions)
        infos = _spread(step.infos)
        if step.done.any():
            finals = np.full(self.num_envs, None, object)
            for game, observation in zip(np.flatnonzero(step.done), step.final_observations, strict=True):
                finals[game] = observation
            infos["final_obs"], infos["final_info"] = finals, _spread(step.final_infos, step.done)
            infos["_final_obs"], infos["_final_info"] = step.done.copy(), step.done.copy()
        return step.observations, step.rewards, step.done & ~step.truncated, step.truncated, infos

    def action_masks(self) -> Flags:
        """The learner's legal actions, a row for each game."""
        return self.games.action_masks()

    def render(self) -> Any:
        return tuple(self.games.render())


def _refuse_episode_statistics() -> None:
    """That wrapper would drop each episode's first step. Only the calls under way show what wraps us."""
    callers = (frame.f_code for frame, _ in traceback.walk_stack(inspect.currentframe()))
    if RecordEpisodeStatistics.step.__code__ in callers:
        raise InputError(
            f"In Gymnasium {gymnasium.__version__}, RecordEpisodeStatistics miscounts episodes that restart "
            'on the same step. Pass autoreset_mode="NextStep" to make_vec, or install Gymnasium 1.4.'
        )


def _spread(infos: Infos, present: Flags | None = None) -> dict[str, Any]:
    """Gymnasium's form: a row for every game, and `_key` to say which rows hold something."""
    if present is None:
        everywhere = np.ones(len(infos["seat"]), bool)
        return infos | {f"_{key}": everywhere.copy() for key in infos}
    spread = {}
    for key, values in infos.items():
        spread[key] = np.zeros((len(present), *values.shape[1:]), values.dtype)
        spread[key][present], spread[f"_{key}"] = values, present.copy()
    return spread
