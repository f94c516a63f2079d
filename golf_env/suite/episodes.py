"""Playing a task's episodes for a score. Each row's number is fixed, so short ones are not favoured."""

import inspect
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golf_env.adapters.per_rules import load_for
from golf_env.adapters.seat_batch import SeatBatch
from golf_env.agents.custom import blaming
from golf_env.arena import Arena
from golf_env.plumbing.arrays import Doubles, Indices
from golf_env.plumbing.errors import AgentError, IllegalAction, brief
from golf_env.suite.watched import Asked, Watched

ROWS = 512


def has_predict(model: Any) -> bool:
    return callable(getattr(model, "predict", None))


def play_episodes(
    model: Any, arguments: Mapping[str, Any], seeds: NDArray[np.uint64], count: int, asked: Asked
) -> Doubles:
    """The returns of `count` episodes, shared out among a row for each seed. `asked` gains what was seen."""
    games = SeatBatch(num_games=len(seeds), **arguments)
    shares = np.bincount(np.arange(count) % len(seeds))
    if has_predict(model):
        asked.add(arguments["encoding"])
        returns = _with_predict(model, games, seeds, shares)
    else:
        agent = Watched(load_for(model, games.batch.engine, int(seeds[0])), asked)
        returns = _as_agent(agent, games, seeds, shares)
    return returns[np.arange(shares[0]) < shares[:, None]]


def _takes_masks(model: Any) -> bool:
    parameters = inspect.signature(model.predict).parameters.values()
    return any(each.name == "action_masks" or each.kind is each.VAR_KEYWORD for each in parameters)


def _with_predict(model: Any, games: SeatBatch, seeds: NDArray[np.uint64], shares: Indices) -> Doubles:
    name, rows, takes_masks = type(model).__name__, len(seeds), _takes_masks(model)
    observations, _ = games.reset(seeds.tolist())
    state, starts, finished = None, np.ones(rows, bool), np.zeros(rows, np.int64)
    returns, forfeits = np.zeros((rows, shares[0])), 0
    while (counted := finished < shares).any():
        masks = {"action_masks": games.action_masks()} if takes_masks else {}
        with blaming(name):
            answer = model.predict(
                observations, state=state, episode_start=starts, deterministic=True, **masks
            )
        if not isinstance(answer, tuple) or len(answer) != 2:
            raise AgentError(f"{name}.predict must return (actions, state), not {brief(answer)}.")
        try:
            step = games.step(answer[0])
        except IllegalAction as error:
            raise AgentError(f"{name}.predict gave unusable actions. {error}") from None
        returns[counted, finished[counted]] += step.rewards[counted]
        forfeits += step.final_infos["illegal_action"][counted[step.done]].sum()
        observations, state, starts = step.observations, answer[1], step.done
        finished += starts
    if forfeits:
        warnings.warn(
            f"{name} forfeited {forfeits:,} of {shares.sum():,} games by an illegal action. To avoid that, "
            "predict must take action_masks and keep to them, as sb3-contrib's MaskablePPO does.",
            stacklevel=2,
        )
    return returns


def _as_agent(agent: Watched, games: SeatBatch, seeds: NDArray[np.uint64], shares: Indices) -> Doubles:
    batch, lineup, random = games.batch, games.lineup, np.random.default_rng(seeds[0])
    arena = Arena(batch, [*lineup.agents, agent])
    returns = np.zeros((len(seeds), shares[0]))
    for episode in range(shares[0]):
        batch.restart(batch.all_games, None if episode else seeds)
        seats = lineup.draw_seats(len(batch), random)
        arena.seating[:] = lineup.seating_around(seats, len(lineup.agents))
        rewards = arena.play_agents(np.flatnonzero(episode < shares)).rewards
        returns[:, episode] = rewards[batch.all_games, seats]
    return returns
