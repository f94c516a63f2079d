"""Which drawing belongs to which game."""

from golf_env.games.base import Rules
from golf_env.play.web.drawing import Drawing
from golf_env.play.web.golf import GolfDrawing
from golf_env.play.web.skipbo import SkipBoDrawing
from golf_env.plumbing.errors import InputError

DRAWINGS: dict[str, type[Drawing]] = {"golf": GolfDrawing, "skip-bo": SkipBoDrawing}


def drawing_for(rules: Rules) -> Drawing:
    if rules.game not in DRAWINGS:
        raise InputError(f"The browser has no table for {rules.game}.")
    return DRAWINGS[rules.game](rules)
