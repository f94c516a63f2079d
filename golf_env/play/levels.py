"""The difficulty levels, with their figures against `greedy`. benchmarks/levels.py measures those."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from golf_env.agents.champions import CHAMPIONS, champion_path, champion_rules, options_apart
from golf_env.agents.players.levels import LAPSES, POINTS_PER_LOG_ODDS
from golf_env.games.base import Rules
from golf_env.plumbing.files import MAX_SETTINGS_BYTES, read_json

MARGINS_FILE = CHAMPIONS / "levels.json"

DESCRIPTIONS = {
    "beginner": "Knows the rules, and often misjudges a card",
    "casual": "Makes the obvious moves, and misses the rest",
    "skilled": "Makes only small mistakes",
    "expert": "Slips only when it is close",
    "champion": "Full strength",
}


class Yardstick(NamedTuple):
    """What the levels of some rules are compared by."""

    figure: str  # the field of a `Level`, and of an evaluation
    heading: str
    basis: str
    meaning: str  # follows "how many"


_LEAD = Yardstick("margin", "over greedy", "Margins are in points per hole", "points a {} it beats Greedy by")
_WINS = Yardstick("win_rate", "games won", "Games are against greedy", "of its games it wins against Greedy")


def yardstick(rules: Rules) -> Yardstick:
    return _WINS if rules.played_for_win else _LEAD


@dataclass(frozen=True)
class Level:
    name: str  # also its AGENT name
    description: str
    margin: float | None = None  # over greedy, in points per hole; None where these rules were not measured
    half_width: float | None = None  # of the 95% interval
    win_rate: float | None = None  # from 0 to 1, in place of the margin where that is the headline

    def figure(self, interval: bool = False) -> str | None:
        if self.half_width is None:
            return None
        if self.win_rate is None:
            return f"{self.margin:+.1f}" + f" ± {self.half_width:.1f}" * interval
        return f"{self.win_rate:.0%}" + f" ± {100 * self.half_width:.0f}" * interval


def levels_for(rules: Rules) -> list[Level]:
    """From the weakest to the champion itself. Empty where no champion fits the rules."""
    if (path := champion_path(rules)) is None:
        return []
    entry = stored_figures().get(path.stem)  # the generalist has none, since they differ with the rules
    if not entry or entry["fingerprint"] != fingerprint(path) or options_apart(champion_rules(path), rules):
        return [Level(name, text) for name, text in DESCRIPTIONS.items()]
    figure = yardstick(rules).figure
    return [
        Level(name, DESCRIPTIONS[name], half_width=half_width, **{figure: mean})
        for name, (mean, half_width) in entry[f"{figure}s"].items()
    ]


def stored_figures() -> dict[str, Any]:
    return read_json(MARGINS_FILE, MAX_SETTINGS_BYTES)["champions"] if MARGINS_FILE.exists() else {}


def fingerprint(champion: Path) -> str:
    """A figure is shown only for the very network and lapses that it was measured with."""
    lapses = (LAPSES, POINTS_PER_LOG_ODDS) if champion_rules(champion).played_for_win else LAPSES
    return hashlib.sha256(champion.read_bytes() + repr(lapses).encode()).hexdigest()[:16]
