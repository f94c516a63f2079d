"""Our agents as OpenSpiel's policies and bots. They are shown views, as everywhere."""

import functools
from typing import Any

import pyspiel
from open_spiel.python.policy import Policy

from golf_env.agents import AgentLike, load_agent
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.luck.moments import Moment
from golf_env.openspiel.game import GolfGame, GolfState
from golf_env.openspiel.information import settled
from golf_env.plumbing.errors import InputError

_KEPT = 2**16  # answers, since a best response asks about one view under many histories


def _seat_to_act(state: GolfState) -> int:
    if state.moment.player < 0:
        raise InputError("No seat has a move to make in this state.")
    return state.moment.player


class AgentPolicy(Policy):  # type: ignore[misc]
    def __init__(self, agent: AgentLike, game: GolfGame, seed: int | None) -> None:
        super().__init__(game, list(range(game.rules.players)))
        self.agent = load_agent(agent, game.rules, seed)
        if self.agent.remembers:
            raise InputError(
                f"{self.agent.name} has a memory, and a policy is asked about states in any order. "
                "Use `openspiel_bot`."
            )
        self._chances = functools.lru_cache(_KEPT)(self._ask)

    def action_probabilities(self, state: GolfState, player_id: Any = None) -> dict[int, float]:
        return dict(self._chances(state.moment.view(_seat_to_act(state))))

    def _ask(self, view: GolfView) -> dict[int, float]:
        chances = self.agent.probabilities(self.agent.position(view))[0]
        return {action: float(chances[action]) for action in view.legal_actions}


class AgentBot(pyspiel.Bot):  # type: ignore[misc]
    """A memory catches up from the state that it is asked about, so it need not be restarted or informed."""

    def __init__(self, agent: AgentLike, game: GolfGame, seed: int | None) -> None:
        super().__init__()
        self.agent = load_agent(agent, game.rules, seed)
        self._asked: Moment | None = None  # where it last chose

    def restart(self) -> None:
        self._asked = None

    def restart_at(self, state: GolfState) -> None:
        self.restart()

    def step(self, state: GolfState) -> int:
        seat = _seat_to_act(state)
        if self.agent.remembers:
            self._catch_up(state.moment, seat)
        return self.agent.act(state.moment.view(seat))

    def _catch_up(self, now: Moment, seat: int) -> None:
        """As for a resumed record: it is asked at each of its decisions, whatever was then played."""
        trail, last, self._asked = now.trail(), self._asked, now
        if last is not None and last.player == seat and last in trail[:-1]:
            trail = trail[trail.index(last) :]
        else:
            self.agent.reset()
        for mover, action, moment in settled(trail):
            if mover is not None:
                if mover.player == seat and mover is not last:
                    self.agent.act(mover.view(seat))
                self.agent.inform(moment.view(seat), mover.player, action)
