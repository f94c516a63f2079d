"""OpenSpiel's policies and bots as our agents. Each is shown a state rebuilt from its seat's views."""

from typing import Any

import numpy as np
import pyspiel

from golf_env.agents import Agent
from golf_env.agents.base import offers
from golf_env.agents.per_seat import PerSeatAgent
from golf_env.games.base import Rules
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.luck.moments import Moment
from golf_env.games.golf.luck.recollection import Recollection
from golf_env.openspiel.game import GolfGame, GolfState
from golf_env.openspiel.information import information_state, move_words, totals_words
from golf_env.plumbing.errors import IllegalAction, InputError, brief
from golf_env.plumbing.settings import check_seed


def as_agent(player: Any, game: GolfGame, seed: int | None) -> Agent:
    seats = game.rules.players
    players = list(player) if isinstance(player, list | tuple) else [player] * seats
    if len(players) != seats:
        raise InputError(f"Expected one policy or bot, or a list of {seats}, not {len(players)}.")
    for each in players:
        if not (offers(each, "action_probabilities") or offers(each, "step")):
            raise InputError(f"Expected a policy or a bot of OpenSpiel, not {brief(each)}.")
    table, seed = _Table(game, players), check_seed(seed)
    agent = PerSeatAgent(type(players[0]).__name__, game.rules, table(game.rules, seed), seed, table)
    agent.trained_rules = game.rules
    return agent


class _Table:
    """Makes a seat for each game. They all share the players, which may be large or beyond copying."""

    def __init__(self, game: GolfGame, players: list[Any]) -> None:
        self.game, self._players = game, players

    def __deepcopy__(self, memo: object) -> "_Table":
        return self

    def __call__(self, rules: Rules, seed: int) -> "_Seat":
        return _Seat(self, seed)

    def choose(self, state: GolfState, random: np.random.Generator) -> int:
        player = self._players[state.current_player()]
        if offers(player, "action_probabilities"):
            actions, chances = zip(*player.action_probabilities(state).items(), strict=True)
            return actions[
                random.choice(len(actions), p=np.array(chances, np.float64) / sum(map(float, chances)))
            ]
        # A bot written in Python may lack it, and then the default raises.
        compiled = type(player).__module__ == pyspiel.__name__
        if compiled or getattr(type(player), "restart_at", None) not in (None, pyspiel.Bot.restart_at):
            player.restart_at(state)
        return player.step(state)


class _Seat:
    def __init__(self, table: _Table, seed: int) -> None:
        self._table, self._random = table, np.random.default_rng(seed)
        self.reset()

    def reset(self) -> None:
        self._begin(0, self._table.game.start)

    def inform(self, view: GolfView, player: int, action: int) -> None:
        if view.phase == "over":
            return
        if view.hole == self._hole:
            self._memory.follow(player, action, view)
            return
        # No view shows the cards that ended the last hole, so the next begins a history of its own.
        engine = self._first.engine
        first = Moment.first(engine, view.hole, view.leader, view.totals)
        past = information_state(self._imagine(), view.seat)
        first.news[view.seat] = past + move_words(engine, player, action) + totals_words(view.totals)
        self._begin(view.hole, first)
        self._memory.see(view)

    def act(self, view: GolfView) -> int:
        self._memory.see(view)
        if (moment := self._imagine()).view(view.seat) != view:
            raise _lost()
        return self._table.choose(GolfState.at(self._table.game, moment), self._random)

    def _begin(self, hole: int, first: Moment) -> None:
        self._hole, self._first, self._memory = hole, first, Recollection(first.engine)

    def _imagine(self) -> Moment:
        try:
            return self._first.after_all(self._memory.sample(self._random))
        except IllegalAction:
            raise _lost() from None


def _lost() -> InputError:
    return InputError("It must play by the rules of its OpenSpiel game, and be informed of every move.")
