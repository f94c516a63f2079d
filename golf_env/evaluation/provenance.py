"""What made a result: the release, the seed and the files that played."""

import os
from collections.abc import Iterable, Mapping

from golf_env.agents import Agent
from golf_env.agents.base import file_digest
from golf_env.plumbing.version import Provenance, __version__


def provenance(seed: int | None, players: Iterable[object] = ()) -> Provenance:
    """`players` played or judged luck: loaded agents, paths of files, or the `agents` of other results."""
    agents: dict[str, str] = {}
    for player in players:
        files = [(str(player), file_digest(player))] if isinstance(player, os.PathLike) else []
        files += player.items() if isinstance(player, Mapping) else []
        for name, digest in player.digests() if isinstance(player, Agent) else files:
            is_taken = agents.get(name, digest) != digest
            agents[f"{name} ({digest[:8]})" if is_taken else name] = digest
    return {"version": __version__, "seed": seed, "agents": agents}
