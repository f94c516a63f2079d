"""Which drawing belongs to which game."""

from golf_env.games.base import Rules
from golf_env.play.web.drawing import Drawing
from golf_env.play.web.golf import GolfDrawing

_DRAWINGS: dict[str, type[Drawing]] = {"golf": GolfDrawing}


def drawing_for(rules: Rules) -> Drawing:
    return _DRAWINGS[rules.game](rules)
