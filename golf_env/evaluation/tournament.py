"""Everyone against everyone, on the same deals."""

import dataclasses
import itertools
import os
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golf_env.agents import AgentLike, load_agent
from golf_env.evaluation.deals import DealsJob, culprit, deal_ranges, default_backend, play_jobs, portable
from golf_env.evaluation.entrants import Field, gather_field
from golf_env.evaluation.luck_correction import ValueFunction, value_name, without_luck
from golf_env.evaluation.match import as_error, choose_value, count_deals
from golf_env.evaluation.provenance import provenance
from golf_env.evaluation.standings import Standings
from golf_env.evaluation.statistics import UNLIMITED, Estimate, unseen_swing
from golf_env.games import RulesLike
from golf_env.games.base import Rules
from golf_env.parallel.jobs import Backend, JobFailure, SerialBackend
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.files import PathLike
from golf_env.plumbing.settings import check_seed
from golf_env.plumbing.threads import usable_threads

MAX_GAMES_IN_ALL = 100_000_000
_LEVEL = Estimate(0.0, 0.0)

Pair = tuple[int, int]  # an entrant, and the one whose copies fill the other seats
ByDeal = NDArray[np.float64]  # its last axis is the deals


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
    """Rate agents by a match of `games` for every pair, and find the best.

    A folder stands for the checkpoints of a run, the final agents of a benchmark, or its agent files.
    An entrant that fails in play is left out with a warning, and the rest are rated as if it had not entered.
    """
    listed = [agents] if isinstance(agents, str | os.PathLike) else list(agents)
    return play_tournament(gather_field(tournament, listed, rules, options), games, seed, luck, backend)


def play_tournament(
    field: Field, games: int, seed: int | None, luck: Any, backend: Backend | None
) -> Standings:
    rules, seed = field.rules, check_seed(seed)
    players, deals = rules.players, count_deals(games, rules)
    loaded = [load_agent(each.agent, rules, seed) for each in field.entrants]
    for agent, entrant in zip(loaded, field.entrants, strict=True):
        if entrant.name:
            agent.name = entrant.name
    value = choose_value(luck, rules, [load_agent(each, rules) for each in field.valuers] or loaded)
    entrants, count = list(map(portable, (each.agent for each in field.entrants), loaded)), len(loaded)
    # With two players, a match tells both sides. With more, one against many differs from many against one.
    pairs = list((itertools.combinations if players == 2 else itertools.permutations)(range(count), 2))
    if len(pairs) * deals * players > MAX_GAMES_IN_ALL:
        raise InputError(f"That makes more than {MAX_GAMES_IN_ALL:,} games. Use fewer agents or games.")
    lineup, ranges = (0, *[1] * (players - 1)), deal_ranges(deals, players)
    threads = 1 if backend else usable_threads()
    jobs = [
        DealsJob(rules, (entrants[a], entrants[b]), lineup, value, seed, *span, threads=threads)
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
    steps = {names[index]: step for index in kept if (step := field.entrants[index].steps) is not None}
    names = [names[index] for index in kept]
    anchor = "greedy" if "greedy" in names else None
    matches = {(kept.index(a), kept.index(b)): figures[a, b] for a, b in pairs if a in kept and b in kept}
    results = _Results(matches, len(kept), rules)
    ratings = [results.rating(a, names.index(anchor) if anchor else None) for a in range(len(kept))]
    order = sorted(range(len(kept)), key=lambda a: -ratings[a].mean)
    standings = Standings(
        rules=rules,
        names=tuple(names[a] for a in order),
        ratings=tuple(ratings[a] for a in order),
        cross_table=tuple(tuple(results.match(a, b) for b in order) for a in order),
        head_to_head=tuple(tuple(results.head_to_head(a, b) for b in order) for a in order),
        behind_leader={},
        steps=steps,
        unit="percentage points of win rate" if rules.played_for_win else "points per hole",
        anchor=anchor,
        games=deals * players,
        luck_corrected_by=value_name(value),
        provenance=provenance(seed, [*loaded, value]),
        failed=failed,
    )
    leader = order[standings.names.index(standings.leader)]
    return dataclasses.replace(standings, behind_leader={names[a]: results.gap(leader, a) for a in order})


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


class _Results:
    """Estimates from every pair's deals. A pair that is not among `matches` mirrors the one that is."""

    def __init__(self, matches: dict[Pair, ByDeal], count: int, rules: Rules) -> None:
        raw, corrected = np.zeros((2, count, count, matches[0, 1].shape[-1]))
        unseen, game_variances = np.zeros((count, count)), []
        for (a, b), (leads, luck, squares) in matches.items():
            game_variances.append(max(float(squares.mean() - leads.mean() ** 2), 0.0))
            unseen[a, b] = unseen_swing(leads, game_variances[-1])
            raw[a, b], corrected[a, b] = leads, without_luck(leads, luck, unseen[a, b])
            if (b, a) not in matches:
                raw[b, a], corrected[b, a], unseen[b, a] = -raw[a, b], -corrected[a, b], unseen[a, b]
        self._leads, self._unseen, self._rules = corrected, unseen, rules
        self._game_variance = float(np.mean(game_variances))
        # The least-squares ratings of a full round robin are linear in the results. So each deal gives its
        # own set, and their spread allows for the matches sharing deals.
        self._ratings = np.stack([(it.sum(axis=1) - it.sum(axis=0)) / (2 * count) for it in (corrected, raw)])

    def rating(self, a: int, above: int | None) -> Estimate:
        """Above that of another entrant, or above the mean."""
        corrected, raw = self._ratings[:, a] - (0 if above is None else self._ratings[:, above])
        unseen = unseen_swing(raw, self._game_variance)
        return _LEVEL if a == above else self._estimate(corrected, unseen, -100, 100)

    def match(self, a: int, b: int) -> Estimate:
        even = 100 / self._rules.players
        return _LEVEL if a == b else self._estimate(self._leads[a, b], self._unseen[a, b], -even, 100 - even)

    def head_to_head(self, a: int, b: int) -> Estimate:
        leads, unseen = self._leads[a, b] - self._leads[b, a], self._unseen[a, b] + self._unseen[b, a]
        return _LEVEL if a == b else self._estimate(leads / 2, unseen / 2, -50, 50)

    def gap(self, a: int, b: int) -> Estimate:
        """Ratings draw on every match, which helps where they are narrower and agree with the pair's own."""
        match, rated = self.head_to_head(a, b), self.rating(a, b)
        helps = rated.half_width < match.half_width and abs(rated.mean - match.mean) < match.half_width
        return rated if helps else match

    def _estimate(self, leads: ByDeal, unseen: float, least: float, most: float) -> Estimate:
        return Estimate.of(leads, unseen, (least, most) if self._rules.played_for_win else UNLIMITED)


def _distinct(names: list[str]) -> list[str]:
    counts = [names[: index + 1].count(name) for index, name in enumerate(names)]
    return [name if count == 1 else f"{name} ({count})" for name, count in zip(names, counts, strict=True)]
