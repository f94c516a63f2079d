"""Running one job on a task of the suite: the task counts the steps, and the last model is scored."""

import dataclasses
import time
from collections.abc import Generator
from contextlib import ExitStack, closing, suppress
from typing import Any

from golf_env import InputError, load_agent, suite
from golf_env.parallel.user_code import load_function
from golf_env.suite.episodes import has_predict
from golf_training.baselines import BASELINES
from golf_training.benchmark.final_agent import keep, observation_of
from golf_training.benchmark.job import Job, TaskPoint, TaskResult
from golf_training.benchmark.machine import describe_machine
from golf_training.benchmark.worker import finite_ends

_MAX_IDLE_YIELDS = 100_000  # without a step, after which the budget would never run out


def run_task_job(job: Job) -> tuple[TaskResult, bytes | None]:
    """The figures, and the final agent's file."""
    started, measures = time.process_time(), job.measures
    task = suite.task(job.rules_name)
    task = dataclasses.replace(task, steps=job.steps or task.steps)
    if task.id != job.options["task"]:
        raise InputError(f"This worker's golf-env has {task.id}, and not {job.options['task']}.")
    training = task.training(job.seed)
    curve: list[TaskPoint] = []
    with ExitStack() as stack:
        if job.algo in BASELINES:
            from golf_training.precision import torch_threads

            stack.enter_context(torch_threads(1))
        for model, seconds in stack.enter_context(closing(_models(job, training))):
            passed = min(training.spent * measures.points // task.steps, measures.points - 1) - len(curve)
            if passed > 0:
                score = task.score(model, seed=job.seed, games=measures.curve_games).mean
                curve += [TaskPoint(training.spent, seconds, score)] * passed
        final = task.score(model, seed=job.seed, games=measures.final_games)
        seen = (
            task.score(model, seed=job.seed, games=measures.final_games, seen=True)
            if task.holds_out
            else None
        )
    curve += [TaskPoint(training.spent, seconds, final.mean)] * (measures.points - len(curve))
    observation = task.encoding
    if not has_predict(model):  # an agent may ask for any observation
        observation = observation_of(model := load_agent(model, task.rules))
    kept = keep(model, job, observation)
    result = TaskResult(
        curve=curve,
        score_ci=finite_ends(final),
        seen=seen.mean if seen else None,
        scale=(task.random, task.reference),
        cpu_seconds=time.process_time() - started,
        machine=describe_machine(),
        code=job.code,
        observation=observation,
        agent=kept.file,
        why_not_kept=kept.why_not,
    )
    return result, kept.content


def _models(job: Job, training: suite.TrainingTask) -> Generator[tuple[Any, float], None, None]:
    """Each model with the processor time of training so far, and the last once more when it has ended."""
    function = load_function(BASELINES.get(job.algo, job.algo))
    model, seconds, idle, spent = None, 0.0, 0, 0
    resumed = time.process_time()
    with (
        suppress(suite.BudgetSpent),
        closing(function(training, job.seed, **job.options["params"])) as models,
    ):
        for model in models:
            seconds += time.process_time() - resumed
            if model is None or isinstance(model, tuple):
                raise InputError(
                    f"On a task, {job.algo} must yield its model alone. The task counts the steps."
                )
            idle, spent = idle + 1 if training.spent == spent else 0, training.spent
            if idle > _MAX_IDLE_YIELDS:
                raise InputError(
                    f"{job.algo} keeps yielding without taking a step in the task's environments."
                )
            yield model, seconds
            resumed = time.process_time()
    if model is None:
        raise InputError(f"{job.algo} yielded no model before it ended, or before its steps ran out.")
    yield model, seconds + time.process_time() - resumed
