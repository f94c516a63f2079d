"""Each game's moves and scores in words, for any front end."""

from collections.abc import Callable
from typing import Any

from golf_env.games.base import Rules
from golf_env.play.presenters.base import Presenter
from golf_env.play.presenters.golf import GolfPresenter
from golf_env.play.presenters.skipbo import SkipBoPresenter

_PRESENTERS: dict[str, Callable[[Any], Presenter]] = {"golf": GolfPresenter, "skip-bo": SkipBoPresenter}


def presenter_for(rules: Rules) -> Presenter:
    return _PRESENTERS[rules.game](rules)
