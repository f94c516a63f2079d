"""The table, cards and lettering that every game's picture is drawn with."""

import functools
import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

CARD_WIDTH, CARD_HEIGHT, GAP, MARGIN = 52, 72, 8, 20
BAR, NAME_LINE, MIDDLE = 44, 36, 132  # heights
SMOOTHING = 2  # Pillow's shapes have jagged edges, so they are drawn larger and then shrunk

FELT, PANEL, SHADOW, RAIL = "#1f6b4a", "#195a3e", "#12432e", "#12291f"
PAPER, PEEKED, BACK, TRIM = "#fbf8f0", "#c5d3ea", "#2b4a8b", "#7f9bd1"
INK, RED, GOLD, FAINT = "#20242b", "#b92f2f", "#f2c65a", "#a9cfbb"


@functools.cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size * SMOOTHING)


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        # Video encoders want multiples of 16.
        self.width, self.height = (16 * math.ceil(side / 16) for side in (width, height))
        self._image = Image.new("RGB", (self.width * SMOOTHING, self.height * SMOOTHING), FELT)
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

    def card(self, x: int, y: int, tint: str | None = None) -> None:
        """A card with nothing written on it."""
        self.box(x + 1, y + 2, CARD_WIDTH, CARD_HEIGHT, SHADOW)
        self.box(x, y, CARD_WIDTH, CARD_HEIGHT, PAPER)
        if tint:
            self.box(x + 3, y + 3, CARD_WIDTH - 6, CARD_HEIGHT - 6, tint, BACK, radius=4)

    def card_back(self, x: int, y: int) -> None:
        self.card(x, y, BACK)
        for radius, fill in ((15, TRIM), (12, BACK), (6, TRIM)):
            self.diamond(x + CARD_WIDTH // 2, y + CARD_HEIGHT // 2, radius, fill)

    def slot(self, x: int, y: int, label: str = "") -> None:
        """The place of a pile."""
        self.box(x, y, CARD_WIDTH, CARD_HEIGHT, PANEL, SHADOW)
        self.text(x + CARD_WIDTH // 2, y + CARD_HEIGHT + 16, label, 14, FAINT)

    def panel(self, x: int, y: int, width: int, height: int, name: str, total: str, acting: bool) -> None:
        """A seat's place at the table. Its cards go NAME_LINE below the top."""
        self.box(x, y, width, height, PANEL, GOLD if acting else None, radius=12)
        self.text(x + 2 * GAP, y + 20, name, 16, PAPER, "l", room=width - 5 * GAP - 9 * len(total))
        self.text(x + width - 2 * GAP, y + 20, total, 16, GOLD, "r")

    def bars(self, title: str, viewer: str, status: str) -> None:
        width, height = self.width, self.height
        for y in (0, height - BAR):
            self.box(0, y, width, BAR, RAIL, radius=0)
        self.text(MARGIN, BAR // 2, title, 17, PAPER, "l")
        self.text(width - MARGIN, BAR // 2, f"seen by {viewer}", 14, FAINT, "r", room=width // 3)
        self.text(width // 2, height - BAR // 2, status, 17, GOLD, room=width - 2 * MARGIN)

    def pixels(self) -> NDArray[np.uint8]:
        return np.array(self._image.reduce(SMOOTHING))


def lay_table(
    players: int, panel_width: int, panel_height: int, min_width: int
) -> tuple[Canvas, list[tuple[int, int]], int]:
    """A canvas, the corner of each seat's panel, clockwise from the top left, and the shared piles' top."""
    abreast = players if players <= 3 else math.ceil(players / 2)
    across, middle_top = panel_width + MARGIN, BAR + MARGIN + panel_height
    second_row = (panel_height + MARGIN) * (players > abreast)
    canvas = Canvas(max(abreast * across + MARGIN, min_width), middle_top + MIDDLE + second_row + BAR)
    corners = []
    for seat in range(players):
        if seat < abreast:
            place, count, y = seat, abreast, BAR + MARGIN
        else:
            place, count, y = players - 1 - seat, players - abreast, middle_top + MIDDLE
        corners.append(((canvas.width - count * across + MARGIN) // 2 + place * across, y))
    return canvas, corners, middle_top + MARGIN
