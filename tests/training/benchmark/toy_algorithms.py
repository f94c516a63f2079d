"""Users' algorithms that cost nothing, for testing how a benchmark treats its jobs."""

import os
import random
import time
from pathlib import Path

# The config's seed, by the one that an algorithm is handed.
RUNS = {
    1327217884: 0,
    506952121: 1,
    1834170006: 2,
    1013904242: 3,
}


def switching(rules, seed, budget, switch_at=0.5, log=None):
    """Plays at random, then as greedy does."""
    if log:
        with Path(log).open("a") as stream:
            stream.write(f"{RUNS[seed]} {os.getpid()}\n")
    for steps in range(0, 10**9, 10):
        yield steps, "greedy" if steps >= switch_at * budget.steps else "random"


def gated(rules, seed, budget, log, gate):
    """Seed 1 waits for the file `gate`, so that a test can kill it in mid-job."""
    yield next(switching(rules, seed, budget, log=log))
    while RUNS[seed] == 1 and not Path(gate).exists():
        time.sleep(0.02)
    yield budget.steps, "greedy"


def faulty(rules, seed, budget):
    print("chatter")
    if RUNS[seed] == 0:
        raise ValueError("<script>alert(1)</script> \x1b[2J caf\udce9")
    if RUNS[seed] == 1:
        yield "an agent without its steps"
    while True:
        yield 5, "random"


def baseline(rules, seed, budget):
    yield 0, "greedy"


def not_a_generator(rules, seed, budget):
    return "greedy"


class Fickle:
    """Plays at random without stating its probabilities, so it has no exact best response."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def act(self, view):
        return self.random.choice(view.legal_actions)


def fickle(rules, seed, budget):
    yield 0, Fickle(seed)
