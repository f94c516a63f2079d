"""Measures the difficulty levels of each specialist that has changed, for checkpoints/levels.json."""

import json
from collections.abc import Iterator

from golf_env import evaluate
from golf_env.agents.champions import CHAMPIONS, champion_rules
from golf_env.play import levels
from golf_env.plumbing.files import write_atomically

VERSION = 1
HOLES = 3600
HOLES_PER_ROUND = 9  # a round that is played for the win takes many more moves


def measure_levels(holes: int = HOLES) -> Iterator[str]:
    """Yields a line of report for each specialist, once its figures are stored."""
    paths, known = sorted(CHAMPIONS.glob("*-*p.onnx")), levels.stored_figures()
    stored = {path.stem: known[path.stem] for path in paths if path.stem in known}
    for path in paths:
        rules, fingerprint = champion_rules(path), levels.fingerprint(path)
        figure = levels.yardstick(rules).figure
        if stored.get(path.stem, {}).get("fingerprint") != fingerprint:
            games, measured = max(holes // getattr(rules, "holes", HOLES_PER_ROUND), 1), {}
            for name in levels.DESCRIPTIONS:
                estimate = getattr(evaluate(name, "greedy", rules, games=games, seed=0), figure)
                measured[name] = [round(estimate.mean, 2), round(estimate.half_width, 2)]
            stored[path.stem] = {"fingerprint": fingerprint, "games": games, f"{figure}s": measured}
            lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(stored[key])}" for key in sorted(stored))
            write_atomically(levels.MARGINS_FILE, f'{{"version": {VERSION}, "champions": {{\n{lines}\n}}}}\n')
        figures = stored[path.stem][f"{figure}s"].items()
        yield f"{path.stem}: " + ", ".join(
            f"{name} {mean:+.2f} ±{half:.2f}" for name, (mean, half) in figures
        )


if __name__ == "__main__":
    for line in measure_levels():
        print(line, flush=True)
