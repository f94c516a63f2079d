"""Chance in the open: which card a move shows, what it could have been, and a way to force it.

The odds are those of somebody who has seen all that any player has. Cards that nobody has seen are
interchangeable, except that after a reshuffle the stock and the grids no longer draw on the same cards.
"""

import numpy as np

from golf_env.arrays import Bytes, Floats
from golf_env.compiled import Struct, inline, local, struct_in
from golf_env.games.golf.core.grid import block_cost, column_of
from golf_env.games.golf.core.moves import is_last_turn
from golf_env.games.golf.core.state import (
    DRAW,
    GAME,
    KNOCK,
    MAX_CELLS,
    NOBODY,
    OPENING,
    OWNER,
    REPLACE,
    SYMBOLS,
    TAKE,
    UNKNOWN,
    Grid,
)
from golf_env.games.margin import margin

# A place is `seat * MAX_CELLS + cell`, or one of these.
NOTHING, STOCK_TOP = -2, -1

# Some cards: how many of each rank, how many in all, and the sum of their points.
POOL = np.dtype([("copies", "i2", SYMBOLS), ("count", "i8"), ("points", "i8")], align=True)
_GRIDS = np.dtype([("known", "i1", MAX_CELLS), ("true", "i1", MAX_CELLS)])


@inline
def copy_game(source: Bytes, target: Bytes) -> Struct:
    """A copy to force a card in."""
    for index in range(len(target)):
        target[index] = source[index]
    return struct_in(target, GAME)


@inline
def revealed_place(rules: Struct, game: Struct, action: int) -> int:
    """Where the card lies that `action` shows for the first time."""
    if action < REPLACE:
        return STOCK_TOP if action == DRAW else NOTHING
    cell = (action - REPLACE) % rules.cells
    return game.player * MAX_CELLS + cell if game.known[game.player, OWNER, cell] == UNKNOWN else NOTHING


@inline
def card_at(game: Struct, place: int) -> int:
    if place == STOCK_TOP:
        return game.pile[game.stock]
    return game.grids[place // MAX_CELLS, place % MAX_CELLS]


@inline
def _pools(game: Struct, place: int) -> tuple[bool, bool]:
    """Whether the card at `place` could be any of the stock, and any of the unseen grid cards."""
    never_reshuffled = game.shuffles <= 1
    return never_reshuffled or place == STOCK_TOP, never_reshuffled or place != STOCK_TOP


@inline
def count_candidates(rules: Struct, game: Struct, place: int, candidates: Struct) -> None:
    """Fill a POOL struct with the cards, all equally likely, that could lie at `place`."""
    candidates.copies[:] = 0
    from_stock, from_grids = _pools(game, place)
    for position in range(game.stock if from_stock else rules.cards, rules.cards):
        candidates.copies[game.pile[position]] += 1
    for seat in range(rules.players * from_grids):
        for cell in range(rules.cells):
            candidates.copies[game.grids[seat, cell]] += game.known[seat, OWNER, cell] == UNKNOWN
    candidates.count = candidates.points = 0
    for card in range(rules.ranks):
        candidates.count += candidates.copies[card]
        candidates.points += candidates.copies[card] * rules.points[card]


@inline
def force(rules: Struct, game: Struct, place: int, card: int) -> None:
    """Swap one of its candidates, of rank `card`, into `place`."""
    old = card_at(game, place)
    from_stock, from_grids = _pools(game, place)
    owed = True
    for position in range(game.stock if from_stock else rules.cards, rules.cards):
        if owed and game.pile[position] == card:
            game.pile[position], owed = old, False
    for seat in range(rules.players * from_grids):
        for cell in range(rules.cells):
            if owed and game.grids[seat, cell] == card and game.known[seat, OWNER, cell] == UNKNOWN:
                game.grids[seat, cell], owed = old, False
    if place == STOCK_TOP:
        game.pile[game.stock] = card
    else:
        game.grids[place // MAX_CELLS, place % MAX_CELLS] = card


@inline
def goes_out(rules: Struct, game: Struct, action: int) -> bool:
    face_up = game.face_up[game.player] + 0
    if action >= REPLACE + rules.cells:
        face_up |= 1 << (action - REPLACE - rules.cells)
    elif action >= REPLACE:
        face_up = face_up & ~(1 << (action - REPLACE)) | rules.place_face_up << (action - REPLACE)
    return bool(game.went_out == NOBODY and (action == KNOCK or face_up == (1 << rules.cells) - 1))


@inline
def ends_hole(rules: Struct, game: Struct, action: int) -> bool:
    """This never depends on a hidden card."""
    if action in (DRAW, TAKE) or game.phase == OPENING:
        return False
    return is_last_turn(rules, game, game.player if goes_out(rules, game, action) else game.went_out)


@inline
def write_showdown_luck(rules: Struct, game: Struct, action: int, luck: Floats) -> None:
    """For a move that ends the hole: what the cards still unseen add to each margin, less its mean."""
    pool, grids = local(POOL), local(_GRIDS)
    count_candidates(rules, game, 0, pool)
    total = 0.0
    for seat in range(rules.players):
        for cell in range(MAX_CELLS):
            replaced = seat == game.player and action - REPLACE == cell and cell < rules.cells
            grids.known[cell] = game.held if replaced else game.known[seat, OWNER, cell]
            grids.true[cell] = game.held if replaced else game.grids[seat, cell]
        luck[seat] = mean_cost(rules, grids.known, pool) - mean_cost(rules, grids.true, pool)
        total += luck[seat]
    for seat in range(rules.players):
        luck[seat] = margin(luck[seat], total, rules.players)


@inline
def mean_cost(rules: Struct, grid: Grid, pool: Struct) -> float:
    """The exact mean cost of a grid whose unknown cards come from `pool`.

    Squares that overlap all count as blocks here, which keeps the mean a sum. Luck is a difference of
    two such costs, so its own mean is still 0.
    """
    cost = 0.0
    for column in range(rules.columns):
        cost += _mean_column(rules, column_of(rules, grid, column), pool)
    for row in range(rules.rows - 1):
        for corner in range(row * rules.columns, (row + 1) * rules.columns - 1):
            cost += block_cost(rules) * _chance_of_square(rules, grid, corner, pool)
    return cost


@inline
def _options(rules: Struct, card: int, row: int) -> tuple[int, int]:
    return (0, rules.ranks + 0) if card == UNKNOWN and row < rules.rows else (card, card + 1)


@inline
def _mean_column(rules: Struct, cards: tuple[int, int, int], pool: Struct) -> float:
    hidden = (
        cards[0] == UNKNOWN,
        cards[1] == UNKNOWN and rules.rows > 1,
        cards[2] == UNKNOWN and rules.rows > 2,
    )
    points = ways = 0
    for top in range(*_options(rules, cards[0], 0)):
        top_ways = pool.copies[top] if hidden[0] else 1
        for middle in range(*_options(rules, cards[1], 1)):
            middle_ways = pool.copies[middle] - (hidden[0] and top == middle) if hidden[1] else 1
            for bottom in range(*_options(rules, cards[2], 2)):
                used = (hidden[0] and top == bottom) + (hidden[1] and middle == bottom)
                these = top_ways * middle_ways * (pool.copies[bottom] - used if hidden[2] else 1)
                ways += these
                points += these * rules.column_points[top, middle, bottom]
    return points / ways


@inline
def _chance_of_square(rules: Struct, grid: Grid, corner: int, pool: Struct) -> float:
    chance = 0.0
    for card in range(rules.ranks):
        alike, dealt = 1.0, 0
        for cell in (corner, corner + 1, corner + rules.columns, corner + rules.columns + 1):
            if grid[cell] == UNKNOWN:
                alike *= max(pool.copies[card] - dealt, 0) / (pool.count - dealt)
                dealt += 1
            else:
                alike *= grid[cell] == card
        chance += alike
    return chance
