"""What each rank would be worth to a grid: the heart of the afterstate features."""

import numpy as np

from golf_env.compiled import Record, inline
from golf_env.games.golf.grid import column_of, cost_change
from golf_env.games.golf.state import SYMBOLS, UNKNOWN, Grid

# By rank, the most that it would lower the grid's cost in place of an unknown card, and of a known one.
# Never below 0, since a card can be passed up.
GAINS = np.dtype([("on_unknown", "f4", SYMBOLS), ("on_known", "f4", SYMBOLS)], align=True)
# What a seat expects of an unseen card: the chance of each rank, and its mean points.
ODDS = np.dtype([("chance", "f4", SYMBOLS), ("mean", "f4")], align=True)


@inline
def find_odds(unseen: Record, odds: Record) -> None:
    share = np.float32(1 / max(unseen.count, 1))
    for card in range(SYMBOLS):
        odds.chance[card] = unseen.copies[card] * share
    odds.mean = unseen.points * share


@inline
def find_gains(rules: Record, grid: Grid, mean: float, gains: Record) -> None:
    # Most ranks match nothing, and gain what the dearest cell sheds, less their own points.
    shed_unknown = shed_known = np.float32(-1e9)
    for card in range(SYMBOLS):
        gains.on_unknown[card] = gains.on_known[card] = 0
    for column in range(rules.columns):
        cards = column_of(rules, grid, column)
        for row in range(3):
            if row >= rules.rows:
                break
            hidden = cards[row] == UNKNOWN
            shed = np.float32(mean if hidden else -cost_change(rules, grid, column, row, UNKNOWN))
            shed_unknown = max(shed_unknown, shed if hidden else shed_unknown)
            shed_known = max(shed_known, shed_known if hidden else shed)
            table = gains.on_unknown if hidden else gains.on_known
            for other in range(3):
                if abs(other - row) == 1:
                    card = cards[other]
                    gain = np.float32(mean * hidden - cost_change(rules, grid, column, row, card))
                    table[card] = max(table[card], gain)
    for card in range(SYMBOLS):
        points = np.float32(rules.points[card])
        gains.on_unknown[card] = max(gains.on_unknown[card], shed_unknown - points)
        gains.on_known[card] = max(gains.on_known[card], shed_known - points)
    gains.on_unknown[UNKNOWN] = gains.on_known[UNKNOWN] = 0


@inline
def best_gain(gains: Record, card: int) -> float:
    return max(gains.on_unknown[card], gains.on_known[card])  # type: ignore[no-any-return]
