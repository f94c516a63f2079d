"""One agent against others, from every seat on the same deals."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, cast

import numpy as np

from golf_env.agents import Agent, AgentLike, load_agent
from golf_env.agents.base import offers
from golf_env.agents.champions import SolvedChampion, load_network
from golf_env.agents.networks.agent_file import Origin
from golf_env.agents.networks.neural import NeuralAgent
from golf_env.evaluation.deals import (
    DealsJob,
    DealsResult,
    PlayedGame,
    deal_ranges,
    default_backend,
    play_deals,
    play_jobs,
    portable,
)
from golf_env.evaluation.luck_correction import ValueFunction, find_value_network, value_name, without_luck
from golf_env.evaluation.provenance import Provenance, provenance
from golf_env.evaluation.rule_choice import rules_to_play
from golf_env.evaluation.statistics import ROUNDING, Estimate, unseen_swing
from golf_env.games import RulesLike, engine_for
from golf_env.games.base import Rules
from golf_env.parallel.jobs import Backend, JobFailure
from golf_env.plumbing.display import Table, Tabular
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import check_seed, check_whole
from golf_env.plumbing.threads import usable_threads

MAX_GAMES = 10_000_000


@dataclass(frozen=True)
class Result:
    """How one place or seat did. Margins and scores are per hole."""

    name: str
    margin: Estimate
    raw_margin: Estimate  # with no luck correction
    win_rate: Estimate  # a shared win counts as its share
    mean_score: float

    def to_dict(self) -> dict[str, Any]:
        report: dict[str, Any] = {"name": self.name, "mean_score": self.mean_score}
        for key in ("margin", "raw_margin", "win_rate"):
            report |= {key: getattr(self, key).mean, f"{key}_ci": list(getattr(self, key).interval)}
        return report


@dataclass(frozen=True, repr=False)
class Evaluation(Tabular, Result):
    """The agent's result, and the details behind it."""

    rules: Rules
    seed: int
    games: int
    holes: int
    holes_at_turn_limit: int
    luck_corrected_by: str | None
    by_seat: tuple[Result, ...]  # the agent's, in each seat
    opponents: tuple[Result, ...]  # one for each other place at the table
    origin: Origin | None = field(compare=False)  # the training that made the agent, if its file says
    provenance: Provenance = field(compare=False)

    @property
    def headline(self) -> Estimate:
        """The figure to judge by: the margin, or the win rate in a game that is played for the win."""
        return self.win_rate if self.rules.played_for_win else self.margin

    @property
    def edge(self) -> Estimate:
        """The headline, as a lead over an even match."""
        even = 0 if self.headline is self.margin else 1 / self.rules.players
        return Estimate(self.headline.mean - even, self.headline.half_width)

    @property
    def verdict(self) -> Literal["better", "worse", "too close to call"]:
        low, high = self.edge.interval
        return "better" if low > ROUNDING else "worse" if high < -ROUNDING else "too close to call"

    @property
    def games_to_settle(self) -> int | None:
        """When too close to call: about how many games would show an edge of the size measured."""
        factor = self.edge.samples_factor()
        if self.verdict != "too close to call" or not math.isfinite(factor):
            return None
        return int(float(f"{self.games * factor:.2g}"))

    @property
    def variance_cut(self) -> float:
        """How many times more games raw play would need for an interval this narrow."""
        raw, corrected = self.raw_margin.half_width, self.margin.half_width
        if math.isclose(raw, corrected, abs_tol=ROUNDING):
            return 1.0
        return (raw / corrected) ** 2 if corrected else math.inf

    @property
    def title(self) -> str:
        rivals = ", ".join(dict.fromkeys(opponent.name for opponent in self.opponents))
        return f"{self.name} against {rivals}, {self.games:,} games"

    def as_table(self) -> Table:
        parts = [(self.name, self), *((f"  in {seat.name}", seat) for seat in self.by_seat)]
        parts += [(opponent.name, opponent) for opponent in self.opponents]
        rows = [
            [name, part.margin.brief(), f"{part.win_rate.mean:.1%}", f"{part.mean_score:.2f}"]
            for name, part in parts
        ]
        return Table(f"{self.title}: {self.verdict}", ["", "margin", "win rate", "mean score"], rows)

    def to_dict(self) -> dict[str, Any]:
        plain = "games holes holes_at_turn_limit seed luck_corrected_by variance_cut verdict games_to_settle"
        return (
            super().to_dict()
            | {key: getattr(self, key) for key in plain.split()}
            | {key: [part.to_dict() for part in getattr(self, key)] for key in ("by_seat", "opponents")}
            | {"rules": self.rules.to_dict(), "provenance": self.provenance}
            | {"origin": self.origin and asdict(self.origin)}
        )


def evaluate(
    agent: AgentLike,
    opponent: AgentLike | Sequence[AgentLike] = "greedy",
    rules: RulesLike | None = None,
    *,
    games: int = 2000,
    seed: int | None = 0,
    luck: bool | AgentLike | ValueFunction = True,
    backend: Backend | None = None,
    on_game: Callable[[PlayedGame], None] | None = None,
    **options: Any,
) -> Evaluation:
    """Play `games` whole games, rounded up so that the agent plays each deal from every seat.

    `opponent` fills the other seats: one agent, or a list with one for each. `luck` is True to correct for
    luck wherever a value network fits, False not to, or the agent or value function to do it with.
    `on_game` is given each game's seed and moves; its agents count from 0 for `agent`.
    Without a `backend`, the built-in agents and agent files play on all cores, with the same result.
    `options` change the rules. Without `rules`, they are those that the agents were trained on.
    """
    given = [agent, *(opponent if isinstance(opponent, list | tuple) else [opponent])]
    rules, seed = rules_to_play(evaluate, given, rules, options), check_seed(seed)
    players, deals = rules.players, count_deals(games, rules)
    if len(given) not in (2, players):
        raise InputError(f"Give one opponent, or {players - 1} for {players} players, not {len(given) - 1}.")
    loaded = [load_agent(each, rules, seed) for each in given]
    lineup = tuple(min(place, len(given) - 1) for place in range(players))
    value, agents = choose_value(luck, rules, loaded), tuple(map(portable, given, loaded))
    threads = 1 if backend else usable_threads()
    jobs = [
        DealsJob(rules, agents, lineup, value, seed, first, count, on_game is not None, threads)
        for first, count in deal_ranges(deals, players)
    ]

    # Games on the same deal are not independent, so the opponents' figures are kept per deal.
    own, others = np.empty((4, deals, players)), np.empty((4, deals, players - 1))
    holes = timed_out = 0
    for index, result in _results(jobs, backend or default_backend(jobs)):
        span = slice(jobs[index].first_deal, jobs[index].first_deal + jobs[index].deals)
        figures = np.stack([result.margins, result.luck, result.scores, result.wins])
        own[:, span], others[:, span] = figures[..., 0], figures[..., 1:].mean(axis=2)
        holes, timed_out = holes + result.holes, timed_out + result.timed_out
        for game in result.games if on_game else ():
            on_game(game)  # type: ignore[misc]
    game_variance = float(own[0].var())

    def summarise(name: str, figures: Any, is_one_seat: bool = False) -> Result:
        margins, luck, scores, wins = figures
        unseen = 0.0 if is_one_seat else unseen_swing(margins, game_variance)  # single games do not cancel
        corrected, raw = (
            Estimate.of(each, unseen) for each in (without_luck(margins, luck, unseen), margins)
        )
        return Result(name, corrected, raw, Estimate.of_shares(wins), float(scores.mean()))

    return Evaluation(
        **vars(summarise(loaded[0].name, own.mean(axis=2))),
        rules=rules,
        seed=seed,
        games=deals * players,
        holes=holes,
        holes_at_turn_limit=timed_out,
        luck_corrected_by=value_name(value),
        by_seat=tuple(summarise(f"seat {seat}", own[..., seat], True) for seat in range(players)),
        opponents=tuple(
            summarise(loaded[which].name, others[..., place]) for place, which in enumerate(lineup[1:])
        ),
        origin=loaded[0].info.origin if isinstance(loaded[0], NeuralAgent) else None,
        provenance=provenance(seed, [*loaded, value]),
    )


def count_deals(games: int, rules: Rules) -> int:
    return math.ceil(check_whole("games", games, 1, MAX_GAMES) / rules.players)


def choose_value(luck: Any, rules: Rules, agents: Iterable[Agent]) -> ValueFunction | None:
    if isinstance(luck, bool):
        return find_value_network(rules, agents) if luck else None
    if engine_for(rules).chance is None:
        raise InputError(f"Luck correction does not apply to {rules.game}.")
    if offers(luck, "values") and not isinstance(luck, Agent):
        return cast(ValueFunction, luck)
    if isinstance(agent := load_agent(luck, rules), SolvedChampion):
        return load_network(rules)
    if not agent.has_value:
        raise InputError(f"{agent.name} gives no value, so it cannot correct for luck.")
    if agent.remembers:
        raise InputError(f"{agent.name} has a memory, so it cannot value the cards that did not come.")
    return agent


def as_error(failure: JobFailure) -> BaseException:
    return failure.error or InputError(f"The games could not be played: {failure.message}")


def _results(jobs: Sequence[DealsJob], backend: Backend | None) -> Iterator[tuple[int, DealsResult]]:
    """Each job's index and result, as they finish. A result with jobs missing would be biased."""
    for index, result in play_jobs(jobs, backend) if backend else enumerate(map(play_deals, jobs)):
        if isinstance(result, JobFailure):
            raise as_error(result)
        yield index, result
