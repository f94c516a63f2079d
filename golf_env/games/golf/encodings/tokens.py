"""The encodings without hand-made features: a token for each card and for each plain fact.

Seats are ordered from the observer, and a card is 0 where it is not shown. See docs/observations.md.
"""

from typing import Any

import numpy as np

from golf_env.compiled import Struct, inline
from golf_env.compiled.lanes import WIDTH, bits_at, counting, equal, pick
from golf_env.compiled.transfers import load, store
from golf_env.games.encoding import Tokens, put_token
from golf_env.games.golf.core.history import history_token
from golf_env.games.golf.core.knowledge import known_grid, known_held, top_discard
from golf_env.games.golf.core.state import (
    ACTION,
    CHOOSE,
    DISCARDED,
    FLIPS,
    MAX_CELLS,
    NOBODY,
    OPENING,
    OWNER,
    PHASES,
    PUBLIC,
    REPLACE,
    TOOK,
    UNKNOWN,
)
from golf_env.games.golf.rules import GolfRules
from golf_env.games.kernels import seat_at
from golf_env.plumbing.arrays import Bytes

_COUNTS = {"stock": 16, "turn": 16, "turns_left": 4, "holes_left": 9}  # the last value stands for more too
_STOCK, _TURN, _TURNS_LEFT, _HOLES_LEFT = _COUNTS.values()
_LEAST_POINTS, _POINTS = -5, 26
_CANCELS, _OPENING_FLIPS, _SWITCHES = 6, 4, 5

Slices = dict[str, tuple[int, ...]]


def _facts(rules: GolfRules) -> Slices:
    card, players = len(rules.ranks) + 1, rules.players
    seats = {"player": (1, players), "leader": (1, players), "went_out": (1, players + 1)}
    counts = {name: (1, values) for name, values in _COUNTS.items()}
    return {"held": (1, card), "discard": (1, card), "phase": (1, len(PHASES)), **seats, **counts}


def _raw(rules: GolfRules) -> Slices:
    grids = (rules.players, rules.cells)
    return {"cards": (*grids, len(rules.ranks) + 1), "lies": (*grids, 3)} | _facts(rules)


def raw_layout(rules: GolfRules) -> Tokens:
    return Tokens(**_raw(rules))


def raw_rules_layout(rules: GolfRules) -> Tokens:
    return Tokens(
        **_raw(rules),
        points=(len(rules.ranks), _POINTS),
        never_cancel=(len(rules.ranks), 2),
        cancel=(1, _CANCELS),
        flip_after_discard=(1, len(FLIPS)),
        opening_flips=(1, _OPENING_FLIPS),
        switches=(_SWITCHES, 2),
    )


def history_layout(rules: GolfRules) -> Tokens:
    length, moves = rules.history_length, rules.num_actions + 2 * rules.cells
    return Tokens(**_raw(rules), offered=(length, len(rules.ranks) + 1), played=(length, moves))


def table_layout(rules: GolfRules) -> Tokens:
    card = len(rules.ranks) + 1
    return Tokens(
        cards=(rules.players, rules.cells, card),
        **_facts(rules),
        peeked=(rules.columns, card),
        last_action=(rules.players, rules.num_actions),
        last_source=(rules.players, 3),
        last_taken=(rules.players - 1, card),
        last_discarded=(rules.players, card),
    )


@inline
def _card(card: int) -> int:
    return card + 1 & 15


@inline
def _order_of(players: int, observer: int, seat: int) -> int:
    return seat - observer if seat >= observer else seat - observer + players


@inline
def _left(limit: int, used: int, values: int) -> int:
    """How many follow the one in progress, as a token."""
    return min(limit - min(used + 1, limit), values - 1)


@inline
def _write_facts(rules: Struct, game: Struct, observer: int, players: int, out: Bytes, at: int) -> int:
    turns: Any = np.int64(np.uint32(game.turn) // np.uint32(players))
    at = put_token(out, at, _card(known_held(game, observer)))
    at = put_token(out, at, _card(top_discard(game)))
    at = put_token(out, at, game.phase)
    at = put_token(out, at, _order_of(players, observer, game.player))
    at = put_token(out, at, _order_of(players, observer, game.leader))
    at = put_token(out, at, 0 if game.went_out == NOBODY else 1 + _order_of(players, observer, game.went_out))
    at = put_token(out, at, min(rules.cards - game.stock, _STOCK - 1))
    at = put_token(out, at, min(turns, _TURN - 1))
    at = put_token(out, at, _left(rules.max_turns, turns, _TURNS_LEFT))
    return put_token(out, at, _left(rules.holes, game.hole, _HOLES_LEFT))


@inline
def encode_raw(rules: Struct, game: Struct, observer: int, out: Bytes) -> int:
    if rules.players == 2 and rules.cells < WIDTH:  # the usual table is compiled apart, without loops
        return _write_raw(rules, game, observer & 1, 2, rules.cells & 15, out)
    return _write_raw(rules, game, observer, rules.players, rules.cells, out)


@inline
def _write_raw(rules: Struct, game: Struct, observer: int, players: int, cells: int, out: Bytes) -> int:
    tokens = (counting() + 1) * (1 - equal(counting(), UNKNOWN))
    for order in range(players):
        seat = seat_at(players, observer, order)
        grid, up = known_grid(game, observer, seat), game.face_up[seat]
        placed_down, at = game.placed[seat] & ~up, order * cells
        for first in (0, WIDTH):
            if first < cells:
                known, places = load(grid, first, min(WIDTH, MAX_CELLS - first)), counting() + first
                store(out, at + first, cells - first, pick(tokens, known))
                lies = 2 * bits_at(up, places) + bits_at(placed_down, places)
                store(out, at + first + players * cells, cells - first, lies)
    return _write_facts(rules, game, observer, players, out, 2 * players * cells)


@inline
def encode_raw_rules(rules: Struct, game: Struct, observer: int, out: Bytes) -> None:
    at = encode_raw(rules, game, observer, out)
    for card in range(rules.ranks):
        at = put_token(out, at, max(0, min(rules.points[card] - _LEAST_POINTS, _POINTS - 1)))
    for card in range(rules.ranks):
        at = put_token(out, at, rules.never_cancel >> card & 1)
    at = put_token(out, at, rules.cancel)
    at = put_token(out, at, rules.flip_after_discard)
    at = put_token(out, at, min(rules.opening_flips, _OPENING_FLIPS - 1))
    for switch in (rules.peek, rules.place_face_up, rules.knock, rules.final_turn, np.int32(rules.reshuffle)):
        at = put_token(out, at, switch)


@inline
def encode_history(rules: Struct, game: Struct, observer: int, out: Bytes) -> None:
    at = encode_raw(rules, game, observer, out)
    for index in range(2 * rules.history_length):
        put_token(out, at + index, history_token(rules, game, index))


@inline
def _has_moved(rules: Struct, game: Struct, seat: int) -> bool:
    """In this hole."""
    had_turn = game.turn > _order_of(rules.players, game.leader, seat)
    is_in_turn = game.player == seat and game.phase != OPENING and game.phase != CHOOSE
    return bool(had_turn or game.face_up[seat] or is_in_turn)


@inline
def encode_table(rules: Struct, game: Struct, observer: int, out: Bytes) -> None:
    at, players = 0, rules.players
    for order in range(players):
        seat = seat_at(rules.players, observer, order)
        for cell in range(rules.cells):
            at = put_token(out, at, _card(game.known[seat, PUBLIC, cell]) * (game.face_up[seat] >> cell & 1))
    at = _write_facts(rules, game, observer, players, out, at)
    peeking = not _has_moved(rules, game, observer)
    for cell in range(rules.cells - rules.columns, rules.cells):
        at = put_token(out, at, _card(game.known[observer, OWNER, cell]) * peeking)
    for order in range(players):
        seat = seat_at(rules.players, observer, order)
        action = game.last_turns[seat, ACTION]
        took = action != 0 and game.last_turns[seat, TOOK] != 0
        discarded = game.last_turns[seat, DISCARDED] if action else UNKNOWN
        put_token(out, at + order, action)
        put_token(out, at + players + order, (discarded != UNKNOWN) + took)
        if order:  # the observer saw its own card in hand, and is not shown it again
            taken = game.known[seat, PUBLIC, action - REPLACE] if took else UNKNOWN
            put_token(out, at + 2 * players + order - 1, _card(taken))
        put_token(out, at + 3 * players + order - 1, _card(discarded))
