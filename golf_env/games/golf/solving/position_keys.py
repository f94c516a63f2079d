"""A position that both of two players know, as one integer, and back from that to a state.

A key is a number in mixed radix. From its lowest digit: the stage, mover, phase, who went out, the card in
hand, the two grids, the cards seen of each rank and the top discard. Above those, for an agent that reads
them, come the `placed` flags and the discards beneath. Seats are counted from the leader.
"""

from typing import Any, NamedTuple

from golf_env.compiled import Struct, inline, local
from golf_env.compiled.bits import count_bits
from golf_env.games.golf.core.moves import find_legal, is_last_turn, resurvey
from golf_env.games.golf.core.state import (
    BY_RANK,
    CHOOSE,
    DRAWN,
    MAX_CELLS,
    NOBODY,
    OPENING,
    OWNER,
    PHASES,
    PUBLIC,
    SYMBOLS,
    TAKEN,
    UNKNOWN,
)
from golf_env.games.tree import Sight

ESSENCE, OWN_CELLS, OUTLINE, OBSERVATION, VIEW = map(int, Sight)
PHASE_COUNT = len(PHASES)


class Radices(NamedTuple):
    stages: Any
    seen: Any  # by rank
    grids: Any
    twins: Any  # [sight, grid]: the one grid that stands for all that cannot be told from it


@inline
def _digit(card: int) -> int:
    return (card + 1) & 15  # UNKNOWN becomes 0


@inline
def _card(digit: int) -> int:
    return (digit - 1) & 15


@inline
def _stage(rules: Struct, game: Struct) -> int:
    if game.phase == OPENING:
        return count_bits(game.face_up[0]) + count_bits(game.face_up[1])
    return int(2 * (rules.opening_flips + game.turn) + (game.phase != CHOOSE))


@inline
def _details(rules: Struct, game: Struct, sight: int) -> int:
    """What has no bearing on the value. Taking the top discard shows the next, but never a third."""
    details = 0
    deepest = 0 if sight == VIEW else max(game.discards - 1 - (game.phase <= CHOOSE), 0)
    for index in range(deepest, game.discards - 1):
        details = details * (rules.ranks + 1) + _digit(game.pile[index])
    return int(
        (details << rules.cells | game.placed[game.leader ^ 1]) << rules.cells | game.placed[game.leader]
    )


@inline
def key_of(rules: Struct, radices: Radices, game: Struct, sight: int, reader: int) -> int:
    """The key of a position, as the seat `reader` of the game tells it from others."""
    if game.player != reader and is_last_turn(rules, game, game.went_out):
        sight = ESSENCE  # the reader will not move again
    symbols, key = rules.ranks + 1, _details(rules, game, sight) if sight >= OBSERVATION else 0
    top_counts = game.discards > 0 and (game.phase <= CHOOSE or sight >= OBSERVATION)
    key = key * symbols + (_digit(game.pile[game.discards - 1]) if top_counts else 0)
    for card in range(rules.ranks - 1, -1, -1):
        key = key * radices.seen[card] + rules.copies[card] - game.unseen[card]
    for seat in (game.leader ^ 1, game.leader ^ 0):
        grid = 0
        for cell in range(rules.cells - 1, -1, -1):
            grid = grid * symbols + _digit(game.known[seat, PUBLIC, cell])
        key = key * radices.grids + (
            grid if seat == reader and sight != ESSENCE else radices.twins[sight, grid]
        )
    key = key * symbols + _digit(game.held)
    key = key * 3 + (0 if game.went_out == NOBODY else 1 + (game.went_out ^ game.leader))
    key = (key * PHASE_COUNT + game.phase) * 2 + (game.player ^ game.leader)
    return int(key * radices.stages + _stage(rules, game))


@inline
def has_key(rules: Struct, radices: Radices, game: Struct) -> bool:
    """False for a made-up position that would overflow a digit, and so be taken for another."""
    fits = _stage(rules, game) < radices.stages
    for card in range(rules.ranks):
        fits &= rules.copies[card] - game.unseen[card] < radices.seen[card]
    return bool(fits)


@inline
def write_state(rules: Struct, radices: Radices, key: int, game: Struct) -> None:
    """Fill a state that was zeroed, or written here before. The cards that nobody has seen lie in order."""
    symbols = rules.ranks + 1
    key, stage = divmod(key, radices.stages)
    key, game.player = divmod(key, 2)
    key, game.phase = divmod(key, PHASE_COUNT)
    key, went_out = divmod(key, 3)
    key, held = divmod(key, symbols)
    game.turn, game.shuffles = max(stage // 2 - rules.opening_flips, 0), 1
    game.went_out, game.held = went_out - 1, _card(held)
    for seat in range(2):
        game.face_up[seat] = 0
        for cell in range(MAX_CELLS):
            game.grids[seat, cell] = game.known[seat, PUBLIC, cell] = game.known[seat, OWNER, cell] = UNKNOWN
        for cell in range(rules.cells):
            key, digit = divmod(key, symbols)
            game.known[seat, PUBLIC, cell] = game.known[seat, OWNER, cell] = _card(digit)
            game.grids[seat, cell] = _card(digit)
            game.face_up[seat] |= (digit > 0) << cell
        resurvey(rules, game, seat)
    for card in range(rules.ranks):
        key, seen = divmod(key, radices.seen[card])
        game.unseen[card] = rules.copies[card] - seen
    key, top = divmod(key, symbols)
    for seat in range(2):
        game.placed[seat], key = key & (1 << rules.cells) - 1, key >> rules.cells
    _lay_discards(rules, game, key * symbols + top)
    _lay_unseen(rules, game)
    find_legal(rules, game)


@inline
def _lay_discards(rules: Struct, game: Struct, order: int) -> None:
    """`order` has a digit for each card whose place in the pile is given, from the top."""
    loose = local(BY_RANK).cards
    for card in range(SYMBOLS):
        loose[card] = rules.copies[card] - game.unseen[card]
    for seat in range(2):
        for cell in range(rules.cells):
            loose[game.known[seat, PUBLIC, cell]] -= 1
    loose[game.held] -= game.phase == TAKEN
    game.discards = 0
    for card in range(rules.ranks):
        game.discards += loose[card]
    position = game.discards
    while order:
        order, digit = divmod(order, rules.ranks + 1)
        position -= 1
        game.pile[position] = _card(digit)
        loose[_card(digit)] -= 1
    for card in range(rules.ranks):
        for _ in range(loose[card]):
            position -= 1
            game.pile[position] = card


@inline
def _lay_unseen(rules: Struct, game: Struct) -> None:
    game.stock = rules.cards
    for card in range(rules.ranks):
        for _ in range(game.unseen[card] - (game.phase == DRAWN and game.held == card)):
            game.stock -= 1
            game.pile[game.stock] = card
    for seat in range(2):
        for cell in range(rules.cells):
            if game.grids[seat, cell] == UNKNOWN:
                game.grids[seat, cell] = game.pile[game.stock]
                game.stock += 1
