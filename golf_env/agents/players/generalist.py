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
    """In words, what these rules share with those where benchmarks/weak_places.py finds it weak."""
    assert isinstance(rules, GolfRules)
    points = rules.card_points.values()
    bonuses = rules.block_bonus, rules.block_penalty, *rules.set_bonus
    sure = {
        f"a {rules.rows}x{rules.columns} grid": min(rules.rows, rules.columns) > 1,
        "so few ranks": len(points) > (2 if rules.cells < 6 else 4),
        "the cards' points": max(map(abs, points)) <= 50,
        "the points for blocks or sets": max(map(abs, bonuses)) <= 50,
        "the points for going out": rules.out_bonus <= 0 <= rules.out_penalty,
        "cards that stay face down and no knocking": not rules.drags_on,
    }
    return ", ".join(option for option, is_sure in sure.items() if not is_sure)
