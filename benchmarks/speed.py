"""The tables of docs/speed.md, as Markdown. `make speed` prints them all, and `make speed ONLY=steps` some.

It takes three minutes, and needs Linux and two idle cores. Commands count any compiling, so run it twice.
"""

import argparse
import multiprocessing
import os
import platform
import shlex
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import median

import speed_loops as loops
from speed_loops import Run

import golf_env

RULES = {
    "`nine-card`": golf_env.load_rules("nine-card"),
    "8 players, 3x6": golf_env.load_rules("nine-card", players=8, columns=6),
    "house rules": golf_env.load_rules("four-card", players=3, columns=4, cancel="any-pair", out_double=True),
    "`skip-bo`": golf_env.load_rules("skip-bo"),
}
NINE_CARD = RULES["`nine-card`"]

raw_batch, blackjack = partial(loops.batch, encoding="raw"), "Blackjack-v1"
raw_vector, many_blackjacks = partial(loops.vector, encoding="raw"), partial(loops.vector, blackjack)
pgx = partial(loops.pgx, "leduc_holdem")

# What is timed on each of the rules, and beside what. Pgx, PettingZoo and OpenSpiel play Leduc hold'em.
# Dominoes is a game that OpenSpiel has in Python, as ours is.
STEPS = [
    ("`BatchEnv`, `raw`", raw_batch, "Pgx, `lax.scan`", partial(pgx, steps_per_call=32)),
    ("16 games", partial(raw_batch, games=16), "Pgx", partial(pgx, 16)),
    ("100,000 games", partial(raw_batch, games=100_000), "Pgx", partial(pgx, 100_000)),
    ("`BatchEnv`", loops.batch, "Pgx", pgx),
    ("`GolfVectorEnv`", loops.vector, "Blackjack", many_blackjacks),
    ("16 games", partial(loops.vector, games=16), "Blackjack", partial(many_blackjacks, 16)),
    ("100,000 games, `raw`", partial(raw_vector, games=100_000), "Blackjack", many_blackjacks),
    ("`GolfVecEnv`", loops.sb3_vector, "Blackjack", partial(loops.sb3_vector, blackjack)),
    ("Gymnasium", loops.single_seat, "Blackjack", partial(loops.single_seat, blackjack)),
    ("AEC", loops.aec, "PettingZoo", partial(loops.aec, "classic/leduc_holdem-v4")),
    ("`Game`", loops.game, "OpenSpiel", partial(loops.openspiel, "leduc_poker")),
    ("OpenSpiel", loops.openspiel, "dominoes", partial(loops.openspiel, "python_block_dominoes")),
]
AGENTS = {
    "`greedy`, batched": partial(loops.agent_in_batch, name="greedy"),
    "`champion`, batched": partial(loops.agent_in_batch, name="champion"),
    "`greedy`, one game": partial(loops.agent_in_game, name="greedy"),
    "`champion`, one game": partial(loops.agent_in_game, name="champion"),
}
THREADS = {
    "`BatchEnv`": loops.batch,
    "`GolfVectorEnv`": loops.vector,
    "against `champion`": partial(loops.vector, opponents="champion"),
}
MEMORY = {
    "`BatchEnv`": loops.batch,
    "100,000 games": partial(loops.batch, games=100_000),
    "`GolfVectorEnv`": loops.vector,
}
LEARNING = {
    "`nine-card`": {"rules": "nine-card"},
    "`skip-bo`": {"rules": "skip-bo"},
    "`blocks`": {"task": "blocks"},
}
STOCK_LEARNER = "maskable-ppo"
COLD = "eval champion --games 20"
COMMANDS = [
    f"{COLD} --record games",
    "eval champion",
    "eval champion --rules skip-bo --games 200",
    "eval champion --players 8 --set columns=6 --games 16",
    "eval search --games 4",
    "tournament random greedy champion",
    "exploit greedy --rules mini",
    "advise '? 5 ?/K 5 ?/? ? ?' '? ? 9/? ? ?/2 ? 4' --discard 5 --rollouts 200",
    "review RECORD",
    "dataset greedy --id greedy-v0",
]
MANY, TURN_SECONDS, ROW_SECONDS, LEARNING_SECONDS = 16_384, 0.03, 1.5, 1.5

Rows = Iterator[Sequence[str]]  # the first holds the headings


def figure(number: float) -> str:
    scale, unit = (1e6, "M") if number >= 1e6 else (1e3, "k") if number >= 1e3 else (1, "")
    return f"{float(f'{number / scale:.3g}'):g}{unit}"


def beside(own: float, ratio: float) -> str:
    return f"{figure(own)} ({ratio:.{int(ratio < 10)}f})"


def rate(run: Run, seconds: float, most: float = float("inf")) -> float:
    clock = time.process_time if len(os.sched_getaffinity(0)) == 1 else time.perf_counter
    steps, runs, start = 0, 0, clock()
    while (elapsed := clock() - start) < seconds and runs < most:
        steps, runs = steps + run() + run(), runs + 2  # a turn of Golf is a cheap step and a dear one
    return steps / elapsed


def in_turns(runs: Sequence[Run]) -> tuple[list[float], list[float]]:
    """Each one's rate, and its ratio to the last. They take short turns, so that a busy spell slows all."""
    for run in runs:
        run()  # compiles
        rate(run, 0.5, most=100)  # lets the games drift apart
    rounds, stop = [], time.process_time() + ROW_SECONDS
    while len(rounds) < 3 or time.process_time() < stop:
        rounds.append([rate(run, TURN_SECONDS) for run in runs])
    ratios = [[own / rates[-1] for own in rates] for rates in rounds]
    return [*map(median, zip(*rounds, strict=True))], [*map(median, zip(*ratios, strict=True))]


def steps() -> Rows:
    yield "steps a second (times the peer's)", *RULES, "peer"
    for name, loop, peer_name, peer in STEPS:
        playable = [rules for rules in RULES.values() if loop is not loops.openspiel or rules.game == "golf"]
        rates, ratios = in_turns([*map(loop, playable), peer()])
        cells = [*map(beside, rates[:-1], ratios)]
        yield name, *cells, *[""] * (len(RULES) - len(cells)), f"{peer_name}, {figure(rates[-1])}"


def agents() -> Rows:
    yield "decisions a second", *RULES
    for name, loop in AGENTS.items():
        yield name, *map(figure, in_turns([*map(loop, RULES.values())])[0])


def threads() -> Rows:
    yield f"{MANY:,} games", "steps a second", "times that with `threads=2`"
    for name, loop in THREADS.items():
        rates, ratios = in_turns([loop(NINE_CARD, MANY, threads=count) for count in (2, 1)])
        yield name, figure(rates[1]), f"{ratios[0]:.2f}"


def memory() -> Rows:
    def held(loop: Callable[..., Run], rules: golf_env.Rules) -> float:
        loop(rules, games=2)()  # loads the kernels
        tracemalloc.start()
        games, peak = loop(rules)(), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak / games / 1000

    yield "kB a game", *RULES
    for name, loop in MEMORY.items():
        yield name, *(f"{held(loop, rules):.1f}" for rules in RULES.values())


def learners() -> Rows:
    import golf_training
    from golf_training.algorithms import LEARNERS

    def learning(algo: str, problem: dict[str, str]) -> float:
        unmeasured = {"seconds": LEARNING_SECONDS, "evaluations": 0, "final_games": 0}
        result = golf_training.train(algo=algo, out=tempfile.mkdtemp(dir="."), **problem, **unmeasured)
        return result.steps / result.seconds

    yield f"steps a second (times `{STOCK_LEARNER}`'s)", *LEARNING
    stock = [learning(STOCK_LEARNER, problem) for problem in LEARNING.values()]
    for algo in [algo for algo in LEARNERS if algo != STOCK_LEARNER]:
        problems = [*LEARNING.values()][: 1 if algo == "td" else None]  # it is for Golf's rules alone
        rates = [learning(algo, problem) for problem in problems]
        cells = [beside(own, own / peer) for own, peer in zip(rates, stock, strict=False)]
        yield f"`{algo}`", *cells, *[""] * (len(LEARNING) - len(cells))
    yield f"`{STOCK_LEARNER}`", *map(figure, stock)


def golf(words: str, **environment: str) -> tuple[str, str]:
    """The seconds that a command takes, Python's own start included, and the most memory that it holds."""
    command, began = [sys.executable, "-m", "golf_env", *shlex.split(words)], time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | environment)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise SystemExit(f"This failed: golf {words}")
    return f"{time.perf_counter() - began:.1f}", f"{usage.ru_maxrss / 1024:.0f}"


def commands() -> Rows:
    yield "`golf`", "seconds", "MiB"
    for words in COMMANDS:
        typed = words.replace("RECORD", str(min(Path().glob("games/*"), default="")))
        yield f"`{words}`", *golf(typed, MINARI_DATASETS_PATH="datasets")


def cold() -> Rows:
    yield "on an empty compile cache", "seconds", "MiB"
    yield f"`golf {COLD}`", *golf(COLD, GOLF_CACHE_DIR="cache")


def exploitability() -> Rows:
    """OpenSpiel's algorithm takes over a minute on the whole of `bluff`."""
    from open_spiel.python.algorithms.exploitability import exploitability

    def ours(rules: golf_env.Rules) -> float:
        return golf_env.exploit("greedy", rules).exploitability

    def theirs(rules: golf_env.Rules) -> float:
        game = golf_env.openspiel_game(rules)
        return exploitability(game, golf_env.openspiel_policy("greedy", game))

    yield "`greedy` on `bluff`, `max_turns=1`", "exploitability", "seconds"
    for name, side in (("`exploit`", ours), ("OpenSpiel's algorithm", theirs)):
        side(golf_env.load_rules("bluff", columns=1, max_turns=1))  # loads the kernels
        began, found = time.process_time(), side(golf_env.load_rules("bluff", max_turns=1))
        yield name, f"{found:.6f}", f"{time.process_time() - began:.2g}"


PARTS = {
    part.__name__: part for part in (steps, agents, threads, memory, learners, commands, cold, exploitability)
}
ON_ALL_CORES = (threads, commands, cold)


def print_table(part: Callable[[], Rows]) -> None:
    """In a process of its own, since libraries size their thread pools by the cores that they first find."""
    if part not in ON_ALL_CORES:
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    warnings.filterwarnings("ignore", ".*trained on other rules")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        rows = part()
        print(f"\n| {' | '.join(headings := next(rows))} |\n{'|---' * len(headings)}|")
        for row in rows:
            print(f"| {' | '.join(row)} |", flush=True)


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    only = parser.parse_args().only
    packages = ("numba", "torch", "jax", "pgx", "gymnasium", "pettingzoo", "open-spiel")
    print(f"{len(os.sched_getaffinity(0))} cores of {processor()}, Python {platform.python_version()},")
    print(", ".join(f"{name} {version(name)}" for name in packages), flush=True)
    os.environ["JAX_PLATFORMS"] = "cpu"
    for name in only:
        process = multiprocessing.get_context("spawn").Process(target=print_table, args=[PARTS[name]])
        process.start()
        process.join()
        if process.exitcode:
            raise SystemExit(f"The part {name} failed.")


if __name__ == "__main__":
    main()
