"""Every figure in docs/speed.md, as a ratio to a peer or to the first release. Run it with `make speed`.

It takes about ten minutes, and needs Linux and two idle cores.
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
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
FIRST_RELEASE = HERE.parent / "build" / "first-release"  # the Makefile installs it there
ROUNDS, SECONDS, MANY = 21, 0.06, 16_384
EVAL = "eval champion --vs greedy --games 2000"

# Not `ru_maxrss`, which a process inherits from its parent.
PEAK_MEMORY = """
import golf_env, sys
batch = golf_env.BatchEnv("nine-card", int(sys.argv[1]), seed=0, threads=2)
batch.reset()
for step in range(10):
    batch.step(batch.positions().random_actions(step))
print(next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1])
"""
PPO = """
import time, torch
from golf_env import suite
from golf_training.baselines.entries import ppo
torch.set_num_threads(1)
task = suite.task("blocks")
next(models := ppo(training := task.training(0), 0))
first, start = training.spent, time.perf_counter()
*_, model = models
print((training.spent - first) / (time.perf_counter() - start), task.score(model).mean)
"""


class Row(NamedTuple):
    what: str
    figures: str
    ratio: float
    target: float | None = None


class Loop(NamedTuple):
    """One of speed_loops.py."""

    name: str
    arguments: dict[str, Any]
    first_release: bool = False
    all_cores: bool = False


def loop(name: str, /, first_release: bool = False, all_cores: bool = False, **arguments: Any) -> Loop:
    return Loop(name, arguments, first_release, all_cores)


def start(*arguments: Any, first_release: bool = False, all_cores: bool = True, **environment: str) -> Any:
    """Python, with one of the two releases. Libraries size their thread pools by the cores that they find."""
    pinned = [] if all_cores else ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    environment |= {"JAX_PLATFORMS": "cpu"} | ({"PYTHONPATH": str(FIRST_RELEASE)} if first_release else {})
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
    """The two sides take turns, so that a busy spell slows both. A ratio is the median of the rounds'."""
    raw, pgx = loop("batch", encoding="raw"), loop("pgx", steps_per_call=1)
    pairs: list[tuple[str, Loop, Loop, float | None]] = [
        ("BatchEnv, raw / Pgx, 1 step a call", raw, pgx, 10),
        ("BatchEnv, raw / Pgx, 32 steps a call", raw, loop("pgx", steps_per_call=32), None),
        ("BatchEnv / Pgx, 1 step a call", loop("batch"), pgx, None),
        ("BatchEnv, skip-bo / Pgx, 1 step a call", loop("batch", rules="skip-bo"), pgx, None),
        ("AEC / PettingZoo's Leduc", loop("aec"), loop("aec", peer="classic/leduc_holdem-v4"), None),
    ]
    for what, name, arguments, target in (
        ("BatchEnv", "batch", {}, 1),
        ("champion, batched", "decisions", {"name": "champion"}, 2.5),
        ("greedy, batched", "decisions", {"name": "greedy"}, None),
        ("champion, one game", "one_game", {"name": "champion"}, 3),
        ("greedy, one game", "one_game", {"name": "greedy"}, 3),
    ):
        pairs.append(
            (f"{what} / first release", loop(name, **arguments), loop(name, True, **arguments), target)
        )
    for what, name, arguments in (
        ("BatchEnv", "batch", {}),
        ("BatchEnv, raw", "batch", {"encoding": "raw"}),
        ("vector env", "vector", {}),
        ("vector env against champion", "vector", {"opponents": "champion"}),
    ):
        two, one = (loop(name, all_cores=True, games=MANY, threads=count, **arguments) for count in (2, 1))
        pairs.append((f"{what}: 2 threads / 1", two, one, 1.7))

    with ExitStack() as stack:
        servers: dict[tuple[bool, bool], Any] = {}

        def rate(asked: Loop) -> float:
            if (key := (asked.first_release, asked.all_cores)) not in servers:
                servers[key] = stack.enter_context(
                    start("speed_loops.py", first_release=key[0], all_cores=key[1])
                )
            print(json.dumps([asked.name, asked.arguments, SECONDS]), file=servers[key].stdin, flush=True)
            return float(servers[key].stdout.readline())

        for what, ours, theirs, target in pairs:
            rounds = [(rate(ours), rate(theirs)) for _ in range(ROUNDS)]
            figures = " / ".join(f"{statistics.median(side):,.0f}" for side in zip(*rounds, strict=True))
            yield Row(what, f"{figures} a second", statistics.median(a / b for a, b in rounds), target)


def evaluation(folder: Path) -> Iterator[Row]:
    """Each release plays first with an empty compile cache, and then with what that left."""
    (cold, warm), (first_cold, first_warm) = (
        [golf(EVAL, first_release=old, GOLF_CACHE_DIR=str(folder / f"cache-{old}"))[0] for _ in range(2)]
        for old in (False, True)
    )
    yield _sooner("golf eval", warm, first_warm, 4)
    yield _sooner("the first golf eval", cold, first_cold, 2)
    yield _sooner("  of which compiling", cold - warm, first_cold - first_warm, None)


def training(folder: Path) -> Iterator[Row]:
    """Both runs measure as often as a run of a minute does."""
    besides, steps = [], []
    for old, budget in ((False, "--seconds 10 --threads 2"), (True, "--seconds 60")):
        golf(
            "train --steps 20000 --final-games 2 --eval-games 2 --out",
            folder / f"compiling-{old}",
            first_release=old,
        )
        seconds, result = golf(f"train {budget} --evaluations 6 --out", folder / str(old), first_release=old)
        besides.append(seconds - result["seconds"])
        steps.append(result["steps"] / result["seconds"])
    yield _sooner("golf train, besides training", besides[0], besides[1], 2)
    yield Row(
        "td, 2 threads / first release", f"{steps[0]:,.0f} / {steps[1]:,.0f} a second", steps[0] / steps[1]
    )
    match = golf("eval --games 2000 --vs", folder / "True", folder / "False")[1]
    low, high = match["margin_ci"]
    verdict = "met" if high >= 0 else "MISSED"
    margin = f"{match['margin']:+.2f} ({low:+.2f} to {high:+.2f})"
    print(f"td's 10 s against the first release's 60 s: {margin} points a hole, {verdict}")

    rate, score = map(float, run("-c", PPO, all_cores=False)[1].split())
    yield Row("ppo on blocks / 200,000", f"{rate:,.0f} a second, score {score:.0f}", rate / 200_000, 1)


def memory() -> Iterator[Row]:
    small, middle, large = (
        int(run("-c", PEAK_MEMORY, games)[1]) / 1024 for games in (10_000, 110_000, 210_000)
    )
    figures = f"{small:.0f}, {middle:.0f} and {large:.0f} MiB"
    yield Row("memory: the second 100,000 games / the first", figures, (large - middle) / (middle - small))


def _sooner(what: str, seconds: float, before: float, target: float | None) -> Row:
    return Row(f"{what}: first release / now", f"{before:.1f} / {seconds:.1f} s", before / seconds, target)


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["loops", "evaluation", "training", "memory"])
    only = parser.parse_args().only
    if not FIRST_RELEASE.is_dir():
        parser.error("The first release is not installed. Run `make speed`.")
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
            "memory": memory(),
        }
        for rows in [parts[only]] if only else parts.values():
            for what, figures, ratio, target in rows:
                verdict = (
                    "" if target is None else f"target {target:g}, {'met' if ratio >= target else 'MISSED'}"
                )
                print(f"{what:52}{figures:>36}{ratio:8.2f}x  {verdict}", flush=True)


if __name__ == "__main__":
    main()
