"""Skip-Bo positions for tests: made to order, or met in play."""

import dataclasses
import random
from functools import cache
from itertools import chain

import golf_env

RULES = golf_env.load_rules("skip-bo")


def position(hand, stock, *, heights=(0, 0, 0, 0), discards="", rival="12", rival_discards=""):
    """Seat 0's view on its turn. Discard piles are written from the bottom, as `9 8/S`."""

    def piles(text):
        return tuple(tuple(pile.split()) for pile in [*text.split("/"), "", "", ""][:4])

    cards = tuple(sorted(hand.split(), key=RULES.ranks.index))
    table = (piles(discards), piles(rival_discards))
    view = dataclasses.replace(
        golf_env.Game(RULES, seed=0).view(0),
        hand=cards,
        hand_sizes=(len(cards), 0),
        stock_tops=(stock, rival),
        discards=table,
        building=tuple(RULES.ranks[:height] for height in heights),
        draw_size=102 - len(cards) - sum(heights) - sum(map(len, chain(*table))),
    )
    engine = golf_env.games.engine_for(RULES)
    return engine.view(engine.imagine(view), 0)  # which works out the legal actions


@cache
def views_in_play(players, games):
    """The rules, and the view of the seat to act at each move of greedy's games with a few random moves."""
    rules, rng, views = golf_env.load_rules("skip-bo", players=players), random.Random(0), []
    greedy = golf_env.load_agent("greedy", rules)
    for seed in range(games):
        game = golf_env.Game(rules, seed=seed)
        while not game.over:
            views.append(view := game.view(game.player))
            game.step(rng.choice(view.legal_actions) if rng.random() < 0.1 else greedy.act(view))
    return rules, views
