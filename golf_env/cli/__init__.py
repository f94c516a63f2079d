"""The `golf` program."""

import contextlib
import errno
import io
import re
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
from golf_env.cli.evaluate import evaluate_agent, exploit_agent, run_tournament
from golf_env.cli.games import list_games
from golf_env.cli.play import play
from golf_env.cli.review import review_record
from golf_env.cli.rules import deck, rules, score, solve_game
from golf_env.cli.suite import show_suite
from golf_env.launch import raise_on_interrupt
from golf_env.plumbing.errors import InputError, speaking_flags
from golf_env.training_bridge import add_training_commands

USER_ERROR, INTERRUPTED = 2, 130
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# As torch and ONNX Runtime say it.
_NO_MEMORY = re.compile(r"allocate memory|out of memory|not enough memory|bad_alloc")
_GRID_FROM_A_DASH = re.compile(r"-(?!-[a-z]).*[\s,/;|]")  # a dash is an unknown card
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
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if arguments[0] in ("advise", "score"):  # with a space before it, a grid does not pass for an option
        arguments = [f" {each}" if _GRID_FROM_A_DASH.match(each) else each for each in arguments]
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that it cannot show must not cost a result
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings(), speaking_flags(), install_listener("numba:compile", CompileNotice()):
        warnings.showwarning = lambda message, *_, **__: print(f"Warning: {message}", file=sys.stderr)
        try:
            raise_on_interrupt()
            status = build_app()(args=arguments, prog_name="golf", standalone_mode=False)
            print(end="", flush=True)  # while a failure can still be told
        except InputError as error:
            _refuse(str(error))
        except _UsageError as error:
            command = error.ctx.command_path if error.ctx else "golf"
            message = error.format_message()
            _refuse(f"{message}{'' if message.endswith(('.', '?')) else '.'} See `{command} --help`.")
        except typer.Abort:  # the input ended at a prompt
            status = 1
        except (Exception, KeyboardInterrupt) as error:
            status = _status_after(error)
    raise SystemExit(status or 0)


def _status_after(error: BaseException) -> int:
    """For Ctrl-C and for a machine that is out of room. Anything else is a bug, and keeps its traceback."""
    if _is_interrupt(error):
        return INTERRUPTED
    if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
        _refuse("There is not enough memory for this. Ask for fewer games or smaller layers, or free some.")
    if not isinstance(error, OSError) or error.errno not in (*_NO_ROOM, errno.EPIPE):
        raise error
    with contextlib.suppress(OSError):  # or else Python tries to write the rest as it exits
        try:
            sys.stdout.flush()
        except OSError:
            sys.stdout.close()
    if error.errno in _NO_ROOM:
        _refuse(f"Cannot write {error.filename or 'the output'}: {error.strerror}.")
    return 1


def _is_interrupt(error: BaseException | None) -> bool:
    """A library that Ctrl-C catches in mid-import may raise an error of its own in its place."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or _is_interrupt(error.__context__))


def _refuse(message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    raise SystemExit(USER_ERROR) from None
