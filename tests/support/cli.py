"""Running the `golf` program inside the test process."""

import contextlib
import io
import json
from typing import NamedTuple

from golf_env.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str


def golf(*arguments):
    out, err, status = io.StringIO(), io.StringIO(), 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code or 0
    return Result(status, out.getvalue(), err.getvalue())


def golf_json(*arguments):
    result = golf(*arguments, "--json")
    assert result.status == 0, result.err
    return json.loads(result.out)


def refusal(*arguments):
    """The message for a user's mistake."""
    result = golf(*arguments)
    assert (result.status, result.out) == (2, "")
    assert "Traceback" not in result.err
    return result.err
