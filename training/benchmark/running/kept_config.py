"""The config and the copies by which a benchmark's folder can be run again anywhere."""

import itertools
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomli_w

from golf_env import InputError
from golf_env.parallel.user_code import python_files
from golf_env.plumbing.display import printable
from golf_env.plumbing.files import MAX_SETTINGS_BYTES, read_text, read_toml, write_atomically
from golf_training.benchmark.fingerprints import digest
from golf_training.benchmark.planning.inputs import CODE
from golf_training.benchmark.planning.plan import Plan
from golf_training.runs.claim import writing

CONFIG, _REPLACED = "config.toml", "inputs/replaced"
_HEADER = "# Written by golf bench. Give it this file to carry on, and add --out DIR to repeat. Checksum: "


def is_kept_config(file: Path, unedited: bool = False) -> bool:
    with suppress(InputError):
        header, _, body = read_text(file, MAX_SETTINGS_BYTES).partition("\n")
        return header.startswith(_HEADER + digest(body) * unedited)
    return False


def keep_config(plan: Plan, folder: Path) -> Path:
    """As `config.toml`, or under the next free name if that is a file which the user wrote or edited."""
    copies = {folder / name: content for name, content in plan.inputs.files.items()}
    with writing(folder):
        packages = {file.parent for file in copies if file.parent.parent == folder / CODE}
        for file in {*copies, *(file for it in packages if it.is_dir() for file in python_files(it))}:
            if file.is_file() and (old := file.read_bytes()) != copies.get(file):  # it may hold an edit
                write_atomically(folder / _REPLACED / digest(old)[:8] / file.name, old)
                file.unlink()
            if file in copies and not file.exists():
                write_atomically(file, copies[file])

    table = _plain(plan.portable)
    notes = [
        f"# {printable(name)} is in no file of its own, so it is not kept.\n" for name in plan.inputs.unkept
    ]
    body = "".join(dict.fromkeys(notes)) + tomli_w.dumps(table).encode(errors="replace").decode()
    for number in itertools.count(1):
        file = folder / (CONFIG if number == 1 else f"config-{number}.toml")
        with suppress(InputError):
            if read_toml(file) == table:
                break
        if not os.path.lexists(file) or is_kept_config(file, unedited=True):
            write_atomically(file, f"{_HEADER}{digest(body)}\n{body}")
            break
    return file


def _plain(table: Mapping[str, Any]) -> dict[str, Any]:
    """TOML has no None, so params or a sweep that hold one are written as JSON text."""

    def as_data(value: Any) -> Any:
        if isinstance(value, Mapping):
            return dict(value)
        return value.tolist() if hasattr(value, "tolist") else list(value)

    plain = json.loads(json.dumps(table, default=as_data))
    for entry in plain["algorithms"]:
        for key in {"params", "sweep"} & set(entry if isinstance(entry, dict) else ()):
            try:
                tomli_w.dumps(entry[key])
            except TypeError:
                entry[key] = json.dumps(entry[key])
    return plain
