"""What the adapters share: decks, spaces, infos and rendering."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, MultiDiscrete, Space
from numpy.typing import NDArray

from golf_env.batch import Batch
from golf_env.game import Game
from golf_env.games.base import Engine, View
from golf_env.plumbing.errors import InputError, brief
from golf_env.plumbing.settings import choose

VERSION = 0  # of the ids: raise it when a game's seed and legal actions give another observation or reward
RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2

Frame = str | NDArray[np.uint8] | None


def deck_in(options: Mapping[str, Any] | None) -> Any:
    """Other keys pass without complaint: PettingZoo's own test sends one."""
    if options is not None and not isinstance(options, Mapping):
        raise InputError(f'Options are a dict such as {{"deck": ["K", "5"]}}, not {brief(options)}.')
    return (options or {}).get("deck")


def refuse_frameskip(options: Mapping[str, Any]) -> None:
    """TorchRL's GymEnv always sends it, and drops it only on this very error."""
    if "frameskip" in options:
        raise TypeError("SingleSeatEnv got an unexpected keyword argument 'frameskip'")


def reset_needed(call: str) -> ResetNeeded:
    return ResetNeeded(f"No game is in progress. Call reset() before {call}().")


def observation_space(game: Game | Batch) -> Space[Any]:
    encoding = game.engine.encoding(game.encoding)
    if encoding.layout.sizes is not None:
        tokens: Any = MultiDiscrete(encoding.layout.sizes, np.uint8)
        tokens.nvec = encoding.layout.sizes.copy()  # stable-baselines3 sums these, which overflows a byte
        return tokens
    return Box(-encoding.bound, encoding.bound, (encoding.layout.size,), np.float32)


def standings(game: Game) -> list[dict[str, Any]]:
    """Each seat's info. It is public, and changes only when a hole ends."""
    scores = game.holes[-1] if game.holes else [0] * game.rules.players
    pairs = zip(scores, game.totals, strict=True)
    return [{"hole": len(game.holes), "score": score, "total": total} for score, total in pairs]


def check_render_mode(mode: str | None) -> str | None:
    return None if mode is None else choose("render mode", mode, RENDER_MODES)


def render(engine: Engine, view: View, mode: str | None, names: Sequence[str] | None = None) -> Frame:
    """What one seat sees, and nothing more."""
    if mode is None:
        warnings.warn(f"Nothing is rendered without a render_mode: {', '.join(RENDER_MODES)}.", stacklevel=3)
        return None
    if mode == "rgb_array":
        return engine.picture(view, names)
    if mode == "ansi":
        return engine.render(view, names)
    print(engine.render(view, names), end="\n\n")
    return None
