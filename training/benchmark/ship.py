"""For maintainers: write the suite's shipped results and the manual's plots from a finished benchmark.

golf bench suite --out runs/suite
python -m golf_training.benchmark.ship runs/suite
"""

import argparse
from pathlib import Path

from golf_env import InputError
from golf_env.plumbing.files import PathLike, write_atomically
from golf_env.suite.results import SHIPPED
from golf_training.benchmark.charts import draw_curves, draw_standings
from golf_training.benchmark.plan import plan_benchmark
from golf_training.benchmark.store import BenchFolder
from golf_training.benchmark.suite_result import SuiteResult


class _Alone(SuiteResult):
    shipped = {}  # noqa: RUF012  # which these are about to replace


def ship(
    folder: PathLike, config: PathLike, results: Path, images: Path, anyway: bool = False
) -> SuiteResult:
    """Only reads `folder`, so a benchmark may be running there."""
    plan, store = plan_benchmark(config), BenchFolder(folder)
    finished = [(job, run) for job in plan.jobs if (run := store.load(job))]
    if not plan.config.tasks or not finished:
        raise InputError(f"{folder} holds no finished job of {config} on the suite's tasks.")
    result = _Alone(plan, store.path, finished, failed=[], ran=0)
    if result.departures and not anyway:
        raise InputError(f"This is not a result of the suite. {' '.join(result.departures)}")
    write_atomically(results, result.own.to_json())
    write_atomically(images / "suite-scores.png", draw_standings(result, "png"))
    write_atomically(images / "suite-curves.png", draw_curves(result, list(plan.rules), ["steps"], "png"))
    return result


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", help="the benchmark's folder")
    parser.add_argument("--config", default="suite", help="the config that it ran")
    parser.add_argument("--results", type=Path, default=SHIPPED, help="the file to write")
    parser.add_argument("--images", type=Path, default=Path("docs/images"), help="the folder for the plots")
    parser.add_argument("--anyway", action="store_true", help="even if it is unfinished or off protocol")
    try:
        print(ship(**vars(parser.parse_args())))
    except InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
