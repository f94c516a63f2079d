"""The default observation: one-hot cards, and the relations between them that decide a move.

Seats are ordered from the observer. docs/environments.md describes each slice.
"""

import numpy as np

from golf_env.compiled import Record, inline, local
from golf_env.games.golf.grid import block_cost, blocks, column_of, column_with
from golf_env.games.golf.knowledge import UNSEEN, count_unseen, known_grid, known_held, top_discard
from golf_env.games.golf.rules import GolfRules
from golf_env.games.golf.state import CHOOSE, PHASES, UNKNOWN, Grid
from golf_env.games.kernels import Floats, count_bits, put
from golf_env.games.layout import Layout

CELL_FEATURES = (
    "face_up",
    "placed",
    "points",
    "cancelled",
    "matches_held",
    "matches_discard",
    "matches_neighbour",
    "unseen",
)
SEAT_FEATURES = ("cost", "face_down", "total", "to_act", "went_out", "leader")
TABLE_FEATURES = ("held_points", "discard_points", "unseen_mean", "stock", "turn", "hole")

PER_POINT = np.float32(0.1)
_PER_CELL, _PER_SEAT, _PHASES = len(CELL_FEATURES), len(SEAT_FEATURES), len(PHASES)


def layout(rules: GolfRules) -> Layout:
    ranks = len(rules.ranks)
    return Layout(
        cards=(rules.players, rules.cells, ranks + 1),
        cells=(rules.players, rules.cells, _PER_CELL),
        seats=(rules.players, _PER_SEAT),
        gains=(rules.cells,),
        held=(ranks + 1,),
        discard=(ranks + 1,),
        unseen=(ranks,),
        phase=(_PHASES,),
        table=(len(TABLE_FEATURES),),
    )


@inline
def encode_features(rules: Record, game: Record, observer: int, out: Floats) -> None:
    out[:] = 0
    players, cells, ranks = rules.players, rules.cells, rules.ranks
    unseen = local(UNSEEN)
    count_unseen(rules, game, observer, unseen)
    mean = unseen.points / max(unseen.count, 1)
    held, discard = known_held(game, observer), top_discard(game)

    at_cells = players * cells * (ranks + 1)
    at_seats = at_cells + players * cells * _PER_CELL
    at_gains = at_seats + players * _PER_SEAT
    at_held = at_gains + cells
    at_unseen = at_held + 2 * (ranks + 1)
    at_table = at_unseen + ranks + _PHASES

    put(out, at_held + min(held, ranks), 1)
    put(out, at_held + ranks + 1 + min(discard, ranks), 1)
    for card in range(ranks):
        put(out, at_unseen + card, np.float32(unseen.copies[card]) / np.float32(rules.copies[card]))
    put(out, at_unseen + ranks + game.phase, 1)
    put(out, at_table, rules.points[held] * PER_POINT)
    put(out, at_table + 1, rules.points[discard] * PER_POINT)
    put(out, at_table + 2, mean * PER_POINT)
    put(out, at_table + 3, (rules.cards - game.stock) / rules.cards)
    put(out, at_table + 4, game.turn / (rules.max_turns * players))
    put(out, at_table + 5, game.hole / rules.holes)
    _write_gains(
        rules,
        known_grid(game, observer, observer),
        discard if game.phase == CHOOSE else held,
        mean,
        out,
        at_gains,
    )

    for order in range(players):
        seat = (observer + order if observer + order < players else observer + order - players) & 7
        grid = known_grid(game, observer, seat)
        face_up, placed = game.face_up[seat], game.placed[seat]
        points = unknown = pairs = 0
        left = (UNKNOWN, UNKNOWN, UNKNOWN)
        cards = column_of(rules, grid, 0)
        for column in range(rules.columns):
            right = (
                column_of(rules, grid, column + 1)
                if column + 1 < rules.columns
                else (UNKNOWN, UNKNOWN, UNKNOWN)
            )
            cancelled = rules.cancelled[cards]
            points += rules.column_points[cards]
            upper, lower = cards[0] == cards[1], cards[1] == cards[2]
            pairs += (upper | lower) & (cards[1] != UNKNOWN)
            for row in range(3):
                if row >= rules.rows:
                    break
                cell = row * rules.columns + column
                card = cards[row]
                known = card != UNKNOWN
                unknown += not known
                neighbour = (
                    (upper & (row < 2)) | (lower & (row > 0)) | (left[row] == card) | (right[row] == card)
                )
                put(out, (order * cells + cell) * (ranks + 1) + min(card, ranks), 1)
                at = at_cells + (order * cells + cell) * _PER_CELL
                put(out, at, face_up >> cell & 1)
                put(out, at + 1, placed >> cell & 1)
                put(out, at + 2, rules.points[card] * PER_POINT)
                put(out, at + 3, cancelled >> row & 1)
                put(out, at + 4, known & (card == held))
                put(out, at + 5, known & (card == discard))
                put(out, at + 6, known & neighbour)
                put(out, at + 7, out[np.uint64(at_unseen + min(card, ranks - 1))] * known)
            left, cards = cards, right
        if pairs > 1:
            points += block_cost(rules) * blocks(rules, grid)
        at = at_seats + order * _PER_SEAT
        put(out, at, (points + unknown * mean) * PER_POINT)
        put(out, at + 1, (cells - count_bits(face_up)) / cells)
        put(out, at + 2, game.totals[seat] * PER_POINT / rules.holes)
        put(out, at + 3, seat == game.player)
        put(out, at + 4, seat == game.went_out)
        put(out, at + 5, seat == game.leader)


@inline
def _write_gains(rules: Record, grid: Grid, card: int, mean: float, out: Floats, at: int) -> None:
    """The points that each of the observer's columns would shed if `card` replaced each cell."""
    scale = PER_POINT * (card != UNKNOWN)
    for column in range(rules.columns):
        cards = column_of(rules, grid, column)
        for row in range(3):
            if row >= rules.rows:
                break
            gain = (
                rules.column_points[cards] - rules.column_points[column_with(rules, grid, column, row, card)]
            )
            put(out, at + row * rules.columns + column, (gain + mean * (cards[row] == UNKNOWN)) * scale)
