"""What each game sends to the browser's table."""

from collections.abc import Callable
from typing import Any

from golf_env.games.base import Rules
from golf_env.play.web.drawings.base import Drawing
from golf_env.play.web.drawings.golf import GolfDrawing
from golf_env.play.web.drawings.skipbo import SkipBoDrawing
from golf_env.plumbing.errors import InputError

DRAWINGS: dict[str, Callable[[Any], Drawing]] = {"golf": GolfDrawing, "skip-bo": SkipBoDrawing}


def drawing_for(rules: Rules) -> Drawing:
    if rules.game not in DRAWINGS:
        raise InputError(f"The browser has no table for {rules.game}.")
    return DRAWINGS[rules.game](rules)
