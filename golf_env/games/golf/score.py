"""Scoring finished grids, with the reasons."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from golf_env.compiled import kernel, struct_in
from golf_env.games.cards import as_flags, rank_indices
from golf_env.games.golf.core.grid import block_columns, points_in_column, survey
from golf_env.games.golf.core.payoff import grid_terms, write_scores
from golf_env.games.golf.core.rank_sets import survey_ranks
from golf_env.games.golf.core.state import MAX_CELLS, NOBODY, RULES, UNKNOWN, Grid, pack_rules
from golf_env.games.golf.rules import MAX_COLUMNS, GolfRules
from golf_env.plumbing.arrays import Bytes, Indices
from golf_env.plumbing.display import Table, Tabular
from golf_env.plumbing.errors import InputError, argument, brief
from golf_env.plumbing.settings import check_whole


@dataclass(frozen=True, repr=False)
class ScoredGrid(Tabular):
    """`score` is the sum of `columns` and of each bonus and penalty. Cells are numbered row by row."""

    cards: tuple[str, ...]
    cancelled: tuple[bool, ...]
    columns: tuple[int, ...]  # each column's points
    blocks: tuple[tuple[int, ...], ...]  # each block's four cells
    bonus: int  # for its own blocks
    penalty: int  # for the other players' blocks
    score: int
    sets: tuple[tuple[int, ...], ...] = ()  # the cells of each set of whole columns that earns a bonus
    set_bonus: int = 0
    out_penalty: int = 0  # for going out and being beaten, doubling included
    out_bonus: int = 0

    @property
    def starred(self) -> set[int]:
        """The cells in a block or a set."""
        return {cell for group in (*self.blocks, *self.sets) for cell in group}

    def as_table(self) -> Table:
        faces, width = [face.strip() for face in self._faces()], len(self.columns)
        rows = [[*faces[first : first + width], ""] for first in range(0, len(faces), width)]
        rows.append([*map(str, self.columns), f"= {sum(self.columns)}"])
        return Table(", ".join([f"Scores {self.score}", *self._extras()]), (), rows)

    def explain(self) -> list[str]:
        """The grid over its columns' points, with cancelled cards in brackets, blocks and sets starred."""
        faces, width = self._faces(), len(self.columns)
        lines = ["".join(faces[first : first + width]).rstrip() for first in range(0, len(faces), width)]
        sums = "".join(f"{points:>4}  " for points in self.columns) + f"= {sum(self.columns)}"
        return [*lines, "  ----" * width, sums, *(f"  {extra}" for extra in self._extras())]

    def _faces(self) -> list[str]:
        return [
            f"{f'({card})' if self.cancelled[cell] else f'{card} ':>5}{'*' if cell in self.starred else ' '}"
            for cell, card in enumerate(self.cards)
        ]

    def _extras(self) -> list[str]:
        extras = {
            "own blocks": self.bonus,
            "sets of columns": self.set_bonus,
            "other players' blocks": self.penalty,
            "going out and being beaten": self.out_penalty,
            "going out": self.out_bonus,
        }
        extras["other rules"] = self.score - sum(self.columns) - sum(extras.values())  # so that they add up
        return [f"{points:+} for {reason}" for reason, points in extras.items() if points]


_TOTALS = [(name, "i8") for name in ("cancelled", "blocks", "bonus", "penalty", "set_bonus")]
_TERMS = np.dtype([*_TOTALS, ("columns", "i8", MAX_COLUMNS)])


@kernel
def _write_terms(packed: Bytes, grid: Grid, out: Bytes) -> None:
    rules, terms = struct_in(packed, RULES), struct_in(out, _TERMS)
    _, terms.cancelled, _, _ = survey(rules, grid)
    _, _, terms.set_bonus = survey_ranks(rules, grid)
    _, terms.bonus, terms.penalty = grid_terms(rules, grid)
    terms.blocks = block_columns(rules, grid, 0, -1, UNKNOWN)
    for column in range(rules.columns):
        terms.columns[column] = points_in_column(rules, grid, column)


@kernel
def _write_scores(packed: Bytes, grids: Grid, went_out: int, scores: Indices) -> None:
    write_scores(struct_in(packed, RULES), grids, went_out, scores)


_packed = functools.lru_cache(maxsize=8)(pack_rules)


def _padded(cards: Sequence[int]) -> Grid:
    return np.array([*cards, *[UNKNOWN] * (MAX_CELLS - len(cards))], np.int8)


def _terms(rules: GolfRules, grid: Grid) -> Any:
    terms = np.zeros(1, _TERMS)
    _write_terms(_packed(rules), grid, terms.view(np.uint8))
    return terms[0]


class Showing(NamedTuple):
    """A grid in play, by its known cards alone."""

    cancelled: tuple[bool, ...]
    points: int  # with the bonuses for its own blocks and sets
    blocks: int
    set_bonus: int


def _known(rules: GolfRules, grid: Sequence[str | None]) -> Grid:
    ranks = rules.ranks
    return _padded([UNKNOWN if rank is None else ranks.index(rank) for rank in grid])


@functools.lru_cache(maxsize=1024)
def showing(rules: GolfRules, grid: tuple[str | None, ...]) -> Showing:
    cancelled, blocks, bonus, _, set_bonus, columns = _terms(rules, _known(rules, grid)).item()
    points = sum(columns.tolist()) + bonus + set_bonus
    return Showing(as_flags(cancelled, rules.cells), points, blocks.bit_count(), set_bonus)


def scores_showing(rules: GolfRules, grids: Sequence[Sequence[str | None]]) -> list[int]:
    """What each seat would score if unknown cards were worth nothing, before any scoring for going out."""
    scores = np.zeros(rules.players, np.int64)
    _write_scores(_packed(rules), np.array([_known(rules, grid) for grid in grids]), NOBODY, scores)
    return [int(score) for score in scores]


def score_grids(
    rules: GolfRules, grids: Iterable[Iterable[Iterable[Any]]], went_out: int | None = None
) -> list[ScoredGrid]:
    """Score one grid per seat, each a list of rows of ranks."""
    given = _items(grids, rules.players, "grids")
    table = np.array([_padded(_read_grid(rules, grid, seat)) for seat, grid in enumerate(given)])
    if went_out is not None:
        went_out = check_whole(argument("went_out").removesuffix("="), went_out, 0, rules.players - 1)
    before_going_out, scores = np.zeros((2, rules.players), np.int64)
    _write_scores(_packed(rules), table, NOBODY, before_going_out)
    _write_scores(_packed(rules), table, NOBODY if went_out is None else went_out, scores)

    by_seat, width, scored = [_terms(rules, grid) for grid in table], rules.columns, []
    for seat, (grid, terms) in enumerate(zip(table, by_seat, strict=True)):
        cards = tuple(rules.ranks[card] for card in grid[: rules.cells])
        out_bonus = rules.out_bonus * (seat == went_out)
        blocks = [_block_cells(grid, left, width) for left in range(width) if terms["blocks"] >> left & 1]
        scored.append(
            ScoredGrid(
                cards=cards,
                cancelled=as_flags(int(terms["cancelled"]), rules.cells),
                columns=tuple(terms["columns"][:width].tolist()),
                blocks=tuple(blocks),
                bonus=int(terms["bonus"]),
                penalty=int(sum(other["penalty"] for other in by_seat) - terms["penalty"]),
                score=int(scores[seat]),
                sets=_set_cells(rules, cards),
                set_bonus=int(terms["set_bonus"]),
                out_penalty=int(scores[seat] - before_going_out[seat]) - out_bonus,
                out_bonus=out_bonus,
            )
        )
    return scored


def _set_cells(rules: GolfRules, cards: Sequence[str]) -> tuple[tuple[int, ...], ...]:
    whole: dict[str, list[int]] = {}
    for column in range(rules.columns):
        if len({*cards[column :: rules.columns]}) == 1:
            whole.setdefault(cards[column], []).extend(range(column, rules.cells, rules.columns))
    return tuple(
        tuple(sorted(cells)) for cells in whole.values() if rules.bonus_for_set(len(cells) // rules.rows)
    )


def _block_cells(grid: Grid, left: int, width: int) -> tuple[int, ...]:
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
