"""Rebuilding an agent's memory of a game from its record."""

from collections.abc import Callable
from typing import Any

from golf_env.agents import Agent
from golf_env.play.history import History


def has_shown_memory(agent: Agent) -> bool:
    """A batched agent need not say that it remembers: reading `slots` or `fresh` gives it away."""
    return agent.remembers or agent.own_game.in_use


def retrace(agent: Agent, history: History, seat: int, decide: Callable[[Any], object] | None = None) -> None:
    """Take an agent through the game so far in one seat. Whatever it chooses, the recorded move is made.

    `decide` is given the view at each of that seat's decisions, in place of `agent.act`.
    """
    agent.rewind()
    for position, action in enumerate(history.record.moves):
        if (player := history.players[position]) == seat:
            (decide or agent.act)(history.view(seat, position))
        if agent.listens:
            agent.inform(history.view(seat, position + 1), player, action)


def catch_up(agent: Agent, history: History, seat: int) -> None:
    """Give a newly loaded agent the memory that it would have had, if it has one."""
    decided = [position for position, player in enumerate(history.players[:-1]) if player == seat]
    if decided and not agent.remembers and not agent.has_own("act"):
        agent.act(history.view(seat, decided[0]))
    if has_shown_memory(agent):
        retrace(agent, history, seat)
