"""The environments as PettingZoo and Gymnasium expect them."""

import gymnasium
import pettingzoo

from golf_env.adapters.aec import TableEnv, env
from golf_env.adapters.common import VERSION
from golf_env.adapters.single_seat import SingleSeatEnv
from golf_env.adapters.vector import GolfVectorEnv
from golf_env.games import presets

__all__ = ["GolfVectorEnv", "SingleSeatEnv", "TableEnv", "env", "register_presets"]


def register_presets() -> None:
    """Give each preset the id `golf/<preset>-v0` in both libraries."""
    for preset in presets():
        name = f"golf/{preset}-v{VERSION}"
        if name not in pettingzoo.aec_registry:
            pettingzoo.register("aec", name, f"{__name__}:TableEnv", kwargs={"rules": preset})
        if name not in gymnasium.registry:
            single, vector = f"{__name__}:SingleSeatEnv", f"{__name__}:GolfVectorEnv"
            gymnasium.register(name, single, vector_entry_point=vector, kwargs={"rules": preset})
