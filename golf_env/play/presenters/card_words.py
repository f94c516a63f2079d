"""A card in words."""

_SPOKEN = {"A": "ace", "J": "jack", "Q": "queen", "K": "king", "X": "joker", "S": "Skip-Bo"}


def spoken(rank: str | None) -> str:
    return "card" if rank is None else _SPOKEN.get(rank, rank)


def a_card(rank: str | None) -> str:
    return f"{'an' if rank in ('A', '8', '11') else 'a'} {spoken(rank)}"
