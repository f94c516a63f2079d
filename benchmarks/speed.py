"""Every figure in docs/speed.md, beside a peer where there is one. Run it with `make speed`.

It takes a few minutes, and needs Linux and two idle cores.
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
ROUNDS, SECONDS, MANY = 21, 0.06, 16_384
EVAL = "eval champion --vs greedy --games 2000"
PPO = "train --algo ppo --task blocks --threads 1 --evaluations 0 --out"

# Not `ru_maxrss`, which a process inherits from its parent.
PEAK_MEMORY = """
import golf_env, sys
batch = golf_env.BatchEnv("nine-card", int(sys.argv[1]), seed=0, threads=2)
batch.reset()
for step in range(10):
    batch.step(batch.positions().random_actions(step))
print(next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1])
"""

# Each side starts from the rules, with its compiled code loaded by a smaller game.
EXPLOITABILITY = """
import golf_env, time
from open_spiel.python.algorithms.exploitability import exploitability

def ours(rules):
    return golf_env.exploit("greedy", rules).exploitability

def theirs(rules):
    game = golf_env.openspiel_game(rules)
    return exploitability(game, golf_env.openspiel_policy("greedy", game))

for side in (ours, theirs):
    side(golf_env.load_rules("bluff", columns=1, max_turns=1))
    began = time.process_time()
    print(side("bluff"), time.process_time() - began)
"""

Row = tuple[str, str]  # what was measured, and its figures


class Loop(NamedTuple):
    """One of speed_loops.py."""

    name: str
    arguments: dict[str, Any]
    all_cores: bool


def loop(name: str, /, all_cores: bool = False, **arguments: Any) -> Loop:
    return Loop(name, arguments, all_cores)


def start(*arguments: Any, all_cores: bool = True, **environment: str) -> Any:
    """Python. Libraries size their thread pools by the cores that they find."""
    pinned = [] if all_cores else ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    environment |= {"JAX_PLATFORMS": "cpu"}
    command, pipe = [*pinned, sys.executable, *map(str, arguments)], subprocess.PIPE
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, text=True, cwd=HERE, env=os.environ | environment
    )


def run(*arguments: Any, **options: Any) -> tuple[float, str]:
    """The seconds it took, Python's own start and exit included, and what it printed."""
    began, process = time.perf_counter(), start(*arguments, **options)
    printed = process.communicate()[0]
    if process.returncode:
        raise SystemExit(f"This failed: python {' '.join(map(str, arguments))}")
    return time.perf_counter() - began, printed


def golf(words: str, *paths: Path, **options: Any) -> tuple[float, dict[str, Any]]:
    seconds, printed = run("-m", "golf_env", *words.split(), *paths, "--json", **options)
    return seconds, json.loads(printed)


def loops() -> Iterator[Row]:
    """Two sides take turns, so that a busy spell slows both. A ratio is the median of the rounds'."""
    raw, pgx = loop("batch", encoding="raw"), loop("pgx", steps_per_call=1)
    sides = {
        "BatchEnv, raw / Pgx, 1 step a call": [raw, pgx],
        "BatchEnv, raw / Pgx, 32 steps a call": [raw, loop("pgx", steps_per_call=32)],
        "BatchEnv / Pgx, 1 step a call": [loop("batch"), pgx],
        "BatchEnv, skip-bo / Pgx, 1 step a call": [loop("batch", rules="skip-bo"), pgx],
        "AEC / PettingZoo's Leduc": [loop("aec"), loop("aec", peer="classic/leduc_holdem-v4")],
    }
    for agent in ("champion", "greedy"):
        sides[f"{agent}, batched"] = [loop("decisions", name=agent)]
        sides[f"{agent}, one game"] = [loop("one_game", name=agent)]
    for what, name, arguments in (
        ("BatchEnv", "batch", {}),
        ("BatchEnv, raw", "batch", {"encoding": "raw"}),
        ("vector env", "vector", {}),
        ("vector env against champion", "vector", {"opponents": "champion"}),
    ):
        sides[f"{what}: 2 threads / 1"] = [
            loop(name, all_cores=True, games=MANY, threads=count, **arguments) for count in (2, 1)
        ]

    with start("speed_loops.py", all_cores=False) as on_one, start("speed_loops.py") as on_all:

        def rate(asked: Loop) -> float:
            server = on_all if asked.all_cores else on_one
            print(json.dumps([asked.name, asked.arguments, SECONDS]), file=server.stdin, flush=True)
            return float(server.stdout.readline())

        for what, compared in sides.items():
            rounds = [[rate(side) for side in compared] for _ in range(ROUNDS)]
            rates = " / ".join(f"{statistics.median(side):,.0f}" for side in zip(*rounds, strict=True))
            ratio = statistics.median(each[0] / each[-1] for each in rounds)
            yield what, f"{rates} a second" + f", {ratio:.2f}x" * (len(compared) > 1)


def evaluation(folder: Path) -> Iterator[Row]:
    """First with an empty compile cache, and then with what that left."""
    cold, warm = (golf(EVAL, GOLF_CACHE_DIR=str(folder / "cache"))[0] for _ in range(2))
    yield "golf eval", f"{warm:.1f} s"
    yield "the first golf eval", f"{cold:.1f} s, of which compiling {cold - warm:.1f}"


def training(folder: Path) -> Iterator[Row]:
    """td measures as often as a run of a minute does."""
    golf("train --steps 20000 --final-games 2 --eval-games 2 --out", folder / "compiling")
    seconds, td = golf("train --seconds 10 --threads 2 --evaluations 6 --out", folder / "td")
    yield "golf train, besides training", f"{seconds - td['seconds']:.1f} s"
    yield "td, 2 threads", f"{td['steps'] / td['seconds']:,.0f} a second"
    ppo = golf(PPO, folder / "ppo", all_cores=False)[1]
    yield "ppo on blocks", f"{ppo['steps'] / ppo['seconds']:,.0f} a second, score {ppo['score']:.0f}"


def exploitability() -> Iterator[Row]:
    ours, our_time, theirs, their_time = map(float, run("-c", EXPLOITABILITY, all_cores=False)[1].split())
    times = f"{our_time:.3f} / {their_time:.1f} s, {their_time / our_time:,.0f}x"
    yield "exploitability on bluff / OpenSpiel's", f"{times}, finding {ours:.6f} / {theirs:.6f}"


def memory() -> Iterator[Row]:
    small, middle, large = (
        int(run("-c", PEAK_MEMORY, games)[1]) / 1024 for games in (10_000, 110_000, 210_000)
    )
    yield "memory of 10,000, 110,000 and 210,000 games", f"{small:.0f}, {middle:.0f} and {large:.0f} MiB"


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["loops", "evaluation", "training", "exploitability", "memory"])
    only = parser.parse_args().only
    packages = ", ".join(f"{name} {version(name)}" for name in ("numba", "torch", "jax", "pgx", "pettingzoo"))
    cores = len(os.sched_getaffinity(0))
    print(f"Two-player nine-card on {cores} cores of {processor()}")
    print(f"Python {platform.python_version()}, {packages}\n")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        parts = {
            "loops": loops(),
            "evaluation": evaluation(folder),
            "training": training(folder),
            "exploitability": exploitability(),
            "memory": memory(),
        }
        for rows in [parts[only]] if only else parts.values():
            for what, figures in rows:
                print(f"{what:48}{figures}", flush=True)


if __name__ == "__main__":
    main()
