"""Everyone against everyone, on the same deals."""

import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from golf_env.agents import AGENT_FILE, Agent, AgentLike, load_agent
from golf_env.errors import InputError
from golf_env.evaluation.deals import TableJob, deal_ranges, portable
from golf_env.evaluation.luck_correction import ValueFunction, value_name, without_luck
from golf_env.evaluation.match import choose_value, count_deals, run_tables
from golf_env.evaluation.statistics import Estimate
from golf_env.files import PathLike, user_path
from golf_env.games import DEFAULT_PRESET, RulesLike, load_rules
from golf_env.games.base import Rules
from golf_env.parallel.backends import Backend
from golf_env.settings import check_seed
from golf_env.training_bridge import from_training

MAX_AGENTS = 200
MAX_GAMES_IN_ALL = 100_000_000


@dataclass(frozen=True)
class Standings:
    """Agents are in order of rating, best first."""

    rules: Rules
    names: tuple[str, ...]
    ratings: tuple[Estimate, ...]  # the difference of two predicts their cross-table entry
    cross_table: tuple[tuple[Estimate, ...], ...]  # the row's agent against copies of the column's
    unit: str
    anchor: str | None  # the agent rated 0. With none, the ratings have a mean of 0
    games: int  # per match
    luck_corrected_by: str | None

    def to_dict(self) -> dict[str, Any]:
        named = list(zip(self.names, self.ratings, self.cross_table, strict=True))
        return {
            "ratings": {name: rating.mean for name, rating, _ in named},
            "ratings_ci": {name: list(rating.interval) for name, rating, _ in named},
            "cross_table": {
                name: dict(zip(self.names, [cell.mean for cell in row], strict=True))
                for name, _, row in named
            },
            "cross_table_ci": {
                name: dict(zip(self.names, [list(cell.interval) for cell in row], strict=True))
                for name, _, row in named
            },
            **{key: getattr(self, key) for key in ("unit", "anchor", "games", "luck_corrected_by")},
            "rules": self.rules.to_dict(),
        }


def _only_run(agents: Sequence[AgentLike]) -> Path | None:
    if len(agents) == 1 and isinstance(agents[0], str | os.PathLike):
        run = user_path(agents[0])
        return run if os.path.isdir(run) else None  # noqa: PTH112
    return None


def default_rules(agents: Sequence[AgentLike]) -> Rules:
    run = _only_run(agents)
    return run_checkpoints(run)[0].rules if run else load_rules(DEFAULT_PRESET)


def run_checkpoints(run: PathLike) -> list[Agent]:
    """Each checkpoint of a run as an agent, named by its steps."""
    agents: list[Agent] = []
    for checkpoint in from_training("list_checkpoints", "Reading a run's checkpoints")(run):
        agents.append(checkpoint.load_agent())
        agents[-1].name = f"step {checkpoint.steps:,}"
    if not agents:
        raise InputError(f"{run} holds no checkpoint.")
    return agents


def tournament(
    agents: Sequence[AgentLike] | PathLike,
    rules: RulesLike | None = None,
    *,
    games: int = 500,
    seed: int | None = 0,
    luck: bool | AgentLike | ValueFunction = True,
    backend: Backend | None = None,
) -> Standings:
    """Rate agents, or all the checkpoints of one run folder, by a match of `games` for every pair."""
    listed = [agents] if isinstance(agents, str | os.PathLike) else list(agents)
    rules, seed = load_rules(rules or default_rules(listed)), check_seed(seed)
    players, deals = rules.players, count_deals(games, rules)
    given, valuers = _entrants(listed, rules)
    loaded = [load_agent(each, rules, seed) for each in given]
    value, entrants, count = (
        choose_value(luck, rules, [*loaded, *valuers]),
        list(map(portable, given, loaded)),
        len(given),
    )
    # With two players, a match tells both sides. With more, one against many differs from many against one.
    pairs = list((itertools.combinations if players == 2 else itertools.permutations)(range(count), 2))
    if len(pairs) * deals * players > MAX_GAMES_IN_ALL:
        raise InputError(f"That makes more than {MAX_GAMES_IN_ALL:,} games. Use fewer agents or games.")
    lineup, ranges = (0, *[1] * (players - 1)), deal_ranges(deals, players)
    jobs = [
        TableJob(rules, (entrants[a], entrants[b]), lineup, value, seed, *span)
        for a, b in pairs
        for span in ranges
    ]

    by_wins, figures = rules.played_for_win, np.zeros((len(pairs), 2, deals))
    for index, result in run_tables(jobs, backend):
        first = jobs[index].first_deal
        raw = (result.wins - 1 / players) * 100 if by_wins else result.margins
        figures[index // len(ranges), :, first : first + len(raw)] = (
            raw[..., 0].mean(1),
            result.luck[..., 0].mean(1),
        )
    edges = np.zeros((count, count, deals))
    for (a, b), (raw, lucks) in zip(pairs, figures, strict=True):
        edges[a, b] = without_luck(raw, lucks)
        if players == 2:
            edges[b, a] = -edges[a, b]

    # The least-squares ratings of a full round robin are linear in the results. So each deal gives its own
    # set, and their spread allows for the matches sharing deals.
    names = _distinct([agent.name for agent in loaded])
    by_deal = (edges.sum(axis=1) - edges.sum(axis=0)) / (2 * count)
    anchor = "greedy" if "greedy" in names else None
    if anchor:
        by_deal = by_deal - by_deal[names.index(anchor)]
    order = np.argsort(-by_deal.mean(axis=1), kind="stable").tolist()
    return Standings(
        rules=rules,
        names=tuple(names[a] for a in order),
        ratings=tuple(Estimate.of(by_deal[a]) for a in order),
        cross_table=tuple(tuple(Estimate.of(edges[a, b]) for b in order) for a in order),
        unit="percentage points of win rate" if by_wins else "points per hole",
        anchor=anchor,
        games=deals * players,
        luck_corrected_by=value_name(value),
    )


def _entrants(given: list[AgentLike], rules: Rules) -> tuple[list[AgentLike], list[Agent]]:
    """The agents to rate, and any others that could serve as a value network."""
    valuers = []
    if run := _only_run(given):
        given = [*run_checkpoints(run), "greedy"]
        valuers = [load_agent(run, rules)] if (run / AGENT_FILE).exists() else []
    if not 2 <= len(given) <= MAX_AGENTS:
        raise InputError(f"A tournament takes 2 to {MAX_AGENTS} agents, or one run folder.")
    return given, valuers


def _distinct(names: list[str]) -> list[str]:
    counts = [names[: index + 1].count(name) for index, name in enumerate(names)]
    return [name if count == 1 else f"{name} ({count})" for name, count in zip(names, counts, strict=True)]
