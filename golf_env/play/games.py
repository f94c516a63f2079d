"""Which presenter belongs to which game."""

from collections.abc import Callable
from typing import Any

from golf_env.games.base import Rules
from golf_env.play.golf.presenter import GolfPresenter
from golf_env.play.presenter import Presenter

_PRESENTERS: dict[str, Callable[[Any], Presenter]] = {"golf": GolfPresenter}


def presenter_for(rules: Rules) -> Presenter:
    return _PRESENTERS[rules.game](rules)
