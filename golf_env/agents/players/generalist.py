"""The one network that plays any rules of Golf, and the range in which it can be trusted."""

from importlib import resources
from pathlib import Path

from golf_env.agents.networks.network import NetworkAgent
from golf_env.games.base import Rules
from golf_env.games.golf.rules import GolfRules
from golf_env.plumbing.errors import InputError

GENERALIST = Path(str(resources.files("golf_env.checkpoints"))) / "generalist.onnx"


def has_generalist(rules: Rules) -> bool:
    return isinstance(rules, GolfRules)


def load_generalist(rules: Rules) -> NetworkAgent:
    if not has_generalist(rules):
        raise InputError(f"The generalist plays Golf, and not {rules.game}. Try champion.")
    return NetworkAgent.from_file(GENERALIST, rules, "generalist")


def strange_options(rules: Rules) -> str:
    """What puts these rules far from the family that it learnt on, in words. Empty if nothing does."""
    assert isinstance(rules, GolfRules)
    points = rules.card_points.values()
    total = sum(rules.card_points[rank] * copies for rank, copies in rules.pack.items())
    mean, is_usual_grid = total / sum(rules.pack.values()), rules.rows > 1 and 1 < rules.columns < 6
    usual = {
        f"a {rules.rows}x{rules.columns} grid": is_usual_grid and rules.cells <= 12,
        "so few ranks": len(points) > 2,
        "the cards' points": -10 <= min(points) < max(points) <= 30 and 0 < mean < 13,
        "so many opening flips": rules.opening_flips <= 4,
        "so few turns": rules.max_turns > 2,
        "the points for blocks": -40 <= rules.block_bonus <= 0 <= rules.block_penalty <= 30,
        "the points for sets": all(-40 <= bonus <= 0 for bonus in rules.set_bonus),
        "the points for going out": -15 <= rules.out_bonus <= 0 <= rules.out_penalty <= 30,
    }
    return ", ".join(option for option, is_usual in usual.items() if not is_usual)
