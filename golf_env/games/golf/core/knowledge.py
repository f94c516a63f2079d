"""What one seat knows. Observations and bots read a game through these and its public fields alone."""

import numpy as np

from golf_env.compiled import Struct, array_view, inline
from golf_env.compiled.lanes import Lanes, counting, equal
from golf_env.compiled.transfers import load
from golf_env.games.golf.core.state import DRAWN, OWNER, PUBLIC, SYMBOLS, TAKEN, UNKNOWN, Grid


@array_view
def known_grid(game: Struct, observer: int, owner: int) -> Grid:
    return game.known[owner & 7, OWNER if owner == observer else PUBLIC]


@inline
def known_held(game: Struct, observer: int) -> int:
    hidden = (game.phase != TAKEN) & (game.player != observer)
    return (game.held | UNKNOWN * hidden) & 15  # no branch, since it would often be mispredicted


@inline
def top_discard(game: Struct) -> int:
    return game.pile[np.uint16(game.discards - 1)] & 15 if game.discards else UNKNOWN


@inline
def unseen_copies(rules: Struct, game: Struct, observer: int) -> Lanes:
    """By rank, the cards whose place the observer does not know."""
    copies = load(game.unseen, 0, SYMBOLS)
    if rules.peek or not rules.place_face_up:
        for cell in range(rules.cells):
            own = game.known[observer, OWNER, cell]
            if own != game.known[observer, PUBLIC, cell]:
                copies = copies - equal(counting(), own)
    drew = (game.phase == DRAWN) & (game.player == observer)
    return copies - equal(counting(), game.held if drew else -1)


@inline
def rank_points(rules: Struct) -> Lanes:
    return load(rules.points, 0, SYMBOLS)
