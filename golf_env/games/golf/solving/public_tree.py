"""A hole of Golf with private cards as a `PublicTree`.

Every card that a seat saw privately and no longer holds has since been shown. So the public history and the
private cards held now are all that it has seen.
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golf_env.games.base import Engine
from golf_env.games.cards import as_bits, as_flags
from golf_env.games.golf.core.state import OWNER, RULES, UNKNOWN
from golf_env.games.golf.luck.moments import Moment, shown_by_deal
from golf_env.games.golf.rules import GolfRules
from golf_env.games.golf.solving.branches import BRANCH, CHANGE, write_branches, write_hands
from golf_env.games.golf.solving.hole import GolfHole
from golf_env.games.golf.solving.worths import most_worths, worth_tables
from golf_env.games.tree import HISTORY, Histories, Keys, PublicTree
from golf_env.plumbing.arrays import Bytes, Doubles, Indices
from golf_env.plumbing.errors import InputError

MAX_INFORMATION_STATES = 10_000_000
_MAX_WORTHS = 100_000_000
_BEYOND_COUNTING = 1e15
_BRANCHES, _BATCH = 2**16, 2**13  # the most that are made at a time, and about how many hands are

Branches = NDArray[Any]


class GolfPublicTree(GolfHole, PublicTree):
    def __init__(self, rules: GolfRules, engine: Engine) -> None:
        super().__init__(rules, engine)
        self._ranks = len(rules.ranks)
        self._most_branches = rules.num_actions * self._ranks**2  # a move shows two cards at most
        self._chunk = _BRANCHES // self._most_branches
        self._packed = engine.packed.copy()
        self._packed.view(RULES)["holes"] = 2  # the end of a whole game would turn every card up
        self.size = self._estimate_size()
        about = f"about {float(f'{self.size:.2g}'):,.0f}"
        about = about if self.size < _BEYOND_COUNTING else f"over {_BEYOND_COUNTING:,.0f}"
        too_large = f"These rules are too large to solve: a hole has {about} information states"
        if self.size > MAX_INFORMATION_STATES:
            raise InputError(f"{too_large}, and with private cards the limit is {MAX_INFORMATION_STATES:,}.")
        if (worths := most_worths(rules, self._deepest_pile)) > _MAX_WORTHS:
            raise InputError(f"{too_large} but up to {worths:,} ways to end, of {_MAX_WORTHS:,} allowed.")
        self._check_no_reshuffle()

    @property
    def histories(self) -> Histories:
        return self._laid_out[0]

    def chances(self) -> Doubles:
        return worth_tables(self._rules, None, self._laid_out[1], self._deepest_pile).ravel()

    @functools.cached_property
    def _laid_out(self) -> tuple[Histories, Keys]:
        """With the keys of its tables."""
        parts = [(decisions, endings.copy()) for _, decisions, endings in self._walk(with_endings=True)]
        decisions, endings = (np.concatenate(column) for column in zip(*parts, strict=True))
        del parts
        keys = np.unique(endings["table"])
        worths = worth_tables(self._rules, self._engine.packed, keys, self._deepest_pile)
        endings["place"] += keys.searchsorted(endings["table"]) * worths.shape[1]
        changes = np.union1d(np.unique(decisions["lists"]), np.unique(endings["lists"]))
        for branches in (decisions, endings):
            branches["lists"] = changes.searchsorted(branches["lists"])
        lists = [self._hands_after(change) for change in changes.tolist()]
        starts = np.cumsum([0, *(hands.shape[1] for hands in lists)]).astype(np.uint32)
        sources, shifts = np.concatenate(lists, axis=1).astype(np.uint32)
        sequences, fields = 1 + int(decisions["hands"] @ decisions["actions"]), list(HISTORY.names or ())
        decisions, endings = decisions[fields].astype(HISTORY), endings[fields].astype(HISTORY)
        return Histories(decisions, endings, starts, sources, shifts, worths.ravel(), sequences), keys

    def information_states(self) -> Iterator[tuple[Bytes, Indices]]:
        for states, decisions, _ in self._walk(with_endings=False):
            step = max(_BATCH // int(decisions["hands"].max()), 1)
            for first in range(0, len(states), step):
                part = slice(first, first + step)
                most = decisions["hands"][part].sum()
                out, places = np.empty((most, self._engine.state_size), np.uint8), np.empty(most, np.int64)
                count = write_hands(self._packed, states[part], decisions[part], out, places)
                yield out[:count], places[:count]

    def read(self, states: Bytes, rows: Indices, seats: Indices) -> tuple[Keys, Indices]:
        """A key is a hash of `history`, which has perfect recall."""
        engine, encoding = self._engine, self._engine.encoding("history")
        tokens, masks = encoding.blank(len(rows)), np.empty((len(rows), engine.num_actions), np.int8)
        encoding.kernels.many(engine.packed, states, rows, seats, tokens, masks)
        tokens[:, encoding.layout.slices["holes_left"]] = 0
        factors = np.random.PCG64(0).random_raw(encoding.layout.size)
        return (tokens @ factors >> 1).astype(np.int64), seats ^ engine.fields(states)["leader"][rows]

    def _deals(self) -> tuple[Bytes, Branches]:
        """One for each rank that the first discard can have."""
        engine, deals = self._engine, np.zeros(self._ranks, BRANCH)
        states = np.stack([Moment.fresh_state(engine)] * self._ranks)
        for card, state in enumerate(states):
            engine.fields(state)["pile"][shown_by_deal(engine)[-1]] = card
            engine.kernels.resume_one(engine.packed, state)
        for seat in range(2):
            peeked = as_bits((engine.fields(states)["known"][0, seat, OWNER] != UNKNOWN).tolist())
            deals["lists"][:, seat] = np.ravel_multi_index((seat, 0, 0, peeked, 0, UNKNOWN, UNKNOWN), CHANGE)
        return states, deals

    def _branch(self, states: Bytes, parents: Branches, place: int, with_endings: bool) -> tuple[Any, ...]:
        """The next free place, the states and decisions that follow, and the endings."""
        most = len(states) * self._most_branches
        children, decisions, endings = out = (
            np.empty((most, self._engine.state_size), np.uint8),
            *np.empty((2, most), BRANCH),
        )
        place, going, ended = write_branches(self._packed, states, parents, place, with_endings, out)
        return place, children[:going], decisions[:going].copy(), endings[:ended]

    def _walk(self, with_endings: bool) -> Iterator[tuple[Bytes, Branches, Branches]]:
        """Some decisions' states, themselves and their endings. Going deep first keeps few states at once."""
        waiting, place = [self._deals()], 1
        while waiting:
            states, decisions = waiting.pop()
            place, children, following, endings = self._branch(states, decisions, place, with_endings)
            yield states, decisions, endings
            for first in range(0, len(children), self._chunk):
                waiting.append(
                    (children[first : first + self._chunk], following[first : first + self._chunk])
                )

    def _estimate_size(self) -> float:
        """Move by move, a sample of the histories stands for them all."""
        (states, decisions), random, weight, size = self._deals(), np.random.default_rng(0), 1.0, 0.0
        while len(states) and size < _BEYOND_COUNTING:
            picks = random.permutation(len(states))[: self._chunk]
            weight, sample = weight * len(states) / len(picks), decisions[picks]
            _, states, decisions, _ = self._branch(states[picks], sample, 0, with_endings=False)
            size += weight * float(sample["hands"].sum())
        return size

    def _hands_after(self, change: int) -> Indices:
        """The `sources` and the `shifts` of a seat's hands, once it has made that change."""
        seat, actions, before, after, slot, held, lying = map(int, np.unravel_index(change, CHANGE))
        ranks, cells = self._ranks, self._rules.cells
        was_private, is_private = (np.flatnonzero(as_flags(bits, cells + 1)) for bits in (before, after))
        hands = np.arange(ranks ** len(is_private))
        cards = np.zeros((len(hands), cells + 1), np.int64)
        cards[:, is_private] = hands[:, None] // ranks ** np.arange(len(is_private)) % ranks
        shifts = cards[:, :cells] @ (ranks + 1) ** np.arange(2 * cells)[::-1].reshape(2, cells)[seat]
        # Take the move back: a card in hand that it did not show is the one that lies in the slot.
        cards[:, slot], cards[:, cells] = lying, cards[:, slot].copy() if held == UNKNOWN else held
        return np.stack([cards[:, was_private] @ ranks ** np.arange(len(was_private)) * actions, shifts])
