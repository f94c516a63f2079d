"""The default observation: one-hot cards, and the relations between them that decide a move.

Seats are ordered from the observer. docs/observations.md describes each slice.
"""

from typing import NamedTuple

import numpy as np

from golf_env.compiled import Struct, inline
from golf_env.compiled.bits import count_bits
from golf_env.compiled.lanes import WIDTH, Lanes, bits_at, counting, equal, lanes_of, pick, total
from golf_env.compiled.transfers import load, store
from golf_env.games.encoding import Layout, offsets, put
from golf_env.games.golf.core.grid import unknown_cells
from golf_env.games.golf.core.knowledge import known_grid, known_held, rank_points, top_discard, unseen_copies
from golf_env.games.golf.core.state import (
    CANCELLED,
    COST,
    MATCHED,
    MAX_CELLS,
    OWNER,
    PHASES,
    PUBLIC,
    SYMBOLS,
    UNKNOWN,
    Grid,
)
from golf_env.games.golf.encodings.grid_summary import PER_POINT
from golf_env.games.golf.rules import GolfRules
from golf_env.games.kernels import seat_at
from golf_env.plumbing.arrays import Floats

CELL_FEATURES = (
    "face_up",
    "placed",
    "cancelled",
    "matches_neighbour",
    "points",
    "matches_held",
    "matches_discard",
    "rank_unseen",
)
_SEAT = offsets("cost face_down total to_act went_out leader")
_TABLE = offsets("held_points discard_points unseen_mean stock turn hole")

_ONE_HOT = np.diag(np.arange(SYMBOLS) != UNKNOWN).astype(np.float32)
_PER_CELL, _PER_SEAT, _PHASES = len(CELL_FEATURES), len(_SEAT), len(PHASES)
_AFTER_RANKS = _PHASES + len(_TABLE)


class _Table(NamedTuple):
    """What every cell is set against."""

    points: Lanes  # by rank
    held: Lanes  # from `_to_match`, as is the discard
    discard: Lanes
    unseen: Lanes  # by rank


def layout(rules: GolfRules) -> Layout:
    ranks = len(rules.ranks)
    return Layout(
        cards=(rules.players, rules.cells, ranks),
        cells=(rules.players, _PER_CELL, rules.cells),
        seats=(rules.players, _PER_SEAT),
        held=(ranks,),
        discard=(ranks,),
        unseen=(ranks,),
        phase=(_PHASES,),
        table=(len(_TABLE),),
    )


@inline
def _to_match(card: int) -> Lanes:
    """The card in every lane. An unknown one becomes a number that no cell holds."""
    return lanes_of(card + (card == UNKNOWN))


@inline
def encode_features(rules: Struct, game: Struct, observer: int, out: Floats) -> None:
    # The usual table is compiled apart, with its loops unrolled: a step is then a seventh quicker.
    if rules.players == 2 and rules.cells < WIDTH:
        _encode(rules, game, observer, rules.players & 2, rules.cells & 15, out)
    else:
        _encode(rules, game, observer, rules.players, rules.cells, out)


@inline
def _encode(rules: Struct, game: Struct, observer: int, players: int, cells: int, out: Floats) -> None:
    ranks = rules.ranks
    copies, points = unseen_copies(rules, game, observer), rank_points(rules) * PER_POINT
    unseen = copies * load(rules.per_copy, 0, SYMBOLS)
    mean = total(copies * points) / max(total(copies), np.float32(1))
    held, discard = known_held(game, observer), top_discard(game)
    table = _Table(points, _to_match(held), _to_match(discard), unseen)

    # Whole vectors are quickest to write, so most stores spill over, and the next one overwrites the excess.
    at = 0
    for order in range(players):
        grid = known_grid(game, observer, seat_at(players, observer, order))
        for cell in range(MAX_CELLS):  # a constant bound, so that it is unrolled
            if cell >= cells:
                break
            store(out, at, WIDTH, load(_ONE_HOT[grid[cell] & 15], 0, SYMBOLS))
            at += ranks
    for order in range(players):
        seat = seat_at(players, observer, order)
        grid, summary = known_grid(game, observer, seat), game.surveys[seat, OWNER if order == 0 else PUBLIC]
        marks = (game.face_up[seat], game.placed[seat], summary[CANCELLED], summary[MATCHED])
        _write_cells(grid, 0, cells, marks, table, out, at)
        if cells > WIDTH:
            _write_cells(grid, cells - WIDTH, cells, marks, table, out, at)
        at += _PER_CELL * cells
    for order in range(players):
        seat = seat_at(players, observer, order)
        cost = game.surveys[seat, OWNER if order == 0 else PUBLIC, COST]
        unknown = unknown_cells(known_grid(game, observer, seat), cells)
        put(out, at + _SEAT.cost, np.float32(cost) * PER_POINT + np.float32(unknown) * mean)
        put(out, at + _SEAT.face_down, np.float32(cells - count_bits(game.face_up[seat])) / np.float32(cells))
        put(out, at + _SEAT.total, np.float32(game.totals[seat]) * PER_POINT / np.float32(rules.holes))
        flags = (seat == game.player) | (seat == game.went_out) << 1 | (seat == game.leader) << 2
        store(out, at + _SEAT.to_act, 4, bits_at(flags, counting()))
        at += _PER_SEAT

    for lanes in (load(_ONE_HOT[held], 0, SYMBOLS), load(_ONE_HOT[discard], 0, SYMBOLS), unseen):
        if ranks + _AFTER_RANKS >= WIDTH:
            store(out, at, WIDTH, lanes)
        else:
            store(out, at, ranks, lanes)
        at += ranks
    store(out, at, 8, load(_ONE_HOT[game.phase & 7], 0, SYMBOLS))
    at += _PHASES
    put(out, at + _TABLE.held_points, np.float32(rules.points[held]) * PER_POINT)
    put(out, at + _TABLE.discard_points, np.float32(rules.points[discard]) * PER_POINT)
    put(out, at + _TABLE.unseen_mean, mean)
    put(out, at + _TABLE.stock, np.float32(rules.cards - game.stock) / np.float32(rules.cards))
    put(out, at + _TABLE.turn, np.float32(game.turn) / np.float32(rules.max_turns * players))
    put(out, at + _TABLE.hole, np.float32(game.hole) / np.float32(rules.holes))


@inline
def _write_cells(
    grid: Grid, first: int, cells: int, marks: tuple[int, ...], table: _Table, out: Floats, at: int
) -> None:
    """A plane for each of CELL_FEATURES, for 16 cells from `first`."""
    cards, index, at = load(grid, first, WIDTH), counting() + first, at + first
    for mark in marks:
        store(out, at, WIDTH, bits_at(mark, index))
        at += cells
    matches_held, matches_discard = equal(cards, table.held), equal(cards, table.discard)
    for plane in (pick(table.points, cards), matches_held, matches_discard, pick(table.unseen, cards)):
        store(out, at, WIDTH, plane)
        at += cells
