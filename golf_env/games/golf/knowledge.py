"""What one seat knows. Observations and bots read a game through these and its public fields alone."""

import numpy as np

from golf_env.compiled import Record, array_view, inline
from golf_env.games.golf.state import DRAWN, OWNER, PUBLIC, SYMBOLS, TAKEN, UNKNOWN, Grid

# The cards whose place a seat does not know: by rank, how many in all, and the sum of their points.
UNSEEN = np.dtype([("copies", "i2", SYMBOLS), ("count", "i8"), ("points", "i8")], align=True)


@array_view
def known_grid(game: Record, observer: int, owner: int) -> Grid:
    return game.known[owner & 7, OWNER if owner == observer else PUBLIC]  # type: ignore[no-any-return]


@inline
def known_held(game: Record, observer: int) -> int:
    visible = (game.phase == TAKEN) | (game.player == observer)
    return game.held & 15 if visible else UNKNOWN  # type: ignore[no-any-return]


@inline
def top_discard(game: Record) -> int:
    return game.pile[game.discards - 1] & 15 if game.discards else UNKNOWN  # type: ignore[no-any-return]


@inline
def count_unseen(rules: Record, game: Record, observer: int, unseen: Record) -> None:
    for card in range(SYMBOLS):
        unseen.copies[card] = game.unseen[card]
    if rules.peek or not rules.place_face_up:
        for cell in range(rules.cells):
            if game.known[observer, PUBLIC, cell] == UNKNOWN:
                unseen.copies[game.known[observer, OWNER, cell]] -= 1
        unseen.copies[UNKNOWN] = 0
    drawn = known_held(game, observer) if game.phase == DRAWN else UNKNOWN
    count = points = np.int32(0)
    for card in range(SYMBOLS):
        copies = np.int16(unseen.copies[card] - ((card == drawn) & (card != UNKNOWN)))
        unseen.copies[card] = copies
        count = np.int32(count + copies)
        points = np.int32(points + copies * rules.points[card])
    unseen.count, unseen.points = count, points
