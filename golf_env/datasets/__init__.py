"""Minari datasets of an agent's play, for offline RL. See docs/datasets.md."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from golf_env import suite
from golf_env.adapters.common import VERSION
from golf_env.agents import BUILT_IN, AgentLike
from golf_env.datasets.episodes import Recorder, public_name
from golf_env.evaluation.provenance import Provenance, provenance
from golf_env.evaluation.rule_choice import rules_to_play
from golf_env.games import DEFAULT_PRESET, RulesLike, presets, rules_title
from golf_env.games.base import Rules
from golf_env.plumbing.display import Table, Tabular
from golf_env.plumbing.errors import InputError, brief, require_extra
from golf_env.plumbing.files import user_path
from golf_env.plumbing.settings import as_name, check_seed, check_whole

__all__ = ["DEFAULT_GAMES", "Dataset", "write_dataset"]

DEFAULT_GAMES, MAX_GAMES = 1000, 10_000_000


@dataclass(frozen=True, repr=False)
class Dataset(Tabular):
    """What was written. `minari.load_dataset(id)` opens it."""

    id: str
    episodes: int
    steps: int
    mean_return: float
    path: Path
    provenance: Provenance

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"path": str(self.path)}

    def as_table(self) -> Table:
        rows = {
            "episodes": f"{self.episodes:,}",
            "steps": f"{self.steps:,}",
            "mean return": f"{self.mean_return:+.2f}",
            "folder": str(self.path),
        }
        return Table(f"Dataset {self.id}", (), list(rows.items()))


def write_dataset(
    agent: AgentLike,
    opponent: AgentLike | Sequence[AgentLike] | None = None,
    rules: RulesLike | None = None,
    *,
    id: str,
    games: int = DEFAULT_GAMES,
    task: str | None = None,
    encoding: str | None = None,
    reward: str | None = None,
    seat: int | None = None,
    seed: int | None = 0,
    report: Callable[[int], None] | None = None,
    **options: Any,
) -> Dataset:
    """Write `agent`'s episodes in `SingleSeatEnv`, each from another game, as the Minari dataset `id`.

    The environment is a suite `task`, or else is made from the other arguments, with `options` on top of the
    rules. `report` hears how many episodes have been written.
    """
    require_extra("datasets", "Writing a dataset", "minari", "h5py")
    from golf_env.datasets.storage import NewDataset

    games, seed = check_whole("games", games, 1, MAX_GAMES), check_seed(seed)
    dataset = NewDataset(id)
    given: dict[str, Any] = {
        "opponents": opponent,
        "rules": rules,
        "encoding": encoding,
        "reward": reward,
        "seat": seat,
    }
    arguments = {name: value for name, value in given.items() if value is not None}
    if task is None:
        listed = opponent if isinstance(opponent, list | tuple) else [opponent]
        opponents = [_by_name(each) for each in listed]
        chosen = rules_to_play(write_dataset, [agent, *opponents], rules, options)
        arguments |= {
            "rules": chosen.to_stored(),
            "opponents": opponents[0] if len(opponents) == 1 else opponents,
        }
        if seat is not None:  # as a plain int, since Minari drops a spec that is not JSON
            arguments["seat"] = check_whole("seat", seat, 0, chosen.players - 1)
        spec, scale = _spec(chosen, arguments), {}
    else:
        if not isinstance(found := suite.task(task), suite.Task):
            raise InputError(f"The task {task} has no fixed opponent. Give rules and an opponent instead.")
        own = found.arguments()
        if fixed := [name for name, value in (arguments | options).items() if value != own.get(name)]:
            raise InputError(f"The task {found.name} is fixed, so its {fixed[0]} cannot be changed.")
        arguments, spec = own, gymnasium.spec(found.id)
        scale = {"ref_min_score": found.random, "ref_max_score": found.reference}
    recorder = Recorder(agent, arguments, seed)
    about = {
        "algorithm_name": public_name(recorder.agent),
        "description": f"{recorder}, seed {seed}.",
        **scale,
    }
    written, steps, total = 0, 0, 0.0
    with dataset.writing(recorder, spec, about) as add:
        for episodes in recorder.play(games):
            add(episodes)
            written += len(episodes)
            steps += sum(len(episode.actions) for episode in episodes)
            total += sum(float(episode.rewards.sum()) for episode in episodes)
            if report:
                report(written)
    made_by = provenance(seed, [recorder.agent, *recorder.opponents])
    return Dataset(id, written, steps, total / written, dataset.path, made_by)


def _spec(rules: Rules, arguments: dict[str, Any]) -> EnvSpec:
    name = title if (title := rules_title(rules)) in presets() else "house-rules"
    usual = gymnasium.spec(f"golf/{DEFAULT_PRESET}-v{VERSION}")
    return replace(usual, id=f"golf/{name}-v{VERSION}", kwargs=arguments)


def _by_name(opponent: AgentLike) -> str | Path:
    """A path for whatever is on disk, since the dataset will hold a copy."""
    if opponent is None:
        return "greedy"
    if not isinstance(opponent, str | os.PathLike):
        raise InputError(
            f"A dataset stores its opponents by name or as files, and {brief(opponent)} is neither. "
            "Give a built-in agent, a file or module:factory."
        )
    if isinstance(opponent, str) and (not opponent or as_name(opponent) in BUILT_IN):
        return opponent
    return path if os.path.lexists(path := user_path(opponent)) else str(opponent)
