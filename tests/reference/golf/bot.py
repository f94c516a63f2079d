"""The greedy bot."""

from collections import Counter
from typing import Any

from tests.reference.golf.rules import DISCARD, DRAW, KNOCK, REPLACE, TAKE, Grid, Rules
from tests.reference.golf.scoring import known_cost


def greedy(rules: Rules, view: dict[str, Any]) -> int:
    legal, grids, held = view["legal_actions"], view["grids"], view["held"]
    own = list(grids[view["seat"]])
    flips = [action for action in legal if action >= rules.first_flip]
    if view["phase"] == "opening":
        return min(flips)

    unseen = rules.pack - Counter([*(card for grid in grids for card in grid), *view["discards"], held])
    unseen_points = sum(rules.card_points[rank] * copies for rank, copies in unseen.items())
    scale = unseen.total() or 1  # costs are multiplied by this; with nothing unseen they are whole anyway

    def cost(grid: Grid) -> int:
        return known_cost(rules, grid) * scale + grid.count(None) * unseen_points

    face_up = view["face_up"][view["seat"]]
    cells = [cell for cell in range(rules.cells) if rules.replace == "any" or not face_up[cell]]

    def best_replacement(rank: str) -> tuple[int, int]:
        return min((cost([*own[:cell], rank, *own[cell + 1 :]]), cell) for cell in cells)

    now = cost(own)
    if view["phase"] == "choose":
        others = [grid for seat, grid in enumerate(grids) if seat != view["seat"]]
        if KNOCK in legal and all(now <= cost(grid) - 5 * scale for grid in others):
            return KNOCK
        all_draws = sum(min(now, best_replacement(rank)[0]) * copies for rank, copies in unseen.items())
        return TAKE if best_replacement(view["discards"][-1])[0] * unseen.total() < all_draws else DRAW

    replaced, cell = best_replacement(held)
    if view["phase"] == "taken" or replaced < now:
        return REPLACE + cell
    return min(flips, default=DISCARD)
