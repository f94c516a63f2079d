"""A naive search of one hole: play every order of the pack at once, and group them by what the mover sees.

It knows nothing of symmetry, of the odds of a card, or of what in a view matters.
"""

import copy
from collections import Counter, defaultdict

from golf_env.games.golf.core.view import GolfView
from tests.reference import golf


def orders(pack):
    """Each distinct order of the cards. They are all equally likely."""
    if not pack:
        return [[]]
    return [[rank, *rest] for rank in pack for rest in orders(pack - Counter([rank]))]


def after(game, action):
    def copies(cards):
        return [golf.Card(it.rank, it.origin, set(it.known_by), it.face_up, it.placed) for it in cards]

    game = copy.copy(game)
    game.grids = [copies(grid) for grid in game.grids]
    game.stock, game.discards = copies(game.stock), copies(game.discards)
    game.held = game.held and copies([game.held])[0]
    game.turns, game.holes, game.revealed = list(game.turns), [], []
    game.step(action)
    return game


def naive_value(rules, policies=None):
    """Seat 0's mean margin. A seat plays its best, unless `policies` gives its chances for a view."""
    options = rules.to_dict()
    del options["game"]
    plain, known = golf.Rules(**options), {}

    def mean(games):
        total, groups = 0.0, defaultdict(list)
        for game in games:
            if game.over:
                total += game.totals[1] - game.totals[0]
            else:
                groups[GolfView(**game.view(game.player))].append(game)
        return (total + sum(len(group) * value(view, group) for view, group in groups.items())) / len(games)

    def value(view, games):
        if view not in known:
            policy = (policies or {}).get(view.player)
            chances = policy(view) if policy else None
            tried = [action for action in view.legal_actions if not policy or chances[action]]
            worth = {action: mean([after(game, action) for game in games]) for action in tried}
            if policy:
                known[view] = sum(chances[action] * worth[action] for action in tried)
            else:
                known[view] = (min if view.player else max)(worth.values())
        return known[view]

    return mean([golf.Game(plain, lambda _, order=order: order) for order in orders(plain.pack)])
