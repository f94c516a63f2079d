"""Steps a second beside Pgx and PettingZoo, with memory and start-up time. Run it with `make speed`.

Every environment is seeded once, plays random legal moves, restarts its finished games, and makes an
observation and a mask at each step. All share one core. It needs Linux.
"""

import argparse
import os
import platform
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

RULES, SEED, GAMES = "nine-card", 0, 1024
SIZES = (1_000, 3_000, 10_000)
ROUNDS = 7

Run = Callable[[], int]  # makes some steps, and says how many

FIRST_STEP = {
    "AEC": f"""
import golf_env
env = golf_env.env("{RULES}")
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
""",
    "BatchEnv": f"""
import golf_env
batch = golf_env.BatchEnv("{RULES}", {GAMES}, seed=0)
batch.step(batch.reset().action_mask.argmax(axis=1))
""",
}
# Not `ru_maxrss`, which a process inherits from its parent.
PEAK_MEMORY = f"""
import golf_env
batch, agent = golf_env.BatchEnv("{RULES}", 100_000, seed=0), golf_env.load_agent("random", "{RULES}")
batch.reset()
for _ in range(10):
    batch.step(agent.act_batch(batch.positions()))
print(next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1])
"""


def batch_run(games: int, rules: str = RULES) -> Run:
    import golf_env

    batch, agent = golf_env.BatchEnv(rules, games, seed=SEED), golf_env.load_agent("random", rules, SEED)
    batch.reset()

    def run() -> int:
        batch.step(agent.act_batch(batch.positions()))
        return games

    return run


def aec_run(env: Any) -> Run:
    """One game. The closing `step(None)` of each seat counts, which favours Leduc's short games."""
    choice = random.Random(SEED).choice
    env.reset(seed=SEED)

    def run() -> int:
        steps = 0
        for _ in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            env.step(None if terminated or truncated else choice(seen["action_mask"].nonzero()[0].tolist()))
            steps += 1
        env.reset()
        return steps

    return run


def steps_per_second(runs: dict[str, Run], seconds: float) -> dict[str, float]:
    """The median of several rounds. They are interleaved, so that a busy spell slows all alike."""
    rates: dict[str, list[float]] = {name: [] for name in runs}
    for run in runs.values():
        run()  # compiles
    for _ in range(ROUNDS):
        for name, run in runs.items():
            run()  # refills the caches
            steps, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < seconds / ROUNDS:
                steps += run()
            rates[name].append(steps / elapsed)
    return {name: statistics.median(rounds) for name, rounds in rates.items()}


def report_throughput(seconds: float) -> None:
    import pettingzoo
    from pgx_peer import pgx_leduc

    import golf_env

    pgx = {f"Pgx leduc_holdem, {steps} per call": pgx_leduc(GAMES, SEED, steps) for steps in (1, 32)}
    runs = pgx | {
        "BatchEnv": batch_run(GAMES),
        "BatchEnv, skip-bo": batch_run(GAMES, "skip-bo"),
        "PettingZoo leduc_holdem": aec_run(pettingzoo.make("aec", "classic/leduc_holdem-v4")),
        "AEC": aec_run(golf_env.env(RULES)),
    }
    sizes = {f"BatchEnv, {games:,} games": batch_run(games) for games in SIZES}
    rates = steps_per_second(runs | sizes, seconds)
    print(f"\n{'':32}{'steps/s':>12}{'ns/step':>12}")
    for name, rate in rates.items():
        print(f"{name:32}{rate:12,.0f}{1e9 / rate:12,.0f}")
    print()
    for name in ("BatchEnv", "BatchEnv, skip-bo"):
        for peer in pgx:
            print(f"{name} / {peer}: {rates[name] / rates[peer]:.1f}x")
    print(f"AEC / PettingZoo: {rates['AEC'] / rates['PettingZoo leduc_holdem']:.1f}x")


def in_new_process(code: str, cache: str) -> tuple[float, str]:
    """The seconds it took, Python's own start and exit included, and what it printed."""
    start, environment = time.perf_counter(), os.environ | {"GOLF_CACHE_DIR": cache}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    return time.perf_counter() - start, printed


def report_footprint(folder: str) -> str:
    """Returns the compile cache that it filled for `BatchEnv`."""
    for name, code in FIRST_STEP.items():
        cache = str(Path(folder, name))
        cold, warm = in_new_process(code, cache)[0], in_new_process(code, cache)[0]
        print(f"Import and first step, {name}: {cold:.1f} s cold, {warm:.2f} s warm")
    kibibytes = int(in_new_process(PEAK_MEMORY, cache)[1])
    print(f"Peak memory of a process with 100,000 games: {kibibytes * 1024 / 1e6:.0f} MB")
    return cache


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1.4, help="for each environment")
    parser.add_argument("--core", type=int, default=max(os.sched_getaffinity(0)))
    parser.add_argument("--only", choices=["throughput", "footprint"])
    arguments = parser.parse_args()
    # The libraries are imported after this, since they size their thread pools as they load.
    os.sched_setaffinity(0, {arguments.core})
    os.environ["JAX_PLATFORMS"] = "cpu"
    packages = ", ".join(f"{name} {version(name)}" for name in ("numba", "jax", "pgx", "pettingzoo"))
    print(
        f"Two-player {RULES} on one core of {processor()}\nPython {platform.python_version()}, {packages}\n"
    )
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "throughput":
            os.environ["GOLF_CACHE_DIR"] = report_footprint(folder)  # spares compiling a third time
        if arguments.only != "footprint":
            report_throughput(arguments.seconds)


if __name__ == "__main__":
    main()
