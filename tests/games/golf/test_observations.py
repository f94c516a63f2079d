"""The features mean what docs/observations.md says, checked against the plain view."""

import functools
from collections import Counter

import numpy as np
import pytest

import golf_env
from golf_env.games.golf.encodings.features import CELL_FEATURES
from golf_env.games.golf.encodings.grid_outlook import OUTLOOK_SIZE
from tests.reference import golf as reference

RULES = [
    golf_env.load_rules("nine-card"),
    golf_env.load_rules("eight-card", players=3),
    golf_env.load_rules("four-card"),
    golf_env.load_rules("nine-card", columns=6, deck={"K": 20, "5": 20, "X": 9}, cancel="full-column"),
    golf_env.load_rules("nine-card", deck={"3": 20, "9": 20}, block_penalty=7),
    golf_env.load_rules("six-card", rows=1),
    golf_env.load_rules(
        "nine-card", deck={"3": 25, "9": 9, "X": 4}, cancel="full-line-diagonal", set_bonus=[-4]
    ),
    golf_env.load_rules("play-nine", deck={"3": 14, "9": 14}, flip_turn=True, replace="face-down"),
    golf_env.load_rules(
        "four-card", columns=3, deck={"3": 9, "9": 9, "X": 9}, cancel="any-pair", never_cancel="X"
    ),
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
    return reference.known_cost(plain_rules(rules), grid) + grid.count(None) * mean


@functools.cache
def plain_rules(rules):
    return reference.Rules(**{name: value for name, value in rules.to_dict().items() if name != "game"})


def plain_cancelled(rules, grid):
    live = [None if rank in rules.never_cancel else rank for rank in grid]
    if rules.cancel == "any-pair":  # of an odd number, the first is left
        firsts = {live.index(rank) for rank in live if live.count(rank) % 2}
        return {cell for cell, rank in enumerate(live) if rank} - firsts
    if rules.cancel.startswith("full-line"):
        return {cell for cell in reference.cells_in_full_lines(plain_rules(rules), grid) if live[cell]}
    width, cancelled = rules.columns, set()
    for first in range(width):
        cells = range(first, rules.cells, width)
        alike = [(a, a + width) for a in cells[:-1] if live[a] and live[a] == live[a + width]]
        if rules.cancel == "adjacent-pair" and alike:
            cancelled |= set(alike[0])
        elif rules.cancel == "full-column" and alike and len(alike) == rules.rows - 1:
            cancelled |= set(cells)
    return cancelled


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
            cost, cancelled = (
                plain_cost(rules, grid, mean_points(rules, unseen)),
                plain_cancelled(rules, grid),
            )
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
        mean, up = mean_points(rules, unseen), view.face_up[view.seat]
        cells = {cell for cell in range(rules.cells) if rules.replace == "any" or not up[cell]}
        replacements = {4 + cell for cell in cells}
        rows = set(view.legal_actions) - {1} | (replacements if view.phase == "choose" else set())
        assert set(np.flatnonzero(parts["moves"].any(axis=1))) == rows
        for action in rows:
            grid = (
                replaced(own, action - 4, view.held or view.discards[-1]) if action in replacements else own
            )
            turned_up = action >= 4 + rules.cells or (action >= 4 and rules.place_face_up)
            left = cells - {(action - 4) % rules.cells} if turned_up and rules.replace != "any" else cells
            cost = plain_cost(rules, grid, mean)
            best = {
                rank: min([cost, *(plain_cost(rules, replaced(grid, cell, rank), mean) for cell in left)])
                for rank in unseen
            }
            gain = sum(cost - best[rank] for rank in unseen.elements()) / max(unseen.total(), 1)
            summary = parts["moves"][action, -12:]
            assert (summary[0] / 0.1, summary[4] / 0.3) == pytest.approx((cost, gain), abs=1e-3)
            columns = parts["moves"][action, -12 - 2 * rules.columns :][: rules.columns]
            points = reference.card_points(plain_rules(rules), grid) + grid.count(None) * mean
            assert columns.sum() * 10 == pytest.approx(points, abs=1e-3)


@pytest.mark.parametrize("rules", RULES)
def test_each_general_row_has_the_cost_and_best_gain_of_its_move(rules):
    """Here an unknown card counts as what it would add on average, matches included."""
    plain = functools.partial(reference.known_cost, plain_rules(rules))
    for view, parts in views(rules, "general", steps=12):
        unseen, own, up = unseen_cards(rules, view), view.grids[view.seat], view.face_up[view.seat]
        chances = {rank: copies / unseen.total() for rank, copies in unseen.items()}
        cells = {cell for cell in range(rules.cells) if rules.replace == "any" or not up[cell]}
        replacements = {4 + cell for cell in cells}
        rows = set(view.legal_actions) - {1} | (replacements if view.phase == "choose" else set())
        assert set(np.flatnonzero(parts["moves"].any(axis=1))) == rows
        for action in sorted(rows)[::3]:
            card = view.held or view.discards[-1]
            grid = replaced(own, action - 4, card) if action in replacements else own
            turned_up = action >= 4 + rules.cells or (action >= 4 and rules.place_face_up)
            left = cells - {(action - 4) % rules.cells} if turned_up and rules.replace != "any" else cells
            changes = [
                {rank: plain(replaced(grid, cell, rank)) - plain(grid) for rank in unseen}
                for cell in range(rules.cells)
            ]
            means = [
                0 if grid[cell] else sum(chances[rank] * change[rank] for rank in unseen)
                for cell, change in enumerate(changes)
            ]
            gain = sum(
                chance * max([0, *(means[cell] - changes[cell][rank] for cell in left)])
                for rank, chance in chances.items()
            )
            outlook = parts["moves"][action, -OUTLOOK_SIZE:]
            expected = plain(grid) + sum(means), gain
            assert (outlook[0] * 20, outlook[7] / 0.3) == pytest.approx(expected, abs=1e-3)


def test_general_has_the_same_widths_under_all_rules():
    shapes = [golf_env.BatchEnv(rules, 1, encoding="general").layout.shapes for rules in RULES]
    assert {(*it["context"], *it["now"], it["moves"][1]) for it in shapes} == {(252, 124, 120)}
