"""A benchmark that takes no time."""

import json

SWITCHING = "toy_algorithms:switching"
SMALL = {"rules": "mini", "seeds": 2, "steps": 100, "points": 4, "curve_games": 40, "final_games": 40}
SMALL |= {"luck": False, "exploit_points": 0, "keep_agents": False}


def write_config(path, algorithms, **changes):
    lines = [f"{key} = {json.dumps(value)}" for key, value in (SMALL | changes).items()]
    path.write_text("\n".join([*lines, algorithms]))
    return path
