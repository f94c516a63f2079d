"""Which presenter and which terminal screen belong to which game."""

from collections.abc import Callable, Sequence
from typing import Any

from golf_env.games.base import Rules
from golf_env.play.golf.presenter import GolfPresenter
from golf_env.play.golf.screen import GolfScreen
from golf_env.play.presenter import Presenter
from golf_env.play.screen import Screen
from golf_env.play.skipbo.presenter import SkipBoPresenter
from golf_env.play.skipbo.screen import SkipBoScreen

_PRESENTERS: dict[str, Callable[[Any], Presenter]] = {"golf": GolfPresenter, "skip-bo": SkipBoPresenter}
_SCREENS: dict[str, type[Screen]] = {"golf": GolfScreen, "skip-bo": SkipBoScreen}


def presenter_for(rules: Rules) -> Presenter:
    return _PRESENTERS[rules.game](rules)


def screen_for(rules: Rules, names: Sequence[str], plain: bool = False) -> Screen:
    return _SCREENS[rules.game](rules, names, plain)
