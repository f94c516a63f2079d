"""`make check-install`: install a wheel and a git URL into fresh environments, and use each from elsewhere.

Both are made from a copy of the working tree. The wheel gets the core's dependencies alone, and is tried
like that first. Installing torch is slow, so unless extras are named they are borrowed from .venv.
It needs only the standard library, so that any Python can run it.
"""

import argparse
import csv
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parent.parent
PACKAGES = ("golf_env", "golf_training")
STATIC = "golf_env/play/web/static/"
USER_ERROR = 2
PATIENCE = 1800  # seconds for one command, which may have to download torch
MINI = ("--rules", "mini", "--seed", "0")
BENCH = """
algorithms = ["td"]
rules = ["mini"]
seeds = 1
steps = 10_000
points = 2
curve_games = 20
final_games = 20
luck = false
exploit_points = 0
"""

Files = dict[str, bytes]


def require(holds: object, complaint: str) -> None:
    if not holds:
        sys.exit(f"check-install: {complaint}")


def run(*command: str | Path, cwd: Path, typed: str = "", status: int = 0) -> str:
    """What the command prints, or its error message if it is meant to fail."""
    done = subprocess.run(
        command, cwd=cwd, input=typed, capture_output=True, encoding="utf-8", timeout=PATIENCE
    )
    line = " ".join(map(str, command))
    require(done.returncode == status, f"`{line}` gave status {done.returncode}.\n{done.stdout}{done.stderr}")
    return done.stderr if status else done.stdout


def site_packages(prefix: Path) -> Path:
    return Path(sysconfig.get_path("purelib", "venv", {"base": str(prefix)}))


def copy_checkout(copy: Path) -> None:
    """A repository of its own, so that uncommitted work is checked and the checkout needs no branch."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT)
    for name in listed.split("\0"):
        if (CHECKOUT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy / name)
    git = ("git", "-c", "user.name=check", "-c", "user.email=", "-c", "commit.gpgsign=false")
    for step in (["init"], ["add", "--all"], ["commit", "--message", "Copy the working tree"]):
        run(*git, *step, cwd=copy)


def files_to_ship(source: Path) -> Files:
    """Every file in the packages' folders, by its path in site-packages."""
    settings = tomllib.loads((source / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    files = {
        f"{package.replace('.', '/')}/{path.relative_to(source / folder).as_posix()}": path.read_bytes()
        for package, folder in settings["package-dir"].items()
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    for package in PACKAGES:
        require(f"{package}/py.typed" in files, f"{package} has no py.typed.")
    return files


class Install:
    """A fresh environment, and a folder in which to use it."""

    def __init__(self, folder: Path, prefix: Path | None = None) -> None:
        folder.mkdir()
        self.folder, self.prefix = folder, prefix or folder / "venv"
        self.site, self.bin = site_packages(self.prefix), self.prefix / "bin"
        run(sys.executable, "-m", "venv", self.prefix, cwd=folder)

    def pip(self, *arguments: str | Path) -> None:
        run(self.bin / "python", "-m", "pip", *arguments, cwd=self.folder)

    def install(self, *arguments: str | Path) -> None:
        self.pip("install", "--no-compile", "--constraint", CHECKOUT / "constraints.txt", *arguments)

    def borrow(self, site: Path) -> None:
        """Our own packages still come first, and the lender's editable install is not switched on."""
        (self.site / "borrowed.pth").write_text(f"{site}\n", "utf-8")

    def golf(self, *arguments: str, typed: str = "", status: int = 0) -> str:
        return run(self.bin / "golf", *arguments, cwd=self.folder, typed=typed, status=status)

    def report(self, *arguments: str) -> Any:
        return json.loads(self.golf(*arguments, "--json"))

    def passed(self, what: str) -> None:
        print(f"{self.folder.name}: {what}", flush=True)


def build_wheel(source: Path, builder: Install) -> Path:
    stale = source / "build" / "lib" / "golf_env" / "left_by_an_earlier_build.py"
    stale.parent.mkdir(parents=True)
    stale.touch()
    before = set(source.rglob("*"))
    builder.pip("wheel", "--no-deps", "--wheel-dir", builder.folder, source)
    litter = sorted(str(path.relative_to(source)) for path in set(source.rglob("*")) - before)
    require(not litter, f"The build left litter in the checkout: {litter[:5]}")
    (wheel,) = builder.folder.glob("*.whl")
    return wheel


def check_files(install: Install, expected: Files) -> None:
    (info,) = install.site.glob("golf_env-*.dist-info")
    rows = csv.reader((info / "RECORD").read_text("utf-8").splitlines())
    landed = {row[0] for row in rows if not row[0].startswith(f"{info.name}/")}
    script = os.path.relpath(install.bin / "golf", install.site)
    strays = sorted(name for name in landed - {script} if name.partition("/")[0] not in PACKAGES)
    strays += sorted(landed - {script, *strays} - expected.keys())
    require(not strays, f"These should not be installed: {strays}")
    missing = sorted(expected.keys() - landed)
    require(not missing, f"These were not installed. See package-data in pyproject.toml: {missing}")
    changed = [name for name, content in expected.items() if (install.site / name).read_bytes() != content]
    require(not changed, f"These differ from their sources: {changed}")
    install.passed(f"installs the {len(expected)} files of {' and '.join(PACKAGES)}, and nothing else")


def check_no_extras(install: Install) -> None:
    require(not list(install.site.glob("torch*")), "The core install has torch.")
    web, dataset = ["play", "--web", "--no-browser"], ["dataset", "greedy", "--id", "golf/check-v0"]
    for extra, command in (("train", ["train"]), ("web", web), ("datasets", dataset)):
        message = install.golf(*command, *MINI, status=USER_ERROR)
        require(f"[{extra}]" in message, f"`golf {command[0]}` does not name the {extra} extra: {message}")
    install.passed("has no torch, and names the extra that training, the browser or a dataset needs")


def check_core(install: Install) -> None:
    result = install.report("eval", "champion", "--vs", "random", "--games", "200", *MINI)
    require(result["verdict"] == "better", f"The champion did not beat random: {result}")
    screen = install.golf("play", "--vs", "champion", "--save", "my game.json", *MINI, typed="auto\n" * 200)
    require(install.report("review", "my game.json")["decisions"], f"No move was played:\n{screen}")
    install.passed("evaluates the champion, plays against it and reviews the game")


def check_web(install: Install, expected: Files) -> None:
    pages = {f"static/{name[len(STATIC) :]}": expected[name] for name in expected if name.startswith(STATIC)}
    pages[""] = pages["static/index.html"]
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    command = [str(install.bin / "golf"), "play", "--web", "--no-browser", "--port", "0", *MINI]
    with subprocess.Popen(command, cwd=install.folder, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+/\w+/", line) for line in server.stdout or ())
            address = next((match[0] for match in found if match), "")
            require(address, "`golf play --web` printed no address.")
            for page, content in pages.items():
                with fetch(address + page, timeout=PATIENCE) as response:
                    require(response.read() == content, f"The server's /{page} is not the source's.")
        finally:
            server.kill()
    install.passed("serves the web page")


def check_training(install: Install) -> None:
    install.golf("train", "--steps", "50_000", "--evaluations", "0", "--out", "my run", *MINI)
    result = install.report("eval", "my run/agent.onnx", "--vs", "random", "--games", "200", *MINI)
    require(result["verdict"] == "better", f"The trained agent did not beat random: {result}")
    install.passed("trains an agent that beats random")


def check_bench(install: Install) -> None:
    (install.folder / "bench.toml").write_text(BENCH)
    install.golf("bench", "bench.toml", "--backend", "serial", "--out", "my bench")
    require("mini" in (install.folder / "my bench" / "report.html").read_text("utf-8"), "The report is bare.")
    install.passed("trains, and writes a benchmark's report")


def check(scratch: Path, extras: list[str], only: str | None) -> None:
    source, wheel = scratch / "source", Install(scratch / "wheel")
    copy_checkout(source)
    expected, built = files_to_ship(source), build_wheel(source, wheel)
    if only == "extras":
        wheel.install("--no-deps", built)
    else:
        wheel.install(built)
        check_files(wheel, expected)
        check_no_extras(wheel)
        check_core(wheel)
    if only != "core":
        check_with_extras(source, wheel, expected, extras)


def check_with_extras(source: Path, wheel: Install, expected: Files, extras: list[str]) -> None:
    git = Install(source.parent / "git URL")
    url = source.as_uri().replace("file://", "git+file://localhost", 1)  # older pips want a host after extras
    if extras:
        git.install(f"golf-env[{','.join(extras)}] @ {url}")
        wheel.borrow(git.site)
    else:
        git.install("--no-deps", url)
        for install in (wheel, git):
            install.borrow(site_packages(CHECKOUT / ".venv"))
    check_files(git, expected)
    check_core(git)

    if not extras or "web" in extras:
        check_web(wheel, expected)
        check_web(git, expected)
    if not extras or "train" in extras:
        check_training(wheel)
        if extras:  # otherwise the benchmark's training will do, to save time
            check_training(git)
        check_bench(git)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    # PYTHONPATH could lead back to the checkout, and without bytecode every command would start slowly.
    for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory(prefix="golf à côté ") as scratch:
        os.environ.update(GOLF_RECORDS_DIR=str(Path(scratch, "records")), OMP_NUM_THREADS="1")
        yield Path(scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extras", nargs="*", help="install and try only these extras: train, web")
    parser.add_argument("--only", choices=["core", "extras"], help="half the check; core needs no .venv")
    arguments = parser.parse_args()
    extras = re.findall(r"[^\s,]+", " ".join(arguments.extras).lower())
    require(set(extras) <= {"train", "web"}, f"The extras that it can try are train and web, not {extras}.")
    version = sysconfig.get_python_version()
    require(
        extras or arguments.only == "core" or site_packages(CHECKOUT / ".venv").is_dir(),
        f".venv has no extras to lend to Python {version}. Name those to install: EXTRAS=web or train,web.",
    )
    with scratch_folder() as scratch:
        check(scratch, extras, arguments.only)
    print(f"The install check passed on Python {version}.")


if __name__ == "__main__":
    main()
