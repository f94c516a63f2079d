"""The difficulty levels, with their measured margins over `greedy`, or win rates against it.

After a champion changes, `python -m golf_env.play.levels` measures its levels again.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from golf_env.agents.champions import CHAMPIONS, champion_path, champion_rules, options_apart
from golf_env.agents.players.levels import LAPSES, POINTS_PER_LOG_ODDS
from golf_env.evaluation.match import evaluate
from golf_env.games.base import Rules
from golf_env.plumbing.files import MAX_SETTINGS_BYTES, read_json, write_atomically

MARGINS_FILE, MARGINS_VERSION = CHAMPIONS / "levels.json", 1
HOLES_MEASURED = 3600
_HOLES_PER_ROUND = 9  # a round that is played for the win takes many more moves

DESCRIPTIONS = {
    "beginner": "Knows the rules, and often misjudges a card",
    "casual": "Makes the obvious moves, and misses the rest",
    "skilled": "Makes only small mistakes",
    "expert": "Slips only when it is close",
    "champion": "Full strength",
}


@dataclass(frozen=True)
class Level:
    name: str  # also its AGENT name
    description: str
    margin: float | None  # over greedy, in points per hole; None where these rules were not measured
    half_width: float | None  # of the 95% interval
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
    entry = _stored().get(path.stem, {})  # the generalist has none, since its margins differ with the rules
    holds = (
        entry
        and entry["fingerprint"] == _fingerprint(path)
        and not options_apart(champion_rules(path), rules)
    )
    levels = []
    for name, text in DESCRIPTIONS.items():
        mean, half_width = entry[_headline(rules)][name] if holds else (None, None)
        margin, win_rate = (None, mean) if rules.played_for_win else (mean, None)
        levels.append(Level(name, text, margin, half_width, win_rate))
    return levels


def measure_levels(holes: int = HOLES_MEASURED) -> Iterator[str]:
    """Measure and store the levels of each specialist that has changed. Yields a line of report for each."""
    stored = _stored()
    paths = sorted(CHAMPIONS.glob("*-*p.onnx"))
    stored = {path.stem: stored[path.stem] for path in paths if path.stem in stored}
    for path in paths:
        rules = champion_rules(path)
        if stored.get(path.stem, {}).get("fingerprint") != (fingerprint := _fingerprint(path)):
            games, measured = max(holes // getattr(rules, "holes", _HOLES_PER_ROUND), 1), {}
            for name in DESCRIPTIONS:
                result = evaluate(name, "greedy", rules, games=games, seed=0)
                figure = result.win_rate if rules.played_for_win else result.margin
                measured[name] = [round(figure.mean, 2), round(figure.half_width, 2)]
            stored[path.stem] = {"fingerprint": fingerprint, "games": games, _headline(rules): measured}
            entries = ",\n".join(f"  {json.dumps(key)}: {json.dumps(stored[key])}" for key in sorted(stored))
            write_atomically(
                MARGINS_FILE, f'{{"version": {MARGINS_VERSION}, "champions": {{\n{entries}\n}}}}\n'
            )
        figures = stored[path.stem][_headline(rules)].items()
        yield f"{path.stem}: " + ", ".join(
            f"{name} {mean:+.2f} ±{half:.2f}" for name, (mean, half) in figures
        )


def _headline(rules: Rules) -> str:
    return "win_rates" if rules.played_for_win else "margins"


def _stored() -> dict[str, Any]:
    return read_json(MARGINS_FILE, MAX_SETTINGS_BYTES)["champions"] if MARGINS_FILE.exists() else {}


def _fingerprint(champion: Path) -> str:
    """A margin is shown only for the very network and lapses that it was measured with."""
    lapses = (LAPSES, POINTS_PER_LOG_ODDS) if champion_rules(champion).played_for_win else LAPSES
    return hashlib.sha256(champion.read_bytes() + repr(lapses).encode()).hexdigest()[:16]


if __name__ == "__main__":
    for line in measure_levels():
        print(line, flush=True)
