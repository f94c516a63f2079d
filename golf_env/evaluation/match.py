"""One agent against copies of another, from every seat on the same deals."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from golf_env.agents import AgentLike, load_agent
from golf_env.arena import Arena
from golf_env.batch import BatchEnv
from golf_env.evaluation.statistics import Estimate
from golf_env.games import DEFAULT_PRESET, RulesLike, load_rules
from golf_env.games.chance import spawn_seeds
from golf_env.settings import check_seed, check_whole

MAX_GAMES = 100_000_000
_DEALS_AT_ONCE = 512


@dataclass(frozen=True)
class Evaluation:
    games: int
    margin: Estimate  # in points per hole
    win_rate: float  # a shared win counts as its share

    def to_dict(self) -> dict[str, Any]:
        margin, interval = self.margin.mean, list(self.margin.interval)
        figures = {"margin": margin, "margin_ci": interval, "raw_margin": margin, "raw_margin_ci": interval}
        return {**figures, "win_rate": self.win_rate, "games": self.games}


def evaluate(
    agent: AgentLike,
    opponent: AgentLike = "greedy",
    rules: RulesLike = DEFAULT_PRESET,
    *,
    games: int = 2000,
    seed: int | None = 0,
) -> Evaluation:
    """Play `games` whole games, rounded up so that the agent plays each deal from every seat."""
    rules, seed = load_rules(rules), check_seed(seed)
    players = rules.players
    deals = math.ceil(check_whole("games", games, 1, MAX_GAMES) / players)
    agents = [load_agent(agent, rules, seed), load_agent(opponent, rules, seed)]
    margins, wins = np.empty(deals), 0.0
    for first in range(0, deals, _DEALS_AT_ONCE):
        count = min(_DEALS_AT_ONCE, deals - first)
        batch = BatchEnv(rules, count * players, reward="margin")
        batch.restart(batch.all_games, spawn_seeds(seed, count, first).repeat(players))
        arena, seats = Arena(batch, agents), np.tile(np.eye(players, dtype=bool), (count, 1))
        arena.seating[:] = ~seats
        rewards = arena.play_agents(batch.all_games).rewards[seats]
        # Games on the same deals are not independent, so a deal is the unit of the interval.
        margins[first : first + count] = (rewards / batch.field("hole")).reshape(count, players).mean(axis=1)
        totals = batch.totals * (-1 if rules.lowest_wins else 1)
        winners = totals == totals.max(axis=1, keepdims=True)
        wins += float((winners[seats] / winners.sum(axis=1)).sum())
    return Evaluation(deals * players, Estimate.of(margins), wins / (deals * players))
