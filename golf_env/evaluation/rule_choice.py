"""Which rules some agents play on, when the user may have named none."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from golf_env.agents import AgentLike, own_rules
from golf_env.errors import InputError
from golf_env.games import DEFAULT_PRESET, RulesLike, rules_for
from golf_env.games.base import Rules


def rules_to_play(
    caller: Callable[..., Any],
    agents: Iterable[AgentLike],
    rules: RulesLike | None,
    options: Mapping[str, Any],
    tell: Callable[[str], None] | None = None,
) -> Rules:
    """`rules` with `options` on top. With none, the default, unless an agent fits only its own.

    A misspelt option may have been meant as an argument of `caller`. `tell` hears of a choice that was made.
    """
    if rules is not None:
        return rules_for(caller, rules, options)
    try:
        shape = rules_for(caller, DEFAULT_PRESET, options).shape()
    except InputError:  # the options may be for an agent's own game
        shape = None
    for agent in agents:
        if (own := own_rules(agent)) is not None and own.shape() != shape:
            chosen = rules_for(caller, own, options)
            if tell:
                tell(f"{agent} does not fit {DEFAULT_PRESET}, so the rules that it learnt on are used.")
            return chosen
    return rules_for(caller, DEFAULT_PRESET, options)
