"""Reading files as people save them, and writing them so that a crash loses nothing."""

import codecs
import json
import os
import re
import secrets
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from golf_env.errors import InputError

PathLike = str | os.PathLike[str]

MAX_SETTINGS_BYTES = 100_000
MAX_NESTING = 16

_TEXT = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|#.*"""  # a TOML string or comment
_TEXT_OR_FLAG = re.compile(rf"{_TEXT}|\b(true|false)\b", re.IGNORECASE)
_LONG_DOTTED_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{MAX_NESTING}}}")


def user_path(path: PathLike) -> Path:
    """With `~` for the home folder. Unlike pathlib, it takes `~draft.toml` for a file's name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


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
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in data[:2]:
        encodings = ["utf-16-be" if data[0] == 0 else "utf-16-le"]
    else:
        encodings = ["utf-8-sig", "cp1252"]
    for encoding in encodings:
        try:
            return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError:
            continue
    raise InputError(f"{path} is not a text file.")


def read_toml(path: PathLike) -> dict[str, Any]:
    return parse_table(read_text(path, MAX_SETTINGS_BYTES), load_toml, f"{path} is not valid TOML")


def load_toml(text: str) -> dict[str, Any]:
    """As `tomllib.loads`, but `True` is true, and a key of endless dots cannot take all the memory."""
    if _LONG_DOTTED_KEY.search(re.sub(_TEXT, "text", text)):
        raise RecursionError
    return tomllib.loads(_TEXT_OR_FLAG.sub(lambda found: found[0].lower() if found[1] else found[0], text))


def read_json(path: PathLike, max_bytes: int) -> dict[str, Any]:
    return parse_table(read_text(path, max_bytes), json.loads, f"{path} is not valid JSON")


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


def write_atomically(path: PathLike, content: bytes | str, *, durable: bool = True) -> None:
    """Replace a file in one step, so that a kill or a full disk leaves the old one whole."""
    file = user_path(path)
    draft = file.parent / f".{secrets.token_hex(6)}.partial"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as stream:
                stream.write(content.encode() if isinstance(content, str) else content)
                if durable:
                    stream.flush()
                    os.fsync(stream.fileno())
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
