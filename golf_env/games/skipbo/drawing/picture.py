"""A Skip-Bo view as a picture of the table. Its size depends on the rules alone, so frames make a video."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from golf_env.games.canvas import (
    BACK,
    CARD_HEIGHT,
    CARD_WIDTH,
    FAINT,
    GAP,
    GOLD,
    INK,
    NAME_LINE,
    PANEL,
    RED,
    SHADOW,
    Canvas,
    lay_table,
)
from golf_env.games.skipbo.core.view import Pile, SkipBoView
from golf_env.games.skipbo.drawing.text import status
from golf_env.games.skipbo.rules import PILES, SkipBoRules

STEP, FAN, FANNED = CARD_WIDTH + GAP, 20, 4  # a discard pile shows its top FANNED cards, FAN apart
PILES_TOP = NAME_LINE + CARD_HEIGHT + 2 * GAP  # in a panel, under the hand
PANEL_WIDTH = (PILES + 1) * STEP + 4 * GAP
PANEL_HEIGHT = PILES_TOP + (FANNED - 1) * FAN + CARD_HEIGHT + 4 * GAP
_INKS = (BACK, PANEL, RED)  # four numbers to a colour


def picture(rules: SkipBoRules, view: SkipBoView, names: Sequence[str]) -> NDArray[np.uint8]:
    """Each seat has its hand above its stock pile and discard piles."""
    canvas, corners, middle_top = lay_table(rules.players, PANEL_WIDTH, PANEL_HEIGHT, 0)
    for seat, (x, y) in enumerate(corners):
        acting = seat == view.player and not view.over
        canvas.panel(x, y, PANEL_WIDTH, PANEL_HEIGHT, names[seat], str(view.totals[seat]), acting)
        _seat(canvas, rules, view, seat, x + 2 * GAP, y)
    _shared_piles(canvas, rules, view, middle_top)
    title = f"Round {view.hole + (not view.over)}, turn {view.turn}"
    canvas.bars(title, names[view.seat], status(view, names))
    return canvas.pixels()


def _seat(canvas: Canvas, rules: SkipBoRules, view: SkipBoView, seat: int, left: int, top: int) -> None:
    for place in range(view.hand_sizes[seat]):
        rank = view.hand[place] if seat == view.seat else None
        _card(canvas, rules, left + GAP // 2 + place * STEP, top + NAME_LINE, rank)
    canvas.slot(left, top + PILES_TOP, f"stock {view.stock_sizes[seat]}")
    if view.stock_sizes[seat]:
        _card(canvas, rules, left, top + PILES_TOP, view.stock_tops[seat])
    for place, pile in enumerate(view.discards[seat], 1):
        _discard_pile(canvas, rules, left + GAP + place * STEP, top + PILES_TOP, pile)


def _discard_pile(canvas: Canvas, rules: SkipBoRules, x: int, y: int, pile: Pile) -> None:
    canvas.slot(x, y)
    for depth, rank in enumerate(pile[-FANNED:]):
        canvas.box(x, y + depth * FAN - 1, CARD_WIDTH, FAN, SHADOW)  # an edge against the card beneath
        _card(canvas, rules, x, y + depth * FAN, rank)
    if len(pile) > FANNED:
        below = y + (FANNED - 1) * FAN + CARD_HEIGHT + 16
        canvas.text(x + CARD_WIDTH // 2, below, f"{len(pile)} cards", 12, FAINT)


def _shared_piles(canvas: Canvas, rules: SkipBoRules, view: SkipBoView, y: int) -> None:
    step = STEP + 2 * GAP
    left = (canvas.width - (PILES - 1) * step - CARD_WIDTH) // 2
    for place, pile in enumerate(view.building):
        complete = len(pile) == len(rules.ranks) - 1  # only by the winning card
        canvas.slot(left + place * step, y, "" if complete else f"needs {rules.face(str(len(pile) + 1))}")
        if pile:
            _card(canvas, rules, left + place * step, y, pile[-1], stands_for=str(len(pile)))
    for place, label, cards in ((-2, "draw", view.draw_size), (PILES + 1, "set aside", len(view.set_aside))):
        canvas.slot(left + place * step, y, f"{label} {cards}")
        for depth in range(min(cards, 3)):
            canvas.card_back(left + place * step - 2 * depth, y - 2 * depth)


def _card(
    canvas: Canvas, rules: SkipBoRules, x: int, y: int, rank: str | None, stands_for: str | None = None
) -> None:
    if rank is None:
        canvas.card_back(x, y)
        return
    wild = rank == "S"
    ink = INK if wild else _INKS[(int(rank) - 1) // 4]
    canvas.card(x, y, GOLD if wild else None)
    canvas.text(x + 7, y + 12, rules.face(rank), 13, ink, "l")
    canvas.text(x + CARD_WIDTH // 2, y + CARD_HEIGHT // 2 + 6, rules.face(stands_for or rank), 30, ink)
