"""Golf stated a second time, in slow plain Python, for the engine to be checked against.

It imports nothing from the product, not even the presets. It has no randomness of its own: it is handed
each shuffle, and checks that the shuffle holds the right cards.
"""

from tests.reference.golf.bot import greedy
from tests.reference.golf.play import Card, Game
from tests.reference.golf.rules import DECKS, DRAW, KNOCK, PRESETS, REPLACE, SUIT, TAKE, Rules, load_rules
from tests.reference.golf.scoring import card_points, cells_in_full_lines, known_cost, rewards, score

__all__ = [
    "DECKS",
    "DRAW",
    "KNOCK",
    "PRESETS",
    "REPLACE",
    "SUIT",
    "TAKE",
    "Card",
    "Game",
    "Rules",
    "card_points",
    "cells_in_full_lines",
    "greedy",
    "known_cost",
    "load_rules",
    "rewards",
    "score",
]
