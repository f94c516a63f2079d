"""The end of a hole: the payoff's mean over the cards that nobody has seen, and the luck in how they fell."""

from typing import Any

import numpy as np

from golf_env.compiled import Struct, inline, local, subroutine
from golf_env.games.golf.core.moves import change_grid, went_out_after
from golf_env.games.golf.core.payoff import write_scores
from golf_env.games.golf.core.state import MAX_CELLS, OWNER, UNKNOWN
from golf_env.games.golf.luck.column_means import mean_cost
from golf_env.games.golf.luck.unseen import POOL, count_candidates
from golf_env.games.kernels import MAX_PLAYERS
from golf_env.games.margin import margin
from golf_env.games.rng import below, stream
from golf_env.plumbing.arrays import Floats

SHOWDOWN = np.dtype(
    [
        ("means", "f8", MAX_PLAYERS),  # of the scores
        ("went_out", "i8"),
        ("hidden", "i8"),  # how many cards nobody has seen
        ("scores", "i4", MAX_PLAYERS),
        ("seats", "u1", MAX_PLAYERS * MAX_CELLS),  # where each of those lies, in order of seat
        ("cells", "u1", MAX_PLAYERS * MAX_CELLS),
        ("grids", "i1", (MAX_PLAYERS, MAX_CELLS)),
    ],
    align=True,
)

_MOST_FILLINGS, _SAMPLES, _SAMPLES_ALONE = 1000, 16, 96
_SAMPLING = 1 << 40  # names a random stream that no shuffle uses


@inline
def lay_showdown(rules: Struct, game: Struct, action: int, end: Struct) -> None:
    """Fill a SHOWDOWN with what has been seen when `action` ends the hole."""
    end.went_out, end.hidden = went_out_after(rules, game, action), 0
    for seat in range(rules.players):
        end.means[seat] = 0
        for cell in range(MAX_CELLS):
            end.grids[seat, cell] = game.known[seat, OWNER, cell]
        if seat == game.player:
            change_grid(rules, end.grids[seat], action, game.held)
        for cell in range(rules.cells):
            if end.grids[seat, cell] == UNKNOWN:
                end.seats[end.hidden], end.cells[end.hidden] = seat, cell
                end.hidden += 1


@subroutine
def _add_scores(rules: Struct, end: Struct, weight: float) -> None:
    write_scores(rules, end.grids, end.went_out, end.scores)
    for seat in range(rules.players):
        end.means[seat] += weight * end.scores[seat]


@inline
def _deal_to(end: Struct, index: int, card: int, pool: Struct) -> None:
    end.grids[end.seats[index], end.cells[index]] = card
    pool.copies[card] -= 1


@inline
def _take_back(end: Struct, first: int, stop: int, pool: Struct) -> None:
    for index in range(first, stop):
        pool.copies[end.grids[end.seats[index], end.cells[index]]] += 1


@inline
def _fillings(rules: Struct, cards: int) -> float:
    """A power, since Numba's is slow to compile."""
    ways = 1.0
    for _ in range(cards):
        ways *= rules.ranks
    return ways


@inline
def add_mean_scores(rules: Struct, end: Struct, first: int, stop: int, pool: Struct) -> None:
    """Add to `end.means` the mean over every way to deal the hidden cards `first` to `stop` from `pool`."""
    for filling in range(int(_fillings(rules, stop - first))):
        chance, digits = 1.0, filling
        for index in range(first, stop):
            digits, card = divmod(digits, rules.ranks)
            chance *= max(pool.copies[card], 0) / (pool.count - (index - first))
            _deal_to(end, index, card, pool)
        _take_back(end, first, stop, pool)
        if chance:
            _add_scores(rules, end, chance)


@inline
def _deal_at_random(end: Struct, pool: Struct, key: Any) -> None:
    for index in range(end.hidden):
        card, position = 0, below(stream(key, index), pool.count - index)
        while position >= pool.copies[card]:
            card, position = card + 1, position - pool.copies[card]
        _deal_to(end, index, card, pool)
    _take_back(end, 0, end.hidden, pool)


@subroutine
def _add_stand_in(rules: Struct, end: Struct, pool: Struct, weight: float) -> None:
    for seat in range(rules.players):
        end.means[seat] += weight * mean_cost(rules, end.grids[seat], pool)


@inline
def write_showdown_luck(rules: Struct, game: Struct, action: int, luck: Floats) -> None:
    """For a move that ends the hole: what the cards still unseen add to each margin, less its mean.

    Where they can fall in too many ways, the mean is that of `mean_cost` plus a sample of how far the payoff
    is from it. That has no bias whatever the payoff, and no noise where the two agree. Where cards cancel
    across columns, `mean_cost` is too far off to help, and the payoff alone is sampled more often.
    """
    pool, end = local(POOL), local(SHOWDOWN)
    count_candidates(rules, game, 0, pool)
    lay_showdown(rules, game, action, end)
    if _fillings(rules, end.hidden) <= _MOST_FILLINGS:
        add_mean_scores(rules, end, 0, end.hidden, pool)
    else:
        helps = not (rules.any_pair or rules.lines[0])
        samples = _SAMPLES if helps else _SAMPLES_ALONE
        if helps:
            _add_stand_in(rules, end, pool, 1.0)
        key = stream(stream(game.seed, game.hole), _SAMPLING)
        for sample in range(samples):
            _deal_at_random(end, pool, stream(key, sample))
            _add_scores(rules, end, 1 / samples)
            if helps:
                _add_stand_in(rules, end, pool, -1 / samples)
    for index in range(end.hidden):
        seat, cell = end.seats[index], end.cells[index]
        end.grids[seat, cell] = game.grids[seat, cell]
    _add_scores(rules, end, -1.0)
    everyone = 0.0
    for seat in range(rules.players):
        everyone += end.means[seat]
    for seat in range(rules.players):
        luck[seat] = margin(end.means[seat], everyone, rules.players)
