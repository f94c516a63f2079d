"""Points or chances: which of them a coach's figures are in, and how each is written."""

from typing import NamedTuple

import numpy as np

from golf_env.agents import Agent
from golf_env.evaluation.statistics import Estimate
from golf_env.plumbing.arrays import Doubles


class Unit(NamedTuple):
    basis: str  # follows "Judged by champion,"
    name: str  # of what a mistake loses
    heading: str  # over what each move is worth
    worth: str  # the format of that
    sign: str  # follows a loss
    per_score: int  # how many of them an agent's score of 1 stands for
    mistake: float  # a smaller loss is within a network's own error

    def of_loss(self, loss: float) -> str:
        return f"{loss:.2f}{self.sign}"

    def of_margins(self, margins: Doubles) -> Doubles:
        """What holes that were played out are worth. Only the winner of a round has a margin above 0."""
        return np.where(margins > 0, 100.0, 0.0) if self == CHANCES else margins

    def estimate(self, results: Doubles) -> Estimate:
        if self != CHANCES:
            return Estimate.of(results)
        share = Estimate.of_shares(results / 100)
        return Estimate(100 * share.mean, 100 * share.half_width, (0, 100))


POINTS = Unit("in expected points", "points", "Margin", "{:+.2f}", "", 1, 0.5)
CHANCES = Unit("in chances of winning the round", "chance of winning", "Wins", "{:.1f}%", "%", 100, 2.0)


def unit_of(agent: Agent) -> Unit | None:
    """None if it only ranks."""
    return CHANCES if agent.scores_are_chances else POINTS if agent.scores_are_points else None


def flags(unit: Unit | None) -> dict[str, bool]:
    """A unit as JSON tells it."""
    return {"in_chances": unit == CHANCES}


def flagged(in_chances: bool) -> Unit:
    return CHANCES if in_chances else POINTS


def headings(unit: Unit | None) -> list[str]:
    return [unit.heading, "Loses"] if unit else []
