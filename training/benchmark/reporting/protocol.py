"""What a benchmark on tasks adds: its departures from the protocol, and runs in the form that is shipped."""

import itertools
from collections.abc import Iterator, Sequence

from golf_env.suite.protocol import GAMES
from golf_env.suite.results import PROTOCOL_SEEDS, Runs
from golf_training.benchmark.job import Job, JobResult, Point
from golf_training.benchmark.planning.plan import Plan
from golf_training.problems.on_tasks import OnTask


def departures(
    plan: Plan, tasks: dict[str, OnTask], finished: Sequence[tuple[Job, JobResult]]
) -> Iterator[str]:
    if len(tasks) < (count := len(next(iter(tasks.values())).results.tasks())):
        yield f"It has only {len(tasks)} of the {count} tasks."
    if len(plan.seeds) < PROTOCOL_SEEDS:
        yield f"It has only {len(plan.seeds)} of the {PROTOCOL_SEEDS} seeds needed."
    if any(job.steps != tasks[job.rules_name].task.steps for job in plan.jobs):
        yield f"Its budget of {plan.config.steps:,} steps is not each task's own."
    if plan.config.final_games not in (None, GAMES):
        yield f"Its agents are scored on {plan.config.final_games:,} games, not on {GAMES:,}."
    if unfinished := len(plan.jobs) - len(finished):
        yield f"{unfinished} of its {len(plan.jobs)} jobs did not finish."
    for job, run in finished:
        if run.observation != tasks[job.rules_name].task.encoding:
            yield f"{job.algorithm} did not play from the task's observation, but had: {run.observation}."
        if not run.curve[-1].steps:
            yield f"{job.algorithm} took no step that its task could count, so nothing held it to the budget."


def as_shipped(runs: list[JobResult], problem: OnTask) -> Runs:
    curves = [
        [(p.steps, round(getattr(p, problem.headline), problem.digits)) for p in run.curve] for run in runs
    ]
    return Runs(
        scores=[curve[-1][1] for curve in curves],
        seen=[round(run.seen, problem.digits) for run in runs if run.seen is not None],
        cpu_seconds=[round(run.curve[-1].seconds, 1) for run in runs],
        curves=curves,
    )


def from_shipped(runs: Runs, problem: OnTask) -> Iterator[JobResult]:
    """Only the whole of the training was timed."""
    for seconds, curve, seen in itertools.zip_longest(runs.cpu_seconds, runs.curves, runs.seen):
        points = [Point(steps, seconds, **{problem.headline: figure}) for steps, figure in curve]
        yield JobResult(points, seconds, {}, observation=problem.task.encoding, seen=seen)
