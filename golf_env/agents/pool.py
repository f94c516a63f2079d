"""A pool of agents, of which each seat of each game draws one."""

import weakref
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np

from golf_env.agents import as_it_is_now, load_agent, own_rules
from golf_env.agents.base import Agent, require_turn
from golf_env.games.base import Rules, View
from golf_env.games.rng import seed_within
from golf_env.plumbing.arrays import Indices
from golf_env.plumbing.errors import InputError, argument, brief
from golf_env.plumbing.settings import check_amount
from golf_env.positions import Positions


class Pool:
    """An agent in which each seat of each game draws one of `members`, with chances in the `weights`' ratio.

    A member is anything that `load_agent` takes. A file is read when it joins, so it may then change or go.
    """

    name = "pool"

    def __init__(self, members: Iterable[Any], weights: Iterable[float] | None = None) -> None:
        members = _listed("members", members)
        weights = [1] * len(members) if weights is None else _listed("weights", weights)
        if len(weights) != len(members):
            raise InputError(f"Expected {len(members)} weights, one for each member, not {len(weights)}.")
        self.members: list[Any] = []
        self.weights: list[float] = []
        self.in_play = weakref.WeakSet[PoolAgent]()
        for member, weight in zip(members, weights, strict=True):
            self.add(member, weight)
        if not any(self.weights):
            raise InputError("A pool needs a member with a weight above 0.")

    def add(self, member: Any, weight: float = 1) -> None:
        """It can be drawn from each row's next game, wherever the pool is playing in this process."""
        if member is self:
            raise InputError("A pool cannot be its own member.")
        weight, member = check_amount("weight", weight), as_it_is_now(member)
        # All load it before any takes it, so that one which does not fit changes nothing.
        loaded = [(playing, playing.load(member, len(self.members))) for playing in self.in_play]
        for playing, agent in loaded:
            playing.admit(agent)
        self.members.append(member)
        self.weights.append(weight)

    def loaded_for(self, name: str, rules: Rules, seed: int) -> Agent:
        return PoolAgent(name, rules, self, seed)

    def draw(self, shape: int | tuple[int, ...], random: np.random.Generator) -> Indices:
        """Indices into `members`."""
        return random.choice(len(self.members), shape, p=np.divide(self.weights, np.sum(self.weights)))

    @property
    def trained_rules(self) -> Rules | None:
        found = {rules for member in self.members if (rules := own_rules(member))}
        if len(found) > 1:
            raise InputError(
                "The members of the pool were trained on different rules. "
                f"Say which to play, with {argument('rules').removesuffix('=')}."
            )
        return next(iter(found), None)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.members, self.weights)

    def __repr__(self) -> str:
        return f"Pool({[getattr(it, 'name', it) for it in self.members]}, weights={self.weights})"


def _listed(name: str, given: Any) -> list[Any]:
    if isinstance(given, str | dict | set) or not isinstance(given, Iterable):
        raise InputError(f"A pool's {name} must be a list, not {brief(given)}.")
    return list(given)


class PoolAgent(Agent):
    """A pool, loaded for some rules and a seed."""

    is_told_of_deals = True

    def __init__(self, name: str, rules: Rules, pool: Pool, seed: int) -> None:
        super().__init__(name, rules)
        self.pool = pool
        self._start(pool.members, seed)

    def _start(self, sources: list[Any], seed: int) -> None:
        self._seed, self._generator = seed, np.random.default_rng(seed)
        self._drawn: dict[int, tuple[int | None, int]] = {}  # by slot: the id of its game, and its member
        self.members: list[Agent] = []
        for index, source in enumerate(sources):
            self.admit(self.load(source, index))
        self.pool.in_play.add(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.pool.in_play.add(self)

    def load(self, source: Any, index: int) -> Agent:
        return load_agent(source, self.rules, seed_within(index, self._seed) >> 32)

    def admit(self, member: Agent) -> None:
        self.members.append(member)
        self.listens |= member.listens

    def loaded_for(self, name: str, rules: Rules, seed: int) -> Agent:
        is_same = (name, rules) == (self.name, self.rules)
        return self.seeded(seed) if is_same else self.pool.loaded_for(name, rules, seed)

    def seeded(self, seed: int) -> Self:
        twin, pairs = self._twin(), zip(self.members, self.pool.members, strict=True)
        twin._start([loaded if loaded.self_contained else source for loaded, source in pairs], seed)
        return twin

    def digests(self) -> list[tuple[str, str]]:
        return super().digests() + [file for member in self.members for file in member.digests()]

    def dealt(self, positions: Positions) -> None:
        for member, which in self._by_member(positions):
            if member.is_told_of_deals:
                member.dealt(positions[which])

    def act_batch(self, positions: Positions) -> Indices:
        actions = np.empty(len(positions), np.int64)
        for member, which in self._by_member(positions):
            actions[which] = member.act_batch(positions[which])
        return actions

    def inform_batch(self, positions: Positions, players: Indices, actions: Indices) -> None:
        for member, which in self._by_member(positions):
            if member.listens:
                member.inform_batch(positions[which], np.asarray(players)[which], np.asarray(actions)[which])

    def act(self, view: View) -> int:
        require_turn(view)
        return self._behind(view).act(view)

    def inform(self, view: View, player: int, action: int) -> None:
        self._behind(view).inform(view, player, action)

    def reset(self) -> None:
        super().reset()
        self._drawn = {slot: seat for slot, seat in self._drawn.items() if seat[0] is not None}
        for member in self.members:
            member.reset()

    def rewind(self) -> None:
        """Each seat keeps its member, under whatever id the game has next."""
        self.own_game.forget()
        self._drawn = {slot: (None, member) for slot, (_, member) in self._drawn.items()}
        for member in self.members:
            member.rewind()

    def _behind(self, view: View) -> Agent:
        slot, game = self.own_game.place(view)
        return self.members[self._seated([slot], [game])[0]]

    def _by_member(self, positions: Positions) -> Iterator[tuple[Agent, Indices]]:
        seated = np.array(self._seated(positions.slots.tolist(), positions.game_ids.tolist()))
        return ((self.members[index], np.flatnonzero(seated == index)) for index in np.unique(seated))

    def _seated(self, slots: list[int], games: list[int]) -> list[int]:
        """Each slot's member, which is drawn if its game is new."""
        drawn, seats = self._drawn, list(zip(slots, games, strict=True))
        members = {slot: drawn[slot][1] for slot, game in seats if drawn.get(slot, (-1,))[0] in (game, None)}
        if new := [slot for slot in slots if slot not in members]:
            members.update(zip(new, self.pool.draw(len(new), self._generator).tolist(), strict=True))
        drawn.update((slot, (game, members[slot])) for slot, game in seats)
        return [members[slot] for slot in slots]
