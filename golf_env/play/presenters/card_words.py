"""Cards, cells and players in words."""

from collections.abc import Iterable
from string import ascii_lowercase

from golf_env.games.golf.rules import GolfRules

_SPOKEN = {"A": "ace", "J": "jack", "Q": "queen", "K": "king", "X": "joker", "S": "Skip-Bo"}


def spoken(rank: str | None) -> str:
    return "card" if rank is None else _SPOKEN.get(rank, rank)


def a_card(rank: str | None) -> str:
    return f"{'an' if rank in ('A', '8', '11') else 'a'} {spoken(rank)}"


def cell_name(rules: GolfRules, cell: int) -> str:
    row, column = divmod(cell, rules.columns)
    return f"{ascii_lowercase[column]}{row + 1}"


def mid_sentence(name: str) -> str:
    return "you" if name == "You" else name


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def listed(items: Iterable[str]) -> str:
    """`a, b and c`."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
