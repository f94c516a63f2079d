"""A Golf view as a picture of the table. Its size depends on the rules alone, so frames make a video."""

import functools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from golf_env.games.golf.render import status
from golf_env.games.golf.rules import GolfRules
from golf_env.games.golf.view import GolfView

CARD_WIDTH, CARD_HEIGHT, GAP, MARGIN = 52, 72, 8, 20
BAR, NAME_LINE, PILES = 44, 36, 132  # heights
MIN_PANEL, MIN_WIDTH = 172, 480
SMOOTHING = 2  # Pillow's shapes have jagged edges, so they are drawn larger and then shrunk

FELT, PANEL, SHADOW, RAIL = "#1f6b4a", "#195a3e", "#12432e", "#12291f"
PAPER, PEEKED, BACK, TRIM = "#fbf8f0", "#c5d3ea", "#2b4a8b", "#7f9bd1"
INK, RED, GOLD, FAINT = "#20242b", "#b92f2f", "#f2c65a", "#a9cfbb"


@functools.cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size * SMOOTHING)


class _Canvas:
    def __init__(self, width: int, height: int) -> None:
        self._image = Image.new("RGB", (width * SMOOTHING, height * SMOOTHING), FELT)
        self._draw = ImageDraw.Draw(self._image)

    def box(
        self, x: int, y: int, width: int, height: int, fill: str, edge: str | None = None, radius: int = 6
    ) -> None:
        corners = [SMOOTHING * at for at in (x, y, x + width, y + height)]
        self._draw.rounded_rectangle(corners, radius * SMOOTHING, fill, edge, 2 * SMOOTHING)

    def diamond(self, x: int, y: int, radius: int, fill: str) -> None:
        corners = [(x - radius, y), (x, y - 1.5 * radius), (x + radius, y), (x, y + 1.5 * radius)]
        self._draw.polygon([(SMOOTHING * left, SMOOTHING * top) for left, top in corners], fill)

    def text(
        self, x: int, y: int, text: str, size: int, fill: str, align: str = "m", room: int = 999
    ) -> None:
        """`align` is l, m or r. Text wider than `room` loses its start: a path differs at its end."""
        font, shown = _font(size), " ".join(text.split())[-100:]
        while len(shown) > 4 and font.getlength(shown) > room * SMOOTHING:
            shown = "..." + shown[4:]
        self._draw.text((SMOOTHING * x, SMOOTHING * y), shown, fill, font, f"{align}m")

    def pixels(self) -> NDArray[np.uint8]:
        return np.array(self._image.reduce(SMOOTHING))


def picture(rules: GolfRules, view: GolfView, names: Sequence[str]) -> NDArray[np.uint8]:
    """Seats run clockwise from the top left. A tinted card is face down, but known to this seat."""
    abreast = rules.players if rules.players <= 3 else math.ceil(rules.players / 2)
    panel_width = max(rules.columns * (CARD_WIDTH + GAP) - GAP, MIN_PANEL) + 4 * GAP
    panel_height = NAME_LINE + rules.rows * (CARD_HEIGHT + GAP) + GAP
    across, piles_top = panel_width + MARGIN, BAR + MARGIN + panel_height
    second_row = (panel_height + MARGIN) * (rules.players > abreast)
    # Video encoders want multiples of 16.
    width = 16 * math.ceil(max(abreast * across + MARGIN, MIN_WIDTH) / 16)
    height = 16 * math.ceil((piles_top + PILES + second_row + BAR) / 16)

    canvas = _Canvas(width, height)
    for seat, name in enumerate(names):
        if seat < abreast:
            place, count, y = seat, abreast, BAR + MARGIN
        else:
            place, count, y = rules.players - 1 - seat, rules.players - abreast, piles_top + PILES
        x = (width - count * across + MARGIN) // 2 + place * across
        acting = seat == view.player and view.phase != "over"
        canvas.box(x, y, panel_width, panel_height, PANEL, GOLD if acting else None, radius=12)
        total = f"{'out | ' * (seat == view.went_out)}{view.totals[seat]}"
        canvas.text(x + 2 * GAP, y + 20, name, 16, PAPER, "l", room=panel_width - 5 * GAP - 9 * len(total))
        canvas.text(x + panel_width - 2 * GAP, y + 20, total, 16, GOLD, "r")
        _grid(canvas, rules, view, seat, x + panel_width // 2, y + NAME_LINE)
    _piles(canvas, rules, view, width // 2, piles_top + MARGIN)

    for y in (0, height - BAR):
        canvas.box(0, y, width, BAR, RAIL, radius=0)
    hole = f"Hole {min(view.hole + 1, rules.holes)} of {rules.holes}, turn {view.turn}"
    canvas.text(MARGIN, BAR // 2, hole, 17, PAPER, "l")
    canvas.text(width - MARGIN, BAR // 2, f"seen by {names[view.seat]}", 14, FAINT, "r", room=width // 3)
    canvas.text(width // 2, height - BAR // 2, status(view, names), 17, GOLD, room=width - 2 * MARGIN)
    return canvas.pixels()


def _grid(canvas: _Canvas, rules: GolfRules, view: GolfView, seat: int, middle: int, top: int) -> None:
    left = middle - (rules.columns * (CARD_WIDTH + GAP) - GAP) // 2
    for cell, (rank, face_up) in enumerate(zip(view.grids[seat], view.face_up[seat], strict=True)):
        row, column = divmod(cell, rules.columns)
        x, y = left + column * (CARD_WIDTH + GAP), top + row * (CARD_HEIGHT + GAP)
        _card(canvas, rules, x, y, rank, face_up)


def _piles(canvas: _Canvas, rules: GolfRules, view: GolfView, middle: int, y: int) -> None:
    piles = [
        (f"stock {view.stock_size}", view.stock_size, None),
        ("discard", len(view.discards), view.discards[-1] if view.discards else None),
        ("in hand", int(view.phase in ("drawn", "taken")), view.held),
    ]
    for place, (label, cards, top) in enumerate(piles, -1):
        x = middle + place * 2 * CARD_WIDTH - CARD_WIDTH // 2
        canvas.box(x, y, CARD_WIDTH, CARD_HEIGHT, PANEL, SHADOW)
        for depth in range(min(cards, 3)):
            _card(canvas, rules, x - 2 * depth, y - 2 * depth, top)
        canvas.text(x + CARD_WIDTH // 2, y + CARD_HEIGHT + 16, label, 14, FAINT)


def _card(canvas: _Canvas, rules: GolfRules, x: int, y: int, rank: str | None, face_up: bool = True) -> None:
    middle, centre = x + CARD_WIDTH // 2, y + CARD_HEIGHT // 2
    canvas.box(x + 1, y + 2, CARD_WIDTH, CARD_HEIGHT, SHADOW)
    canvas.box(x, y, CARD_WIDTH, CARD_HEIGHT, PAPER)
    if rank is None or not face_up:
        canvas.box(x + 3, y + 3, CARD_WIDTH - 6, CARD_HEIGHT - 6, PEEKED if rank else BACK, BACK, radius=4)
    if rank is None:
        for radius, fill in ((15, TRIM), (12, BACK), (6, TRIM)):
            canvas.diamond(middle, centre, radius, fill)
        return
    points = rules.card_points[rank]
    ink = RED if points <= 0 else INK  # there are no suits, so colour marks the cards worth keeping
    canvas.text(middle, centre - 6, rank, 30, ink)
    canvas.text(middle, y + CARD_HEIGHT - 14, f"{points} pt", 10, ink)
