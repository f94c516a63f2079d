"""A user's `act(view)` agent that remembers: one instance of it for each seat of each game."""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np

from golf_env.agents.base import offers, require_turn
from golf_env.agents.copies import copy_with_own_draws, with_own_draws
from golf_env.agents.custom import CustomAgent, blaming
from golf_env.games.base import Rules, View
from golf_env.plumbing.arrays import Doubles, Indices
from golf_env.plumbing.errors import AgentError
from golf_env.positions import Positions


def needs_instances(player: Any) -> bool:
    return offers(player, "act") and (offers(player, "reset") or offers(player, "inform"))


class PerSeatAgent(CustomAgent):
    """Instances come from `factory(rules, seed)` or are copies of `player`, which itself never plays."""

    def __init__(
        self,
        name: str,
        rules: Rules,
        player: Any,
        seed: int,
        factory: Callable[[Rules, int], Any] | None = None,
    ) -> None:
        super().__init__(name, rules, player)
        self.remembers, self.listens = True, offers(player, "inform")
        self._factory = factory
        self._begin(seed)

    def _begin(self, seed: int) -> None:
        self._seeds = np.random.default_rng(seed)
        self._seated: dict[int, tuple[int, CustomAgent]] = {}  # by slot, with the id of its game
        self._informed = False

    def seeded(self, seed: int) -> Self:
        twin = self._twin()
        twin._begin(seed)
        return twin

    def act(self, view: View) -> int:
        require_turn(view)
        return self._behind(view).act(view)

    def inform(self, view: View, player: int, action: int) -> None:
        if self.listens:
            self._tell(self._behind(view), view, player, action)

    def act_batch(self, positions: Positions) -> Indices:
        if self.listens and not self._informed and not positions.fresh.all():
            raise AgentError(
                f"Agent {self.name} has `inform`, so it must hear of every move. In a loop of your own, "
                "call `inform_batch` after each."
            )
        pairs = zip(self._instances(positions), positions.views(), strict=True)
        return np.array([instance.act(view) for instance, view in pairs], np.int64)

    def inform_batch(self, positions: Positions, players: Indices, actions: Indices) -> None:
        if self.listens:
            moves = (positions.views(), np.asarray(players).tolist(), np.asarray(actions).tolist())
            for instance, view, player, action in zip(self._instances(positions), *moves, strict=True):
                self._tell(instance, view, player, action)

    def probabilities(self, positions: Positions) -> Doubles:
        if not self.states_probabilities:
            return super().probabilities(positions)
        return self._ask_each(CustomAgent.probabilities, positions).reshape(-1, self.rules.num_actions)

    def scores(self, positions: Positions) -> Doubles:
        return self._ask_each(CustomAgent.scores, positions).reshape(-1, self.rules.num_actions)

    def values(self, positions: Positions) -> Doubles:
        return self._ask_each(CustomAgent.values, positions).reshape(-1)

    def _ask_each(self, ask: Callable[[CustomAgent, Positions], Doubles], positions: Positions) -> Doubles:
        instances = enumerate(self._instances(positions))
        return np.array([ask(instance, positions[index : index + 1]) for index, instance in instances])

    def _tell(self, instance: CustomAgent, view: View, player: int, action: int) -> None:
        self._informed = True
        with blaming(self.name):
            instance.player.inform(view, player, action)

    def _behind(self, view: View) -> CustomAgent:
        return self._instance(*self.own_game.place(view))

    def _instances(self, positions: Positions) -> Iterator[CustomAgent]:
        return map(self._instance, positions.slots.tolist(), positions.game_ids.tolist())

    def _instance(self, slot: int, game: int) -> CustomAgent:
        last_game, instance = self._seated.get(slot, (None, None))
        if instance is None or last_game != game:
            if instance is None or not offers(instance.player, "reset"):
                instance = CustomAgent(self.name, self.rules, self._make())
            if offers(instance.player, "reset"):
                with blaming(self.name):
                    instance.player.reset()
            self._seated[slot] = game, instance
        return instance

    def _make(self) -> Any:
        if self._factory:
            with blaming(self.name):
                made = self._factory(self.rules, int(self._seeds.integers(2**32)))
            if made is not self.player:  # a factory that always gives one object would share its memory
                return with_own_draws(made, self._seeds)
        try:
            return copy_with_own_draws(self.player, self._seeds)
        except Exception as error:
            raise AgentError(
                f"Agent {self.name} remembers, so each seat needs a copy, and deepcopy failed: {error}. "
                "Name a module:factory that makes a new one each time."
            ) from error
