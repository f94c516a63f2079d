"""The compiled loops that every game shares: stepping, shuffling, paying, masking and observing.

A game supplies two struct types, for its rules and its state, that begin with the fields below, and:

    start(rules, game)          set up a new game in a zeroed struct
    play(rules, game, action)   make a legal move
    resume(rules, game)         carry on after a shuffle

None of them draws a random number. To have cards shuffled, a game lays them out in `game.pile`, calls
`request_shuffle` and returns. That keeps chance in the open: a record can read the order or dictate it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golf_env.compiled import (
    Struct,
    array_view,
    inline,
    kernel,
    local,
    prefetch,
    seldom,
    struct_at,
    struct_in,
    subroutine,
)
from golf_env.compiled.bits import count_bits, nth_bit
from golf_env.compiled.transfers import store_bits
from golf_env.games.encoding import Observers
from golf_env.games.margin import margin
from golf_env.games.rng import below, next_seed, shuffle, stream
from golf_env.plumbing.arrays import Bytes, Floats, Indices, Masks

MAX_PLAYERS = 8
REWARDS = ("margin", "score", "win")
MARGIN, SCORE, WIN = range(3)

RULES_FIELDS: list[Any] = [
    ("players", "i4"),
    ("actions", "i4"),
    ("point_value", "i4"),  # -1 where the lowest score wins, +1 where the highest does
    ("variants", "i4"),  # in a batch of mixed rules, how many such structs lie end to end; else 0
    ("stride", "i4"),  # and the length of each
]
GAME_FIELDS: list[Any] = [
    ("seed", "u8"),
    ("legal", "i8", 2),  # bit a % 64 of word a // 64 says whether the player may take action a
    ("moves", "i8"),
    ("hole", "i4"),  # holes finished
    ("shuffles", "i4"),  # in this hole
    ("shuffle_start", "i2"),
    ("shuffle_stop", "i2"),  # 0 unless a shuffle is due
    ("player", "i1"),
    ("hole_ended", "?"),  # by the last move
    ("timed_out", "?"),  # the last hole finished ran into the turn limit
    ("over", "?"),
    ("scores", "i4", MAX_PLAYERS),  # of the last hole finished
    ("totals", "i4", MAX_PLAYERS),
]
# The extra field keeps Numba from taking these for base classes of a game's own structs, which it warns of.
RULES_HEADER = np.dtype([*RULES_FIELDS, ("rest", "u1")], align=True)
HEADER = np.dtype([*GAME_FIELDS, ("rest", "u1")], align=True)
LEGAL_BYTES = slice(8, 24)  # for Python, which is slow to lay a struct over a state

# What `play_one` and `resume_one` return: the player, plus any of these flags. Or ILLEGAL.
PLAYER_BITS, HOLE_ENDED, SHUFFLE_DUE, OVER = 7, 8, 16, 32
ILLEGAL = ALL_LEGAL = -1

_CACHE_BYTES = 2**23  # about as many as a processor's cache holds
_BLOCK = 16  # games. A step moves so many and then observes them, since reading what was just written stalls
_DRAWS = np.dtype([("keys", "u8", _BLOCK), ("indices", "i8", _BLOCK)], align=True)
_PAID = np.dtype([("rewards", "f4", MAX_PLAYERS)])


@inline
def variant_of(seed: np.uint64, variants: int) -> int:
    """Which of a batch's mixed rules a game has. No hole has a negative number."""
    return below(stream(seed, -2), variants)


@array_view
def rules_for_game(packed: Bytes, seed: np.uint64) -> Bytes:
    first = struct_in(packed, RULES_HEADER)
    return packed[np.uint64(variant_of(seed, first.variants) * first.stride) :] if first.variants else packed


@inline
def next_seat(rules: Struct, seat: int) -> int:
    return seat + 1 if seat + 1 < rules.players else 0


@inline
def seat_at(players: int, observer: int, order: int) -> int:
    """The seat `order` places on from the observer. Masking tells the compiler that it is not negative."""
    return (observer + order if observer + order < players else observer + order - players) & 7


@inline
def request_shuffle(game: Struct, start: int, stop: int) -> None:
    game.shuffle_start, game.shuffle_stop = start, stop


@inline
def finish_hole(rules: Struct, game: Struct) -> None:
    """Book `game.scores`."""
    for seat in range(rules.players):
        game.totals[seat] += game.scores[seat]
    game.hole += 1
    game.shuffles = 0
    game.hole_ended = True
    game.legal[0] = game.legal[1] = 0


@inline
def is_legal(game: Struct, action: int) -> bool:
    return bool(0 <= action < 128 and game.legal[action >> 6] >> (action & 63) & 1)


@inline
def _shuffle(game: Struct) -> None:
    """The order depends on the seed, the hole and the shuffles so far in that hole, never on play."""
    key = stream(stream(game.seed, game.hole), game.shuffles)
    shuffle(game.pile[game.shuffle_start : game.shuffle_stop], key)


@inline
def _write_mask(rules: Struct, game: Struct, seat: int, mask: Masks) -> None:
    low, high = (game.legal[0], game.legal[1]) if seat == game.player else (0, 0)
    store_bits(mask, 0, min(rules.actions, 64), low)
    if rules.actions > 64:
        store_bits(mask, 64, rules.actions - 64, high)


@inline
def _fetch_from_next_block(states: Bytes, row: np.uint64, lines: int) -> None:
    """Start loading that many cache lines of a state. With a constant number, there is no loop."""
    words = struct_at(states, row, HEADER).legal  # as a base to count from
    for line in range(lines):
        prefetch(words, (_BLOCK * states.shape[1] >> 3) + 8 * line)


@inline
def _pay(rules: Struct, game: Struct, reward: int, paid: NDArray[np.floating]) -> None:
    """Each seat's reward for a move that ended a hole."""
    players = rules.players
    table_score, best, winners = 0, rules.point_value * game.totals[0], 0
    for seat in range(players):
        table_score += game.scores[seat]
        best = max(best, rules.point_value * game.totals[seat])
    for seat in range(players):
        winners += rules.point_value * game.totals[seat] == best
    for seat in range(players):
        own = game.scores[seat]
        if reward == MARGIN:
            paid[seat] = margin(rules.point_value * own, rules.point_value * table_score, players)
        elif reward == SCORE:
            paid[seat] = rules.point_value * own
        elif not game.over or winners == players:
            paid[seat] = 0
        elif rules.point_value * game.totals[seat] == best:
            paid[seat] = 1 / winners
        else:
            paid[seat] = -1 / (players - winners)


@subroutine
def _report(rules: Struct, game: Struct, reward: int, paid: Floats, scores: NDArray[np.int32]) -> None:
    for seat in range(rules.players):
        scores[seat] = game.scores[seat]
    _pay(rules, game, reward, paid)


@inline
def _status(game: Struct) -> int:
    flags = HOLE_ENDED * game.hole_ended + SHUFFLE_DUE * (game.shuffle_stop > 0) + OVER * game.over
    return int(game.player + flags)


@kernel
def pay_one(packed: Bytes, state: Bytes, reward: int, paid: NDArray[np.float64]) -> None:
    _pay(struct_in(packed, RULES_HEADER), struct_in(state, HEADER), reward, paid)


@kernel
def find_illegal(states: Bytes, rows: Indices, actions: Indices) -> int:
    """The index of the first action that its game does not allow, or ALL_LEGAL."""
    for index, row in enumerate(rows):
        if not is_legal(struct_at(states, row, HEADER), actions[index]):
            return index
    return ALL_LEGAL


@kernel
def write_masks(packed: Bytes, states: Bytes, rows: Indices, masks: Masks) -> None:
    for index, row in enumerate(rows):
        game = struct_at(states, row, HEADER)
        _write_mask(struct_in(packed, RULES_HEADER), game, game.player, masks[index])


@kernel
def write_move_scores(
    states: Bytes, rows: Indices, owners: Indices, actions: Indices, worth: Floats, detour: int, out: Floats
) -> None:
    """The `detour` is worth the best of the actions that are not yet legal."""
    out[:] = -np.inf
    for index, owner in enumerate(owners):
        game = struct_at(states, rows[owner], HEADER)
        action = actions[index] if is_legal(game, actions[index]) else detour
        out[owner, action] = max(out[owner, action], worth[index])


@inline
def _is_repeat(seed: np.uint64, seen: NDArray[np.uint64]) -> bool:
    """Add a seed to a hash set whose length is a power of two. A place in use is never 0."""
    seed, last = seed | np.uint64(1 << 63), np.uint64(len(seen) - 1)
    place = seed & last
    while seen[place] and seen[place] != seed:
        place = (place + np.uint64(1)) & last
    found, seen[place] = seen[place] == seed, seed
    return bool(found)


@kernel
def choose_at_random(
    states: Bytes, key: np.uint64, seen: NDArray[np.uint64], rows: Indices, actions: Indices
) -> None:
    """A uniform legal move from `key`, the game's seed and its number of moves, and in a copy its row.

    Without room in `seen`, no game is taken for a copy.
    """
    draws = local(_DRAWS)
    for first in range(0, len(rows), _BLOCK):
        block = rows[first : first + _BLOCK]
        for index, row in enumerate(block):
            game = struct_at(states, row, HEADER)
            copy = row + 1 if len(seen) and _is_repeat(game.seed, seen) else 0
            draws.keys[index], draws.indices[index] = key ^ game.seed, ~game.moves - 1 - (copy << 40)
        for index in range(_BLOCK):  # a loop of its own, so that it is vectorised
            draws.keys[index] = stream(draws.keys[index], draws.indices[index])
        for index, row in enumerate(block):
            game = struct_at(states, row, HEADER)
            low = count_bits(game.legal[0])
            pick = below(draws.keys[index], low + count_bits(game.legal[1]))
            action = nth_bit(game.legal[0], pick) if pick < low else 64 + nth_bit(game.legal[1], pick - low)
            actions[np.uint64(first + index)] = action


def named(prefix: str, compile_as: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Closures share a name, and both the cache and the linker tell functions apart by name."""

    def decorate(function: Any) -> Any:
        function.__qualname__ = f"{prefix}_{function.__name__}"
        return compile_as(function)

    return decorate


class Bot(NamedTuple):
    actions_of: Callable[..., None]  # (packed, states, rows, actions)
    play_seats: Callable[..., None]  # adds to an outcome, until the seat to act is negative in `seating`


@dataclass(frozen=True)
class Kernels:
    """A game's compiled entry points. Those that take many actions rely on `find_illegal`."""

    start_one: Callable[..., int]
    play_one: Callable[..., int]
    shuffle_one: Callable[..., None]
    resume_one: Callable[..., int]
    start_many: Callable[..., None]
    advance_many: Callable[..., None]
    observers: Callable[[Callable[..., Any]], Observers]
    bot: Callable[[Callable[[Struct, Struct], int]], Bot]


def build_kernels(
    name: str,
    rules_type: np.dtype[np.void],
    game_type: np.dtype[np.void],
    start: Callable[[Struct, Struct], None],
    play: Callable[[Struct, Struct, int], None],
    resume: Callable[[Struct, Struct], None],
) -> Kernels:
    helper, apart, entry = named(name, inline), named(name, subroutine), named(name, kernel)
    assert game_type.fields
    lines = game_type.fields["pile"][1] // 64 + 1  # of the cache, in a state up to its pile

    @helper
    def rules_of(packed: Bytes, game: Struct) -> Struct:
        return struct_in(rules_for_game(packed, game.seed), rules_type)

    @helper
    def begin(packed: Bytes, state: Bytes, seed: np.uint64) -> None:
        state[:] = 0
        game = struct_in(state, game_type)
        game.seed = seed
        start(rules_of(packed, game), game)

    @helper
    def move(rules: Struct, game: Struct, action: int) -> None:
        game.hole_ended = False
        game.moves += 1
        play(rules, game, action)

    @helper
    def carry_on(rules: Struct, game: Struct) -> None:
        game.shuffles += 1
        game.shuffle_stop = 0
        resume(rules, game)

    @apart
    def settle(rules: Struct, game: Struct) -> None:
        while game.shuffle_stop:
            _shuffle(game)
            carry_on(rules, game)

    @apart
    def deal(packed: Bytes, state: Bytes, seed: np.uint64) -> None:
        begin(packed, state, seed)
        game = struct_in(state, game_type)
        settle(rules_of(packed, game), game)

    @helper
    def advance(packed: Bytes, game: Struct, action: int) -> None:
        rules = rules_of(packed, game)
        move(rules, game, action)
        if game.shuffle_stop:
            seldom()
            settle(rules, game)

    @apart
    def advance_block(packed: Bytes, states: Bytes, actions: Indices, rows: range) -> None:
        for row in rows:
            advance(packed, struct_at(states, row, game_type), actions[np.uint64(row)])

    @apart
    def close_hole(packed: Bytes, reward: int, states: Bytes, row: int, out: Any) -> None:
        """Report it, and after a game's last, start the next game."""
        rewards, done, hole_ended, scores = out
        game = struct_at(states, row, game_type)
        done[row], hole_ended[row] = game.over, True
        _report(rules_of(packed, game), game, reward, rewards[row], scores[row])
        if game.over:
            deal(packed, states[row], next_seed(game.seed))

    @entry
    def start_one(packed: Bytes, state: Bytes, seed: np.uint64) -> int:
        begin(packed, state, seed)
        return _status(struct_in(state, HEADER))

    @entry
    def play_one(packed: Bytes, state: Bytes, action: int) -> int:
        game = struct_in(state, game_type)
        if not is_legal(game, action):
            return ILLEGAL
        move(struct_in(packed, rules_type), game, action)
        return _status(game)

    @entry
    def shuffle_one(state: Bytes) -> None:
        _shuffle(struct_in(state, game_type))

    @entry
    def resume_one(packed: Bytes, state: Bytes) -> int:
        game = struct_in(state, game_type)
        carry_on(struct_in(packed, rules_type), game)
        return _status(game)

    @entry
    def start_many(packed: Bytes, states: Bytes, rows: Indices, seeds: NDArray[np.uint64]) -> None:
        for index, row in enumerate(rows):
            deal(packed, states[row], seeds[index])

    @entry
    def advance_many(
        packed: Bytes, states: Bytes, reward: int, rows: Indices, actions: Indices, *out: Any
    ) -> None:
        rewards, done, hole_ended, scores = out
        for index, row in enumerate(rows):
            game = struct_at(states, row, game_type)
            advance(packed, game, actions[index])
            if game.hole_ended:
                _report(rules_of(packed, game), game, reward, rewards[index], scores[index])
            done[index], hole_ended[index] = game.over, game.hole_ended

    def observers(encode: Callable[[Struct, Struct, int, Any], Any]) -> Observers:
        """Kernels around `encode(rules, game, seat, out)`, which fills all of `out`."""
        entry = named(f"{name}_{encode.__name__}", kernel)

        @entry
        def one(packed: Bytes, state: Bytes, seat: int, observation: Floats, mask: Masks) -> None:
            rules, game = struct_in(packed, rules_type), struct_in(state, game_type)
            encode(rules, game, seat, observation)
            _write_mask(rules, game, seat, mask)

        @entry
        def many(
            packed: Bytes, states: Bytes, rows: Indices, seats: Indices, observations: Floats, masks: Masks
        ) -> None:
            for index, row in enumerate(rows):
                game = struct_at(states, row, game_type)
                rules = rules_of(packed, game)
                encode(rules, game, seats[index], observations[index])
                _write_mask(rules, game, seats[index], masks[index])

        @entry
        def step(packed: Bytes, reward: int, states: Bytes, actions: Indices, *out: Any) -> None:
            observations, masks, players, rewards, done, hole_ended, scores = out
            rewards[:] = done[:] = hole_ended[:] = 0
            for first in range(0, len(states), _BLOCK):
                rows = range(first, first + _BLOCK if first + _BLOCK < len(states) else len(states))
                advance_block(packed, states, actions, rows)
                for index in rows:
                    row = np.uint64(index)
                    game = struct_at(states, row, game_type)
                    _fetch_from_next_block(states, row, lines)
                    if observations.nbytes > _CACHE_BYTES:
                        prefetch(observations, index + 2)
                    if game.hole_ended:
                        seldom()
                        close_hole(packed, reward, states, index, (rewards, done, hole_ended, scores))
                    rules, player = rules_of(packed, game), game.player
                    _write_mask(rules, game, player, masks[row])
                    encode(rules, game, player, observations[row])
                    players[row] = player

        return Observers(one, many, step)

    def bot(choose: Callable[[Struct, Struct], int]) -> Bot:
        """Kernels around `choose(rules, game)`, which gives the player's action."""
        entry = named(f"{name}_{choose.__name__}", kernel)

        @entry
        def actions_of(packed: Bytes, states: Bytes, rows: Indices, actions: Indices) -> None:
            for index, row in enumerate(rows):
                game = struct_at(states, row, game_type)
                actions[index] = choose(rules_of(packed, game), game)

        @entry
        def play_seats(packed: Bytes, states: Bytes, reward: int, seating: Indices, *out: Any) -> None:
            rewards, done, hole_ended, scores, rows = out
            paid = local(_PAID).rewards
            for row in rows:
                game = struct_at(states, row, game_type)
                rules = rules_of(packed, game)
                while not game.over and seating[row, game.player] >= 0:
                    advance(packed, game, choose(rules, game))
                    if game.hole_ended:
                        done[row], hole_ended[row] = game.over, True
                        _report(rules, game, reward, paid[:], scores[row])
                        for seat in range(rules.players):
                            rewards[row, seat] += paid[seat]

        return Bot(actions_of, play_seats)

    return Kernels(start_one, play_one, shuffle_one, resume_one, start_many, advance_many, observers, bot)
