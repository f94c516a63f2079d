"""Every way that a revealed card could have turned out, for taking the luck out of a result."""

from typing import Any

import numpy as np

from golf_env.compiled import Struct, inline, kernel, local, struct_at, struct_in, subroutine
from golf_env.games.golf.core.moves import KERNELS, ends_hole, play, resurvey
from golf_env.games.golf.core.state import GAME, MAX_CELLS, OWNER, PUBLIC, RULES, SYMBOLS, UNKNOWN
from golf_env.games.golf.luck import unseen
from golf_env.games.golf.luck.showdown import write_showdown_luck
from golf_env.games.golf.rules import GolfRules
from golf_env.games.kernels import MARGIN
from golf_env.games.luck import Branches, Chance, Outcomes
from golf_env.plumbing.arrays import Bytes, Doubles, Floats, Indices

Room = tuple[Any, ...]  # blank `Branches`

_BY_RANK = np.dtype([("weights", "f8", SYMBOLS)])
_LAST = 1 << 40  # above any key


@inline
def _interpolate(rules: Struct, game: Struct, pool: Struct, ranks: int, weights: Doubles) -> int:
    """Return fewer `ranks`. Those in no grid differ mostly by points, so three take on the weights of all."""
    plain, low, middle, high = ranks, _LAST, _LAST, _LAST
    for seat in range(rules.players):
        for cell in range(rules.cells):
            plain &= ~(1 << game.known[seat, OWNER, cell])
    for card in range(rules.ranks):
        if plain >> card & 1:
            above_mean = rules.points[card] * pool.count - pool.points
            low, high = min(low, above_mean << 4 | card), min(high, -above_mean << 4 | card)
            middle = min(middle, abs(above_mean) << 4 | card)
    low, middle, high = low & 15, middle & 15, high & 15
    left_out = plain & ~(1 << low | 1 << middle | 1 << high)
    for card in range(rules.ranks):
        if left_out >> card & 1:
            step = rules.points[card] - rules.points[middle]
            end = low if step < 0 else high
            share = step / (rules.points[end] - rules.points[middle]) if step else 0.0
            weights[end] += weights[card] * share
            weights[middle] += weights[card] * (1 - share)
    return ranks & ~left_out


@subroutine
def _fan_out(
    rules: Struct, state: Bytes, place: int, index: int, seat: int, out: Room, count: int, hurry: int
) -> int:
    """Append a copy of `state` for each rank that could lie at `place`, and return the new count."""
    states, origins, seats, weights = out
    game, pool, by_rank, ranks = struct_in(state, GAME), local(unseen.POOL), local(_BY_RANK).weights, 0
    unseen.count_candidates(rules, game, place, pool)
    for card in range(rules.ranks):
        by_rank[card] = (card == unseen.card_at(game, place)) - pool.copies[card] / pool.count
        ranks |= (0 < pool.copies[card] < pool.count) << card
    if hurry:
        ranks = _interpolate(rules, game, pool, ranks, by_rank)
    for card in range(rules.ranks):
        if ranks >> card & 1:
            unseen.force(rules, unseen.copy_game(state, states[count]), place, card)
            origins[count], seats[count], weights[count] = index, seat, by_rank[card]
            count += 1
    return count


@kernel
def _branch_moves(
    packed: Bytes, states: Bytes, rows: Indices, actions: Indices, hurry: int, out: Room, settled: Floats
) -> int:
    rules, count = struct_in(packed, RULES), 0
    for index, row in enumerate(rows):
        game, action = struct_at(states, row, GAME), actions[index]
        place = unseen.revealed_place(rules, game, action)
        if ends_hole(rules, game, action):
            write_showdown_luck(rules, game, action, settled[index])
        elif place != unseen.NOTHING:
            first = count
            count = _fan_out(rules, states[row], place, index, game.player, out, count, hurry)
            for branch in range(first, count):
                play(rules, struct_at(out[0], branch, GAME), action)
    return count


@kernel
def _branch_deals(packed: Bytes, states: Bytes, rows: Indices, out: Room, spare: Bytes) -> int:
    """Each card shown by the deal is varied in turn, with the others as they fell."""
    rules, count = struct_in(packed, RULES), 0
    for index, row in enumerate(rows):
        game = unseen.copy_game(states[row], spare)
        game.stock -= 1
        game.pile[game.stock] = game.pile[0]
        game.unseen[game.pile[0]] += 1
        first, count = count, _fan_out(rules, spare, unseen.STOCK_TOP, index, game.player, out, count, 0)
        for branch in range(first, count):
            game = struct_at(out[0], branch, GAME)
            game.pile[0] = game.pile[game.stock]
            game.unseen[game.pile[0]] -= 1
            game.stock += 1
        for seat in range(rules.players * rules.peek):
            for cell in range(rules.cells - rules.columns, rules.cells):
                unseen.copy_game(states[row], spare).known[seat, OWNER, cell] = UNKNOWN
                first = count
                count = _fan_out(rules, spare, seat * MAX_CELLS + cell, index, seat, out, count, 0)
                for branch in range(first, count):
                    game = struct_at(out[0], branch, GAME)
                    game.known[seat, OWNER, cell] = game.grids[seat, cell]
                    resurvey(rules, game, seat)
    return count


class GolfChance(Chance):
    def __init__(self, rules: GolfRules, packed: Bytes, state_type: np.dtype[np.void]) -> None:
        self._rules, self._packed = rules, packed
        self._state_type, self._state_size = state_type, state_type.itemsize

    def of_moves(
        self, states: Bytes, rows: Indices, actions: Indices, hurried: bool = False
    ) -> tuple[Branches, Floats]:
        out = Branches.blank(len(rows) * len(self._rules.ranks), self._state_size)
        settled = np.zeros((len(rows), self._rules.players), np.float32)
        count = _branch_moves(self._packed, states, rows, actions, int(hurried), tuple(out), settled)
        return out.first(count), settled

    def of_deals(self, states: Bytes, rows: Indices) -> Branches:
        rules = self._rules
        shown = 1 + rules.peek * rules.players * rules.columns
        out = Branches.blank(len(rows) * shown * len(rules.ranks), self._state_size)
        spare = np.empty(self._state_size, np.uint8)
        return out.first(_branch_deals(self._packed, states, rows, tuple(out), spare))

    def outcomes(self, states: Bytes, actions: Indices) -> Outcomes:
        rows, movers = np.arange(len(states)), self._fields(states)["player"]
        branches, luck = self.of_moves(states, rows, actions)
        branched = self._fields(branches.states)
        branched["shuffles"] += branched["shuffle_stop"] > 0  # the order of a stock never counts here
        branched["shuffle_stop"] = 0
        played, margins, (over, ended) = states.copy(), np.zeros_like(luck), np.zeros((2, len(rows)), bool)
        report = (margins, over, ended, np.zeros(luck.shape, np.int32))
        KERNELS.advance_many(self._packed, played, MARGIN, rows, actions, *report)
        certain = np.flatnonzero(~ended & (np.bincount(branches.origins, minlength=len(rows)) == 0))
        return Outcomes(
            np.concatenate([branches.states, played[certain]]),
            np.concatenate([branches.origins, certain]),
            np.concatenate([(branches.weights > 0) - branches.weights, np.ones(len(certain))]),
            (margins - luck)[rows, movers].astype(np.float64),
        )

    def keep_to_mover(self, states: Bytes) -> None:
        games = self._fields(states)
        others = np.arange(games["known"].shape[1]) != games["player"][:, None]
        games["known"][others, OWNER] = games["known"][others, PUBLIC]

    def _fields(self, states: Bytes) -> Any:
        return states.view(self._state_type)[:, 0]
