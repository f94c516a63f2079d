"""Returns in self-play, where a reward reaches every seat but a decision belongs to one."""

import numpy as np
from numpy.typing import NDArray

from golf_env.compiled import kernel
from golf_env.plumbing.arrays import Floats, Indices


@kernel
def _walk_back(
    players: Indices,
    values: Floats,
    rewards: Floats,
    ends: NDArray[np.bool_],
    trace: float,
    discount: float,
    ahead: Floats,
    returns: Floats,
) -> None:
    for step in range(len(players) - 1, -1, -1):
        for game in range(players.shape[1]):
            for seat in range(ahead.shape[1]):
                ahead[game, seat] = rewards[step, game, seat] + (0 if ends[step, game] else ahead[game, seat])
                returns[step, game, seat] = ahead[game, seat]
            mover, value = players[step, game], values[step, game]
            sampled = value if np.isnan(ahead[game, mover]) else ahead[game, mover]
            ahead[game, mover] = discount * (value + trace * (sampled - value))


def seat_returns(
    players: Indices,
    values: Floats,
    rewards: Floats,
    ends: NDArray[np.bool_],
    trace: float,
    discount: float = 1.0,
) -> Floats:
    """Every seat's lambda-return from each step on, shaped like `rewards`: (steps, games, seats).

    A seat bootstraps only from `values` at its own decisions, so no seat leans on what another knows.
    Where the rollout stops before a seat's next decision or an episode's end, its return is NaN.
    """
    ahead, returns = np.full(rewards.shape[1:], np.nan, np.float32), np.empty_like(rewards)
    _walk_back(players, values, rewards, ends, float(trace), float(discount), ahead, returns)
    return returns


def of_seats(table: Floats, seats: Indices) -> Floats:
    """From a table with a last axis of seats, the entry of one seat in each place."""
    return np.take_along_axis(table, seats[..., None], axis=-1)[..., 0]
