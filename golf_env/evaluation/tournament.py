"""Everyone against everyone, on the same deals."""

import itertools
import os
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golf_env.agents import AGENT_FILE, Agent, AgentLike, load_agent
from golf_env.evaluation.deals import DealsJob, culprit, deal_ranges, default_backend, play_jobs, portable
from golf_env.evaluation.luck_correction import ValueFunction, value_name, without_luck
from golf_env.evaluation.match import as_error, choose_value, count_deals
from golf_env.evaluation.rule_choice import rules_to_play
from golf_env.evaluation.statistics import UNLIMITED, Estimate, unseen_swing
from golf_env.games import RulesLike
from golf_env.games.base import Rules
from golf_env.parallel.jobs import Backend, JobFailure, SerialBackend
from golf_env.plumbing.display import Table, Tabular
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.files import PathLike, user_path
from golf_env.plumbing.settings import check_seed
from golf_env.training_bridge import from_training

MAX_AGENTS = 200
MAX_GAMES_IN_ALL = 100_000_000

Pair = tuple[int, int]  # an entrant, and the one whose copies fill the other seats
ByDeal = NDArray[np.float64]  # its last axis is the deals


@dataclass(frozen=True, repr=False)
class Standings(Tabular):
    """Agents are in order of rating, best first."""

    rules: Rules
    names: tuple[str, ...]
    ratings: tuple[Estimate, ...]  # the difference of two predicts their cross-table entry
    cross_table: tuple[tuple[Estimate, ...], ...]  # the row's agent against copies of the column's
    unit: str
    anchor: str | None  # the agent rated 0. With none, the ratings have a mean of 0
    games: int  # per match
    luck_corrected_by: str | None
    failed: dict[str, str] = field(default_factory=dict, hash=False)  # the entrants left out, and why

    def as_table(self) -> Table:
        zero = f"{self.anchor} is 0" if self.anchor else "the mean is 0"
        title = [
            f"Ratings in {self.unit}, with 95% intervals; {zero}.",
            f"Then each row against each column, over {self.games:,} games.",
            *[f"Left out after failing: {', '.join(self.failed)}."] * bool(self.failed),
        ]
        rows = []
        for index, (name, rating) in enumerate(zip(self.names, self.ratings, strict=True)):
            cells = [f"{cell.mean:+.2f}" for cell in self.cross_table[index]]
            cells[index] = "-"
            rows.append([f"{index + 1}. {name}", rating.brief(), *cells])
        return Table("\n".join(title), ["", "rating", *(str(rank + 1) for rank in range(len(rows)))], rows)

    def to_dict(self) -> dict[str, Any]:
        def by_name(cells: Sequence[Estimate], ci: bool = False) -> dict[str, Any]:
            figures = (list(cell.interval) if ci else cell.mean for cell in cells)
            return dict(zip(self.names, figures, strict=True))

        rows = list(zip(self.names, self.cross_table, strict=True))
        return {
            "ratings": by_name(self.ratings),
            "ratings_ci": by_name(self.ratings, ci=True),
            "cross_table": {name: by_name(row) for name, row in rows},
            "cross_table_ci": {name: by_name(row, ci=True) for name, row in rows},
            **{key: getattr(self, key) for key in ("unit", "anchor", "games", "luck_corrected_by", "failed")},
            "rules": self.rules.to_dict(),
        }


def tournament(
    agents: Sequence[AgentLike] | PathLike,
    rules: RulesLike | None = None,
    *,
    games: int = 500,
    seed: int | None = 0,
    luck: bool | AgentLike | ValueFunction = True,
    backend: Backend | None = None,
    **options: Any,
) -> Standings:
    """Rate agents, or all the checkpoints of one run folder, by a match of `games` for every pair.

    An entrant that fails in play is left out with a warning, and the rest are rated as if it had not entered.
    """
    listed = [agents] if isinstance(agents, str | os.PathLike) else list(agents)
    rules, seed = rules_to_play(tournament, listed, rules, options), check_seed(seed)
    players, deals = rules.players, count_deals(games, rules)
    given, valuers = _entrants(listed, rules)
    loaded = [load_agent(each, rules, seed) for each in given]
    value = choose_value(luck, rules, [*loaded, *valuers])
    entrants, count = list(map(portable, given, loaded)), len(given)
    # With two players, a match tells both sides. With more, one against many differs from many against one.
    pairs = list((itertools.combinations if players == 2 else itertools.permutations)(range(count), 2))
    if len(pairs) * deals * players > MAX_GAMES_IN_ALL:
        raise InputError(f"That makes more than {MAX_GAMES_IN_ALL:,} games. Use fewer agents or games.")
    lineup, ranges = (0, *[1] * (players - 1)), deal_ranges(deals, players)
    jobs = [
        DealsJob(rules, (entrants[a], entrants[b]), lineup, value, seed, *span)
        for a, b in pairs
        for span in ranges
    ]

    # For each pair and deal: the lead, the luck in it, and the mean square of its games' leads.
    figures = {pair: np.zeros((3, deals)) for pair in pairs}
    failures: dict[Pair, JobFailure] = {}
    backend = backend or default_backend(jobs) or SerialBackend()
    for index, result in play_jobs(jobs, backend):
        pair, first = pairs[index // len(ranges)], jobs[index].first_deal
        if isinstance(result, JobFailure):
            failures.setdefault(pair, result)
            continue
        leads = (result.wins - 1 / players) * 100 if rules.played_for_win else result.margins
        by_game = np.stack([leads, result.luck, leads**2])[..., 0]
        figures[pair][:, first : first + len(leads)] = by_game.mean(axis=2)

    names, left_out = _distinct([agent.name for agent in loaded]), _to_leave_out(failures)
    kept = [index for index in range(count) if index not in left_out]
    if len(kept) < 2:
        raise as_error(failures[min(failures)])
    failed = {names[index]: left_out[index].message for index in sorted(left_out)}
    for name, message in failed.items():
        warnings.warn(f"{name} is left out of the tournament. {message}", stacklevel=2)
    names = [names[index] for index in kept]
    anchor = "greedy" if "greedy" in names else None
    matches = {(kept.index(a), kept.index(b)): figures[a, b] for a, b in pairs if a in kept and b in kept}
    ratings, cross_table = _rate(matches, len(kept), names.index(anchor) if anchor else None, rules)
    order = sorted(range(len(kept)), key=lambda a: -ratings[a].mean)
    return Standings(
        rules=rules,
        names=tuple(names[a] for a in order),
        ratings=tuple(ratings[a] for a in order),
        cross_table=tuple(tuple(cross_table[a][b] for b in order) for a in order),
        unit="percentage points of win rate" if rules.played_for_win else "points per hole",
        anchor=anchor,
        games=deals * players,
        luck_corrected_by=value_name(value),
        failed=failed,
    )


def _to_leave_out(failures: dict[Pair, JobFailure]) -> dict[int, JobFailure]:
    """The entrants that raised. Where a worker died and named nobody, those in the most failed matches."""
    left_out: dict[int, JobFailure] = {}
    for pair in sorted(failures):
        if (index := culprit(failures[pair].error)) is not None:
            left_out.setdefault(pair[index], failures[pair])
    while unexplained := [pair for pair in sorted(failures) if left_out.keys().isdisjoint(pair)]:
        counts = Counter(itertools.chain(*unexplained))
        most = max(counts.values())
        left_out |= {each: failures[pair] for pair in unexplained for each in pair if counts[each] == most}
    return left_out


def _rate(
    matches: dict[Pair, ByDeal], count: int, anchor: int | None, rules: Rules
) -> tuple[list[Estimate], list[list[Estimate]]]:
    """The ratings and the cross-table. A pair that is not among `matches` mirrors the one that is."""
    raw, corrected = np.zeros((2, count, count, matches[0, 1].shape[-1]))
    unseen, game_variances = np.zeros((count, count)), []
    for (a, b), (leads, luck, squares) in matches.items():
        game_variances.append(max(float(squares.mean() - leads.mean() ** 2), 0.0))
        unseen[a, b] = unseen_swing(leads, game_variances[-1])
        raw[a, b], corrected[a, b] = leads, without_luck(leads, luck, unseen[a, b])
        if (b, a) not in matches:
            raw[b, a], corrected[b, a], unseen[b, a] = -raw[a, b], -corrected[a, b], unseen[a, b]

    # The least-squares ratings of a full round robin are linear in the results. So each deal gives its own
    # set, and their spread allows for the matches sharing deals.
    def fitted(edges: ByDeal) -> ByDeal:
        by_deal = (edges.sum(axis=1) - edges.sum(axis=0)) / (2 * count)
        return by_deal if anchor is None else by_deal - by_deal[anchor]

    game_variance = float(np.mean(game_variances))
    level, fair_share = Estimate(0.0, 0.0), 100 / rules.players
    gaps, edges = ((-100, 100), (-fair_share, 100 - fair_share)) if rules.played_for_win else (UNLIMITED,) * 2
    ratings = [
        level if index == anchor else Estimate.of(by_deal, unseen_swing(uncorrected, game_variance), gaps)
        for index, (by_deal, uncorrected) in enumerate(zip(fitted(corrected), fitted(raw), strict=True))
    ]
    return ratings, [
        [level if a == b else Estimate.of(corrected[a, b], unseen[a, b], edges) for b in range(count)]
        for a in range(count)
    ]


def _entrants(given: list[AgentLike], rules: Rules) -> tuple[list[AgentLike], list[Agent]]:
    """The agents to rate, and any others that could serve as a value network."""
    valuers = []
    is_path = len(given) == 1 and isinstance(given[0], str | os.PathLike)
    if is_path and os.path.isdir(run := user_path(given[0])):  # noqa: PTH112
        given = []
        for checkpoint in from_training("list_checkpoints", "Reading a run's checkpoints")(run):
            given.append(checkpoint.load_agent())
            given[-1].name = f"step {checkpoint.steps:,}"
        if not given:
            raise InputError(f"{run} holds no checkpoint.")
        given.append("greedy")
        valuers = [load_agent(run, rules)] if (run / AGENT_FILE).exists() else []
    if not 2 <= len(given) <= MAX_AGENTS:
        raise InputError(f"A tournament takes 2 to {MAX_AGENTS} agents, or one run folder.")
    return given, valuers


def _distinct(names: list[str]) -> list[str]:
    counts = [names[: index + 1].count(name) for index, name in enumerate(names)]
    return [name if count == 1 else f"{name} ({count})" for name, count in zip(names, counts, strict=True)]
