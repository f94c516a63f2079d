"""The commands that this package adds to `golf`. Torch is imported only when one of them runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from golf_env.cli.options import (
    JsonOption,
    PlayersOption,
    SeedOption,
    SetOption,
    console,
    number_option,
    print_json,
    rule_changes,
    rules_from,
    stray_prints_aside,
    whole_option,
)
from golf_env.games import DEFAULT_PRESET
from golf_env.games.base import DEFAULT_ENCODING
from golf_env.plumbing.errors import InputError, require_extra, shell_command
from golf_env.plumbing.settings import differences, parse_assignments
from golf_env.training_bridge import require_train_extra
from golf_training.algorithms import ALGORITHMS
from golf_training.benchmark.command import bench

if TYPE_CHECKING:
    from golf_training.runs.run import Status
    from golf_training.runs.trainer import TrainResult

_KILLED_BY_SIGNAL = 128  # plus the signal's number, as shells report it


def add_commands(app: typer.Typer) -> None:
    app.command()(train)
    app.command()(export)
    app.command()(bench)


def _text(name: str, metavar: str, help: str) -> object:
    return typer.Option(name, metavar=metavar, help=help)


def train(
    config: Annotated[
        Path | None, typer.Argument(metavar="[CONFIG]", help="A TOML file of settings. Options override it.")
    ] = None,
    algo: Annotated[
        str | None,
        _text(
            "--algo",
            "NAME",
            f"{', '.join(ALGORITHMS)} or module:Class. Default: td where it applies, else ppo.",
        ),
    ] = None,
    seconds: Annotated[float | None, number_option("--seconds", "Training time. Default: 60.")] = None,
    steps: Annotated[int | None, whole_option("--steps", "Decisions to make, in place of seconds.")] = None,
    out: Annotated[Path | None, _text("--out", "DIR", "The run folder. Default: a new one in runs/.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on with the run in --out.")] = False,
    export: Annotated[Path | None, _text("--export", "FILE", "Also write the finished agent here.")] = None,
    rules: Annotated[
        str | None,
        _text("--rules", "RULES", f"A preset or a TOML file. Default: an agent's own, or {DEFAULT_PRESET}."),
    ] = None,
    task: Annotated[str | None, _text("--task", "NAME", "A task of the suite, in place of rules.")] = None,
    players: PlayersOption = None,
    assignments: SetOption = None,
    opponents: Annotated[
        str | None, _text("--opponents", "WHO", "self (the default), league, or AGENT[,AGENT...].")
    ] = None,
    params: Annotated[list[str] | None, _text("--param", "KEY=VALUE", "Change a hyperparameter.")] = None,
    init: Annotated[
        str | None,
        _text("--init", "RUN", "Start from a run, a checkpoint, champion, generalist or an agent file."),
    ] = None,
    evaluations: Annotated[
        int | None, whole_option("--evaluations", "How often to keep and measure the weights.")
    ] = None,
    eval_games: Annotated[int | None, whole_option("--eval-games", "Games each time. Default: 200.")] = None,
    final_games: Annotated[
        int | None, whole_option("--final-games", "Games at the end. Default: 1000.")
    ] = None,
    checkpoint_seconds: Annotated[
        float | None, number_option("--checkpoint-seconds", "Training time between saves. Default: 30.")
    ] = None,
    threads: Annotated[int | None, whole_option("--threads", "Threads for torch. Default: 1.")] = None,
    device: Annotated[str | None, _text("--device", "NAME", "cpu (the default), cuda, mps or auto.")] = None,
    seed: SeedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train an agent, and measure it."""
    require_train_extra("Training")
    from golf_training.runs import trainer

    errors = console(stderr=True)
    columns = (BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), TextColumn("{task.description}"))
    bar = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
    line = bar.add_task("starting", total=1)

    def report(status: "Status") -> None:
        figures = [f"{name.replace('_', ' ')} {figure.mean:.2f}" for name, figure in status.figures.items()]
        bar.update(
            line, completed=status.progress, description=", ".join([f"{status.steps:,} steps", *figures])
        )

    try:
        with stray_prints_aside(), bar:
            result = trainer.train(
                config,
                out=out,
                resume=resume,
                export=export,
                report=report,
                algo=algo,
                seconds=seconds,
                steps=steps,
                rules=rules,
                task=task,
                players=players,
                set=parse_assignments(assignments or []),
                opponents=opponents,
                params=parse_assignments(params or []),
                init=init,
                evaluations=evaluations,
                eval_games=eval_games,
                final_games=final_games,
                checkpoint_seconds=checkpoint_seconds,
                threads=threads,
                device=device,
                seed=seed,
            )
    except trainer.Interrupted as stop:
        _print_result(stop.result, as_json)
        options = ["--out", str(stop.result.folder), *(["--export", str(export)] if export else [])]
        errors.print(f"Stopped. To carry on: {shell_command('golf', 'train', '--resume', *options)}")
        raise typer.Exit(_KILLED_BY_SIGNAL + stop.signal) from None
    _print_result(result, as_json)


def _print_result(result: "TrainResult", as_json: bool) -> None:
    if as_json:
        print_json(result.to_dict())
        return
    print(f"Wrote {result.agent} after {result.steps:,} steps and {result.seconds:,.0f} s of training.")
    if result.figures:
        problem, match = result.config.problem, result.evaluation
        games = f" in {match.games:,} games" if match else ""
        print(f"{problem.label.capitalize()}{games}: {problem.show(result.figures)}")


def export(
    source: Annotated[
        Path, typer.Argument(metavar="RUN", help="A run folder, a checkpoint file or a MaskablePPO zip.")
    ],
    out: Annotated[Path, _text("--out", "FILE", "The agent file to write.")],
    checkpoint: Annotated[
        str, _text("--checkpoint", "WHICH", "Of a run: latest, best, or a checkpoint's steps.")
    ] = "latest",
    rules: Annotated[
        str | None, _text("--rules", "RULES", f"What a zip was trained on. Default: {DEFAULT_PRESET}.")
    ] = None,
    players: PlayersOption = None,
    assignments: SetOption = None,
    encoding: Annotated[
        str | None, _text("--encoding", "NAME", f"What a zip observed. Default: {DEFAULT_ENCODING}.")
    ] = None,
) -> None:
    """Write an agent file, which plays without torch."""
    require_train_extra("Exporting")
    from golf_training.agents.export import check_export_path
    from golf_training.runs.folder import find_checkpoint

    check_export_path(out)
    if source.suffix.lower() == ".zip":
        require_extra("train", "Exporting a zip", "sb3_contrib")
        from golf_training.agents.sb3_export import export_sb3_zip

        export_sb3_zip(source, rules, out, encoding or DEFAULT_ENCODING, **rule_changes(players, assignments))
        print(f"Wrote {out}.")
        return

    found = find_checkpoint(source, checkpoint)
    trained = found.config.rules
    if changes := differences(
        trained.to_dict(), rules_from(rules or trained, players, assignments).to_dict()
    ):
        raise InputError(f"{source} was trained on other rules ({'; '.join(changes)}). Leave them out.")
    if encoding:
        raise InputError(f"{source} knows its own encoding. Leave out --encoding.")
    found.export(out)
    print(f"Wrote {out}, with the weights after {found.steps:,} steps.")
