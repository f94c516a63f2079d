"""From one public history to the next by the engine's moves, and from a history to its hands.

A history's state is right in all that is public, and holds any cards elsewhere. A seat's slots are its cells
and then the card in hand. A hand is a number with a digit for each private slot, the first lowest.
"""

from typing import Any

import numpy as np

from golf_env.compiled import Struct, inline, kernel, local, struct_at, struct_in, subroutine
from golf_env.compiled.bits import count_bits
from golf_env.games.golf.core.knowledge import known_grid
from golf_env.games.golf.core.moves import ends_hole, play, resurvey
from golf_env.games.golf.core.state import (
    BY_RANK,
    DRAWN,
    GAME,
    MAX_CELLS,
    NOBODY,
    OWNER,
    PUBLIC,
    REPLACE,
    RULES,
    SYMBOLS,
    UNKNOWN,
)
from golf_env.games.golf.luck.unseen import copy_game
from golf_env.plumbing.arrays import Bytes, Indices

# A `HISTORY` whose `lists` are still changes, and whose table of worths is still a key.
BRANCH = np.dtype(
    [
        *((name, "i8", 2) for name in ("firsts", "lists")),
        *((name, "i8") for name in ("place", "seat", "actions", "hands", "table")),
    ]
)

# The digits of a change: the seat, how many actions it had, its private slots before and after as bits, the
# slot that it moved on, and the cards that this showed in its hand and in that slot, or UNKNOWN.
CHANGE = (2, 64, 2 << MAX_CELLS, 2 << MAX_CELLS, MAX_CELLS + 1, SYMBOLS, SYMBOLS)


@inline
def _private_slots(rules: Struct, game: Struct, seat: int) -> int:
    slots = int(game.phase == DRAWN and game.player == seat) << rules.cells
    for cell in range(rules.cells):
        slots |= int(game.known[seat, OWNER, cell] != game.known[seat, PUBLIC, cell]) << cell
    return int(slots)


@inline
def _change_key(digits: tuple[int, ...]) -> int:
    key = 0
    for index in range(len(CHANGE)):
        key = key * CHANGE[index] + digits[index]
    return key


@subroutine
def _show(rules: Struct, game: Struct, action: int, slot: int, held: int, lying: int) -> int:
    """Make a move with those cards in hand and in the slot. Returns how many cards it made public."""
    if held != UNKNOWN:
        game.held = held
    if lying != UNKNOWN:
        game.grids[game.player, slot] = lying
    unseen = game.unseen.sum()
    game.moves += 1
    play(rules, game, action)
    return int(unseen - game.unseen.sum())


@inline
def _note_ending(rules: Struct, game: Struct, ending: Struct) -> None:
    """Its table's key has a digit for each discard, in order of rank, and then one for who went out."""
    discards, place, table = local(BY_RANK).cards, 0, 0
    for card in range(SYMBOLS):
        discards[card] = rules.copies[card] - game.unseen[card]
    for seat in range(2):
        for cell in range(rules.cells):
            shown = game.known[seat, PUBLIC, cell]
            discards[shown] -= 1
            is_private = shown != game.known[seat, OWNER, cell]
            place = place * (rules.ranks + 1) + (0 if is_private else min(shown, rules.ranks))
    for card in range(rules.ranks):
        for _ in range(discards[card]):
            table = table * (rules.ranks + 1) + card + 1
    ending.place, ending.table = place, table * 3 + game.went_out - NOBODY


@kernel
def write_branches(
    packed: Bytes, states: Bytes, parents: Any, place: int, with_endings: bool, out: tuple[Any, ...]
) -> tuple[int, int, int]:
    """Finish the `parents`, whose sequences start at `place`, and write what follows them.

    Returns the next place, and the numbers of decisions and of endings.
    """
    rules, (children, decisions, endings), going, ended = struct_in(packed, RULES), out, 0, 0
    for index in range(len(states)):
        game, parent = struct_at(states, index, GAME), parents[index]
        seat, actions, sequence = np.int64(game.player), np.int64(count_bits(game.legal[0])), place - 1
        before = _private_slots(rules, game, seat)  # type: ignore[arg-type]
        parent.place, parent.seat, parent.actions = place, seat, actions
        parent.hands = np.int64(rules.ranks) ** count_bits(before)
        place += parent.hands * actions
        for action in range(rules.actions):
            is_legal = game.legal[0] >> action & 1
            sequence += is_legal
            if not is_legal or (not with_endings and ends_hole(rules, game, action)):
                continue
            slot = (action - REPLACE) % rules.cells if action >= REPLACE else rules.cells + 0
            shows_slot = action >= REPLACE and game.known[seat, PUBLIC, slot] == UNKNOWN
            child, nothing = copy_game(states[index], children[going]), np.int64(UNKNOWN)
            shows_held = _show(rules, child, action, slot, nothing, nothing) > shows_slot  # type: ignore[arg-type]
            for cards in range(rules.ranks ** (shows_slot + shows_held)):
                held = cards % rules.ranks if shows_held else UNKNOWN
                lying = cards // rules.ranks**shows_held if shows_slot else UNKNOWN
                child = copy_game(states[index], children[going])
                _show(rules, child, action, slot, held, lying)
                if child.unseen[held] < 0 or child.unseen[lying] < 0:
                    continue
                branch = endings[ended] if child.hole_ended else decisions[going]
                after = _private_slots(rules, child, seat)  # type: ignore[arg-type]
                branch.lists[seat] = _change_key((seat, actions, before, after, slot, held, lying))  # type: ignore[arg-type]
                branch.lists[1 - seat] = parent.lists[1 - seat]
                branch.firsts[seat], branch.firsts[1 - seat] = sequence, parent.firsts[1 - seat]
                if child.hole_ended:
                    _note_ending(rules, child, branch)
                going, ended = going + (not child.hole_ended), ended + child.hole_ended
    return place, going, ended


@inline
def _lay_hand(rules: Struct, game: Struct, hand: int, left: Indices) -> bool:
    """Give the player that hand, if the pack has it. `left` becomes the cards that it has not seen."""
    slots, is_possible = _private_slots(rules, game, game.player), True
    for card in range(rules.ranks):
        left[card] = game.unseen[card]
    for slot in range(rules.cells + 1):
        if slots >> slot & 1:
            hand, card = divmod(hand, rules.ranks)
            left[card] -= 1
            is_possible &= left[card] >= 0
            if slot == rules.cells:
                game.held = card
            else:
                game.known[game.player, OWNER, slot] = card
    return is_possible


@inline
def _lay_the_rest(rules: Struct, game: Struct, left: Indices) -> None:
    """In order, so that the state is a real one, from which an agent can imagine others."""
    position = rules.cards
    for card in range(rules.ranks):
        for _ in range(left[card]):
            position -= 1
            game.pile[position] = card
    for seat in range(2):
        for cell in range(rules.cells):
            card = known_grid(game, game.player, seat)[cell]
            if card == UNKNOWN:
                card, position = game.pile[position], position + 1
            game.grids[seat, cell] = card
            if game.known[seat, OWNER, cell] != UNKNOWN:
                game.known[seat, OWNER, cell] = card
        resurvey(rules, game, seat)


@kernel
def write_hands(packed: Bytes, states: Bytes, decisions: Any, out: Bytes, places: Indices) -> int:
    """A state for each hand that the player can have at each decision. Returns how many."""
    rules, left, count = struct_in(packed, RULES), local(BY_RANK).cards, 0
    for index in range(len(states)):
        decision = decisions[index]
        for hand in range(decision.hands):
            game = copy_game(states[index], out[count])
            if _lay_hand(rules, game, hand, left):
                _lay_the_rest(rules, game, left)
                places[count] = decision.place + hand * decision.actions
                count += 1
    return count
