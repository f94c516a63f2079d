"""Playing moves out to the end of the hole, in imagined games, with the luck taken out."""

from collections.abc import Callable, Sequence

import numpy as np

from golf_env.agents import Agent
from golf_env.evaluation.luck_correction import LuckMeter, ValueFunction, without_luck
from golf_env.games.base import View
from golf_env.games.rng import spawn_seeds
from golf_env.plumbing.arrays import Doubles, Indices
from golf_env.positions import BatchEnv

_GAMES_AT_ONCE = 512


def play_out(
    agent: Agent,
    view: View,
    actions: Sequence[int],
    playouts: int,
    seed: int,
    value: ValueFunction | None = None,
    on_progress: Callable[[int], object] | None = None,
) -> Doubles:
    """By action and playout, the seat's margin from the hole when `agent` plays on in every seat.

    Every action meets the same worlds, so their differences are surer than their margins. `on_progress`
    is told how many playouts are done.
    """
    positions = agent.position(view)[np.zeros(len(actions), np.int64)]
    meter = None if value is None else LuckMeter(agent.rules, value)
    step = max(_GAMES_AT_ONCE // len(actions), 1)
    firsts = range(0, playouts, step)
    raw, luck = np.zeros((2, len(actions), playouts))
    for first, part_seed in zip(firsts, spawn_seeds(seed, len(firsts)).tolist(), strict=True):
        copies = min(step, playouts - first)
        worlds = positions.imagine(copies, part_seed, reward="margin")
        played = _finish_hole(worlds, np.repeat(actions, copies), agent, meter)
        for results, by_seat in zip((raw, luck), played, strict=True):
            results[:, first : first + copies] = by_seat[:, view.seat].reshape(-1, copies)
        if on_progress:
            on_progress(first + copies)
    return np.array([without_luck(*each) for each in zip(raw, luck, strict=True)])


def _finish_hole(
    worlds: BatchEnv, actions: Indices, agent: Agent, meter: LuckMeter | None
) -> tuple[Doubles, Doubles]:
    """Each seat's margin in each game, and its luck."""
    rows = worlds.all_games
    margins, luck = np.zeros((2, len(worlds), worlds.rules.players))
    while True:
        if meter:
            luck[rows] += meter.of_moves(worlds.states, rows, actions)
        outcome = worlds.advance(rows, actions)
        margins[rows] += outcome.rewards
        if not len(rows := rows[~outcome.hole_ended]):
            return margins, luck
        actions = np.asarray(agent.act_batch(worlds.positions(rows)), np.int64)
