"""What a game supplies to the terminal program, and the layout that games share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from rich.text import Text

from golf_env.games.base import Rules
from golf_env.play.presenters.base import HoleResult, Narration

Lines = list[Text]
GAP = 2


class Screen(ABC):
    """Draws views and reads commands. With `plain`, it keeps to ASCII."""

    long_turns: ClassVar[bool] = False  # if so, even a transcript draws the table after each move of a turn
    own_words: ClassVar[frozenset[str]] = frozenset()  # moves here, though the terminal has a use for them

    def __init__(self, rules: Rules, names: Sequence[str], plain: bool = False) -> None:
        self.rules, self.names, self.plain = rules, names, plain

    @abstractmethod
    def table(self, view: Any, recent: Sequence[Narration], width: int, height: int | None = None) -> Lines:
        """A view, with what the `recent` moves changed marked. It may shrink to keep within `height`."""

    @abstractmethod
    def hole(self, result: HoleResult, width: int) -> Lines:
        """The cards at the end of a hole, and what they scored."""

    def look_up(self, view: Any, word: str) -> Lines:
        """What a command of this game's own shows, if `word` is one."""
        return []

    def question(self, action: int) -> str | None:
        """What to ask before a move that a slip of the finger should not make."""
        return None

    @abstractmethod
    def prompt(self, view: Any) -> str:
        """What the seat to act can do now, and how to type it."""

    @abstractmethod
    def parse(self, view: Any, words: Sequence[str]) -> list[int]:
        """The legal moves, one or more in a row, that lower-case words ask for. Else an `InputError`."""

    @abstractmethod
    def command(self, view: Any, action: int) -> str:
        """The shortest thing to type for a move."""

    @abstractmethod
    def commands(self) -> list[tuple[str, str]]:
        """For the help: what to type, and what it does."""

    @abstractmethod
    def legend(self) -> str:
        """For the help: how to read the table."""


def panel_width(panel: Lines) -> int:
    return max(line.cell_len for line in panel)


def fits(panels: Sequence[Lines], width: int) -> bool:
    return sum(panel_width(panel) + GAP for panel in panels) - GAP <= width


def side_by_side(panels: Sequence[Lines], width: int) -> Lines:
    """As many panels abreast as fit, in rows of nearly equal length."""
    abreast = len(panels)
    while abreast > 1 and not all(fits(row, width) for row in _rows(panels, abreast)):
        abreast -= 1
    count = len(_rows(panels, abreast))
    even = _rows(panels, -(-len(panels) // count))
    rows = even if all(fits(row, width) for row in even) else _rows(panels, abreast)
    return [line for row in rows for line in _join(row, width)]


def _rows(panels: Sequence[Lines], abreast: int) -> list[Sequence[Lines]]:
    return [panels[first : first + abreast] for first in range(0, len(panels), abreast)]


def _join(panels: Sequence[Lines], width: int) -> Lines:
    widths = [panel_width(panel) for panel in panels]
    gap = max(GAP, min(5, (width - sum(widths)) // max(len(panels) - 1, 1)))
    lines = [Text() for _ in range(max(map(len, panels)))]
    for panel, own in zip(panels, widths, strict=True):
        for index, line in enumerate(lines):
            part = panel[index] if index < len(panel) else Text()
            line.append_text(part).append(" " * (own + gap - part.cell_len))
    for line in lines:
        line.rstrip()
    return lines


def shortened(name: str, width: int) -> str:
    """Cut in the middle, since names that are alike tend to differ at the end."""
    text = name
    for keep in range(len(name) - 3, 0, -1):
        if Text(text).cell_len <= width:
            break
        text = f"{name[:keep]}~{name[-1]}"
    return text
