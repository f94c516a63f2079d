"""The `afterstates` encoding: a row for the position that each move leads to, before any new card is seen.

A grid is described without naming ranks, with its columns sorted and each turned the same way up, so that
positions that play alike look alike. What no move changes is written once, in `context`.
docs/environments.md describes each slice.
"""

import numpy as np

from golf_env.compiled import Record, inline, local
from golf_env.games.golf.engine import is_last_turn, legal_in, next_seat
from golf_env.games.golf.grid import block_cost, blocks, column_of, matches_beside
from golf_env.games.golf.knowledge import UNSEEN, count_unseen, known_grid, known_held, top_discard
from golf_env.games.golf.outlook import GAINS, ODDS, best_gain, find_gains, find_odds
from golf_env.games.golf.reveals import ends_hole, goes_out
from golf_env.games.golf.rules import MAX_COLUMNS, GolfRules
from golf_env.games.golf.state import (
    CHOOSE,
    DRAW,
    DRAWN,
    MAX_CELLS,
    OPENING,
    OWNER,
    PUBLIC,
    REPLACE,
    SYMBOLS,
    TAKE,
    TAKEN,
    UNKNOWN,
    Grid,
)
from golf_env.games.kernels import Floats, count_bits, put
from golf_env.games.layout import Layout

PER_POINT = np.float32(0.1)
_PER_CELL, _PER_COLUMN, _PER_GRID = 7, 2, 12
_OUTCOME, _TABLE, _PER_SEAT, _PHASES = 13, 8, 2, 4

# What all the rows of one observation share.
SCENE = np.dtype(
    [
        ("unseen", UNSEEN),
        ("odds", ODDS),
        ("rival", GAINS),  # of the next player, who can take the observer's discard
        ("rivals_cost", "f4"),  # the mean over the other players
        ("rivals_best", "f4"),
    ],
    align=True,
)
_DRAFT = np.dtype([("grid", "i1", MAX_CELLS), ("order", "i8", MAX_COLUMNS)], align=True)


def layout(rules: GolfRules) -> Layout:
    grid = rules.cells * _PER_CELL + rules.columns * _PER_COLUMN + _PER_GRID
    return Layout(
        context=((rules.players - 1) * grid + len(rules.ranks) + _TABLE + rules.players * _PER_SEAT,),
        now=(_OUTCOME + grid + _PHASES,),
        moves=(rules.num_actions, _OUTCOME + grid),
    )


@inline
def _grid_size(rules: Record) -> int:
    return int(rules.cells * _PER_CELL + rules.columns * _PER_COLUMN + _PER_GRID)


@inline
def _sort_key(rules: Record, card: int, cancelled: int) -> int:
    """Unknown cards first, then cancelled ones, then by points."""
    return 0 if card == UNKNOWN else 1 if cancelled else 2048 + rules.points[card]


@inline
def _write_grid(
    rules: Record,
    scene: Record,
    grid: Grid,
    face_up: int,
    secret: int,
    taker: Record,
    gains: Record,
    out: Floats,
) -> float:
    """Describe a grid, fill in its `gains`, and return its cost. `taker` would get its discards."""
    rows, columns, odds = rules.rows, rules.columns, scene.odds
    order = local(_DRAFT).order
    for column in range(columns):
        cards = column_of(rules, grid, column)
        cancelled = rules.cancelled[cards]
        first = _sort_key(rules, cards[0], cancelled & 1)
        last = _sort_key(rules, cards[rows - 1], cancelled >> (rows - 1) & 1)
        middle = _sort_key(rules, cards[1], cancelled & 2) * (rows == 3)
        down = count_bits(~face_up >> column & (1 | (rows > 1) << columns | (rows > 2) << 2 * columns))
        key = down << 40 | middle << 28 | max(first, last) << 16 | min(first, last) << 4
        order[column] = key | (first < last) << 3 | column
    for end in range(columns - 1, 0, -1):
        for index in range(end):
            order[index], order[index + 1] = (
                min(order[index], order[index + 1]),
                max(order[index], order[index + 1]),
            )

    at, cost, pairs = 0, np.float32(0), 0
    for index in range(columns):
        column, upside_down = order[index] & 7, order[index] & 8
        cards = column_of(rules, grid, column)
        cancelled, column_cost = rules.cancelled[cards], np.float32(rules.column_points[cards])
        pairs += (cards[1] != UNKNOWN) & ((cards[1] == cards[0]) | (cards[1] == cards[2]))
        for step in range(rows):
            row = rows - 1 - step if upside_down else step
            card, cell, gone = cards[row], row * columns + column, cancelled >> row & 1
            matches = matches_beside(rules, grid, column, row, card)
            column_cost += odds.mean * (card == UNKNOWN)
            put(out, at, (card == UNKNOWN) + (secret >> cell & 1))
            put(out, at + 1, ~face_up >> cell & 1)
            put(out, at + 2, rules.points[card] * (1 - gone) * PER_POINT)
            put(out, at + 3, gone)
            put(out, at + 4, odds.chance[card] * np.float32(3))
            put(out, at + 5, matches)
            put(out, at + 6, best_gain(taker, card) * PER_POINT)
            at += _PER_CELL
        put(out, at, column_cost * PER_POINT)
        put(out, at + 1, 0 < column < columns - 1)
        at += _PER_COLUMN
        cost += column_cost

    made = blocks(rules, grid) if pairs > 1 else 0
    cost += np.float32(block_cost(rules) * made)
    find_gains(rules, grid, odds.mean, gains)
    on_unknown = on_known = best = big = np.float32(0)
    for card in range(SYMBOLS):
        chance, gain = odds.chance[card], best_gain(gains, card)
        on_unknown += chance * gains.on_unknown[card]
        on_known += chance * gains.on_known[card]
        best += chance * gain
        big += chance * max(gain - np.float32(8), np.float32(0))
    down = rules.cells - count_bits(face_up)
    put(out, at, cost * PER_POINT)
    put(out, at + 1, made)
    put(out, at + 2, on_unknown * np.float32(0.3))
    put(out, at + 3, on_known * np.float32(0.3))
    put(out, at + 4, best * np.float32(0.3))
    put(out, at + 5, big * np.float32(0.3))
    put(out, at + 6, down / 6)
    for count in range(5):
        put(out, at + 7 + count, down <= count)
    return cost  # type: ignore[return-value]


@inline
def _secret_cells(rules: Record, game: Record, seat: int) -> int:
    """The cells where `seat` put a card that the others did not see, as bits."""
    secret = 0
    if not rules.place_face_up:
        for cell in range(rules.cells):
            secret |= (game.known[seat, PUBLIC, cell] == UNKNOWN) << cell
    return int(secret & game.placed[seat])


@inline
def write_context(rules: Record, game: Record, observer: int, scene: Record, out: Floats) -> None:
    """Describe what no move of the observer changes, and fill in `scene`."""
    count_unseen(rules, game, observer, scene.unseen)
    find_odds(scene.unseen, scene.odds)
    size, others = _grid_size(rules), rules.players - 1
    taker = local(GAINS)
    find_gains(rules, known_grid(game, observer, observer), scene.odds.mean, taker)
    total, best = 0.0, np.inf
    for order in range(others, 0, -1):  # backwards, since each player's discards go to the next
        seat = (observer + order) % rules.players
        grid, secret = known_grid(game, observer, seat), _secret_cells(rules, game, seat)
        part = out[(order - 1) * size :]
        cost = _write_grid(rules, scene, grid, game.face_up[seat], secret, taker, scene.rival, part)
        total, best = total + cost, min(best, cost)
        for card in range(SYMBOLS):
            taker.on_unknown[card], taker.on_known[card] = (
                scene.rival.on_unknown[card],
                scene.rival.on_known[card],
            )
    scene.rivals_cost, scene.rivals_best = total / others, best

    at = others * size
    for card in range(rules.ranks):
        put(out, at + card, scene.odds.chance[card] * 3)
    at += rules.ranks
    stock, turns_left = rules.cards - game.stock, rules.max_turns - game.turn // rules.players
    put(out, at, scene.odds.mean * PER_POINT * 2)
    put(out, at + 1, stock / rules.cards)
    put(out, at + 2, max(0, 1 - stock / (4 * rules.players)))
    put(out, at + 3, stock <= 1)
    put(out, at + 4, max(0, 1 - turns_left / 8))
    put(out, at + 5, turns_left <= 1)
    put(out, at + 6, min(game.turn / (16 * rules.players), 2))
    put(out, at + 7, game.phase == OPENING)
    at += _TABLE
    for order in range(rules.players):
        seat = (observer + order) % rules.players
        put(out, at + order * _PER_SEAT, seat == game.went_out)
        put(out, at + order * _PER_SEAT + 1, seat == game.leader)


@inline
def _write_standing(scene: Record, cost: float, out: Floats) -> None:
    put(out, 0, 1)
    put(out, 1, (scene.rivals_cost - cost) * PER_POINT)
    put(out, 2, (scene.rivals_best - cost) * PER_POINT)


@inline
def _write_offer(rules: Record, scene: Record, card: int, taker: Record, on_offer: bool, out: Floats) -> None:
    """What a card is worth to the player who can use it next. An unknown one counts as the average."""
    points, on_unknown, on_known = (
        np.float32(rules.points[card]),
        taker.on_unknown[card],
        taker.on_known[card],
    )
    best = best_gain(taker, card)
    if card == UNKNOWN:
        points = scene.odds.mean
        for unseen in range(SYMBOLS):
            on_unknown += scene.odds.chance[unseen] * taker.on_unknown[unseen]
            on_known += scene.odds.chance[unseen] * taker.on_known[unseen]
            best += scene.odds.chance[unseen] * best_gain(taker, unseen)
    scale = np.float32(0.2 * on_offer)
    put(out, 3, on_offer & (card == UNKNOWN))
    put(out, 4, points * scale)
    put(out, 5, on_unknown * scale)
    put(out, 6, on_known * scale)
    put(out, 7, best * scale)
    put(out, 8, scene.odds.chance[card] * 3 * on_offer)


@inline
def moves_to_score(rules: Record, game: Record) -> int:
    """The actions that get a row, as bits. Taking the discard is worth its best replacement."""
    if game.phase == CHOOSE:
        return int(game.legal[0] & ~(1 << TAKE) | legal_in(rules, game, TAKEN))
    return int(game.legal[0])


@inline
def write_move(rules: Record, game: Record, scene: Record, action: int, out: Floats) -> None:
    """Describe the position after the player's `action`."""
    seat, grid = game.player, local(_DRAFT).grid
    for cell in range(MAX_CELLS):
        grid[cell] = game.known[seat, OWNER, cell]
    face_up, secret = game.face_up[seat], _secret_cells(rules, game, seat)
    discard = top_discard(game) if game.phase <= CHOOSE else known_held(game, seat)
    if action >= REPLACE + rules.cells:
        face_up |= 1 << (action - REPLACE - rules.cells)
        secret &= ~face_up
    elif action >= REPLACE:
        cell = action - REPLACE
        grid[cell], discard = discard, grid[cell]
        face_up = face_up & ~(1 << cell) | rules.place_face_up << cell
        secret = secret & ~(1 << cell) | (game.phase == DRAWN and not rules.place_face_up) << cell
    last = ends_hole(rules, game, action)

    cost = _write_grid(rules, scene, grid, face_up, secret, scene.rival, local(GAINS), out[_OUTCOME:])
    _write_standing(scene, cost, out)
    _write_offer(rules, scene, discard, scene.rival, action != DRAW and not last, out)
    put(out, 9, action == DRAW)
    put(out, 10, goes_out(rules, game, action))
    put(out, 11, last)
    put(out, 12, last * (scene.rivals_cost - cost) * PER_POINT)


@inline
def write_now(rules: Record, game: Record, observer: int, scene: Record, out: Floats) -> None:
    """Describe the position as it stands, whoever is to act."""
    grid, gains = known_grid(game, observer, observer), local(GAINS)
    secret = _secret_cells(rules, game, observer)
    cost = _write_grid(rules, scene, grid, game.face_up[observer], secret, scene.rival, gains, out[_OUTCOME:])
    _write_standing(scene, cost, out)
    find_gains(rules, known_grid(game, observer, game.player), scene.odds.mean, gains)
    card = top_discard(game) if game.phase <= CHOOSE else known_held(game, observer)
    _write_offer(rules, scene, card, gains, game.phase <= TAKEN, out)
    put(out, 9, game.player == observer)
    put(out, 10, game.player == next_seat(rules, observer))
    put(out, 11, is_last_turn(rules, game, game.went_out))
    put(out, 12, (game.player - observer) % rules.players / rules.players)
    for phase in range(_PHASES):
        put(out, _OUTCOME + _grid_size(rules) + phase, game.phase == phase)


@inline
def encode_afterstates(rules: Record, game: Record, observer: int, out: Floats) -> None:
    scene, row = local(SCENE), _OUTCOME + _grid_size(rules)
    at_moves = len(out) - rules.actions * row
    write_context(rules, game, observer, scene, out)
    write_now(rules, game, observer, scene, out[at_moves - row - _PHASES :])
    out[at_moves:] = 0
    moves = moves_to_score(rules, game) if observer == game.player else 0
    for action in range(rules.actions):
        if moves >> action & 1:
            write_move(rules, game, scene, action, out[at_moves + action * row :])
