"""Put a finished benchmark's baselines into the shipped results, and draw the manual's plots of them all.

    golf bench suite --out runs/suite
    python benchmarks/ship_suite.py runs/suite
    golf bench self-play --out runs/self-play
    python benchmarks/ship_suite.py runs/self-play --config self-play

The baselines that its config lists are added or renewed, and the others stay as they are.
"""

import argparse
import dataclasses
from pathlib import Path

from golf_env import InputError
from golf_env.plumbing.files import PathLike, write_atomically
from golf_env.suite.results import SuiteResults
from golf_training.benchmark.planning.plan import plan_benchmark
from golf_training.benchmark.reporting.charts import draw_curves, draw_standings
from golf_training.benchmark.reporting.results import BenchResult
from golf_training.benchmark.running.store import BenchFolder, find_outdated
from golf_training.problems.on_tasks import OnTask


def ship(
    folder: PathLike, config: PathLike, results: Path | None, images: Path, anyway: bool = False
) -> SuiteResults:
    """Only reads `folder`, so a benchmark may be running there."""
    plan, store = plan_benchmark(config), BenchFolder(folder)
    saved = store.finished(plan.jobs)
    result = BenchResult(plan, store.path, [(job, saved[job.key]) for job in plan.jobs if job.key in saved])
    if not isinstance(result.kind, OnTask) or not saved:
        raise InputError(f"{folder} holds no finished job of {config} on the suite's tasks.")
    if (faults := [*result.departures, *map(str, find_outdated(plan, saved))]) and not anyway:
        raise InputError(f"This is not a result of the suite. {' '.join(faults)}")

    before = result.kind.shipped
    baselines = before.baselines | {name: own for name, own in result.own.items() if own.tasks}
    machine = before.machine if before.baselines.keys() - result.own.keys() else result.machines[0]
    after = dataclasses.replace(before, machine=machine, baselines=baselines)
    write_atomically(results or before.file(), after.to_json())

    drawn = BenchResult(dataclasses.replace(plan, algorithms=list(baselines)), store.path)
    vars(drawn)["shipped"] = baselines  # under their plain names
    write_atomically(images / f"{result.kind.kind}-scores.png", draw_standings(drawn, "png"))
    curves = draw_curves(drawn, list(plan.problems), ["steps"], "png")
    write_atomically(images / f"{result.kind.kind}-curves.png", curves)
    return after


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", help="the benchmark's folder")
    parser.add_argument("--config", default="suite", help="the config that it ran")
    parser.add_argument("--results", type=Path, help="the file to write, if not the shipped one")
    parser.add_argument("--images", type=Path, default=Path("docs/images"), help="the folder for the plots")
    parser.add_argument("--anyway", action="store_true", help="even if it is unfinished or off protocol")
    try:
        print(ship(**vars(parser.parse_args())))
    except InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
