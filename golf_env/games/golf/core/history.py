"""The public history of a hole, kept only by rules whose holes cannot outlast it.

Each opening flip and each turn has an entry: the discard that was on offer, and the move. With the cards
that a seat knows now, that is all that it has seen, since a card leaves a hand or a grid only for the top
of the discards. Entries are stored as the tokens that show them, and 0 stands for none.
"""

import functools
from typing import Any, Literal, NamedTuple

from golf_env.compiled import Struct, inline
from golf_env.compiled.bits import count_bits
from golf_env.games.golf.core.state import DISCARD, DRAWN, KNOCK, OPENING, REPLACE, TAKEN
from golf_env.games.golf.rules import GolfRules


class PastMove(NamedTuple):
    """An opening flip or a turn, as everybody saw it."""

    offered: str  # the top discard when it began
    source: Literal["stock", "discards"] | None  # of the card in hand, if there was one
    action: int  # the one that ended it


@inline
def note_move(rules: Struct, game: Struct, action: int) -> None:
    """Call before making a move that ends a turn or flips in the opening."""
    if not rules.history_length:
        return
    entry = rules.players * rules.opening_flips + game.turn
    if game.phase == OPENING:
        entry = 0
        for seat in range(rules.players):
            entry += count_bits(game.face_up[seat])
    if entry < rules.history_length:  # a made-up position may be past its last turn
        offered = game.held if game.phase == TAKEN else game.pile[game.discards - 1]
        undrawn = action >= REPLACE and game.phase != DRAWN
        game.pile[rules.cards + entry] = offered + 1
        game.pile[rules.cards + rules.history_length + entry] = action + 2 * rules.cells * undrawn


@inline
def history_token(rules: Struct, game: Struct, index: int) -> int:
    """All the offers, and then all the moves. Kernels know one type of state, so they read past the pile."""
    return game.pile[rules.cards + index]


@inline
def clear_history(rules: Struct, game: Struct) -> None:
    for index in range(2 * rules.history_length):
        game.pile[rules.cards + index] = 0


@inline
def history_fits(rules: Struct, game: Struct) -> bool:
    fits = True
    for entry in range(rules.history_length):
        offered = history_token(rules, game, entry)
        move = history_token(rules, game, rules.history_length + entry)
        real = 0 < offered <= rules.ranks and DISCARD <= move < rules.actions + 2 * rules.cells
        fits &= real or offered == move == 0
    return fits


@functools.cache
def _meanings(ranks: tuple[str, ...], cells: int) -> dict[tuple[int, int], PastMove | None]:
    replacements, flips = range(REPLACE, REPLACE + cells), range(REPLACE + cells, REPLACE + 2 * cells)
    moves: list[Any] = [("stock", DISCARD), (None, KNOCK)]
    for source, actions in (("stock", [*replacements, *flips]), ("discards", replacements), (None, flips)):
        moves += [(source, action) for action in actions]
    return {(0, 0): None} | {
        (card, token): PastMove(rank, *move)
        for card, rank in enumerate(ranks, 1)
        for token, move in enumerate(moves, DISCARD)
    }


def read_history(rules: GolfRules, game: Any) -> tuple[PastMove | None, ...]:
    if not rules.history_length:
        return ()
    meanings = _meanings(rules.ranks, rules.cells)
    history = [meanings[entry] for entry in zip(*game["history"].tolist(), strict=True)]
    while history and history[-1] is None:
        history.pop()
    return tuple(history)


def write_history(rules: GolfRules, history: tuple[PastMove | None, ...], game: Any) -> None:
    if history and rules.history_length:
        tokens = {move: entry for entry, move in _meanings(rules.ranks, rules.cells).items()}
        for entry, move in enumerate(history):
            game["history"][:, entry] = tokens[move]
