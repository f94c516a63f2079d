"""A family's own rules, kept by name in a folder among its saved games."""

import hashlib
import itertools
import json
import os
import re
import secrets
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from golf_env.games import load_rules
from golf_env.games.base import Rules
from golf_env.play.folders import json_files, records_folder
from golf_env.plumbing.errors import InputError, brief
from golf_env.plumbing.files import MAX_SETTINGS_BYTES, read_json, write_atomically
from golf_env.plumbing.settings import Whole, check_version, validate
from golf_env.record import MAX_NAME

KEPT_VERSION = 1
_OWN_NAME = re.compile(r"kept-[0-9a-f]{12}\.json")  # of a file that `keep` made


class NameInUse(InputError):
    """Remembering these rules would lose others."""


class Kept(NamedTuple):
    name: str
    rules: Rules
    path: Path


@dataclass(frozen=True)
class _File:
    version: Whole
    name: str
    rules: dict[str, Any]


def kept_rules() -> dict[str, Kept]:
    """By id, in the order of their names. Where files share a name, the copies get a number after it."""
    found = [kept for kept in _read_all() if isinstance(kept, Kept)]
    by_name: dict[str, Kept] = {}
    written = {kept.name.casefold() for kept in found}
    for kept in sorted(found, key=lambda kept: (not _OWN_NAME.fullmatch(kept.path.name), kept.path.name)):
        name, numbers = kept.name, itertools.count(2)
        while name.casefold() in by_name or (name != kept.name and name.casefold() in written):
            name = f"{kept.name} ({next(numbers)})"
        by_name[name.casefold()] = kept._replace(name=name)
    return {_id(kept.path): kept for _, kept in sorted(by_name.items())}


def unreadable_rules() -> list[str]:
    """What is wrong with each file that `kept_rules` passes over."""
    return [problem for problem in _read_all() if isinstance(problem, str)]


def keep(name: str, rules: Rules, replace: bool = False) -> str:
    """Returns their id. With `replace`, they take the place of those listed under that name."""
    name = _tidy(name)
    namesake = next((kept for kept in kept_rules().values() if kept.name.casefold() == name.casefold()), None)
    if namesake and namesake.rules != rules and not replace:
        raise NameInUse(f"Other rules are already called “{namesake.name}”.")
    path = namesake.path if namesake else _folder() / f"kept-{secrets.token_hex(6)}.json"
    file = _File(KEPT_VERSION, name, rules.given_options())
    write_atomically(path, json.dumps(vars(file), indent=2) + "\n")
    return _id(path)


def forget(id: str) -> None:
    if kept := kept_rules().get(id):
        try:
            kept.path.unlink()
        except OSError as error:
            raise InputError(f"Cannot forget those rules: {error.strerror}.") from None


def _read_all() -> Iterator[Kept | str]:
    try:
        paths = json_files(_folder()).values()
    except InputError as error:
        yield str(error)
        return
    for path in paths:
        try:
            table = read_json(path, MAX_SETTINGS_BYTES)
            check_version(table.get("version"), KEPT_VERSION)
            file = validate(_File, table)
            yield Kept(_tidy(file.name), load_rules(file.rules), path)
        except InputError as error:
            yield f"House rules in {path.name}: {str(error).replace(str(path), 'It')}"


def _folder() -> Path:
    return records_folder() / "house-rules"


def _tidy(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or any(unicodedata.category(each) in ("Cc", "Cs") for each in name):
        raise InputError(f"Give the rules a name of 1 to {MAX_NAME} printable characters, not {brief(name)}.")
    return name


def _id(path: Path) -> str:
    """It follows the file, since the name inside can be edited or copied."""
    if _OWN_NAME.fullmatch(path.name):
        return path.stem
    return f"kept-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:12]}"
