"""Reading files as people save them, and writing them so that a crash loses nothing."""

import contextlib
import json
import math
import os
import re
import secrets
import stat
import time
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import charset_normalizer
import platformdirs

from golf_env.plumbing.errors import InputError, brief

PathLike = str | os.PathLike[str]

MAX_SETTINGS_BYTES = 100_000
MAX_NESTING = 16
MINUS_SIGNS = str.maketrans("\u2212\u2013", "--")  # as typeset, and as word processors change it

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d\d0")  # no program prints the last 0

_IN_USE = (5, 32, 33)  # Windows' codes for access denied, a sharing violation and a lock violation
_RETRY_PAUSES = [0.01 * 2**attempt for attempt in range(9)]  # five seconds in all

# A TOML string or comment. One left open matches too: trying again at each later quote is quadratic.
_TEXT = "|".join(
    [
        r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{0,5}',
        r"'''(?:[^']|'(?!''))*+'{0,5}",
        r'"(?:[^"\\\n]|\\.)*+"?',
        r"'[^'\n]*+'?",
        r"#.*",
    ]
)
_TEXT_OR_SLIP = re.compile(rf"{_TEXT}|\b(true|false)\b|([^\S\r\n\t ])|([\u2212\u2013])", re.IGNORECASE)
_LONG_DOTTED_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{MAX_NESTING}}}")


class MaybeThousands(float):
    """Written as `100.000`, which is a hundred thousand in much of the world."""


def read_decimal(text: str) -> float:
    return MaybeThousands(text) if _THOUSANDS.fullmatch(text.strip()) else float(text)


def user_path(path: PathLike) -> Path:
    """With `~` for the home folder. Unlike pathlib, it takes `~draft.toml` for a file's name."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"Expected a path, not {brief(path)}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111


def cache_folder() -> Path:
    chosen = os.environ.get("GOLF_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen) if chosen else platformdirs.user_cache_path("golf-env")


def read_bytes(path: PathLike, max_bytes: int) -> bytes:
    """A regular file's content, refused if it is longer than `max_bytes`."""
    try:
        file = user_path(path)
        if not file.is_file():
            raise InputError(f"{path} is not a file." if file.exists() else f"{path} does not exist.")
        if file.stat().st_size > max_bytes:
            raise InputError(f"{path} is too large: the limit is {max_bytes:,} bytes.")
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: PathLike, max_bytes: int) -> str:
    """Text in UTF-8, UTF-16 or Windows-1252, with any line ending."""
    data = read_bytes(path, max_bytes)
    # Left to itself it takes short files for UTF-16, some names for noise, and some UTF-8 for Windows-1252.
    encodings = ["utf_16", "utf_16_le", "utf_16_be"] if b"\0" in data else ["utf_8", "cp1252"]
    readings = charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=math.inf)
    best = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if best is None:
        raise InputError(f"{path} is not a text file.")
    if not (text := str(best)).strip():  # as a failed save leaves it, and it would pass for the defaults
        raise InputError(f"{path} is empty.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: PathLike) -> dict[str, Any]:
    table = parse_table(read_text(path, MAX_SETTINGS_BYTES), load_toml, f"{path} is not valid TOML")
    if all(value == {} or key.lower() == "version" for key, value in table.items()):
        raise InputError(f"{path} sets nothing. All that follows a # on its line is a comment.")
    return table


def _mended(found: re.Match[str]) -> str:
    flag, space, minus = found.groups()
    return flag.lower() if flag else " " if space else "-" if minus else found[0]


def load_toml(text: str) -> dict[str, Any]:
    """As `tomllib.loads`, but `True`, typeset spaces and minus signs pass, and an error quotes its line."""
    text = _TEXT_OR_SLIP.sub(_mended, text)
    if _LONG_DOTTED_KEY.search(re.sub(_TEXT, "text", text)):  # it would take all the memory
        raise RecursionError
    try:
        return tomllib.loads(text, parse_float=read_decimal)
    except tomllib.TOMLDecodeError as error:
        if not (place := re.search(r"at line (\d+), column (\d+)\)$", str(error))):
            raise
        line = text.split("\n")[int(place[1]) - 1]
        unquoted = str(error).startswith("Invalid value") and re.match(r"[\w“„‘]", line[int(place[2]) - 1 :])  # noqa: RUF001
        advice = '. Text needs straight quotes, as in "six-card"' if unquoted else ""
        raise ValueError(f"{error} in {brief(line.strip())}{advice}") from None


def load_json(text: str) -> Any:
    """As `json.loads`, which would keep only the last of two values for one key."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        table: dict[str, Any] = {}
        for key, value in pairs:
            if key in table:
                raise ValueError(f"{brief(key)} is given twice")
            table[key] = value
        return table

    return json.loads(text, object_pairs_hook=without_repeats, parse_float=read_decimal)


def read_json(path: PathLike, max_bytes: int) -> dict[str, Any]:
    return parse_table(read_text(path, max_bytes), load_json, f"{path} is not valid JSON")


def parse_table(text: str, parse: Callable[[str], Any], complaint: str) -> dict[str, Any]:
    """The table of names and values that `parse` finds in `text`."""
    too_deep = InputError(f"{complaint}: it nests more than {MAX_NESTING} levels deep.")
    try:
        table = parse(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise InputError(f"{complaint}: {error}.") from None
    if not isinstance(table, dict):
        raise InputError(f"{complaint}: expected a table of names and values.")
    level: list[Any] = [table]
    for _ in range(MAX_NESTING):
        children = (child for node in level for child in (node.values() if isinstance(node, dict) else node))
        level = [child for child in children if isinstance(child, dict | list)]
    if level:
        raise too_deep
    return table


def owner_only(path: str, flags: int) -> int:
    """An `opener` for a file that no other user can open, from its first moment."""
    return os.open(path, flags, 0o600)


def write_atomically(
    path: PathLike, content: bytes | str, *, durable: bool = True, private: bool = False
) -> None:
    """Replace a file in one step, so that a kill or a full disk leaves the old one whole."""
    file = Path(os.path.realpath(user_path(path)))  # a link stays a link
    draft = file.parent / f".{secrets.token_hex(6)}.partial"
    try:
        permissions = _permissions_to_keep(file, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(draft, "wb", opener=owner_only if private else None) as stream:
                if permissions is not None and not private:
                    with contextlib.suppress(OSError):  # some file systems have none
                        draft.chmod(permissions)
                stream.write(content.encode() if isinstance(content, str) else content)
                if durable:
                    stream.flush()
                    os.fsync(stream.fileno())
            move_into_place(draft, file)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def move_into_place(draft: Path, file: Path) -> None:
    """Windows refuses while either is open elsewhere, as in a reader or a virus scanner. That soon passes."""
    for pause in _RETRY_PAUSES:
        try:
            draft.replace(file)
            return
        except OSError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
        time.sleep(pause)
    draft.replace(file)


def _permissions_to_keep(file: Path, path: PathLike) -> int | None:
    """Those of the file to be replaced, if any. A folder, a pipe or a device is never replaced."""
    try:
        mode = file.stat().st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise InputError(f"Cannot write {path}: it is {'a folder' if stat.S_ISDIR(mode) else 'not a file'}.")
    return mode & 0o777
