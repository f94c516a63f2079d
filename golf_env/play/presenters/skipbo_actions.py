"""Skip-Bo's actions, taken apart."""

from typing import Literal, NamedTuple

from golf_env.games.skipbo.core.state import DISCARDING, FROM_DISCARDS, FROM_HAND, STOCK
from golf_env.games.skipbo.core.view import SkipBoView
from golf_env.games.skipbo.rules import PACK, PILES

RANKS = tuple(PACK)
WILD = RANKS[-1]


class Move(NamedTuple):
    """Any action but a pass."""

    kind: Literal["stock", "pile", "hand", "discard"]  # where a play comes from, or else a discard
    card: str | None  # None from an empty pile
    origin: int | None  # the discard pile that a play comes from
    target: int  # a building pile, or for a discard a discard pile


def read_move(view: SkipBoView, action: int) -> Move:
    """A move of the seat to act. All of it is public once it is made, so any seat's view will do."""
    source, target = divmod(action, PILES)
    if source >= DISCARDING:
        return Move("discard", RANKS[source - DISCARDING], None, target)
    if source >= FROM_HAND:
        return Move("hand", RANKS[source - FROM_HAND], None, target)
    if source == STOCK:
        return Move("stock", view.stock_tops[view.player], None, target)
    pile = view.discards[view.player][source - FROM_DISCARDS]
    return Move("pile", pile[-1] if pile else None, source - FROM_DISCARDS, target)


def targets(view: SkipBoView, source: int) -> list[int]:
    """The piles that a source's card may go on now."""
    return [pile for pile in range(PILES) if PILES * source + pile in view.legal_actions]


def obvious_target(view: SkipBoView, source: int) -> int | None:
    """For a play, a pile if all that take it are as high. For a discard, its like, or else an empty pile."""
    if source >= DISCARDING:
        tops = [pile[-1:] for pile in view.discards[view.player]]
        return next((tops.index(top) for top in ((RANKS[source - DISCARDING],), ()) if top in tops), None)
    piles = targets(view, source)
    return piles[0] if len({len(view.building[pile]) for pile in piles}) == 1 else None
