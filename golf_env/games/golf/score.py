"""Scoring finished grids, with the reasons."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from golf_env.arrays import Bytes, Indices
from golf_env.compiled import kernel, struct_in
from golf_env.display import Table, Tabular
from golf_env.errors import InputError, brief
from golf_env.games.cards import rank_indices
from golf_env.games.golf.core.grid import block_columns
from golf_env.games.golf.core.payoff import grid_terms, write_scores
from golf_env.games.golf.core.state import GAME, NOBODY, RULES, UNKNOWN, pack_rules
from golf_env.games.golf.rules import MAX_ROWS, GolfRules


@dataclass(frozen=True, repr=False)
class ScoredGrid(Tabular):
    """`score` is the sum of `columns`, `bonus` and `penalty`. Cells are numbered row by row."""

    cards: tuple[str, ...]
    cancelled: tuple[bool, ...]
    columns: tuple[int, ...]  # each column's points
    blocks: tuple[tuple[int, ...], ...]  # each block's four cells
    bonus: int  # for its own blocks
    penalty: int  # for the other players' blocks
    score: int

    def as_table(self) -> Table:
        faces, width = [face.strip() for face in self._faces()], len(self.columns)
        rows = [[*faces[first : first + width], ""] for first in range(0, len(faces), width)]
        rows.append([*map(str, self.columns), f"= {sum(self.columns)}"])
        return Table(", ".join([f"Scores {self.score}", *self._extras()]), (), rows)

    def explain(self) -> list[str]:
        """The grid over its columns' points, with cancelled cards in brackets and blocks starred."""
        faces, width = self._faces(), len(self.columns)
        lines = ["".join(faces[first : first + width]).rstrip() for first in range(0, len(faces), width)]
        sums = "".join(f"{points:>4}  " for points in self.columns) + f"= {sum(self.columns)}"
        return [*lines, "  ----" * width, sums, *(f"  {extra}" for extra in self._extras())]

    def _faces(self) -> list[str]:
        in_blocks = {cell for block in self.blocks for cell in block}
        return [
            f"{f'({card})' if self.cancelled[cell] else f'{card} ':>5}{'*' if cell in in_blocks else ' '}"
            for cell, card in enumerate(self.cards)
        ]

    def _extras(self) -> list[str]:
        rest = self.score - sum(self.columns) - self.bonus - self.penalty  # so that the reasons always add up
        extras = ((self.bonus, "own blocks"), (self.penalty, "other players' blocks"), (rest, "other rules"))
        return [f"{points:+} for {reason}" for points, reason in extras if points]


@kernel
def _score(packed: Bytes, state: Bytes, blocks: Indices, terms: Indices) -> None:
    rules, game = struct_in(packed, RULES), struct_in(state, GAME)
    write_scores(rules, game.grids, NOBODY, game.scores)
    for seat in range(rules.players):
        blocks[seat] = block_columns(rules, game.grids[seat], 0, -1, UNKNOWN)
        _, terms[0, seat], terms[1, seat] = grid_terms(rules, game.grids[seat])


def score_grids(rules: GolfRules, grids: Iterable[Iterable[Iterable[Any]]]) -> list[ScoredGrid]:
    """Score one grid per seat, each a list of rows of ranks."""
    cards = [_read_grid(rules, grid, seat) for seat, grid in enumerate(_items(grids, rules.players, "grids"))]
    packed, game, block_bits = pack_rules(rules), np.zeros(1, GAME), np.zeros(rules.players, np.int64)
    game["grids"] = UNKNOWN
    game["grids"][0, : rules.players, : rules.cells] = cards
    bonuses, penalties = terms = np.zeros((2, rules.players), np.int64)
    _score(packed, game.view(np.uint8), block_bits, terms)

    tables, width = packed.view(RULES)[0], rules.columns
    scored = []
    for seat, grid in enumerate(game["grids"][0, : rules.players]):
        columns = tuple(grid[: MAX_ROWS * width].reshape(MAX_ROWS, width))
        cancelled, points = tables["cancelled"][columns], tables["column_points"][columns].tolist()
        blocks = [_block_cells(grid, left, width) for left in range(width) if block_bits[seat] >> left & 1]
        scored.append(
            ScoredGrid(
                cards=tuple(rules.ranks[card] for card in cards[seat]),
                cancelled=tuple(bool(bits >> row & 1) for row in range(rules.rows) for bits in cancelled),
                columns=tuple(points),
                blocks=tuple(blocks),
                bonus=int(bonuses[seat]),
                penalty=int(penalties.sum() - penalties[seat]),
                score=int(game["scores"][0, seat]),
            )
        )
    return scored


def _block_cells(grid: Sequence[int], left: int, width: int) -> tuple[int, ...]:
    corner = left if grid[left] == grid[left + 1] == grid[left + width] else left + width
    return corner, corner + 1, corner + width, corner + width + 1


def _read_grid(rules: GolfRules, grid: object, seat: int) -> list[int]:
    rows = _items(grid, rules.rows, f"rows in grid {seat + 1}")
    cards = [
        card for row in rows for card in _items(row, rules.columns, f"cards in each row of grid {seat + 1}")
    ]
    return rank_indices(cards, rules.ranks)


def _items(value: object, count: int, noun: str) -> list[Any]:
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise InputError(f"Expected a list of {count} {noun}, not {brief(value)}.")
    if len(items := list(value)) != count:
        raise InputError(f"Expected {count} {noun}, not {len(items)}.")
    return items
