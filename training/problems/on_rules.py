"""Any rules, as a problem."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from golf_env import InputError, Positions, Rules, load_agent
from golf_env.agents import AgentLike
from golf_env.agents.base import GreedyAgent
from golf_env.evaluation import over_seeds
from golf_env.evaluation.best_response import NotExact, best_response
from golf_env.evaluation.match import evaluate
from golf_env.evaluation.over_seeds import Statistic
from golf_env.games import tree_for
from golf_env.plumbing.arrays import Indices
from golf_env.suite.protocol import GAMES
from golf_training.problems.base import (
    Exam,
    Figures,
    Measured,
    Problem,
    Rival,
    Stopped,
    Strata,
    finite_ends,
    observation_of,
)


@dataclass(frozen=True)
class OnRules(Problem):
    """Any rules, any observation, and a match: against `greedy` in a run, and `vs` in a benchmark."""

    played: Rules
    vs: Rival = Problem.vs
    kind = "rules"
    hard_budget = False
    metrics, pooled = ("margin", "win_rate", "exploitability"), ("margin", "win_rate")

    @property
    def caption(self) -> str:
        return f"Against {self.vs.name}, as interquartile means over seeds with 95% intervals"

    @property
    def identity(self) -> dict[str, Any]:
        return {} if self.vs.identity == Rival.identity else {"vs": self.vs.identity}

    @property
    def as_settings(self) -> dict[str, Any]:
        return {"rules": self.played}

    @property
    def solvable(self) -> bool:
        """Not with private cards, where finished jobs were keyed without exact points."""
        try:
            return not self.rules.has_private_cards and tree_for(self.rules).holes_are_independent
        except InputError:
            return False

    @property
    def variants(self) -> list[Rules]:
        return [self.played]

    @property
    def headline(self) -> str:
        return "win_rate" if self.rules.played_for_win else "margin"

    @property
    def label(self) -> str:
        return "win rate against greedy" if self.rules.played_for_win else "margin over greedy"

    def show(self, figures: Figures) -> str:
        return (
            figures["win_rate"].as_percent()
            if figures and self.rules.played_for_win
            else super().show(figures)
        )

    def measure(self, agent: AgentLike, games: int, seed: int, signals: Sequence[int] = ()) -> Measured:
        """There is no luck correction, which would take longer than a short run."""
        greedy = _WatchfulGreedy(self.rules, signals)
        result = evaluate(agent, greedy, self.rules, games=games, seed=seed, luck=False)
        return Measured({"margin": result.margin, "win_rate": result.win_rate}, result)

    def examine(self, agent: AgentLike, exam: Exam) -> dict[str, Any]:
        """Every algorithm meets the same deals for one seed, and they are not those that it trains on."""
        periodic, final = np.random.SeedSequence(exam.seed, spawn_key=(2,)).generate_state(2, np.uint64)
        seed, luck = int(final if exam.last else periodic), exam.last and exam.luck
        agent = load_agent(agent, self.rules, seed)
        match = evaluate(agent, self.vs.agent, self.rules, games=exam.games or GAMES, seed=seed, luck=luck)
        found: dict[str, Any] = {"margin": match.margin.mean, "win_rate": match.win_rate.mean}
        if exam.exact:
            try:
                found["exploitability"] = fmean(best_response(agent, self.rules)[0])
            except NotExact as error:
                found["why_not_exact"] = str(error)
        if exam.last:
            found |= {"margin_ci": finite_ends(match.margin), "luck_corrected_by": match.luck_corrected_by}
            found |= {"observation": observation_of(agent, self.rules), "agents": match.provenance["agents"]}
        return found

    def overall(self, problems: Sequence[Any], strata: Strata, metric: str, games: int) -> Statistic:
        if metric == "win_rate":
            return over_seeds.win_rate(strata, games)
        return over_seeds.iqm(strata).within(0 if metric == "exploitability" else -math.inf)


class _WatchfulGreedy(GreedyAgent):
    """Looks for a signal at each move, since a match can take minutes."""

    thread_safe = True

    def __init__(self, rules: Rules, signals: Sequence[int]) -> None:
        super().__init__(rules)
        self._signals = signals

    def act_batch(self, positions: Positions) -> Indices:
        if self._signals:
            raise Stopped
        return super().act_batch(positions)
