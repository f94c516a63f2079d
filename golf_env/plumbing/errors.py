"""The errors that are a user's to fix. The command line prints them without a traceback."""

import difflib
import importlib.util
import os
import shlex
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Rules, a file or an argument that cannot be used. The message names the cause."""


class IllegalAction(InputError):
    """An action that the rules do not allow now. The game is unchanged."""


class AgentError(InputError):
    """An agent raised, or answered with something other than a legal move."""


class Ambiguous(InputError):
    """A number that reads in two ways, as `100.000` does. The message gives both."""


class NewerFormat(InputError):
    """A file from a later release, which is not to be taken for a damaged one."""


_speaking_flags = False


@contextmanager
def speaking_flags() -> Iterator[None]:
    """Inside this, `argument` speaks as the command line does."""
    global _speaking_flags
    before, _speaking_flags = _speaking_flags, True
    try:
        yield
    finally:
        _speaking_flags = before


def argument(name: str, value: object = None, flag: str | None = None) -> str:
    """An argument as this user would type it: `algo='ppo'` in Python, and `--algo ppo` in a shell.

    `flag` is the shell's form, where that does not follow from the name and the value.
    """
    if not _speaking_flags:
        return f"{name}={'' if value is None else repr(value)}"
    values = [] if value is None or value is True else [str(value)]
    return flag or shell_command(f"--{name.replace('_', '-')}", *values)


def shell_command(*words: str) -> str:
    """Quoted, to be pasted into this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def as_text(value: object, show: Callable[[object], str] = str) -> str:
    try:
        return show(value)
    except ValueError:  # Python refuses to print an integer of thousands of digits
        return "a huge number"


def brief(value: object, width: int = 60) -> str:
    """A value as it should appear in a message, however long it is."""
    text = as_text(value, repr)
    return text if len(text) <= width else text[: width - 3] + "..."


def unknown(kind: str, name: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the nearest one suggested."""
    choices = list(choices)
    close = difflib.get_close_matches(as_text(name)[:100].lower(), choices, n=1)
    advice = f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(choices)}."
    return InputError(f"Unknown {kind} {brief(name)}. {advice}")


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Say which extra to install, unless all of `modules` are there."""
    missing = [module for module in modules if importlib.util.find_spec(module) is None]
    if missing:
        raise InputError(
            f"{purpose} needs {missing[0]}. Install golf-env with its `{extra}` extra: "
            f"in a clone, pip install '.[{extra}]'"
        )
