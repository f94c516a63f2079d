"""A family's own rules, kept by name in a folder among its saved games."""

import hashlib
import json
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from golf_env.errors import InputError, brief
from golf_env.files import MAX_SETTINGS_BYTES, read_json, write_atomically
from golf_env.games import load_rules
from golf_env.games.base import Rules
from golf_env.play.session import records_folder
from golf_env.record import MAX_NAME
from golf_env.settings import Whole, check_version, validate

KEPT_VERSION = 1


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
    """By id, in the order of their names."""
    found = [kept for kept in _read_all() if isinstance(kept, Kept)]
    return {_id(kept.name): kept for kept in sorted(found, key=lambda kept: kept.name.casefold())}


def unreadable_rules() -> list[str]:
    """What is wrong with each file that `kept_rules` passes over."""
    return [problem for problem in _read_all() if isinstance(problem, str)]


def keep(name: str, rules: Rules) -> str:
    """Returns their id. They take the place of any others with that name."""
    id = _id(name := _tidy(name))
    file = _File(KEPT_VERSION, name, rules.given_options())
    write_atomically(_folder() / f"{id}.json", json.dumps(vars(file), indent=2) + "\n")
    return id


def forget(id: str) -> None:
    if kept := kept_rules().get(id):
        try:
            kept.path.unlink()
        except OSError as error:
            raise InputError(f"Cannot forget those rules: {error.strerror}.") from None


def _read_all() -> Iterator[Kept | str]:
    for path in _folder().glob("*.json"):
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


def _id(name: str) -> str:
    return f"kept-{hashlib.sha256(name.casefold().encode()).hexdigest()[:12]}"
