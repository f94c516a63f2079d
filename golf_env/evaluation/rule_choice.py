"""Which rules some agents play on, when the user may have named none."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from golf_env.agents import Agent, AgentLike, own_rules
from golf_env.games import DEFAULT_PRESET, RulesLike, load_rules, rules_for, rules_title
from golf_env.games.base import Rules
from golf_env.plumbing.errors import InputError, argument
from golf_env.plumbing.settings import differences


def rules_to_play(
    caller: Callable[..., Any],
    agents: Iterable[AgentLike],
    rules: RulesLike | None,
    options: Mapping[str, Any],
    tell: Callable[[str], None] | None = None,
) -> Rules:
    """`rules` with `options` on top. With none, those that the agents were trained on, or else the default.

    A misspelt option may have been meant as an argument of `caller`. `tell` hears of a choice that was made.
    """
    if rules is not None:
        return rules_for(caller, rules, options)
    trained = [(_name(agent), own) for agent in agents if (own := _rules_of(agent)) is not None]
    if not trained:
        return rules_for(caller, DEFAULT_PRESET, options)
    (first, own), *others = trained
    chosen = rules_for(caller, own, options)
    for other, theirs in others:
        if theirs.game != own.game or rules_for(caller, theirs, options) != chosen:
            raise InputError(
                f"{first} and {other} were trained on different rules ({_apart(own, theirs)}). "
                f"Say which to play, with {argument('rules').removesuffix('=')}."
            )
    if tell and own != load_rules():
        tell(f"Playing the rules that {first} was trained on: {rules_title(own)}.")
    return chosen


def _rules_of(agent: AgentLike) -> Rules | None:
    """One that is loaded already brings the rules that it was loaded for."""
    if isinstance(agent, Agent) and (agent.trained_rules or agent.rules != load_rules()):
        return agent.rules
    return own_rules(agent)


def _name(agent: AgentLike) -> str:
    source = agent.name if isinstance(agent, Agent) else getattr(agent, "agent", agent)  # a result of `train`
    return str(os.fspath(source) if isinstance(source, os.PathLike) else source)


def _apart(one: Rules, other: Rules) -> str:
    if one.brief() != other.brief():
        return f"{one.brief()}, and {other.brief()}"
    return "; ".join(differences(one.to_dict(), other.to_dict()))
