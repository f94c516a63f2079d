"""`golf bench`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from golf_env.cli.options import (
    AddressOption,
    BackendOption,
    JsonOption,
    WorkersOption,
    console,
    print_json,
    stray_prints_aside,
)
from golf_env.training_bridge import require_train_extra

_SOME_FAILED, _INTERRUPTED = 1, 130


def bench(
    config: Annotated[
        Path, typer.Argument(metavar="CONFIG", help="A TOML file, or quick, learners, suite or self-play.")
    ],
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", help="Name it again to carry on. DIR/config.toml needs none."),
    ] = None,
    backend: BackendOption = None,
    workers: WorkersOption = None,
    address: AddressOption = None,
    rerun: Annotated[
        list[str] | None,
        typer.Option("--rerun", metavar="NAME", help="Run this algorithm's finished jobs again."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Compare algorithms over seeds, on rules or on the suite's tasks, and write a report."""
    require_train_extra("Benchmarking")
    from golf_training.benchmark import runner

    errors = console(stderr=True)

    def report(event: runner.JobDone) -> None:
        outcome = f" failed: {event.failure.message}" if event.failure else ""
        errors.print(f"[{event.done}/{event.total}] {event.job}{outcome}")

    try:
        with stray_prints_aside():
            where: dict[str, Any] = {"backend": backend or "pool", "workers": workers, "address": address}
            result = runner.bench(config, out, **where, rerun=rerun or (), report=report)
    except KeyboardInterrupt:
        errors.print("Stopped. The finished jobs are saved: give the same command to carry on.")
        raise typer.Exit(_INTERRUPTED) from None
    if as_json:
        print_json(result.to_dict() | {"ran": result.ran, "report": str(result.report)})
    else:
        print(result)
        if result.unequally_shown:
            print("The algorithms had different observations, which can matter more than the algorithm.")
        kept = len({job.key for job, _ in result.finished}) - result.ran
        counts = f"{result.ran} run, {kept} finished before, {len(result.failed)} failed"
        print(f"Jobs: {counts}. Wrote {result.report}.")
    if result.failed:
        raise typer.Exit(_SOME_FAILED)
