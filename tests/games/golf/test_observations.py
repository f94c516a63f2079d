"""The features mean what docs/observations.md says, checked against the plain view."""

from collections import Counter

import numpy as np
import pytest

import golf_env
from golf_env.games.golf.encodings.features import CELL_FEATURES

RULES = [
    golf_env.load_rules("nine-card"),
    golf_env.load_rules("eight-card", players=3),
    golf_env.load_rules("four-card"),
    golf_env.load_rules("nine-card", columns=6, deck={"K": 20, "5": 20, "X": 9}, cancel="full-column"),
    golf_env.load_rules("nine-card", deck={"3": 20, "9": 20}, block_penalty=7),
    golf_env.load_rules("six-card", rows=1),
]


def views(rules, encoding, steps=150):
    batch, agent = (
        golf_env.BatchEnv(rules, 1, seed=3, encoding=encoding),
        golf_env.load_agent("random", rules),
    )
    out = batch.reset()
    for _ in range(steps):
        yield batch.view(0), batch.layout.split(out.observation[0])
        out = batch.step(agent.act_batch(batch.positions()))


def unseen_cards(rules, view):
    seen = [*sum(view.grids, ()), *view.discards, view.held]
    return Counter(rules.pack) - Counter(seen)


def plain_cost(rules, grid, mean):
    """A grid's cost, and which of its cells cancel."""
    width, cancelled, blocks, column = rules.columns, set(), 0, 0
    for first in range(width):
        cells = range(first, rules.cells, width)
        alike = [
            (a, a + width)
            for a in cells[:-1]
            if grid[a] == grid[a + width] not in (None, *rules.never_cancel)
        ]
        if rules.cancel == "adjacent-pair" and alike:
            cancelled |= set(alike[0])
        elif rules.cancel == "full-column" and alike and len(alike) == rules.rows - 1:
            cancelled |= set(cells)
    while column < width - 1:
        corners = range(column, rules.cells - width, width)
        found = any(
            grid[a] and grid[a] == grid[a + 1] == grid[a + width] == grid[a + width + 1] for a in corners
        )
        blocks, column = blocks + found, column + 1 + found
    points = sum(rules.card_points.get(rank, mean) for cell, rank in enumerate(grid) if cell not in cancelled)
    return points + blocks * (rules.block_bonus - rules.block_penalty), cancelled


def mean_points(rules, unseen):
    return sum(rules.card_points[rank] for rank in unseen.elements()) / max(unseen.total(), 1)


def replaced(grid, cell, rank):
    return (*grid[:cell], rank, *grid[cell + 1 :])


@pytest.mark.parametrize("rules", RULES)
def test_features(rules):
    for view, parts in views(rules, "features"):
        unseen, top = unseen_cards(rules, view), view.discards[-1] if view.discards else None
        shares = {rank: unseen[rank] / copies for rank, copies in rules.pack.items()}
        assert parts["unseen"] == pytest.approx(list(shares.values()))
        assert parts["held"].tolist() == [rank == view.held for rank in rules.ranks]
        assert parts["discard"].tolist() == [rank == top for rank in rules.ranks]
        assert parts["table"][2] * 10 == pytest.approx(mean_points(rules, unseen), abs=1e-4)
        for order in range(rules.players):
            seat = (view.seat + order) % rules.players
            grid = view.grids[seat]
            cost, cancelled = plain_cost(rules, grid, mean_points(rules, unseen))
            places = [divmod(cell, rules.columns) for cell in range(rules.cells)]
            expected = {
                "face_up": view.face_up[seat],
                "placed": view.placed[seat],
                "cancelled": [cell in cancelled for cell in range(rules.cells)],
                "matches_neighbour": [
                    bool(rank)
                    and any(
                        card == rank and abs(y - row) + abs(x - column) == 1
                        for card, (y, x) in zip(grid, places, strict=True)
                    )
                    for rank, (row, column) in zip(grid, places, strict=True)
                ],
                "points": [rules.card_points.get(rank, 0) / 10 for rank in grid],
                "matches_held": [bool(rank) and rank == view.held for rank in grid],
                "matches_discard": [bool(rank) and rank == top for rank in grid],
                "rank_unseen": [shares.get(rank, 0) for rank in grid],
            }
            np.testing.assert_allclose(
                parts["cells"][order], [expected[name] for name in CELL_FEATURES], atol=1e-6
            )
            assert parts["cards"][order].tolist() == [[card == rank for rank in rules.ranks] for card in grid]
            assert parts["seats"][order, 0] * 10 == pytest.approx(cost, abs=1e-3)
            assert parts["seats"][order, 3:].tolist() == [
                seat == view.player,
                seat == view.went_out,
                seat == view.leader,
            ]


@pytest.mark.parametrize("rules", RULES)
def test_each_afterstate_row_has_the_cost_and_outlook_of_its_move(rules):
    for view, parts in views(rules, "afterstates", steps=40):
        unseen, own = unseen_cards(rules, view), view.grids[view.seat]
        mean, replacements = mean_points(rules, unseen), set(range(4, 4 + rules.cells))
        rows = set(view.legal_actions) - {1} | (replacements if view.phase == "choose" else set())
        assert set(np.flatnonzero(parts["moves"].any(axis=1))) == rows
        for action in rows:
            grid = (
                replaced(own, action - 4, view.held or view.discards[-1]) if action in replacements else own
            )
            cost = plain_cost(rules, grid, mean)[0]
            best = {
                rank: min(
                    cost,
                    *(plain_cost(rules, replaced(grid, cell, rank), mean)[0] for cell in range(rules.cells)),
                )
                for rank in unseen
            }
            gain = sum(cost - best[rank] for rank in unseen.elements()) / max(unseen.total(), 1)
            summary = parts["moves"][action, -12:]
            assert (summary[0] / 0.1, summary[4] / 0.3) == pytest.approx((cost, gain), abs=1e-3)
