"""Cards in words."""

from collections.abc import Iterable

_SPOKEN = {"A": "ace", "J": "jack", "Q": "queen", "K": "king", "X": "joker", "S": "Skip-Bo"}


def spoken(rank: str | None) -> str:
    return "card" if rank is None else _SPOKEN.get(rank, rank)


def a_card(rank: str | None) -> str:
    return f"{'an' if rank in ('A', '8', '11') else 'a'} {spoken(rank)}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def listed(items: Iterable[str]) -> str:
    """`a, b and c`."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
