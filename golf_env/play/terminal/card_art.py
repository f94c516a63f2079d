"""A card drawn in a terminal."""

from rich.text import Text

from golf_env.play.terminal.screen import Lines

# Top left, top, top right, side, bottom left, bottom right.
_EDGES = {"usual": "╭─╮│╰╯", "marked": "╔═╗║╚╝"}
_PLAIN_EDGES = {"usual": "+-+|++", "marked": "*=*|**"}


def large_card(face: str | None, ink: str, *, plain: bool, marked: bool = False, edge: str = "") -> Lines:
    """Three lines, six wide, with up to four characters on it. None is the card's back."""
    edges = (_PLAIN_EDGES if plain else _EDGES)["marked" if marked else "usual"]
    left, top, right, side, low_left, low_right = list(edges)
    edge = "yellow" if marked else edge
    if face is None:
        face = "#" * 4 if plain else "░" * 4
    middle = Text.assemble(
        (side, edge), (f"{face:>3} " if len(face) < 3 else f"{face:>4}", ink), (side, edge)
    )
    return [Text(left + top * 4 + right, edge), middle, Text(low_left + top * 4 + low_right, edge)]


def small_card(face: str | None, ink: str, *, plain: bool, marked: bool = False, sides: str = "[]") -> Text:
    """One line, four wide."""
    edge = "yellow" if marked else "dim"
    if face is None:
        face = "##" if plain else "░░"
    return Text.assemble((sides[0], edge), (f"{face:>2}", ink), (sides[1], edge))
