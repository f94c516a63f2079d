"""A response trained against one agent: what it wins is a lower bound on that agent's exploitability."""

import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from golf_env import Agent, Rules, load_agent
from golf_env.agents import NetworkAgent
from golf_env.agents.champions import champion_path, nearest_specialist
from golf_env.evaluation.exploitability import TrainedResponse
from golf_env.evaluation.match import evaluate
from golf_env.plumbing.files import PathLike, write_atomically
from golf_training.algorithms import learner_class
from golf_training.problems import OnRules, Seeds
from golf_training.runs.config import CHAMPION, default_algorithm, fitted_to_budget
from golf_training.runs.trainer import train

# Small steps keep what the starting network knows, and large batches average out the opponent's luck.
FINE_TUNING = {
    "games": 1024,
    "rollout": 32,
    "minibatch": 4096,
    "learning_rate": 2e-3,
    "weight_decay": 0.0,
    "temperature": 0.3,
    "final_temperature": 0.1,
    "value_share": 0.02,  # only the moves matter here
}
_TARGET = "<the agent to exploit>"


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
    seeds, algo = Seeds.of(seed), default_algorithm(OnRules(rules))

    def trial(agent: Agent) -> float:
        """On other deals than the final measurement, so that choosing the best does not flatter it."""
        if agent is target:
            return 0
        return evaluate(agent, target, rules, games=max(games // 2, 1), seed=seeds.periodic).margin.mean

    report("Choosing an agent to start from")
    shipped = nearest_specialist(rules) or champion_path(rules)  # a specialist's small network trains faster
    at_hand = [target, *([NetworkAgent.from_file(shipped, rules, CHAMPION)] if shipped else [])]
    start_from = learner_class(algo).start_from
    models = {it.model: it for it in reversed(at_hand) if isinstance(it, NetworkAgent) and start_from(it)}
    trials = {agent: trial(agent) for agent in models.values()}
    start = max(trials, key=trials.__getitem__, default=None)

    with tempfile.TemporaryDirectory() as scratch:
        init = Path(scratch, "start.onnx")
        if start:
            write_atomically(init, start.model, durable=False)
        run = train(
            {"algo": algo, "evaluations": 0, "final_games": 0, **budget},
            rules=rules,
            seed=seed,
            opponents=[_TARGET],
            agents={_TARGET: target},
            init=init if start else None,
            params=fitted_to_budget(FINE_TUNING, budget.get("steps")) if start else {},
            out=Path(scratch, "run") if out is None else out,
            report=lambda status: report(f"Training a response: {status.progress:.0%}"),
        )
        trained = load_agent(run.agent, rules)

    report("Measuring the response")
    # The agent against itself is level by symmetry, so there is nothing to measure in going back to it.
    response = trained if start is None or start is target or trial(trained) > trials[start] else start
    result = evaluate(response, target, rules, games=games, seed=seeds.final)
    return TrainedResponse(
        result.margin, result.games, run.steps, start.name if start else None, response is trained
    )
