"""The files that a config names: gathering copies for the benchmark's folder, and importing from those."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

from golf_env import InputError
from golf_env.parallel.user_code import UserCode, UserFunction, python_files, user_function
from golf_env.plumbing.display import printable
from golf_training.benchmark.fingerprints import digest, own_sources

CODE = "inputs/code"


@dataclass
class Inputs:
    """Each method returns what the folder's own config says in place of the original."""

    folder: Path  # of the config that is being read
    files: dict[str, bytes] = field(default_factory=dict)  # by their paths from the benchmark's folder
    unkept: list[str] = field(default_factory=list)  # what only a pickle could hold

    def copy(self, given: object, name: str, content: bytes) -> str:
        """A place of its own for each content, so that none replaces another. A copy keeps its place."""
        is_copy = re.fullmatch(r"inputs/[0-9a-f]{8}/[^/\\]+", str(given))
        place = str(given) if is_copy else f"inputs/{digest(content)[:8]}/{printable(name)}"
        self.files[place] = content
        return place

    def find(self, reference: str) -> UserCode | UserFunction:
        if str(self.folder) not in sys.path:
            sys.path.append(str(self.folder))
        return user_function(reference.strip())

    def code(self, reference: UserCode | UserFunction) -> str:
        """With all the user's modules that it imports. A script becomes a module."""
        module, _, name = reference.partition(":")
        if isinstance(reference, UserFunction):
            home = sys.modules.get(module)
            script = Path(getattr(home, "__file__", None) or "")
            is_named = getattr(home, name, None) is reference.function and script.stem.isidentifier()
            if not is_named or script.stem not in {Path(file).stem for file, _ in own_sources([script.stem])}:
                self.unkept.append(str(reference))
                return str(reference)
            module = script.stem
        self.files |= {f"{CODE}/{file}": text for file, text in own_sources([module])}
        return f"{module}:{name}"


@contextmanager
def modules_from(folder: Path) -> Iterator[None]:
    """For this while, they stand in for any others of their names."""
    if not folder.is_dir():
        raise InputError(f"The folder of modules {folder} does not exist. Move it along with the config.")
    names = {file.relative_to(folder).parts[0].removesuffix(".py") for file in python_files(folder)}

    def taken_out() -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.split(".")[0] in names}

    others = taken_out()
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        taken_out()
        sys.modules.update(others)
