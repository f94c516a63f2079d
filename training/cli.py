"""The commands that this package adds to `golf`. Torch is imported only when one of them runs."""

import time
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import Progress

from golf_env.agents import AGENT_FILE
from golf_env.cli.options import (
    JsonOption,
    PlayersOption,
    RulesOption,
    SeedOption,
    SetOption,
    console,
    number_option,
    print_json,
    rules_from,
    whole_option,
)
from golf_env.errors import InputError, require_extra
from golf_env.evaluation.match import evaluate
from golf_env.files import write_atomically
from golf_env.games import DEFAULT_PRESET
from golf_env.settings import check_seed, choose


def add_commands(app: typer.Typer) -> None:
    app.command()(train)


def train(
    algo: Annotated[str, typer.Option(help="The learner.")] = "td",
    seconds: Annotated[float, number_option("--seconds", "How long to train.")] = 60,
    steps: Annotated[
        int | None, whole_option("--steps", "Decisions to train for, in place of seconds.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The run folder. By default, a new one in runs/.")] = None,
    export: Annotated[Path | None, typer.Option(help="Also write the agent file here.")] = None,
    rules: RulesOption = DEFAULT_PRESET,
    players: PlayersOption = None,
    assignments: SetOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Train an agent by self-play, and measure it against greedy."""
    require_extra("train", "Training", "torch", "onnxscript")
    from golf_training.algorithms.td import TD, TDSettings
    from golf_training.export import export_agent
    from golf_training.train import train as run

    chosen = rules_from(rules, players, assignments)
    path = (
        out or Path("runs", time.strftime(f"{choose('algorithm', algo, ['td'])}-%Y%m%d-%H%M%S"))
    ) / AGENT_FILE
    if path.exists():
        raise InputError(f"{path} exists already. Choose another --out.")
    learner = TD(chosen, TDSettings(), check_seed(seed))
    with Progress(console=console(stderr=True)) as bar:
        task = bar.add_task("Training", total=1)
        run(learner, seconds, steps, lambda progress: bar.update(task, completed=progress))
    export_agent(learner.network, chosen, path, encoding=learner.encoding, scores=learner.scores)
    if export:
        write_atomically(export, path.read_bytes())
    result = evaluate(path, "greedy", chosen, seed=seed)
    if as_json:
        print_json({"steps": learner.steps, "agent": str(path), **result.to_dict()})
    else:
        print(f"Wrote {path} after {learner.steps:,} steps.\nMargin over greedy: {result.margin}")
