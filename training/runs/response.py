"""A response trained against one agent: what it wins is a lower bound on that agent's exploitability.

A network that already plays well finds most in a large game, but it is blind to the opponent's moves and
keeps to its habits. A fresh one that sees them finds most in a game of bluff. So both are tried.
"""

import functools
import math
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from golf_env import Agent, Rules
from golf_env.agents import NetworkAgent
from golf_env.agents.champions import champion_path, nearest_specialist, network_name
from golf_env.evaluation.exploitability import TrainedResponse
from golf_env.evaluation.match import evaluate
from golf_env.evaluation.statistics import ROUNDING, Estimate
from golf_env.games import CONFIGS, engine_for
from golf_env.plumbing.files import PathLike, read_toml, write_atomically
from golf_training.agents.export import to_measure
from golf_training.algorithms import learner_class
from golf_training.precision import torch_threads
from golf_training.problems.base import Seeds
from golf_training.problems.on_rules import OnRules
from golf_training.runs.config import Table, default_algorithm, fitted_to_budget, resolve
from golf_training.runs.loop import Loop
from golf_training.runs.trainee import Trainee
from golf_training.runs.trainer import train

SETTINGS = read_toml(CONFIGS / "response.toml")
_TARGET = "<the agent to exploit>"


class Plan(NamedTuple):
    """One way to train a response."""

    algo: str
    params: Table
    start: NetworkAgent | None = None
    init: Path | None = None  # the weights to go on from: the start's, or those that a trial left

    def settings(self, rules: Rules, seed: int, unit: str, amount: float) -> Table:
        steps = math.ceil(amount) if unit == "steps" else None
        params = fitted_to_budget(self.params, steps)
        run = {"algo": self.algo, "params": params, "init": self.init, unit: steps or amount}
        return run | {"rules": rules, "seed": seed, "opponents": [_TARGET], "evaluations": 0}


def train_response(
    target: Agent,
    rules: Rules,
    budget: Mapping[str, float],
    *,
    games: int,
    seed: int,
    out: PathLike | None,
    report: Callable[[str], None],
) -> TrainedResponse:
    """`golf_env.exploit` calls this, with its arguments checked."""
    seeds, [(unit, total)] = Seeds.of(seed), budget.items()

    @functools.cache
    def wins(agent: Agent) -> Estimate:
        """On other deals than the final measurement, so that choosing the best does not flatter it."""
        if agent is target:
            return Estimate(0, 0)
        return evaluate(agent, target, rules, games=max(games // 2, 1), seed=seeds.periodic).margin

    with tempfile.TemporaryDirectory() as scratch, torch_threads(1):
        report("Choosing an agent to start from")
        plans = [_usual_plan(target, rules, wins, Path(scratch, "start.onnx")), *_exploring_plans(rules)[:1]]
        trials, share, left, steps = [], SETTINGS["trial"] * total, total, 0
        for plan in plans if len(plans) > 1 else ():
            report(f"Trying {plan.algo}")
            config = resolve(plan.settings(rules, seed, unit, share))
            trainee = Trainee(config, lambda name: target if name == _TARGET else name)
            (loop := Loop(trainee, config.seconds, config.steps)).run([])
            left, steps = left - getattr(loop, unit), steps + loop.steps
            kept = trainee.keep(Path(scratch, f"{plan.algo}.safetensors"), loop.seconds)
            trials.append((plan._replace(init=kept.path), wins(to_measure(trainee.agent))))
            if left < total / 2:  # against a slow agent, one update can take that long
                break
        best = _most_promising(trials, rules) if trials else plans[0]
        run = train(
            **best.settings(rules, seed, unit, max(left, share)),
            final_games=0,
            agents={_TARGET: target},
            out=Path(scratch, "run") if out is None else out,
            report=lambda status: report(f"Training a response with {best.algo}: {status.progress:.0%}"),
        )
        response = trained = NetworkAgent.from_file(run.agent, rules, "response")

    report("Measuring the response")
    start, ready = best.start, plans[0].start
    # The agent against itself is level by symmetry, so there is nothing to measure in going back to it.
    if ready and ready is not target and wins(ready).mean >= wins(trained).mean:
        response = start = ready
    result = evaluate(response, target, rules, games=games, seed=seeds.final)
    made_by = result.provenance | {"seed": seed}
    return TrainedResponse(
        result.margin,
        result.games,
        steps + run.steps,
        start.name if start else None,
        response is trained,
        made_by,
    )


def _most_promising(trials: list[tuple[Plan, Estimate]], rules: Rules) -> Plan:
    """If nothing is found yet in a short game of bluff, fine-tuning is stuck, and exploring only slow."""
    plan, margin = max(trials, key=lambda trial: trial[1].mean)
    is_short_bluff = rules.has_private_cards and "history" in engine_for(rules).encodings
    return trials[-1][0] if is_short_bluff and margin.interval[0] <= ROUNDING else plan


def _usual_plan(target: Agent, rules: Rules, wins: Callable[[Agent], Estimate], file: Path) -> Plan:
    """The game's usual learner, from the best network at hand that it can read, which it puts in `file`."""
    algo = default_algorithm(OnRules(rules))
    shipped = nearest_specialist(rules) or champion_path(rules)  # a specialist's small network trains faster
    at_hand = [*([NetworkAgent.from_file(shipped, rules, network_name(rules))] if shipped else []), target]
    networks = {it.model: it for it in at_hand if isinstance(it, NetworkAgent)}
    shapes = {it: read.settings for it in networks.values() if (read := learner_class(algo).start_from(it))}
    if not shapes:
        return Plan(algo, {})
    start = max(shapes, key=lambda network: wins(network).mean)
    write_atomically(file, start.model, durable=False)
    return Plan(algo, shapes[start] | SETTINGS["fine_tuning"], start, file)


def _exploring_plans(rules: Rules) -> list[Plan]:
    tables, fitting = SETTINGS["exploring"], engine_for(rules).encodings
    return [Plan("ppo", params | {"encoding": name}) for name, params in tables.items() if name in fitting]
