"""A Golf view as a picture of the table. Its size depends on the rules alone, so frames make a video."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from golf_env.games.canvas import CARD_HEIGHT, CARD_WIDTH, GAP, INK, NAME_LINE, PEEKED, RED, Canvas, lay_table
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.drawing.text import status
from golf_env.games.golf.rules import GolfRules

MIN_PANEL, MIN_WIDTH = 172, 480


def picture(rules: GolfRules, view: GolfView, names: Sequence[str]) -> NDArray[np.uint8]:
    """A tinted card is face down, but known to this seat."""
    panel_width = max(rules.columns * (CARD_WIDTH + GAP) - GAP, MIN_PANEL) + 4 * GAP
    panel_height = NAME_LINE + rules.rows * (CARD_HEIGHT + GAP) + GAP
    canvas, corners, piles_top = lay_table(rules.players, panel_width, panel_height, MIN_WIDTH)
    for seat, (x, y) in enumerate(corners):
        acting = seat == view.player and view.phase != "over"
        total = f"{'out | ' * (seat == view.went_out)}{view.totals[seat]}"
        canvas.panel(x, y, panel_width, panel_height, names[seat], total, acting)
        _grid(canvas, rules, view, seat, x + panel_width // 2, y + NAME_LINE)
    _piles(canvas, rules, view, canvas.width // 2, piles_top)
    hole = f"Hole {min(view.hole + 1, rules.holes)} of {rules.holes}, turn {view.turn}"
    canvas.bars(hole, names[view.seat], status(view, names))
    return canvas.pixels()


def _grid(canvas: Canvas, rules: GolfRules, view: GolfView, seat: int, middle: int, top: int) -> None:
    left = middle - (rules.columns * (CARD_WIDTH + GAP) - GAP) // 2
    for cell, (rank, face_up) in enumerate(zip(view.grids[seat], view.face_up[seat], strict=True)):
        row, column = divmod(cell, rules.columns)
        x, y = left + column * (CARD_WIDTH + GAP), top + row * (CARD_HEIGHT + GAP)
        _card(canvas, rules, x, y, rank, face_up)


def _piles(canvas: Canvas, rules: GolfRules, view: GolfView, middle: int, y: int) -> None:
    piles = [
        (f"stock {view.stock_size}", view.stock_size, None),
        ("discard", len(view.discards), view.discards[-1] if view.discards else None),
        ("in hand", int(view.phase in ("drawn", "taken")), view.held),
    ]
    for place, (label, cards, top) in enumerate(piles, -1):
        x = middle + place * 2 * CARD_WIDTH - CARD_WIDTH // 2
        canvas.slot(x, y, label)
        for depth in range(min(cards, 3)):
            _card(canvas, rules, x - 2 * depth, y - 2 * depth, top)


def _card(canvas: Canvas, rules: GolfRules, x: int, y: int, rank: str | None, face_up: bool = True) -> None:
    if rank is None:
        canvas.card_back(x, y)
        return
    canvas.card(x, y, None if face_up else PEEKED)
    middle, centre = x + CARD_WIDTH // 2, y + CARD_HEIGHT // 2
    points = rules.card_points[rank]
    ink = RED if points <= 0 else INK  # there are no suits, so colour marks the cards worth keeping
    canvas.text(middle, centre - 6, rank, 30, ink)
    canvas.text(middle, y + CARD_HEIGHT - 14, f"{points} pt", 10, ink)
