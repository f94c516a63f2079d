"""The limits of Golf's options, and their values as people type them: decks, points and lists."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated

from pydantic import Field, PlainValidator

from golf_env.games.base import RankTable
from golf_env.games.cards import ALL_RANKS, DECKS, STANDARD_RANKS, parse_rank
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import Whole, check_whole, choose, unambiguous_list

# Together these keep every total within 32 bits.
MAX_CARDS, MAX_POINTS, MAX_HOLES, MAX_TURNS = 10_000, 1_000, 10_000, 100_000

_NAMED_POINTS = {"A": 1, "J": 10, "Q": 10, "K": 0, "X": -2, "S": 0}
OWN_POINTS = {"play-nine": {"X": -5}}  # where a deck departs from those


def _rank_table(table: object, noun: str, low: int, high: int) -> RankTable:
    if not isinstance(table, Mapping):
        raise InputError("must be a table of ranks, such as {K = 6, 4 = 6}")
    numbers: dict[str, int] = {}
    for card, number in table.items():
        if (rank := parse_rank(card)) in numbers:
            raise InputError(f"Rank {rank} is given twice.")
        numbers[rank] = check_whole(f"The {noun} of {rank}", number, low, high)
    return RankTable({rank: numbers[rank] for rank in ALL_RANKS if rank in numbers})


def _deck(deck: object) -> str | RankTable:
    if not isinstance(deck, Mapping):
        return choose("deck", deck, DECKS)
    table = _rank_table(deck, "copies", 0, MAX_CARDS)
    for rank in table:
        if rank not in STANDARD_RANKS:
            raise InputError(f"A deck's ranks are A to X, not {rank}.")
    return RankTable({rank: copies for rank, copies in table.items() if copies})


def _points(points: object) -> RankTable:
    return _rank_table(points, "points", -MAX_POINTS, MAX_POINTS)


def merged_points(points: object, changes: object) -> RankTable:
    """Rank by rank. A rank that is set back to its usual points is no longer listed."""
    before, after = _points(points), _points(changes)
    varying = {rank for own in OWN_POINTS.values() for rank in own}
    undone = {rank for rank in before.keys() - varying if after.get(rank) == usual_points(rank)}
    return _points({rank: worth for rank, worth in {**before, **after}.items() if rank not in undone})


def reset_points(points: object, changes: object) -> dict[str, int]:
    """The entries of `points` that are lost if `changes` take their place."""
    return {rank: worth for rank, worth in _points(points).items() if rank not in _points(changes)}


def usual_points(rank: str) -> int:
    return int(rank) if rank.isdigit() else _NAMED_POINTS[rank]


def _listed(items: object, noun: str) -> Iterable[object]:
    """A list, also when it is typed as text or is one item alone."""
    if isinstance(items, str | int):
        return re.findall(r"[^\s,\[\]]+", str(items))
    if isinstance(items, Mapping | bytes) or not isinstance(items, Iterable):
        raise InputError(f"must be a list of {noun}")
    return items


def _rank_list(cards: object) -> tuple[str, ...]:
    ranks = {parse_rank(card) for card in _listed(cards, "ranks")}
    return tuple(rank for rank in ALL_RANKS if rank in ranks)


def _bonus_list(bonuses: object) -> tuple[int, ...]:
    bonuses = unambiguous_list(bonuses) if isinstance(bonuses, str) else bonuses
    listed = _listed(bonuses, "whole numbers, such as [-10, -15]")
    return tuple(check_whole("Each entry", bonus, -MAX_POINTS, MAX_POINTS) for bonus in listed)


Points = Annotated[Whole, Field(ge=-MAX_POINTS, le=MAX_POINTS)]
Deck = Annotated[str | Mapping[str, int], PlainValidator(_deck)]
PointsByRank = Annotated[Mapping[str, int], PlainValidator(_points)]
Ranks = Annotated[tuple[str, ...], PlainValidator(_rank_list)]
Bonuses = Annotated[tuple[int, ...], PlainValidator(_bonus_list)]
