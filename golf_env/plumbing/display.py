"""Results that print as a short table, in a terminal and in a notebook."""

import html
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple


def in_columns(
    rows: Sequence[Sequence[str]], gap: int = 2, justify: Literal["left", "right"] = "left"
) -> list[str]:
    """Lines of plain text, never cut to fit a screen. The first column is always to the left."""
    from rich import console, table, text  # these would slow down importing golf_env

    grid = table.Table.grid(table.Column(), padding=(0, gap))
    for row in rows:
        grid.add_row(*(text.Text(cell, justify=justify if at else "left") for at, cell in enumerate(row)))
    lines = console.Console(width=10**6).render_lines(grid, pad=False)
    return ["".join(part.text for part in line).rstrip() for line in lines]


_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """With escapes in place of what a terminal would obey, and of the bytes of a name that is not UTF-8."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


class Table(NamedTuple):
    title: str
    headings: Sequence[str]  # or none
    rows: Sequence[Sequence[str]]

    def as_text(self) -> str:
        lines = in_columns([self.headings, *self.rows] if self.headings else self.rows)
        return "\n".join([self.title, *(f"  {line}" for line in lines)])

    def as_html(self) -> str:
        def line(tag: str, cells: Sequence[str]) -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

        head = line("th", self.headings) if self.headings else ""
        body = "".join(line("td", row) for row in self.rows)
        return f"<table><caption>{html.escape(self.title)}</caption>{head}{body}</table>"


class Tabular(ABC):
    """A dataclass needs `repr=False` to keep this `repr`."""

    @abstractmethod
    def as_table(self) -> Table: ...

    def __repr__(self) -> str:
        return self.as_table().as_text()

    def _repr_html_(self) -> str:
        return self.as_table().as_html()
