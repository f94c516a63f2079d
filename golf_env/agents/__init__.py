"""What plays: the bots, agent files and users' own agents, behind one loader."""

import functools
import os
import re
from collections.abc import Callable
from typing import Any

from golf_env.agents.base import Agent, GreedyAgent, RandomAgent
from golf_env.agents.champions import load_champion
from golf_env.agents.custom import CustomAgent, blaming, import_callable
from golf_env.agents.levels import LAPSES, LevelAgent
from golf_env.agents.network import NetworkAgent, check_fit
from golf_env.agents.optimal import OptimalAgent
from golf_env.errors import unknown
from golf_env.files import user_path
from golf_env.games import RulesLike, load_rules
from golf_env.games.base import Rules
from golf_env.settings import as_name, check_seed

__all__ = ["AGENT_FILE", "BUILT_IN", "Agent", "AgentLike", "NetworkAgent", "load_agent"]

AGENT_FILE = "agent.onnx"  # in a run folder
BUILT_IN: dict[str, Callable[[Rules, int], Agent]] = {
    "random": RandomAgent,
    "greedy": lambda rules, seed: GreedyAgent(rules),
    "champion": lambda rules, seed: load_champion(rules),
    "optimal": lambda rules, seed: OptimalAgent(rules),
    **{level: functools.partial(LevelAgent, level) for level in LAPSES},
}

AgentLike = Any  # whatever `load_agent` takes


def load_agent(agent: AgentLike, rules: RulesLike, seed: int | None = 0) -> Agent:
    """An agent from a name, an agent file, a run folder, `module:factory`, or an object with `act`."""
    rules, seed = load_rules(rules), check_seed(seed)
    if isinstance(agent, Agent):
        if agent.rules != rules:
            check_fit(agent.name, agent.rules, rules)
        return agent
    if not isinstance(agent, str | os.PathLike):
        return CustomAgent(type(agent).__name__, rules, agent)
    if isinstance(agent, str) and as_name(agent) in BUILT_IN:
        return BUILT_IN[as_name(agent)](rules, seed)
    path = user_path(agent)
    if isinstance(agent, str) and not (agent and os.path.lexists(path)):  # "" is not this folder
        if re.fullmatch(r"[\w.]+:\w+", agent):
            factory = import_callable(agent)
            with blaming(agent):
                player = factory(rules, seed)
            return CustomAgent(agent, rules, player)
        if not path.suffix and os.sep not in agent:
            raise unknown("agent", agent, [*BUILT_IN, "an agent file", "a run folder", "module:factory"])
    return NetworkAgent.from_file(path / AGENT_FILE if os.path.isdir(path) else path, rules, str(agent))  # noqa: PTH112
