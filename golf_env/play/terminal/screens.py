"""Which screen belongs to which game."""

from collections.abc import Sequence

from golf_env.games.base import Rules
from golf_env.play.terminal.golf.screen import GolfScreen
from golf_env.play.terminal.screen import Screen
from golf_env.play.terminal.skipbo.screen import SkipBoScreen

_SCREENS: dict[str, type[Screen]] = {"golf": GolfScreen, "skip-bo": SkipBoScreen}


def screen_for(rules: Rules, names: Sequence[str], encoding: str = "utf-8") -> Screen:
    """It draws boxes only if the output's `encoding` can hold them."""
    return _SCREENS[rules.game](rules, names, plain=not encoding.startswith("utf"))
