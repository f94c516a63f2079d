"""What a game supplies to the terminal program, and the layout that games share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, ClassVar, Protocol

from rich.text import Text

from golf_env.games.base import Rules
from golf_env.play.presenters.base import HoleResult, Narration

Lines = list[Text]
GAP = 2


class Commands(Protocol):
    """A game's moves as people type them: a module with these functions."""

    def prompt(self, rules: Any, view: Any, /) -> str:
        """What the seat to act can do now, and how to type it."""

    def parse(self, rules: Any, view: Any, words: Sequence[str], /) -> list[int]:
        """The legal moves, one or more in a row, that lower-case words ask for. Else an `InputError`."""

    def command(self, rules: Any, view: Any, action: int, /) -> str:
        """The shortest thing to type for a move."""

    def explained(self, rules: Any, /) -> list[tuple[str, str]]:
        """For the help: what to type, and what it does."""


class Screen(ABC):
    """Draws views. With `plain`, it keeps to ASCII."""

    commands: Commands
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
    def legend(self) -> str:
        """For the help: how to read the table."""


def panel_width(panel: Lines) -> int:
    return max(line.cell_len for line in panel)


def fits(panels: Sequence[Lines], width: int) -> bool:
    return sum(panel_width(panel) + GAP for panel in panels) - GAP <= width


def side_by_side(panels: Sequence[Lines], width: int) -> Lines:
    """As many panels abreast as fit, in rows of nearly equal length."""
    most = len(panels)
    while most > 1 and not all(fits(row, width) for row in _rows(panels, most)):
        most -= 1
    even = _rows(panels, -(-len(panels) // len(_rows(panels, most))))
    rows = even if all(fits(row, width) for row in even) else _rows(panels, most)
    return [line for row in rows for line in _join(row, width)]


def _rows(panels: Sequence[Lines], length: int) -> list[Sequence[Lines]]:
    return [panels[first : first + length] for first in range(0, len(panels), length)]


def _join(panels: Sequence[Lines], width: int) -> Lines:
    widths = [panel_width(panel) for panel in panels]
    gap = max(GAP, min(5, (width - sum(widths)) // max(len(panels) - 1, 1)))
    lines = abreast(panels, [own + gap for own in widths])
    for line in lines:
        line.rstrip()
    return lines


def padded(text: Text, width: int) -> Text:
    return Text.assemble(text, " " * (width - text.cell_len))


def abreast(panels: Sequence[Lines], widths: Sequence[int]) -> Lines:
    """One row of panels, each in a column of its width."""
    return [Text().join(map(padded, parts, widths)) for parts in zip_longest(*panels, fillvalue=Text())]


def shortened(name: str, width: int) -> str:
    """Cut in the middle, since names that are alike tend to differ at the end."""
    text = name
    for keep in range(len(name) - 3, 0, -1):
        if Text(text).cell_len <= width:
            break
        text = f"{name[:keep]}~{name[-1]}"
    return text
