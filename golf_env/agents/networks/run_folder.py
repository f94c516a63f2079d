"""Which file in a run folder holds its newest weights."""

import importlib.util
import json
import os
from contextlib import suppress
from pathlib import Path

from golf_env.agents.networks.network import NetworkAgent
from golf_env.plumbing.errors import InputError

AGENT_FILE, RUN_CONFIG, LATEST = "agent.onnx", "config.json", "checkpoints/latest.safetensors"
CHECKPOINT_HEADER = "golf_env.checkpoint"
_MAX_HEADER_BYTES = 100_000_000


def newest_weights(folder: Path) -> Path:
    """The agent file, unless the run has gone on since that was written."""
    agent, latest = folder / AGENT_FILE, folder / LATEST
    if not os.path.lexists(agent):
        return folder if os.path.lexists(folder / RUN_CONFIG) else agent
    if (steps := _steps_of(latest)) is None:
        return agent
    with suppress(InputError):
        if (origin := NetworkAgent.from_file(agent).info.origin) is not None:
            return agent if origin.steps == steps else latest
    # The file does not say. The checkpoint is never older, but it needs torch.
    return latest if importlib.util.find_spec("torch") else agent


def _steps_of(checkpoint: Path) -> int | None:
    """From the header alone, since the safetensors library is not in every install."""
    try:
        with checkpoint.open("rb") as file:
            header = json.loads(file.read(min(int.from_bytes(file.read(8), "little"), _MAX_HEADER_BYTES)))
        return int(json.loads(header["__metadata__"][CHECKPOINT_HEADER])["steps"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None
