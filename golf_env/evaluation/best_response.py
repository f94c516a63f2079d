"""The exact best response to an agent.

It is exact only if the walk tells apart every two positions that the agent can. With private cards it keeps
every history of a hole apart. Without, it merges them, and so the agent is watched: the walk starts with the
coarsest keys, and starts again with finer ones whenever the agent reads more.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golf_env.agents import Agent
from golf_env.games import engine_for, tree_for
from golf_env.games.base import DEFAULT_ENCODING, Rules
from golf_env.games.encoding import MoveRows
from golf_env.games.tree import FOLLOWER, LEADER, Hole, Keys, PublicTree, Sight, Tree
from golf_env.plumbing.arrays import Doubles, Floats, Indices, Masks
from golf_env.plumbing.errors import InputError
from golf_env.positions import NoPast, Positions
from golf_env.solver.key_table import KeyTable
from golf_env.solver.regrets import best_responses, sequences_of
from golf_env.solver.walk import Chances, Walk, chunks

# The most positions in one stage of the walk, unless the caller insists. Views are made one by one in Python.
MAX_STAGE, MAX_STAGE_OF_VIEWS = 12_000_000, 100_000
MAX_VIEWS = 500_000  # in all, with private cards
_CHECKED_BATCHES = 8  # with private cards, where the first batches are each a move deeper
_ASKED_TWICE = 256  # positions of each stage, to catch a network that plays at random
_INSIST = "The exact method tries anyway, and may take many minutes and gigabytes."


class NotExact(InputError):
    """Why there is no exact best response to this agent."""


class _SeesMore(Exception):
    pass


@dataclass
class _Reading:
    """What the agent has asked for so far."""

    sight: Sight = Sight.OWN_CELLS
    seats: bool = False
    dice: bool = False
    last_turns: str | None = None  # where it found them


class _Watched(Positions):
    """Masks, greedy moves and keys need no watching: the coarsest sight covers them."""

    def __init__(self, plain: Positions, tree: Hole, reading: _Reading) -> None:
        vars(self).update(vars(plain))
        self._plain, self._tree, self._reading = plain, tree, reading

    def __getitem__(self, which: slice | NDArray[Any]) -> Positions:
        return _Watched(self._plain[which], self._tree, self._reading)

    @property
    def seats(self) -> Indices:
        self._reading.seats = True
        return self._plain.seats

    def keys_in(self, tree: Hole) -> tuple[Keys, Indices]:
        return self._plain.keys_in(tree)

    def views(self) -> list[Any]:
        self._reading.sight = Sight.VIEW
        return self._plain.views()

    def observe(self, encoding: str = DEFAULT_ENCODING) -> tuple[Floats, Masks]:
        self._note(encoding)
        return self._plain.observe(encoding)

    def observe_now(self, encoding: str, out: Floats | None = None) -> Floats:
        self._note(encoding)
        return self._plain.observe_now(encoding, out)

    def observe_moves(self, encoding: str, hurried: bool = False) -> MoveRows:
        self._note(encoding)
        return self._plain.observe_moves(encoding, hurried)

    def _note(self, encoding: str) -> None:
        if (sight := self._tree.sight_of(encoding)) is None:
            self._reading.last_turns, sight = f"the {encoding} encoding", Sight.OBSERVATION
        self._reading.sight = max(self._reading.sight, sight)

    def same_in_every_hole(self) -> bool:
        return self._tree.same_in_every_hole(self._reading.sight, self._reading.seats)

    def random_actions(self, seed: int) -> Indices:
        self._reading.dice = True
        return self._plain.random_actions(seed)


def _steady_chances(agent: Agent, positions: _Watched, reading: _Reading, check: bool) -> Doubles:
    """An agent that may be rolling dice is always asked twice, and any other if it is to be checked."""
    chances, steady = agent.probabilities(positions), True
    if agent.has_scores and not agent.states_probabilities:
        if check:  # by its scores, since rounding may break a tie either way
            sample = positions[:_ASKED_TWICE]
            steady = np.allclose(agent.scores(sample), agent.scores(sample), atol=1e-4)
    elif check or not agent.states_probabilities:
        steady = np.allclose(chances[::-1], agent.probabilities(positions[::-1]), atol=1e-4)
    if reading.dice or not steady:
        raise NotExact(f"{agent.name} plays at random or from memory, without stating its probabilities.")
    if not positions.same_in_every_hole():
        raise NotExact(f"{agent.name} can see which hole or seat it is in: set holes=1.")
    return chances


class _AgentPolicy:
    """An agent in one seat of the walk."""

    def __init__(self, agent: Agent, rules: Rules, tree: Tree, seat: int, reading: _Reading) -> None:
        self.seat, self.sight = seat, reading.sight
        self._agent, self._rules, self._tree, self._reading = agent, rules, tree, reading

    def ask(self, keys: Keys) -> Chances:
        lookalikes = self._tree.lookalikes(keys, self.sight)
        asked = KeyTable(lookalikes)
        places, one_hot = asked.find(lookalikes).astype(np.int32), np.eye(self._rules.num_actions)
        answers = [self._answer(asked.keys[part], check=part.start == 0) for part in chunks(len(asked))]
        if all(answer.ndim == 1 for answer in answers):
            actions = np.concatenate(answers)
            return lambda part: one_hot[actions[places[part]]]
        rows = np.concatenate([one_hot[it] if it.ndim == 1 else it for it in answers], dtype=np.float32)
        return lambda part: _summing_to_1(rows[places[part]].astype(np.float64))

    def _answer(self, keys: Keys, check: bool) -> NDArray[Any]:
        """The chances of the actions, or to save memory just the actions if each is certain."""
        agent, tree, reading = self._agent, self._tree, self._reading
        plain = Positions(engine_for(self._rules), tree.states(keys), np.arange(len(keys)))
        chances = _steady_chances(agent, _Watched(plain, tree, reading), reading, check)
        if check and reading.sight == Sight.VIEW and self._minds_last_turns(keys, chances):
            reading.last_turns = "its view"
        if reading.last_turns:
            raise NotExact(
                f"{agent.name} reads the last turns in {reading.last_turns}, and the exact walk's positions "
                "do not hold them."
            )
        if reading.sight > self.sight:
            raise _SeesMore
        if np.count_nonzero(chances) == len(chances):
            return chances.argmax(axis=1).astype(np.int8)
        return chances.astype(np.float32)

    def _minds_last_turns(self, keys: Keys, chances: NDArray[Any]) -> bool:
        """Every view has them, so only a change of play shows that they are read."""
        states = self._tree.states(keys[:_ASKED_TWICE])
        self._tree.invent_last_turns(states)
        again = self._agent.probabilities(Positions(engine_for(self._rules), states, np.arange(len(states))))
        return not np.allclose(chances[:_ASKED_TWICE], again, atol=1e-4)


def _summing_to_1(chances: Doubles) -> Doubles:
    return chances / chances.sum(axis=1, keepdims=True)


def best_response(
    agent: Agent, rules: Rules, *, limited: bool = True, report: Callable[[int], None] | None = None
) -> tuple[tuple[float, float], int]:
    """What a best response wins a hole when it leads and when it follows, and the positions walked.

    `report` is told how many have been listed so far.
    """
    try:
        tree = tree_for(rules)
    except InputError as error:
        raise NotExact(str(error)) from None
    if not tree.holes_are_independent:
        raise NotExact("One hole's result decides who leads the next: set holes=1 or lead=rotate.")
    remembers = NotExact(f"{agent.name} remembers earlier moves, so a position does not fix its play.")
    if agent.remembers:
        raise remembers
    try:
        if isinstance(tree, Tree):
            return _without_secrets(agent, rules, tree, limited, report or (lambda _: None))
        return _with_private_cards(agent, rules, tree, limited, report or (lambda _: None))
    except NoPast:
        raise remembers from None


def _with_private_cards(
    agent: Agent, rules: Rules, tree: PublicTree, limited: bool, report: Callable[[int], None]
) -> tuple[tuple[float, float], int]:
    reading, count, strategy = _Reading(), 0, np.zeros(tree.histories.sequences)
    for batch, (states, places) in enumerate(tree.information_states()):
        plain = Positions(engine_for(rules), states, np.arange(len(states)))
        chances = _steady_chances(agent, _Watched(plain, tree, reading), reading, batch < _CHECKED_BATCHES)
        if limited and reading.sight == Sight.VIEW and tree.size > MAX_VIEWS:
            raise NotExact(f"{agent.name} reads views, which are too many to make one by one. {_INSIST}")
        masks = plain.action_masks()
        strategy[sequences_of(places, masks)] = chances[masks != 0]
        report(count := count + len(states))
    return best_responses(tree.histories, strategy), count


def _without_secrets(
    agent: Agent, rules: Rules, tree: Tree, limited: bool, report: Callable[[int], None]
) -> tuple[tuple[float, float], int]:
    reading, positions = _Reading(), 0

    def on_stage(size: int) -> None:
        nonlocal positions
        positions += size
        if limited and size > (MAX_STAGE_OF_VIEWS if reading.sight == Sight.VIEW else MAX_STAGE):
            raise NotExact(f"{too_many} {_INSIST}")
        report(positions)

    while True:
        reads_views = reading.sight == Sight.VIEW
        what = "whole views, with the order of the discards" if reads_views else "its observation"
        too_many = f"{agent.name} reads {what}, and can tell too many positions apart."
        if not tree.has_keys_for(reading.sight):
            raise NotExact(too_many)
        try:
            leading, following = (
                Walk(tree, _AgentPolicy(agent, rules, tree, seat, reading), on_stage).finish()
                for seat in (FOLLOWER, LEADER)
            )
        except _SeesMore:
            positions = 0
        else:
            return (leading, -following), positions
