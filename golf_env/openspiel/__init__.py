"""Golf as a game of OpenSpiel, and players that cross over. See docs/openspiel.md.

OpenSpiel is an extra, so the files beside this one are imported only when they are asked for.
"""

from typing import Any

from golf_env.agents import Agent, AgentLike
from golf_env.games import DEFAULT_PRESET, RulesLike, rules_for
from golf_env.games.base import DEFAULT_ENCODING
from golf_env.plumbing.errors import InputError, brief, require_extra

__all__ = ["openspiel_agent", "openspiel_bot", "openspiel_game", "openspiel_policy"]


def openspiel_game(
    rules: RulesLike = DEFAULT_PRESET,
    *,
    reward: str = "margin",
    encoding: str = DEFAULT_ENCODING,
    **options: Any,
) -> Any:
    """A `pyspiel.Game` of any rules of Golf. `encoding` is that of its observation tensor."""
    require_extra("openspiel", "An OpenSpiel game", "pyspiel")
    from golf_env.openspiel.game import GolfGame

    return GolfGame.of(rules_for(openspiel_game, rules, options), reward, encoding)


def openspiel_policy(agent: AgentLike, game: Any, seed: int | None = 0) -> Any:
    """One of our agents as a policy for every seat of `game`."""
    _check_game(game)
    from golf_env.openspiel.our_players import AgentPolicy

    return AgentPolicy(agent, game, seed)


def openspiel_bot(agent: AgentLike, game: Any, seed: int | None = 0) -> Any:
    """One of our agents as a `pyspiel.Bot` for any seat of `game`. It may have a memory."""
    _check_game(game)
    from golf_env.openspiel.our_players import AgentBot

    return AgentBot(agent, game, seed)


def openspiel_agent(player: Any, game: Any, seed: int | None = 0) -> Agent:
    """A policy or a bot for `game`, or a list with one for each seat, as one of our agents."""
    _check_game(game)
    from golf_env.openspiel.their_players import as_agent

    return as_agent(player, game, seed)


def _check_game(game: Any) -> None:
    require_extra("openspiel", "Playing with OpenSpiel", "pyspiel")
    from golf_env.openspiel.game import GolfGame

    if not isinstance(game, GolfGame):
        raise InputError(f"Expected a game from `openspiel_game`, not {brief(game)}.")
