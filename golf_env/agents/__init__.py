"""What plays: the bots, agent files and users' own agents, behind one loader."""

import functools
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from golf_env.agents.base import Agent, GreedyAgent, RandomAgent, file_digest, offers
from golf_env.agents.champions import Champion, SolvedChampion, load_champion
from golf_env.agents.custom import CustomAgent, blaming, import_callable
from golf_env.agents.networks.network import NetworkAgent
from golf_env.agents.networks.neural import NeuralAgent, check_fit
from golf_env.agents.networks.run_folder import AGENT_FILE, newest_weights
from golf_env.agents.per_seat import PerSeatAgent, needs_instances
from golf_env.agents.players.generalist import load_generalist
from golf_env.agents.players.levels import LAPSES, LevelAgent
from golf_env.agents.players.optimal import MixedAgent, OptimalAgent, load_optimal
from golf_env.agents.players.search import SEARCH, Expectimax, load_search
from golf_env.games import DEFAULT_PRESET, RulesLike, changed_rules, load_rules
from golf_env.games.base import Rules
from golf_env.plumbing.errors import unknown
from golf_env.plumbing.files import user_path
from golf_env.plumbing.settings import as_name, check_seed
from golf_env.training_bridge import from_training

__all__ = ["AGENT_FILE", "BUILT_IN", "Agent", "AgentLike", "NetworkAgent", "load_agent", "own_rules"]

_CHECKPOINT_SUFFIX = ".safetensors"
FACTORY = r"[\w.]+:\w+"
BUILT_IN: dict[str, Callable[[Rules, int], Agent]] = {
    "random": RandomAgent,
    "greedy": lambda rules, seed: GreedyAgent(rules),
    "champion": load_champion,
    "generalist": lambda rules, seed: load_generalist(rules),
    SEARCH: lambda rules, seed: load_search(rules),
    "optimal": load_optimal,
    **{level: functools.partial(LevelAgent, level) for level in LAPSES},
}
_MADE_FOR_RULES = (RandomAgent, GreedyAgent, Champion, SolvedChampion, LevelAgent, OptimalAgent, MixedAgent)

AgentLike = Any  # whatever `load_agent` takes


def load_agent(
    agent: AgentLike, rules: RulesLike | None = None, seed: int | None = 0, **options: Any
) -> Agent:
    """An agent that plays `rules`, with `options` on top. By default, those that it was trained on.

    `agent` is a name, an agent file, a run folder, a checkpoint, the result of `train`, `module:factory`,
    a `Pool`, or an object with `act` or `act_batch`. `search` also takes `depth`.
    """
    if "depth" in options and isinstance(agent, str) and as_name(agent) == SEARCH:
        depth = options.pop("depth")
        return load_search(load_rules(DEFAULT_PRESET if rules is None else rules, **options), depth)
    if rules is None:
        rules = own_rules(agent) or DEFAULT_PRESET
    if options or not isinstance(rules, Rules):
        rules = changed_rules(rules, options, ("agent", "rules", "seed"))
    rules, seed = load_rules(rules), check_seed(seed)
    if _is_pool(agent):
        return agent.loaded_for(agent.name, rules, seed)
    if (trained := _open_trained(agent, rules)) is not None:
        return trained.seeded(seed)
    if not isinstance(agent, str):
        if not isinstance(agent, Agent):
            return _wrap(type(agent).__name__, rules, seed, agent)
        if needs_instances(agent) and not isinstance(agent, CustomAgent):
            return _wrap(agent.name, rules, seed, agent)
        if agent.rules != rules:
            if type(agent) is Expectimax:
                return load_search(rules, agent.depth)
            if type(agent) in _MADE_FOR_RULES and agent.name in BUILT_IN:
                return BUILT_IN[agent.name](rules, seed)
            if isinstance(agent, NetworkAgent) and (agent.info.any_rules or agent.info.ranges):
                return type(agent)(agent.name, agent.model, rules, seed)
            check_fit(agent.name, agent.rules, rules)
        return agent.seeded(seed)
    if as_name(agent) in BUILT_IN:
        return BUILT_IN[as_name(agent)](rules, seed)
    factory = _factory(agent)
    with blaming(agent):
        player = factory(rules, seed)
    made = _wrap(agent, rules, seed, player, factory)
    if os.path.isfile(code := getattr(sys.modules.get(agent.partition(":")[0]), "__file__", None) or ""):  # noqa: PTH113
        made.sha256 = file_digest(code)
    return made


def as_it_is_now(agent: AgentLike) -> AgentLike:
    """For loading later: a file is read, and a name is checked."""
    if (trained := _open_trained(agent, None)) is not None:
        return trained
    if isinstance(agent, str) and as_name(agent) not in BUILT_IN:
        _factory(agent)
    return agent


def _factory(reference: str) -> Any:
    if not re.fullmatch(FACTORY, reference):
        raise unknown("agent", reference, [*BUILT_IN, "an agent file", "a run folder", "module:factory"])
    return import_callable(reference)


def _is_pool(agent: AgentLike) -> bool:
    """Loaded or not. Its class lies above this module, since it loads its members."""
    return offers(agent, "loaded_for")


def _wrap(name: str, rules: Rules, seed: int, player: Any, factory: Any = None) -> Agent:
    if _is_pool(player):
        return player.loaded_for(name, rules, seed)
    if isinstance(player, Agent) and player.rules != rules:
        check_fit(name, player.rules, rules)
    if type(player) is CustomAgent:
        player = player.player
    if needs_instances(player):
        return PerSeatAgent(name, rules, player, seed, factory)
    return CustomAgent(name, rules, player)


def own_rules(agent: AgentLike) -> Rules | None:
    """The rules that an agent file, a run, a checkpoint or a network learnt on. None for other agents."""
    found = agent if isinstance(agent, Agent) or _is_pool(agent) else _open_trained(agent, None)
    return None if found is None else found.trained_rules


def _open_trained(source: AgentLike, rules: Rules | None) -> Agent | None:
    """What training left, to play `rules` or else its own. None if `source` is another kind of agent."""
    if offers(source, "act") or offers(source, "act_batch"):
        return None
    if offers(source, "load_agent"):  # a checkpoint
        agent: NeuralAgent = source.load_agent()
        if rules is not None:
            agent.trained_rules = agent.info.nearest(rules)
            check_fit(agent.name, agent.trained_rules, rules)
            agent.rules = rules
        return agent
    if (path := _as_path(source)) is None:
        return None
    name = source if isinstance(source, str) else str(path)
    if os.path.isdir(path):  # noqa: PTH112
        path = newest_weights(path)
    if os.path.isdir(path) or path.suffix.lower() == _CHECKPOINT_SUFFIX:  # noqa: PTH112
        return _open_trained(from_training("find_checkpoint", "Playing a checkpoint")(path), rules)
    return NetworkAgent.from_file(path, rules, name)


def _as_path(source: AgentLike) -> Path | None:
    """A built-in name comes before a file of that name, and a file before `module:factory`."""
    if not isinstance(source, str):
        return user_path(source) if isinstance(source, os.PathLike) else None
    if not source or as_name(source) in BUILT_IN:  # "" is not this folder
        return None
    path = user_path(source)
    looks_like_one = (path.suffix or os.sep in source) and not re.fullmatch(FACTORY, source)
    return path if looks_like_one or os.path.lexists(path) else None
