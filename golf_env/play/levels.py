"""The difficulty levels, with their measured margins over `greedy`.

After a champion changes, `python -m golf_env.play.levels` measures its levels again.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from golf_env.agents.champions import CHAMPIONS, champion_path, champion_rules
from golf_env.agents.levels import LAPSES, has_levels
from golf_env.evaluation.match import evaluate
from golf_env.files import MAX_SETTINGS_BYTES, read_json, write_atomically
from golf_env.games.base import Rules

MARGINS_FILE, MARGINS_VERSION = CHAMPIONS / "levels.json", 1
HOLES_MEASURED = 3600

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
    half_width: float | None  # of the margin's 95% interval


def levels_for(rules: Rules) -> list[Level]:
    """From the weakest to the champion itself. Empty where no champion fits the rules."""
    if (path := champion_path(rules)) is None:
        return []
    if not has_levels(rules):
        return [Level("champion", DESCRIPTIONS["champion"], None, None)]
    entry = _stored().get(path.stem, {})  # the generalist has none, since its margins differ with the rules
    margins = entry["margins"] if entry and entry["fingerprint"] == _fingerprint(path) else {}
    return [Level(name, text, *margins.get(name, (None, None))) for name, text in DESCRIPTIONS.items()]


def measure_levels(holes: int = HOLES_MEASURED) -> Iterator[str]:
    """Measure and store the levels of each specialist that has changed. Yields a line of report for each."""
    stored = _stored()
    paths = [path for path in sorted(CHAMPIONS.glob("*-*p.onnx")) if has_levels(champion_rules(path))]
    stored = {path.stem: stored[path.stem] for path in paths if path.stem in stored}
    for path in paths:
        if stored.get(path.stem, {}).get("fingerprint") != (fingerprint := _fingerprint(path)):
            rules, margins = champion_rules(path), {}
            games = max(holes // getattr(rules, "holes", 1), 1)
            for name in DESCRIPTIONS:
                margin = evaluate(name, "greedy", rules, games=games, seed=0).margin
                margins[name] = [round(margin.mean, 2), round(margin.half_width, 2)]
            stored[path.stem] = {"fingerprint": fingerprint, "games": games, "margins": margins}
            entries = ",\n".join(f"  {json.dumps(key)}: {json.dumps(stored[key])}" for key in sorted(stored))
            write_atomically(
                MARGINS_FILE, f'{{"version": {MARGINS_VERSION}, "champions": {{\n{entries}\n}}}}\n'
            )
        figures = stored[path.stem]["margins"].items()
        yield f"{path.stem}: " + ", ".join(
            f"{name} {mean:+.2f} ±{half:.2f}" for name, (mean, half) in figures
        )


def _stored() -> dict[str, Any]:
    return read_json(MARGINS_FILE, MAX_SETTINGS_BYTES)["champions"] if MARGINS_FILE.exists() else {}


def _fingerprint(champion: Path) -> str:
    """A margin is shown only for the very network and lapses that it was measured with."""
    return hashlib.sha256(champion.read_bytes() + repr(LAPSES).encode()).hexdigest()[:16]


if __name__ == "__main__":
    for line in measure_levels():
        print(line, flush=True)
