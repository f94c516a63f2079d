"""Skip-Bo's rules and state as the kernels read them. A card is its number less 1, or WILD."""

import numpy as np

from golf_env.games.kernels import GAME_FIELDS, RULES_FIELDS
from golf_env.games.skipbo.rules import CARDS, HAND, MAX_PLAYERS, PACK, PILES, SkipBoRules
from golf_env.plumbing.arrays import Bytes

# A building pile of height h needs card h next, and is complete at NUMBERS.
NUMBERS, WILD, RANKS, NONE, SYMBOLS = 12, 12, 13, 15, 16
MAX_STOCK = CARDS // 2 - HAND

# An action is PILES * source + pile, and the sources from DISCARDING on are discards from the hand.
STOCK, FROM_DISCARDS, FROM_HAND, DISCARDING, PASS = 0, 1, 5, 18, 124

RULES = np.dtype(
    [*RULES_FIELDS, ("stock_cards", "i4"), ("target", "i4"), ("max_turns", "i4"), ("copies", "i2", SYMBOLS)],
    align=True,
)
GAME = np.dtype(
    [
        *GAME_FIELDS,
        ("turn", "i4"),
        ("draw", "i2"),  # pile[draw:] is the draw pile, top first
        ("heights", "i1", PILES),
        ("hand_sizes", "i1", MAX_PLAYERS),
        ("stock_sizes", "i1", MAX_PLAYERS),
        ("set_aside", "i1", SYMBOLS),  # by rank
        ("shown", "i1", SYMBOLS),  # by rank, the cards on building and discard piles or set aside
        ("hands", "i1", (MAX_PLAYERS, SYMBOLS)),  # by rank
        ("building", "i1", (PILES, NUMBERS)),
        # A seat's discard piles lie end to end, bottom first: pile p is discards[edges[p] : edges[p + 1]].
        ("edges", "i2", (MAX_PLAYERS, PILES + 1)),
        ("discards", "i1", (MAX_PLAYERS, CARDS)),
        ("stocks", "i1", (MAX_PLAYERS, MAX_STOCK)),  # bottom first
        ("pile", "i1", CARDS),
    ],
    align=True,
)


def pack_rules(rules: SkipBoRules) -> Bytes:
    packed = np.zeros(1, RULES)
    for name in ("players", "stock_cards", "target", "max_turns"):
        packed[name] = getattr(rules, name)
    packed["actions"], packed["point_value"] = rules.num_actions, 1
    packed["copies"][0, :RANKS] = list(PACK.values())
    return packed.view(np.uint8)
