"""A seat's information state: every move, and what its view showed after each, in words.

It holds nothing that views do not, so that an agent here can tell which state it is in.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence

from golf_env.games.base import Engine
from golf_env.games.golf.core.state import DRAW, REPLACE
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.luck.moments import CHANCE, FINISHED, Moment
from golf_env.games.golf.luck.recollection import Recollection


def information_state(moment: Moment, seat: int) -> str:
    return "".join([_news(each, seat) for each in moment.trail()])


def move_words(engine: Engine, player: int, action: int) -> str:
    return f"\n{player}: {engine.describe_action(action)}"


def totals_words(totals: Sequence[int]) -> str:
    return f"\ntotals {' '.join(map(str, totals))}"


def settled(moments: Sequence[Moment]) -> Iterator[tuple[Moment | None, int, Moment]]:
    """Each moment at which chance has had its say, after the last at which a seat moved, and that move."""
    mover, action = None, 0
    for before, moment in itertools.pairwise(moments):
        if before.player != CHANCE:
            mover, action = before, moment.step
        if moment.player != CHANCE:
            yield mover, action, moment


@functools.lru_cache(maxsize=8)  # a search samples one state again and again
def recollect(hole: tuple[Moment, ...], seat: int) -> Recollection:
    """Of the moments of a hole in progress, from its first."""
    memory = Recollection(hole[0].engine)
    for mover, action, moment in settled(hole):
        if mover is None:
            memory.see(moment.view(seat))
        else:
            memory.follow(mover.player, action, moment.view(seat))
    return memory


def _news(moment: Moment, seat: int) -> str:
    if (news := moment.news.get(seat)) is None:
        news = moment.news[seat] = "".join(_tell(moment, seat))
    return news


def _tell(moment: Moment, seat: int) -> Iterator[str]:
    if (before := moment.previous) is None:
        yield f"seat {seat}"
        return
    if before.player != CHANCE:
        yield move_words(moment.engine, before.player, moment.step)
    if moment.begins_hole:
        yield totals_words(moment.totals)
    if moment.player == CHANCE:
        return
    view = moment.view(seat)
    if moment.player == FINISHED:
        grids = " / ".join(map(_cards, view.grids))
        yield f"\nshown {grids}, discard {view.discards[-1]}{totals_words(view.totals)}"
    elif before.dealing:
        yield f"\ndealt {_cards(view.grids[seat])}, discard {view.discards[-1]}"
    else:  # a move that does not end the hole deals one card at most
        moved = before if before.player == CHANCE else moment
        assert moved.previous is not None
        yield from _shown_by_move(view, moved.previous.player, moved.step)


def _shown_by_move(view: GolfView, player: int, action: int) -> Iterator[str]:
    grid, last = view.grids[player], view.last_turns[player]
    if action == DRAW:
        yield f" = {view.held or '?'}"
    elif action >= REPLACE:
        yield f" = {grid[(action - REPLACE) % len(grid)] or '?'}"
    if view.phase == "choose" and last is not None and last.discarded is not None:
        yield f", discard {last.discarded}"


def _cards(cards: Sequence[str | None]) -> str:
    return " ".join([rank or "?" for rank in cards])
