"""Running one job: train, and measure the agent at even shares of the budget."""

import time

from golf_env import NetworkAgent
from golf_env.parallel.watchdog import watchdog
from golf_training.benchmark.job import REVISION, Job, JobResult, Point, Table
from golf_training.benchmark.running.trained import training
from golf_training.problems.base import Exam
from golf_training.runs.loop import Loop
from golf_training.runs.machine import describe_machine

_SPARE_SECONDS, _SPARE_BUDGETS = 30, 10  # that setting up or one update may take, on a budget of time


def run_job(job: Job) -> tuple[JobResult, bytes | None]:
    """The figures, and the final agent's file."""
    started, measures = time.process_time(), job.measures
    patience = min(_SPARE_SECONDS + _SPARE_BUDGETS * job.seconds, 1e8) if job.seconds else 0
    curve: list[Point] = []
    found: Table = {}
    agent = None

    def measure(loop: Loop) -> None:
        nonlocal agent
        if passed := range(len(curve) + 1, int(loop.progress * measures.points) + 1):
            allow(0)
            agent, last = trained.agent(), loop.progress == 1
            games = measures.final_games if last else measures.curve_games
            exact = not measures.exploited.isdisjoint(passed) and "why_not_exact" not in found
            found.update(job.problem.examine(agent, Exam(job.seed, games, last, measures.luck, exact)))
            figures = {name: found.pop(name, None) for name in job.problem.metrics}
            for place in passed:
                unasked = {"exploitability": None} if exact and place not in measures.exploited else {}
                curve.append(Point(loop.steps, loop.seconds, **figures | unasked))
        allow(patience if loop.progress < 1 else 0)

    with watchdog(f"It went {patience:,.0f} s without ending an update, far past its budget.") as allow:
        allow(patience)
        with training(job) as trained:
            trained.loop.run([measure])
            kept = trained.kept(agent, found["observation"])  # while a generator still holds what that needs
            allow(patience)
    if isinstance(agent, NetworkAgent) and agent.name in found["agents"] and job.training:
        del found["agents"][agent.name]  # exported only to be measured
    made = {"revision": REVISION, "code": job.code, "hyperparameters": job.hyperparameters}
    found |= made | {"agent": kept.file, "why_not_kept": kept.why_not}
    return JobResult(curve, time.process_time() - started, describe_machine(), **found), kept.content
