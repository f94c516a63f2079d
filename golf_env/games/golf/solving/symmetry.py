"""Which grids can stand for one another. A grid's number has a digit for each cell, the first lowest."""

from collections.abc import Sequence

import numpy as np

from golf_env.games.base import Engine
from golf_env.games.golf.core.state import UNKNOWN
from golf_env.games.golf.rules import GolfRules
from golf_env.games.golf.solving.shortcuts import Endings
from golf_env.games.tree import Sight
from golf_env.plumbing.arrays import Indices


def grid_cells(rules: GolfRules, grids: Indices) -> Indices:
    """0 for a face-down card, and from 1 for the ranks."""
    symbols = len(rules.ranks) + 1
    return grids[:, None] // symbols ** np.arange(rules.cells) % symbols


def twin_grids(rules: GolfRules, engine: Engine, endings: Endings) -> tuple[Indices, Indices]:
    """The grid that stands for each of an opponent's: by sight for good, and in outline for the moment."""
    symbols = len(rules.ranks) + 1
    grids = np.arange(symbols**rules.cells)
    cells = grid_cells(rules, grids)
    images = [cells @ symbols**moved for moved in _rearrangements(rules) if endings.allow(moved)]
    alike = _lowest_reached(grids, images)
    outlines = _same_outline(rules, engine, cells, alike)
    unseen = [image for image in images if (outlines[image] == outlines).all()]
    twins = {Sight.ESSENCE: alike, Sight.OWN_CELLS: alike, Sight.OUTLINE: _lowest_reached(grids, unseen)}
    return np.array([twins.get(sight, grids) for sight in Sight]), outlines


def _rearrangements(rules: GolfRules) -> list[Indices]:
    """Ways to move the cells about that may change no score."""
    cells = np.arange(rules.cells).reshape(rules.rows, rules.columns)
    ways = [cells[::-1], cells[:, ::-1]]
    for column in range(rules.columns):
        swapped = cells.copy()
        swapped[:, [0, column]] = cells[:, [column, 0]]
        ways += [swapped, np.where(np.arange(rules.columns) == column, cells[::-1], cells)]
    return [way.ravel() for way in ways if (way != cells).any()]


def _lowest_reached(grids: Indices, images: Sequence[Indices]) -> Indices:
    steps, lowest = np.array([grids, *images]), grids
    while ((lower := lowest[steps].min(axis=0)) != lowest).any():
        lowest = lower
    return lowest


def _same_outline(rules: GolfRules, engine: Engine, cells: Indices, alike: Indices) -> Indices:
    """For each grid, the first that scores alike and that `afterstates` shows to an opponent in the same way.

    That encoding sorts a grid, but not quite into one form, so it is asked. It shows a card's rank by
    the rank's odds, which are therefore all made to differ.
    """
    count, encoding = len(cells), engine.encoding("afterstates")
    states = np.zeros((count, engine.state_size), np.uint8)
    fields = engine.fields(states)
    fields["known"], fields["unseen"][:, : len(rules.ranks)] = UNKNOWN, 1 + np.arange(len(rules.ranks))
    fields["known"][:, 1, :, : rules.cells] = np.where(cells, cells - 1, UNKNOWN)[:, None]
    fields["face_up"][:, 1] = (cells > 0) @ (1 << np.arange(rules.cells))
    observations = np.empty((count, encoding.layout.size), np.float32)
    seats, masks = np.zeros(count, np.int64), np.empty((count, rules.num_actions), np.int8)
    encoding.kernels.many(engine.packed, states, np.arange(count), seats, observations, masks)
    first: dict[tuple[int, bytes], int] = {}
    contexts = encoding.layout.split(observations)["context"]
    return np.array(
        [first.setdefault((alike[grid], row.tobytes()), grid) for grid, row in enumerate(contexts)]
    )
