"""The generalist against specialists, on rules that its training never dealt. docs/generalist.md has results.

    python benchmarks/generalist.py [--agent FILE] [--folder DIR] [--seed N] [--sets N] [--json]

Every trained agent and every match is kept in the folder, so a second run goes on where the first stopped.
To try out a change, give another `--seed`: the default one is for the published figures alone.
"""

import argparse
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import golf_env
import golf_training
from golf_env import Rules
from golf_env.agents.players.generalist import GENERALIST
from golf_env.evaluation.statistics import Estimate
from golf_env.games import CONFIGS
from golf_env.plumbing.display import Table
from golf_env.plumbing.files import write_atomically
from golf_training.algorithms.td.family import draw_family, draw_rules
from golf_training.runs.config import read_config, resolve

SEED, SETS = 2026, 20
SPECIALIST_STEPS = 3_000_000
SPECIALISED_SETS, SPECIALISING_STEPS = 3, 200_000
HOLES, HOLES_AGAINST_GREEDY, HOLES_IF_CLOSE = 2400, 600, 9600


def identity(rules: Rules) -> str:
    """Rules that play a hole alike have the same one."""
    return digest(json.dumps([rules.shape(), rules.play_options()], sort_keys=True).encode())


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def unseen_rules(seed: int, count: int) -> Iterator[Rules]:
    """Every size of table and grid is as likely as any other. The usual rules of training are passed over."""
    dealt = set[str]()
    for path in (CONFIGS / "train").glob("generalist*.toml"):
        config = resolve(read_config(path))
        for number in range(config.params["families"]):
            family = draw_family(config.params["family"], config.seed, config.params["hard"], number)
            dealt |= set(map(identity, family.usual))
    random = Random(seed)
    while count:
        sizes = {
            "players": random.randint(2, 8),
            "rows": random.randint(2, 3),
            "columns": random.randint(2, 4),
        }
        if identity(rules := draw_rules(random, holes=1, **sizes)) not in dealt:
            count -= 1
            yield rules


def trained(rules: Rules, folder: Path, steps: int, init: Path | None = None) -> Path:
    start = digest(init.read_bytes()) if init else "scratch"
    run = folder / f"{identity(rules)}-{start}-{steps}"
    settings = {
        "rules": rules,
        "algo": "td",
        "steps": steps,
        "init": init,
        "evaluations": 0,
        "final_games": 0,
    }
    golf_training.train(settings, out=run, resume=run.exists())
    return run / "agent.onnx"


def match(agent: Path, opponent: Path | str, rules: Rules, holes: int, folder: Path) -> Estimate:
    """The agent in each seat in turn, against a table of the opponent, with the luck taken out."""
    names = [it if isinstance(it, str) else digest(it.read_bytes()) for it in (agent, opponent)]
    kept = folder / f"{identity(rules)}-{'-'.join(names)}-{holes}.json"
    if not kept.exists():
        margin = golf_env.evaluate(agent, opponent, rules, games=holes, seed=SEED).margin
        write_atomically(kept, json.dumps([margin.mean, margin.half_width]))
    return Estimate(*json.loads(kept.read_text()))


def over_greedy(agent: Path, rules: Rules, folder: Path) -> Estimate:
    """Most margins are plain from a few holes. One within half a point of 0, on either side, gets more."""
    first = match(agent, "greedy", rules, HOLES_AGAINST_GREEDY, folder)
    return first if abs(first.mean) > 0.5 else match(agent, "greedy", rules, HOLES_IF_CLOSE, folder)


def measure(agent: Path, sets: list[Rules], folder: Path) -> dict[str, Any]:
    specialists = [trained(rules, folder, SPECIALIST_STEPS) for rules in sets]
    rows = [
        {
            "rules": rules.to_stored(),
            "greedy": over_greedy(agent, rules, folder),
            "specialist": match(agent, specialist, rules, HOLES, folder),
        }
        for rules, specialist in zip(sets, specialists, strict=True)
    ]
    margins = [row["specialist"] for row in rows]
    half_width = sum(margin.half_width**2 for margin in margins) ** 0.5 / len(rows)
    mean = Estimate(sum(margin.mean for margin in margins) / len(rows), half_width)
    specialised = [
        match(trained(rules, folder, SPECIALISING_STEPS, agent), specialist, rules, HOLES, folder)
        for rules, specialist in zip(sets[:SPECIALISED_SETS], specialists, strict=False)
    ]
    return {"sets": rows, "mean": mean, "specialised": specialised}


def show(sets: list[Rules], report: dict[str, Any]) -> None:
    rows = [
        [
            f"{number}. {rules.brief()}",
            row["rules"]["cancel"],
            row["greedy"].brief(),
            row["specialist"].brief(),
        ]
        for number, (rules, row) in enumerate(zip(sets, report["sets"], strict=True), 1)
    ]
    rows.append(["mean", "", "", report["mean"].brief()])
    print(Table("The generalist's margin", ["rules", "cancel", "over greedy", "over td"], rows).as_text())
    margins = ", ".join(margin.brief() for margin in report["specialised"])
    print(f"\nOver td on the first sets, once specialised for {SPECIALISING_STEPS:,} steps: {margins}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--agent", type=Path, default=GENERALIST)
    parser.add_argument("--folder", type=Path, default=Path("runs/generalist-benchmark"))
    parser.add_argument("--seed", type=int, default=SEED, help="of the draw of rules")
    parser.add_argument("--sets", type=int, default=SETS)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    sets = list(unseen_rules(options.seed, options.sets))
    report = measure(options.agent, sets, options.folder)
    if options.json:
        print(json.dumps(report, default=lambda it: {"margin": it.mean, "margin_ci": it.interval}))
    else:
        show(sets, report)


if __name__ == "__main__":
    main()
