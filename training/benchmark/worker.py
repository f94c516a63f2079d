"""Running one job on a set of rules: train, and measure the agent at even shares of the budget."""

import tempfile
import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from golf_env import InputError
from golf_env.agents import AgentLike
from golf_env.evaluation.best_response import NotExact, best_response
from golf_env.evaluation.match import evaluate
from golf_env.evaluation.statistics import Estimate
from golf_env.parallel.user_code import load_function
from golf_env.plumbing.errors import brief
from golf_env.plumbing.settings import check_whole
from golf_training.algorithms import ALGORITHMS
from golf_training.benchmark.final_agent import Kept, keep, observation_of, playable
from golf_training.benchmark.job import Job, JobResult, Point
from golf_training.benchmark.machine import describe_machine


@dataclass
class Budget:
    """What a user's algorithm may spend: `seconds` or `steps`, and the other is None."""

    seconds: float | None
    steps: int | None
    progress: float = 0.0  # the share spent when it last yielded, for its schedules


class Stage(NamedTuple):
    steps: int
    seconds: float
    progress: float
    agent: AgentLike
    weights: bytes | None = None  # a checkpoint file's content


def run_job(job: Job) -> tuple[JobResult, bytes | None]:
    """The figures, and the final agent's file: a built-in learner's is its last checkpoint."""
    started, measures = time.process_time(), job.measures
    # Every algorithm meets the same deals for one seed, and they are not those that it trains on.
    seeds = np.random.SeedSequence(job.seed, spawn_key=(2,)).generate_state(2, np.uint64).tolist()
    curve: list[Point] = []
    why_not_exact = None
    with closing(_built_in(job) if job.algo in ALGORITHMS else _users_own(job)) as stages:
        for stage in stages:
            passed = range(len(curve) + 1, int(stage.progress * measures.points) + 1)
            if not passed:
                continue
            last = stage.progress == 1
            agent = playable(stage.agent, job, seeds[last])
            games = (last and measures.final_games) or measures.curve_games
            result = evaluate(
                agent, "greedy", job.rules, games=games, seed=seeds[last], luck=last and measures.luck
            )
            exploited, weakness = measures.exploited.intersection(passed), None
            if exploited and not why_not_exact:
                try:
                    weakness = fmean(best_response(agent, job.rules)[0])
                except NotExact as error:
                    why_not_exact = str(error)
            figures = (stage.steps, stage.seconds, result.margin.mean, result.win_rate.mean)
            curve += [Point(*figures, weakness if point in exploited else None) for point in passed]
            if last:  # while the algorithm still holds whatever its agent needs
                observation = observation_of(agent)
                kept = (
                    Kept(job.file(".safetensors"), stage.weights)
                    if stage.weights
                    else keep(agent, job, observation)
                )
    found = JobResult(
        curve=curve,
        margin_ci=finite_ends(result.margin),
        luck_corrected_by=result.luck_corrected_by,
        why_not_exact=why_not_exact,
        cpu_seconds=time.process_time() - started,
        machine=describe_machine(),
        code=job.code,
        observation=observation,
        agent=kept.file,
        why_not_kept=kept.why_not,
    )
    return found, kept.content


def finite_ends(estimate: Estimate) -> tuple[float | None, float | None]:
    low, high = (float(end) if np.isfinite(end) else None for end in estimate.interval)
    return low, high


def _built_in(job: Job) -> Generator[Stage, None, None]:
    """The loop of `train`, without the agent file and the picture, which take longer than a short job."""
    from golf_training.precision import matmul_precision, torch_threads
    from golf_training.runs.config import resolve
    from golf_training.runs.folder import RunFolder, list_checkpoints
    from golf_training.runs.loop import Loop

    budget = {"seconds": job.seconds, "steps": job.steps, "evaluations": job.measures.points, "eval_games": 0}
    config = resolve({"algo": job.algo, "rules": job.rules, "seed": job.seed, **job.options, **budget})
    with (
        tempfile.TemporaryDirectory(prefix="golf-job-") as path,
        torch_threads(1),
        matmul_precision("highest"),
    ):
        folder = RunFolder(path)
        folder.describe(config)
        Loop(config, folder).run([], None)
        for found in list_checkpoints(path):
            progress = job.progress(found.steps, found.seconds)
            agent = found.load_agent()
            agent.name = job.algo  # not its path, which is about to vanish
            yield Stage(found.steps, found.seconds, progress, agent, found.path.read_bytes())


def _users_own(job: Job) -> Generator[Stage, None, None]:
    """The clock runs only inside the user's generator, so measuring costs it nothing."""
    budget, seconds, stage = Budget(job.seconds, job.steps), 0.0, None
    with closing(
        load_function(job.algo)(job.rules, job.spaced_seed, budget, **job.options["params"])
    ) as training:
        resumed = time.perf_counter()
        for yielded in training:
            elapsed = time.perf_counter() - resumed
            steps, agent = _checked(yielded, stage, job)
            if steps or stage:  # a first yield at 0 steps ends the setting up, which is free
                seconds += elapsed
            budget.progress = job.progress(steps, seconds)
            yield (stage := Stage(steps, seconds, budget.progress, agent))
            if stage.progress == 1:
                return
            resumed = time.perf_counter()
    if stage is None:
        raise InputError(f"{job.algo} ended without yielding an agent.")
    yield stage._replace(progress=1)


def _checked(yielded: Any, before: Stage | None, job: Job) -> tuple[int, AgentLike]:
    if not isinstance(yielded, tuple) or len(yielded) != 2:
        raise InputError(f"{job.algo} must yield (steps, agent), not {brief(yielded)}.")
    least = before.steps + bool(job.steps) if before else 0  # or a budget of steps would never run out
    return check_whole(f"The steps so far of {job.algo}", yielded[0], least, 10**18), yielded[1]
