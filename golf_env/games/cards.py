"""Ranks, the packs that they come in, the ways people write them, and sets of them as bits."""

import functools
import numbers
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from golf_env.plumbing.errors import InputError, brief

STANDARD_RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "X")
SKIP_BO_RANKS = (*(str(number) for number in range(1, 13)), "S")
PLAY_NINE_RANKS = (*(str(number) for number in range(13)), "X")
ALL_RANKS = tuple(dict.fromkeys((*STANDARD_RANKS, *SKIP_BO_RANKS, *PLAY_NINE_RANKS)))

DECKS: Mapping[str, Mapping[str, int]] = {
    "54": dict.fromkeys(STANDARD_RANKS, 4) | {"X": 2},
    "52": dict.fromkeys(STANDARD_RANKS[:-1], 4),
    "skip-bo": dict.fromkeys(SKIP_BO_RANKS, 12) | {"S": 18},
    "play-nine": dict.fromkeys(PLAY_NINE_RANKS, 8) | {"X": 4},
}

_NUMBER_WORDS = "ZERO ONE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN ELEVEN TWELVE"
_SPELLINGS = {rank: rank for rank in ALL_RANKS} | {
    **{word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())},
    "T": "10",
    "ACE": "A",
    "JACK": "J",
    "QUEEN": "Q",
    "KING": "K",
    "JOKER": "X",
    "JK": "X",
    "WILD": "S",
    "SKIP-BO": "S",
    "SKIP_BO": "S",
    "SKIPBO": "S",
}
_WITH_SUIT = re.compile("([2-9AJQKT]|10)[CDHS♣♦♥♠♧♢♡♤]\ufe0f?")
_PLURAL = re.compile("((?<=SIX)E|['\u2019])?S$")


def parse_rank(card: object) -> str:
    """The rank of a card written as `K`, `k`, `king`, `Kings`, `Kh`, `T`, `joker` or the number 7."""
    if isinstance(card, str | numbers.Integral):
        text = str(card).strip().upper()
        if suited := _WITH_SUIT.fullmatch(text):
            text = suited[1]
        for word in (text, _PLURAL.sub("", text)):
            if word in _SPELLINGS:
                return _SPELLINGS[word]
    raise InputError(f"Unknown rank {brief(card)}. Ranks are A, 2 to 10, J, Q, K and X, or 0 to 12 and S.")


def typed_rows(grid: str) -> list[list[str]]:
    """The cards of `5 K 2/5 9 X`, by row."""
    rows = (row.replace(",", " ").split() for line in grid.splitlines() for row in re.split("[/|;]", line))
    return [row for row in rows if row]


def rank_indices(cards: object, ranks: Sequence[str]) -> list[int]:
    """The position in `ranks` of each of a user's cards."""
    if isinstance(cards, str | bytes | Mapping) or not isinstance(cards, Iterable):
        raise InputError(f"Expected a list of ranks, not {brief(cards)}.")
    index = {rank: position for position, rank in enumerate(ranks)}
    try:
        return [index[card if type(card) is str and card in index else parse_rank(card)] for card in cards]
    except KeyError as error:
        raise InputError(f"The pack has no {error}: its ranks are {' '.join(ranks)}.") from None


def cards_left(available: Iterable[int], taken: Iterable[int], ranks: Sequence[str]) -> list[int]:
    """`available` without `taken`, in the order it had."""
    available, owed = list(available), Counter(taken)
    for card, wanted in owed.items():
        if wanted > (copies := available.count(card)):
            raise InputError(f"Too many of rank {ranks[card]}: {wanted} given, and the pack has {copies}.")
    left = []
    for card in available:
        owed[card] -= 1
        if owed[card] < 0:
            left.append(card)
    return left


@functools.lru_cache(maxsize=4096)
def as_flags(bits: int, cells: int) -> tuple[bool, ...]:
    return tuple([bool(bits >> cell & 1) for cell in range(cells)])


def as_bits(flags: Iterable[bool]) -> int:
    return sum(flag << place for place, flag in enumerate(flags))
