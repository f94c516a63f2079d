"""`make check-lowest`: train, export and evaluate on the lowest version of every declared dependency.

The versions are the floors in pyproject.toml. What those need in turn is as new as pip can get, as it would
be for a user. It needs only the standard library.
"""

import argparse
import re
import tomllib
from pathlib import Path
from typing import Any

from tests import check_install as checks
from tests.check_install import CHECKOUT, MINI, Install, require, run

LIBRARY_USE = """
import os, gymnasium, minari, pyspiel, ray, golf_env
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

api_test(golf_env.env("mini"), 50)
check_env(gymnasium.make("golf/mini-v0", render_mode="rgb_array").unwrapped)

os.environ["MINARI_DATASETS_PATH"] = "datasets"
minari.load_dataset(golf_env.write_dataset("greedy", id="golf/check-v0", games=2).id).recover_environment()
pyspiel.random_sim_test(golf_env.openspiel_game("mini"), 2, True, False)
"""


def floors(project: dict[str, Any]) -> dict[str, str]:
    """Of all that a user can install. The tools in `dev` are ours alone."""
    extras = [listed for extra, listed in project["optional-dependencies"].items() if extra != "dev"]
    lowest: dict[str, str] = {}
    for requirement in (each for listed in (project["dependencies"], *extras) for each in listed):
        found = re.findall(r"^([\w.-]+)(?:\[\w+\])?>=([\d.]+)(?:,|$)", requirement)
        require(found, f"Write {requirement} as NAME>=FLOOR, with any upper limit after that.")
        name, floor = found[0]
        require(lowest.setdefault(name, floor) == floor, f"{name} has two floors.")
    return lowest


def check_learners(install: Install) -> None:
    for algo in ("ppo", "dqn", "sb3-ppo"):
        briefly = ("--steps", "4000", "--evaluations", "0", "--final-games", "20")
        install.golf("train", "--algo", algo, "--out", algo, *briefly, *MINI)
        install.report("eval", f"{algo}/agent.onnx", "--vs", "random", "--games", "20", *MINI)
    logged = run(install.bin / "tensorboard", "--inspect", "--logdir", "ppo", cwd=install.folder)
    require("margin" in logged or "loss" in logged, f"TensorBoard finds no figures:\n{logged}")
    install.passed("trains, exports and evaluates with the other learners, and TensorBoard reads the log")


def check(scratch: Path, prefix: Path, pins: list[str]) -> None:
    source, install = scratch / "source", Install(scratch / "lowest", prefix)
    checks.copy_checkout(source)
    expected = checks.files_to_ship(source)
    # An old setuptools, as a new environment may hold, would hide a need for what it has since dropped.
    install.pip("install", "--no-compile", "--upgrade", "setuptools", *pins, source)
    install.passed(f"installs {' '.join(pins)}")
    checks.check_core(install)
    checks.check_web(install, expected)
    run(install.bin / "python", "-c", LIBRARY_USE, cwd=install.folder)
    install.passed(
        "passes the checks of PettingZoo, Gymnasium and OpenSpiel, writes a dataset and imports Ray"
    )
    checks.check_training(install)
    check_learners(install)
    checks.check_bench(install)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path, help="the virtual environment to make, or to use again")
    parser.add_argument("instead", nargs="*", help="versions to use in place of a floor, as torch==2.13.0")
    arguments = parser.parse_args()
    lowest = floors(tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"])
    for name, _, version in (pin.partition("==") for pin in arguments.instead):
        require(name in lowest and version, f"Expected NAME==VERSION for one of {', '.join(lowest)}.")
        lowest[name] = version
    with checks.scratch_folder() as scratch:
        check(
            scratch, arguments.environment.resolve(), [f"{name}=={floor}" for name, floor in lowest.items()]
        )
    exceptions = f", but for {' and '.join(arguments.instead)}" if arguments.instead else ""
    print(f"The check passed on the lowest versions{exceptions}.")


if __name__ == "__main__":
    main()
