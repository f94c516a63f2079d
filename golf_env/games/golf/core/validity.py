"""Whether a state from outside could be one of ours. The other kernels rely on all of this."""

from golf_env.compiled import Struct, inline, kernel, local, struct_at, struct_in
from golf_env.compiled.bits import count_bits
from golf_env.games.golf.core.grid import survey
from golf_env.games.golf.core.history import history_fits
from golf_env.games.golf.core.moves import legal_in
from golf_env.games.golf.core.state import (
    ACTION,
    BY_RANK,
    CANCELLED,
    COST,
    DISCARDED,
    DRAWN,
    GAME,
    MATCHED,
    MAX_CELLS,
    NOBODY,
    OPENING,
    OVER,
    OWNER,
    PUBLIC,
    REPLACE,
    RULES,
    SYMBOLS,
    TAKEN,
    TOOK,
    UNKNOWN,
    Grid,
)
from golf_env.plumbing.arrays import Bytes


@inline
def _counters_fit(rules: Struct, game: Struct) -> bool:
    in_hand = game.phase in (DRAWN, TAKEN)
    return bool(
        OPENING <= game.phase <= OVER
        and game.over == (game.phase == OVER)
        and 0 <= game.player < rules.players
        and 0 <= game.leader < rules.players
        and NOBODY <= game.went_out < rules.players
        and game.hole >= 0
        and game.turn >= 0
        and game.shuffle_stop == 0
        and (0 <= game.held < rules.ranks if in_hand else game.held == UNKNOWN)
        and game.discards >= (game.phase != TAKEN)
        and game.stock == rules.players * rules.cells + game.discards + in_hand
        and game.stock <= rules.cards - (game.phase < DRAWN)
        and game.legal[0] == legal_in(rules, game, game.phase)
        and game.legal[1] == 0
        and (legal_in(rules, game, TAKEN) != 0 or game.over)
        and (game.legal[0] != 0 or game.over)
    )


@inline
def _is_true(known: int, card: int) -> bool:
    return (known == UNKNOWN) | (known == card)


@inline
def _last_turn_fits(rules: Struct, last: Grid) -> bool:
    real_card = 0 <= last[DISCARDED] < rules.ranks or last[DISCARDED] == UNKNOWN
    replaced = REPLACE <= last[ACTION] < REPLACE + rules.cells
    return bool(
        last[ACTION] == 0 or (0 < last[ACTION] < rules.actions and 0 <= last[TOOK] <= replaced and real_card)
    )


@inline
def _cards_fit(rules: Struct, game: Struct) -> bool:
    """Every card of the pack is in one place, and what is known of it is true."""
    found, public = local(BY_RANK).cards, local(BY_RANK).cards
    found[:] = public[:] = 0
    found[game.held] += 1
    public[game.held] += game.phase == TAKEN
    for position in range(rules.cards):
        if position < game.discards or position >= game.stock:
            if not 0 <= game.pile[position] < rules.ranks:
                return False
            found[game.pile[position]] += 1
            public[game.pile[position]] += position < game.discards
    for seat in range(rules.players):
        if game.face_up[seat] >> rules.cells or not _last_turn_fits(rules, game.last_turns[seat]):
            return False
        if game.phase == OPENING and count_bits(game.face_up[seat]) > rules.opening_flips:
            return False
        for cell in range(MAX_CELLS):
            card = game.grids[seat, cell]
            shown = game.known[seat, PUBLIC, cell]
            own = game.known[seat, OWNER, cell]
            real = 0 <= card < rules.ranks if cell < rules.cells else card == UNKNOWN
            if not real or not _is_true(own, card) or not _is_true(shown, own):
                return False
            found[card] += 1
            public[shown] += 1
        for whose in range(2):
            cost, cancelled, in_column, in_row = survey(rules, game.known[seat, whose])
            summary = game.surveys[seat, whose]
            if (summary[COST], summary[CANCELLED], summary[MATCHED]) != (cost, cancelled, in_column | in_row):
                return False
    wrong = 0
    for card in range(SYMBOLS - 1):
        wrong += found[card] != rules.copies[card] or game.unseen[card] != found[card] - public[card]
    return bool(wrong == 0 and game.unseen[UNKNOWN] == 0)


@kernel
def count_invalid(packed: Bytes, states: Bytes) -> int:
    rules, invalid = struct_in(packed, RULES), 0
    for row in range(len(states)):
        game = struct_at(states, row, GAME)
        invalid += not (_counters_fit(rules, game) and _cards_fit(rules, game) and history_fits(rules, game))
    return invalid
