"""The `golf` program."""

import atexit
import gc
import io
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, Any, NoReturn

import typer
from numba.core.event import install_listener

from golf_env import __version__
from golf_env.cli.advise import advise_on
from golf_env.cli.compile_notice import CompileNotice
from golf_env.cli.dataset import make_dataset
from golf_env.cli.deck import deck
from golf_env.cli.evaluate import evaluate_agent
from golf_env.cli.exploit import exploit_agent
from golf_env.cli.games import list_games
from golf_env.cli.play import play
from golf_env.cli.review import review_record
from golf_env.cli.rules import rules
from golf_env.cli.score import score
from golf_env.cli.solve import solve_game
from golf_env.cli.suite import show_suite
from golf_env.cli.tournament import run_tournament
from golf_env.errors import InputError, speaking_flags
from golf_env.training_bridge import add_training_commands

USER_ERROR = 2
_UsageError: Any = typer.BadParameter.__base__  # click's or typer's own, by its version


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"golf-env {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Train, evaluate and play against agents for the card game Golf.",
        add_completion=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_options)
    app.command()(play)
    app.command("review")(review_record)
    app.command("games")(list_games)
    app.command("advise")(advise_on)
    app.command()(rules)
    app.command()(score)
    app.command()(deck)
    app.command("eval")(evaluate_agent)
    app.command("tournament")(run_tournament)
    app.command("solve")(solve_game)
    app.command("exploit")(exploit_agent)
    app.command("suite")(show_suite)
    app.command("dataset")(make_dataset)
    add_training_commands(app)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:  # the process is ours, and importing torch spends a quarter of its time collecting
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that it cannot show must not cost a result
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings(), speaking_flags(), install_listener("numba:compile", CompileNotice()):
        warnings.showwarning = lambda message, *_, **__: print(f"Warning: {message}", file=sys.stderr)
        try:
            status = build_app()(args=arguments, prog_name="golf", standalone_mode=False)
        except InputError as error:
            _refuse(str(error))
        except _UsageError as error:
            command = error.ctx.command_path if error.ctx else "golf"
            message = error.format_message()
            _refuse(f"{message}{'' if message.endswith(('.', '?')) else '.'} See `{command} --help`.")
        except MemoryError:
            _refuse("There is not enough memory for this. Ask for fewer games, or free some.")
        except typer.Abort:  # the input ended at a prompt
            status = 1
    raise SystemExit(status or 0)


def _refuse(message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    raise SystemExit(USER_ERROR) from None
