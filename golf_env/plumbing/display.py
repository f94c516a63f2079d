"""Results that print as a short table, in a terminal and in a notebook."""

import html
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len


class Table(NamedTuple):
    title: str
    headings: Sequence[str]  # or none
    rows: Sequence[Sequence[str]]

    def as_text(self) -> str:
        rows = [self.headings, *self.rows] if self.headings else self.rows
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        lines = (
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
            for row in rows
        )
        return "\n".join([self.title, *(f"  {line}".rstrip() for line in lines)])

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
