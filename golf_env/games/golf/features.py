"""The default observation: one-hot cards, and the relations between them that decide a move.

Seats are ordered from the observer. docs/observations.md describes each slice.
"""

import numpy as np

from golf_env.compiled import Record, inline
from golf_env.compiled.bits import count_bits
from golf_env.compiled.lanes import WIDTH, Lanes, bits_at, counting, equal_bits, load, pick, store, total
from golf_env.games.golf.knowledge import known_grid, known_held, rank_points, top_discard, unseen_copies
from golf_env.games.golf.rules import GolfRules
from golf_env.games.golf.state import CANCELLED, COST, MATCHED, OWNER, PHASES, PUBLIC, SYMBOLS, UNKNOWN, Grid
from golf_env.games.kernels import Floats, put
from golf_env.games.layout import Layout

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
SEAT_FEATURES = ("cost", "face_down", "total", "to_act", "went_out", "leader")
TABLE_FEATURES = ("held_points", "discard_points", "unseen_mean", "stock", "turn", "hole")

PER_POINT = np.float32(0.1)
_ONE_HOT = np.diag(np.arange(SYMBOLS) != UNKNOWN).astype(np.float32)
_PER_CELL, _PER_SEAT, _PHASES = len(CELL_FEATURES), len(SEAT_FEATURES), len(PHASES)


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
        table=(len(TABLE_FEATURES),),
    )


@inline
def _seat_at(rules: Record, observer: int, order: int) -> int:
    return (observer + order if observer + order < rules.players else observer + order - rules.players) & 7


@inline
def encode_features(rules: Record, game: Record, observer: int, out: Floats) -> None:
    players, cells, ranks = rules.players, rules.cells, rules.ranks
    copies, points = unseen_copies(rules, game, observer), rank_points(rules) * PER_POINT
    unseen = copies * load(rules.per_copy, 0, SYMBOLS)
    mean = total(copies * points) / max(total(copies), np.float32(1))
    held, discard = known_held(game, observer), top_discard(game)
    by_rank = (points, load(_ONE_HOT[held], 0, SYMBOLS), load(_ONE_HOT[discard], 0, SYMBOLS), unseen)

    at, at_seats = 0, players * cells * (ranks + _PER_CELL)
    for order in range(players):
        grid = known_grid(game, observer, _seat_at(rules, observer, order))
        for cell in range(cells):
            store(out, at, SYMBOLS, load(_ONE_HOT[grid[cell] & 15], 0, SYMBOLS))  # the next one overlaps
            at += ranks
    for order in range(players):
        seat = _seat_at(rules, observer, order)
        grid, summary = known_grid(game, observer, seat), game.surveys[seat, OWNER if order == 0 else PUBLIC]
        marks = (game.face_up[seat], game.placed[seat], summary[CANCELLED], summary[MATCHED])
        unknown = _write_cells(grid, 0, cells, marks, by_rank, out, at)
        if cells > WIDTH:
            unknown += _write_cells(grid, WIDTH, cells, marks, by_rank, out, at)
        at += _PER_CELL * cells
        put(out, at_seats, np.float32(summary[COST]) * PER_POINT + np.float32(unknown) * mean)
        put(out, at_seats + 1, np.float32(cells - count_bits(marks[0])) / np.float32(cells))
        put(out, at_seats + 2, np.float32(game.totals[seat]) * PER_POINT / np.float32(rules.holes))
        flags = (seat == game.player) | (seat == game.went_out) << 1 | (seat == game.leader) << 2
        store(out, at_seats + 3, 3, bits_at(flags, counting()))
        at_seats += _PER_SEAT

    at = at_seats
    store(out, at, ranks, by_rank[1])
    store(out, at + ranks, ranks, by_rank[2])
    store(out, at + 2 * ranks, ranks, unseen)
    store(out, at + 3 * ranks, _PHASES, load(_ONE_HOT[game.phase & 7], 0, SYMBOLS))
    at += 3 * ranks + _PHASES
    put(out, at, np.float32(rules.points[held]) * PER_POINT)
    put(out, at + 1, np.float32(rules.points[discard]) * PER_POINT)
    put(out, at + 2, mean)
    put(out, at + 3, np.float32(rules.cards - game.stock) / np.float32(rules.cards))
    put(out, at + 4, np.float32(game.turn) / np.float32(rules.max_turns * players))
    put(out, at + 5, np.float32(game.hole) / np.float32(rules.holes))


@inline
def _write_cells(
    grid: Grid,
    first: int,
    cells: int,
    marks: tuple[int, ...],
    by_rank: tuple[Lanes, ...],
    out: Floats,
    at: int,
) -> int:
    """A plane for each of CELL_FEATURES, for 16 cells from `first`. Returns how many are unknown."""
    count, index = cells - first, counting() + first
    cards, at = load(grid, first, count), at + first
    for mark in marks:
        store(out, at, count, bits_at(mark, index))
        at += cells
    for table in by_rank:
        store(out, at, count, pick(table, cards))
        at += cells
    return count_bits(equal_bits(cards, UNKNOWN))
