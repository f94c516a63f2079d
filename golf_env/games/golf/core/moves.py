"""The moves of Golf: making one, and telling what one would do without making it."""

import numpy as np

from golf_env.compiled import Struct, inline, subroutine
from golf_env.compiled.bits import count_bits
from golf_env.games.golf.core.grid import survey
from golf_env.games.golf.core.history import clear_history, note_move
from golf_env.games.golf.core.payoff import write_scores
from golf_env.games.golf.core.state import (
    ACTION,
    CANCELLED,
    CHOOSE,
    COST,
    DISCARD,
    DISCARDED,
    DRAW,
    DRAWN,
    EXCEPT_LAST,
    GAME,
    KNOCK,
    MATCHED,
    MAX_CELLS,
    NEVER,
    NOBODY,
    OPENING,
    OPTIONAL,
    OVER,
    OWNER,
    PUBLIC,
    REPLACE,
    RULES,
    SYMBOLS,
    TAKE,
    TAKEN,
    TOOK,
    UNKNOWN,
    Grid,
)
from golf_env.games.kernels import build_kernels, finish_hole, next_seat, request_shuffle


@inline
def start(rules: Struct, game: Struct) -> None:
    """Gather the pack for a deal."""
    position = 0
    for card in range(rules.ranks):
        game.pile[position : position + rules.copies[card]] = card
        position += rules.copies[card]
    request_shuffle(game, 0, rules.cards)


@inline
def resume(rules: Struct, game: Struct) -> None:
    if game.shuffle_start == 0:  # a reshuffle leaves the top discard at 0
        _deal(rules, game)
    find_legal(rules, game)


@inline
def play(rules: Struct, game: Struct, action: int) -> None:
    if action <= TAKE:  # 0 or 1. Without a branch, which would often be mispredicted
        game.discards -= action
        game.held = game.pile[np.uint16(game.discards * action + game.stock * (1 - action))]
        game.stock, game.phase = game.stock + 1 - action, DRAWN + action
    elif game.phase == OPENING:
        note_move(rules, game, action)
        _open(rules, game, action - REPLACE - rules.cells)
    else:
        note_move(rules, game, action)
        if replaces(rules, action):
            _replace(rules, game, action)
        elif action != KNOCK:
            if game.phase == DRAWN:  # otherwise the flip is the whole turn
                game.unseen[game.held & 15] -= 1
                _discard(game, game.held)
            if action != DISCARD:
                turn_up(game, game.player & 7, action - REPLACE - rules.cells & 31)
        _resurvey(rules, game, game.player)
        _note_turn(game, action)
        _end_turn(rules, game, action)
    find_legal(rules, game)


@inline
def replaceable(rules: Struct, face_up: int) -> int:
    """The cells that a card in hand may go to, as bits."""
    return int((1 << rules.cells) - 1 & ~(face_up * rules.keeps_face_up))


@inline
def legal_in(rules: Struct, game: Struct, phase: int) -> int:
    """The player's legal actions in a phase, as bits."""
    face_up = game.face_up[game.player & 7]
    face_down = (1 << rules.cells) - 1 & ~face_up
    replacements, flips = replaceable(rules, face_up) << REPLACE, face_down << (REPLACE + rules.cells)
    if phase == CHOOSE:
        may_knock = rules.knock & (game.went_out == NOBODY)
        return int(1 << DRAW | 1 << TAKE | may_knock << KNOCK | flips * rules.flip_turn)
    if not DRAWN <= phase <= TAKEN:
        return int(flips * (phase == OPENING))
    rule = rules.flip_after_discard
    never_must = (rule == NEVER) | (rule == OPTIONAL)  # Numba makes a real call of `in`
    may_keep_down = never_must | (rule == EXCEPT_LAST) & (count_bits(face_down) == 1)
    rejections = flips * (rule != NEVER) | may_keep_down << DISCARD
    return int(replacements | rejections * (TAKEN - phase))  # only for a drawn card


@inline
def find_legal(rules: Struct, game: Struct) -> None:
    game.legal[0] = legal_in(rules, game, game.phase)


@inline
def replaces(rules: Struct, action: int) -> bool:
    return bool(REPLACE <= action < REPLACE + rules.cells)


@inline
def change_grid(rules: Struct, grid: Grid, action: int, card: int) -> int:
    """Do to a grid's cards what `action` does with `card` in hand. Returns the card left to discard."""
    if not replaces(rules, action):
        return card & 15
    old = grid[action - REPLACE] & 15
    grid[action - REPLACE] = card
    return int(old)


@inline
def face_up_after(rules: Struct, game: Struct, action: int) -> int:
    """The player's face-up cells after `action`, as bits."""
    face_up = game.face_up[game.player & 7]
    if replaces(rules, action):
        face_up = face_up & ~(1 << (action - REPLACE)) | rules.place_face_up << (action - REPLACE)
    elif action >= REPLACE:
        face_up |= 1 << (action - REPLACE - rules.cells)
    return int(face_up)


@inline
def _goes_out_with(rules: Struct, game: Struct, action: int, face_up: int) -> bool:
    return bool(game.went_out == NOBODY and (action == KNOCK or face_up == (1 << rules.cells) - 1))


@inline
def goes_out(rules: Struct, game: Struct, action: int) -> bool:
    return _goes_out_with(rules, game, action, face_up_after(rules, game, action))


@inline
def went_out_after(rules: Struct, game: Struct, action: int) -> int:
    return int(game.player if goes_out(rules, game, action) else game.went_out)


@inline
def ends_hole(rules: Struct, game: Struct, action: int) -> bool:
    """This never depends on a hidden card."""
    if (action == DRAW) | (action == TAKE) | (game.phase == OPENING):
        return False
    return is_last_turn(rules, game, went_out_after(rules, game, action))


@inline
def is_last_turn(rules: Struct, game: Struct, went_out: int) -> bool:
    """Whether the hole ends after the turn in progress, if `went_out` has gone out by then."""
    finished = went_out != NOBODY and (not rules.final_turn or next_seat(rules, game.player) == went_out)
    no_stock = game.stock == rules.cards and not rules.reshuffle
    return bool(finished or no_stock or game.turn + 1 >= rules.max_turns * rules.players)


@inline
def turn_up(game: Struct, seat: int, cell: int) -> None:
    game.face_up[seat] |= 1 << cell
    card = game.grids[seat, cell] & 15
    game.unseen[card] -= game.known[seat, PUBLIC, cell] == UNKNOWN
    game.known[seat, PUBLIC, cell] = game.known[seat, OWNER, cell] = card


@subroutine
def resurvey(rules: Struct, game: Struct, seat: int) -> None:
    """Call after changing what is known of a grid."""
    _resurvey(rules, game, seat)


@inline
def _resurvey(rules: Struct, game: Struct, seat: int) -> None:
    """Without private cards, one survey serves both."""
    for whose in range(2 if rules.peek or not rules.place_face_up else 1):
        cost, cancelled, in_column, in_row = survey(rules, game.known[seat & 7, whose])
        for summary in (game.surveys[seat & 7, whose], game.surveys[seat & 7, OWNER]):
            summary[COST], summary[CANCELLED], summary[MATCHED] = cost, cancelled, in_column | in_row


@inline
def _deal(rules: Struct, game: Struct) -> None:
    for seat in range(rules.players):
        game.face_up[seat] = game.placed[seat] = game.outlasted[seat] = game.last_turns[seat, ACTION] = 0
        for cell in range(MAX_CELLS):
            game.grids[seat, cell] = game.known[seat, PUBLIC, cell] = game.known[seat, OWNER, cell] = UNKNOWN
        for cell in range(rules.cells):
            game.grids[seat, cell] = game.pile[seat * rules.cells + cell]
            if rules.peek and cell >= rules.cells - rules.columns:
                game.known[seat, OWNER, cell] = game.grids[seat, cell]
        resurvey(rules, game, seat)
    for card in range(SYMBOLS):
        game.unseen[card] = rules.copies[card]
    clear_history(rules, game)
    dealt = rules.players * rules.cells
    game.discards, game.stock = 0, dealt + 1
    game.unseen[game.pile[dealt]] -= 1
    _discard(game, game.pile[dealt])
    game.turn, game.player, game.went_out, game.held = 0, game.leader, NOBODY, UNKNOWN
    game.phase = OPENING if rules.opening_flips else CHOOSE


@inline
def _discard(game: Struct, card: int) -> None:
    game.pile[np.uint16(game.discards)] = card
    game.discards += 1


@inline
def _open(rules: Struct, game: Struct, cell: int) -> None:
    turn_up(game, game.player, cell)
    resurvey(rules, game, game.player)
    if count_bits(game.face_up[game.player]) == rules.opening_flips:
        game.player = next_seat(rules, game.player)
        if game.player == game.leader:
            game.phase = CHOOSE


@inline
def _replace(rules: Struct, game: Struct, action: int) -> None:
    seat, cell = game.player & 7, action - REPLACE & 31
    old = change_grid(rules, game.grids[seat], action, game.held)
    game.unseen[old] -= game.known[seat, PUBLIC, cell] == UNKNOWN
    _discard(game, old)
    game.known[seat, OWNER, cell] = game.held
    game.known[seat, PUBLIC, cell] = game.held if game.phase == TAKEN else UNKNOWN
    game.placed[seat] |= 1 << cell
    game.outlasted[seat] &= ~(1 << cell)
    game.face_up[seat] = face_up_after(rules, game, action)
    if rules.place_face_up:
        turn_up(game, seat, cell)


@inline
def _note_turn(game: Struct, action: int) -> None:
    last = game.last_turns[game.player & 7]
    last[ACTION], last[TOOK] = action, game.phase == TAKEN
    last[DISCARDED] = UNKNOWN if game.phase == CHOOSE else game.pile[np.uint16(game.discards - 1)]


@inline
def _end_turn(rules: Struct, game: Struct, action: int) -> None:
    if _goes_out_with(rules, game, action, game.face_up[game.player & 7]):
        game.went_out = game.player
    last_turn = is_last_turn(rules, game, game.went_out)
    game.turn += 1
    game.held, game.phase = UNKNOWN, CHOOSE
    if last_turn:
        _end_hole(rules, game)
        return
    game.player = next_seat(rules, game.player)
    if game.stock == rules.cards:
        _recycle_discards(rules, game)


@subroutine
def _recycle_discards(rules: Struct, game: Struct) -> None:
    top = game.pile[game.discards - 1]
    game.stock = rules.cards - (game.discards - 1)
    for index in range(game.discards - 2, -1, -1):
        game.pile[game.stock + index] = game.pile[index]
        game.unseen[game.pile[index]] += 1
    game.pile[0], game.discards = top, 1
    for seat in range(rules.players):
        game.outlasted[seat] = (1 << rules.cells) - 1
    request_shuffle(game, game.stock, rules.cards)


@subroutine
def _end_hole(rules: Struct, game: Struct) -> None:
    write_scores(rules, game.grids, game.went_out, game.scores)
    finish_hole(rules, game)
    game.timed_out = game.turn >= rules.max_turns * rules.players
    if game.hole < rules.holes:
        game.leader = _loser(rules, game) if rules.loser_leads else next_seat(rules, game.leader)
        start(rules, game)
        return
    game.over, game.phase = True, OVER
    for seat in range(rules.players):
        for cell in range(rules.cells):
            turn_up(game, seat, cell)
        resurvey(rules, game, seat)


@inline
def _loser(rules: Struct, game: Struct) -> int:
    """The seat with the highest score; in a tie, the first in order of play."""
    loser = seat = int(game.leader)
    for _ in range(rules.players - 1):
        seat = next_seat(rules, seat)
        if game.scores[seat] > game.scores[loser]:
            loser = seat
    return loser


KERNELS = build_kernels("golf", RULES, GAME, start, play, resume)
