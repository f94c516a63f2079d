"""Measure the bots that stand beside the baselines, and put their figures into the shipped results.

    python benchmarks/suite_bots.py [suite] [self-play]

`greedy` is scored on the tasks against itself. On the self-play tasks every figure is exact.
"""

import dataclasses
import sys

from golf_env import suite
from golf_env.plumbing.files import write_atomically
from golf_env.suite.results import SuiteResults
from golf_env.suite.self_play_results import SelfPlayResults

SEED, GAMES = 2026, 102_400
BOTS = {SuiteResults: ("greedy",), SelfPlayResults: ("random", "greedy", "optimal")}


def measure(bot: str, name: str) -> tuple[float, float]:
    """The figure, and half the width of its 95% interval."""
    if isinstance(task := suite.task(name), suite.SelfPlayTask):
        return round(task.exploitability(bot), 7), 0
    score = task.score(bot, SEED, GAMES)
    return round(score.mean, 2), round(score.half_width, 2)


if __name__ == "__main__":
    for kind, bots in BOTS.items():
        if kind.family in (sys.argv[1:] or [kind.family]):
            names = suite.tasks(kind.family)
            found = {bot: {suite.task(name).id: measure(bot, name) for name in names} for bot in bots}
            results = dataclasses.replace(kind.shipped(), bots=found)
            write_atomically(kind.file(), results.to_json())
            print(results)
