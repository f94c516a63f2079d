"""The two ends of each task's scale, as they were measured once for golf_env/suite/catalogue.py.

0 is `random`. 100 is the better of the shipped champion and a learner trained against `greedy` on hand-made
features, from the champion where it can be. Both know every card that their seat has seen. Each set of rules
that `house` holds out has a learner of its own.
"""

import dataclasses
import math
import sys
import tempfile
import warnings
from pathlib import Path
from statistics import fmean

import golf_training
from golf_env import Estimate, load_rules, suite
from golf_env.agents.champions import champion_path

SEED, GAMES, RANDOM_GAMES, STEPS = 2026, 40_960, 409_600, 4_000_000


def candidates(task: suite.Task, folder: Path, steps: int) -> dict[str, str | Path]:
    rules = task.rules if task.rules.played_for_win else load_rules(task.rules, holes=1)
    algo, has_champion = "ppo" if rules.played_for_win else "td", champion_path(rules) is not None
    start = {"init": "champion", "params": {"learning_rate": 2e-3}} if has_champion and algo == "td" else {}
    settings = {"algo": algo, "opponents": "greedy", "steps": steps, "evaluations": 0, "final_games": 0}
    trained = golf_training.train(rules=rules, out=folder, seed=SEED, **settings, **start)
    return {algo: trained.agent} | ({"champion": "champion"} if has_champion else {})


def reference(task: suite.Task) -> tuple[Estimate, set[str]]:
    parts = [dataclasses.replace(task, dealt=(rules,), held_out=()) for rules in task.held_out or task.dealt]
    best = []
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            players = candidates(part, Path(folder), STEPS // round(math.sqrt(len(parts))))
            found = [
                (part.returns(agent, SEED, GAMES // len(parts)), name) for name, agent in players.items()
            ]
        best.append(max(found, key=lambda pair: pair[0].mean))
    half_width = math.hypot(*(each.half_width for each, _ in best)) / len(best)
    return Estimate(fmean(each.mean for each, _ in best), half_width), {name for _, name in best}


if __name__ == "__main__":
    warnings.filterwarnings("ignore", ".*trained on other rules")
    for name in sys.argv[1:] or suite.tasks():
        low, (high, players) = (
            suite.task(name).returns("random", SEED, RANDOM_GAMES),
            reference(suite.task(name)),
        )
        ends = (f"{end.mean:+.3f} +/- {end.half_width:.3f}" for end in (low, high))
        print(name, *ends, *sorted(players), sep="    ", flush=True)
