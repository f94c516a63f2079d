"""The margin: how far a seat is ahead of the mean of the others."""

from typing import Any

from numpy.typing import NDArray

from golf_env.compiled import inline


def _margin(own: Any, everyone: Any, players: int) -> Any:
    """`everyone` is the sum over all seats of what `own` is for this one. More is better."""
    return (own * players - everyone) / (players - 1)


margin = inline(_margin)


def margins(by_seat: NDArray[Any]) -> NDArray[Any]:
    """Every seat's margin, from an array whose last axis is the seats."""
    return _margin(by_seat, by_seat.sum(axis=-1, keepdims=True), by_seat.shape[-1])
