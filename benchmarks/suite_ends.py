"""The two ends of each task's scale, as they were measured once for golf_env/suite/catalogue.py.

0 is `random`. 100 is a learner trained against `greedy` on hand-made features, which show every card that its
seat has seen: `td`, from the shipped champion where one has the grid, or `ppo` for Skip-Bo. Each set of rules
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
from golf_env import Estimate, Rules, load_rules, suite
from golf_env.agents.champions import champion_path

SEED, GAMES, RANDOM_GAMES = 2026, 40_960, 409_600
STEPS = {"recall": 4e6, "recall-hard": 4e6, "sparse": 2e6, "house": 5e5}  # and otherwise 1.5 million


def strongest(task: suite.Task, folder: Path) -> Path:
    rules = task.rules if task.rules.played_for_win else load_rules(task.rules, holes=1)
    settings = {"algo": "ppo" if rules.played_for_win else "td", "evaluations": 0, "final_games": 0}
    if settings["algo"] == "td" and task.name != "recall-hard":  # no champion has seen face-down pairs
        settings |= {"init": shipped(rules), "params": {"learning_rate": 2e-3}}
    steps = STEPS.get(task.name, 1.5e6)
    return golf_training.train(
        rules=rules, opponents="greedy", steps=steps, out=folder, seed=SEED, **settings
    ).agent


def shipped(rules: Rules) -> str:
    """The champion of the preset with this grid."""
    preset = {4: "four-card", 6: "six-card", 8: "eight-card", 9: "nine-card"}[rules.cells]
    return str(champion_path(load_rules(preset, players=rules.players)))


def reference(task: suite.Task) -> Estimate:
    parts = [dataclasses.replace(task, dealt=(rules,), held_out=()) for rules in task.held_out or task.dealt]
    found = []
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            games = GAMES // len(parts) // (4 if task.reward == "win" else 1)  # those are long
            found.append(part.returns(strongest(part, Path(folder)), SEED, games))
    half_width = math.hypot(*(each.half_width for each in found)) / len(found)
    return Estimate(fmean(each.mean for each in found), half_width)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", ".*trained on other rules")
    for name in sys.argv[1:] or suite.tasks():
        task = suite.task(name)
        ends = (
            task.returns("random", SEED, RANDOM_GAMES // (4 if task.reward == "win" else 1)),
            reference(task),
        )
        print(name, *(f"{end.mean:+.3f} +/- {end.half_width:.3f}" for end in ends), sep="    ", flush=True)
