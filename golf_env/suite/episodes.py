"""Playing a task's episodes for a score. Every row plays as many, so short ones are not favoured."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golf_env.adapters.seat_batch import SeatBatch
from golf_env.agents import Agent, AgentLike, load_agent
from golf_env.agents.custom import blaming
from golf_env.arena import CALLER, Arena
from golf_env.arrays import Doubles
from golf_env.batch import BatchEnv
from golf_env.errors import AgentError, IllegalAction, brief

ROWS = 512


def has_predict(model: Any) -> bool:
    return callable(getattr(model, "predict", None))


def play_episodes(model: Any, arguments: Mapping[str, Any], seeds: NDArray[np.uint64], each: int) -> Doubles:
    """The returns of `each` episodes in a row for every seed."""
    games = SeatBatch(num_games=len(seeds), **arguments)
    play = _with_predict if has_predict(model) else _as_agent
    returns = np.zeros((len(seeds), each))
    play(model, games, seeds, returns)
    return returns.ravel()


def _with_predict(model: Any, games: SeatBatch, seeds: NDArray[np.uint64], returns: Doubles) -> None:
    name, (rows, each) = type(model).__name__, returns.shape
    observations, _ = games.reset(seeds.tolist())
    state, starts, finished = None, np.ones(rows, bool), np.zeros(rows, np.int64)
    while len(counted := np.flatnonzero(finished < each)):
        with blaming(name):
            answer = model.predict(
                observations,
                state=state,
                episode_start=starts,
                deterministic=True,
                action_masks=games.action_masks(),
            )
        if not isinstance(answer, tuple) or len(answer) != 2:
            raise AgentError(f"{name}.predict must return (actions, state), not {brief(answer)}.")
        try:
            step = games.step(answer[0])
        except IllegalAction as error:
            raise AgentError(f"{name}.predict gave unusable actions. {error}") from None
        returns[counted, finished[counted]] += step.rewards[counted]
        observations, state, starts = step.observations, answer[1], step.done
        finished += starts


def load_for(agent: AgentLike, batch: BatchEnv, seed: int) -> Agent:
    with warnings.catch_warnings():
        if len(batch.engine.variants) > 1:  # no agent was trained on just these rules
            warnings.filterwarnings("ignore", ".*trained on other rules")
        return load_agent(agent, batch.rules, seed)


def _as_agent(model: Any, games: SeatBatch, seeds: NDArray[np.uint64], returns: Doubles) -> None:
    batch, random = games.batch, np.random.default_rng(seeds[0])
    arena = Arena(batch, [*games.seating.agents, load_for(model, batch, int(seeds[0]))])
    for episode in range(returns.shape[1]):
        batch.restart(batch.all_games, None if episode else seeds)
        seating = games.seating.draw_seating(len(batch), random)
        arena.seating[:] = np.where(seating == CALLER, len(arena.agents) - 1, seating)
        returns[:, episode] = arena.play_agents(batch.all_games).rewards[seating == CALLER]
