"""What the endings of a hole with private cards are worth, in tables that many of them share.

Without a reshuffle, the chance of some cards does not depend on where they went. So a table serves all the
endings with the same discards and the same seat out. It has an axis for each cell of both grids, with a place
for each rank, and a last for a card that nobody saw, which holds their sum.
"""

import math

import numpy as np

from golf_env.games.golf.core.state import MAX_CELLS, NOBODY, UNKNOWN
from golf_env.games.golf.rules import GolfRules
from golf_env.games.golf.solving.shortcuts import final_margins
from golf_env.games.tree import Keys
from golf_env.plumbing.arrays import Bytes, Doubles


def most_worths(rules: GolfRules, deepest_pile: int) -> int:
    ranks = len(rules.ranks)
    return int(3 * math.comb(ranks + deepest_pile, ranks) * (ranks + 1) ** (2 * rules.cells))


def worth_tables(rules: GolfRules, packed: Bytes | None, keys: Keys, deepest_pile: int) -> Doubles:
    """A row for each of the keys that `write_branches` gave. Without `packed`, the chances alone."""
    ranks, axes, pack = len(rules.ranks), 2 * rules.cells, list(rules.pack.values())
    cards = np.indices((ranks,) * axes, np.int8).reshape(axes, -1).T
    grids = np.full((len(cards), 2, MAX_CELLS), UNKNOWN, np.int8)
    grids[:, :, : rules.cells] = cards.reshape(-1, 2, rules.cells)
    outs = [np.full(len(grids), seat) for seat in range(NOBODY, 2)]
    margins = [1.0 if packed is None else final_margins(packed, grids, out) for out in outs]
    mixes, mix_of = np.unique((cards[..., None] == np.arange(ranks)).sum(axis=1), axis=0, return_inverse=True)
    dealt = range(axes + deepest_pile + 1)
    ways = np.array([[math.perm(copies, count) for count in dealt] for copies in pack], np.float64)

    tables = np.zeros((len(keys), *(ranks + 1,) * axes))
    for table, key in zip(tables, keys.tolist(), strict=True):
        (discards, went_out), counts = divmod(key, 3), mixes.copy()
        while discards:
            discards, digit = divmod(discards, ranks + 1)
            counts[:, digit - 1] += 1
        chances = ways[np.arange(ranks), counts].prod(axis=1) / float(math.perm(sum(pack), counts[0].sum()))
        table[(slice(ranks),) * axes] = (chances[mix_of.ravel()] * margins[went_out]).reshape((ranks,) * axes)
        for axis in range(axes):
            by_card = np.moveaxis(table, axis, 0)
            by_card[ranks] = by_card[:ranks].sum(axis=0)
    return tables.reshape(len(keys), -1)
