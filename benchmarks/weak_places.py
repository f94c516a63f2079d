"""Searches all that the engine accepts for rules under which the champion plays worse than `greedy`.

    python benchmarks/weak_places.py [--agent FILE] [--seed N] [--sets N] [--near FILE] [--save FILE]

Half the sets of rules are drawn freely. Each of the rest is one of the worst so far, with one group of its
options drawn anew. `--near` adds the worst that an earlier search saved, of any agent.
"""

import argparse
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import NormalDist
from typing import Any, NamedTuple

from golf_env import evaluate, load_rules
from golf_env.agents.players.generalist import strange_options
from golf_env.evaluation.statistics import ROUNDING, Estimate
from golf_env.games.golf.rules import GolfRules
from golf_env.plumbing.display import Table
from golf_env.plumbing.files import write_atomically
from golf_training.algorithms.td.family import draw_wild
from golf_training.algorithms.td.wild_rules import vary

GLANCE, LOOK, VERDICT = 48, 400, 2000  # holes
WORST = 20  # how many it looks near


class Finding(NamedTuple):
    rules: GolfRules
    margin: Estimate
    holes: int

    @property
    def errors(self) -> float:
        """The margin in standard errors, which compares rules whose points differ in size."""
        return 1.96 * self.margin.mean / max(self.margin.half_width, ROUNDING)

    @property
    def per_hole(self) -> float:
        """Rules under which no move matters, as with one rank, come last."""
        is_void = max(abs(self.margin.mean), self.margin.half_width) < ROUNDING
        return math.inf if is_void else self.errors / self.holes**0.5


def measure(agent: str, rules: GolfRules, random: Random) -> Finding:
    """Each look is on new deals, and a loss is only ever judged by the last, so looking twice is no bias."""
    for holes in (GLANCE, LOOK, VERDICT):
        margin = evaluate(
            agent, "greedy", rules, games=holes, seed=random.getrandbits(32), luck=False, holes=1
        ).margin
        if (finding := Finding(rules, margin, holes)).errors > (3 if holes == GLANCE else 2):
            break
    return finding


def search(agent: str, sets: int, seed: int, known: Sequence[GolfRules]) -> Iterator[Finding]:
    drawing, dealing, found = Random(seed), Random(seed + 1), list[Finding]()
    for number in range(sets):
        worst = [it.rules for it in sorted(found, key=lambda it: it.per_hole)[:WORST]]
        is_free = number < sets / 2
        rules = draw_wild(drawing) if is_free else vary(drawing.choice([*known, *worst]), drawing, 1)
        found.append(measure(agent, rules, dealing))
        yield found[-1]


def show(found: Sequence[Finding]) -> None:
    """Were the two equal under all these rules, one search in twenty would call it worse under any."""
    limit = NormalDist().inv_cdf(0.05 / len(found))
    lost = [it for it in found if it.errors < limit]
    won = sum(it.errors > 2 for it in found)
    print(
        f"Of {len(found)} sets it is ahead on {won}, and behind on {len(lost)} by over {-limit:.1f} errors."
    )
    rows = [[it.rules.brief(), it.margin.brief(), strange_options(it.rules)] for it in found[:WORST]]
    print(Table("The worst", ["rules", "over greedy", "unsure of"], rows).as_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--agent", default="champion")
    parser.add_argument("--seed", type=int, default=2028)
    parser.add_argument("--sets", type=int, default=200)
    parser.add_argument("--near", type=Path)
    parser.add_argument("--save", type=Path, help="every set of rules and its margin, from the worst")
    options = parser.parse_args()
    saved: Any = json.loads(options.near.read_text())["sets"][:WORST] if options.near else []
    known: Any = [load_rules(it["rules"]) for it in saved]
    found = sorted(search(options.agent, options.sets, options.seed, known), key=lambda it: it.per_hole)
    if options.save:
        sets = [
            {
                "rules": it.rules.to_stored(),
                "margin": it.margin.mean,
                "margin_ci": it.margin.interval,
                "holes": it.holes,
            }
            for it in found
        ]
        write_atomically(options.save, json.dumps({"sets": sets}))
    show(found)


if __name__ == "__main__":
    main()
