"""Perfect play, where the game can be solved."""

from typing import Self

import numpy as np

from golf_env.agents.base import Agent, draw_actions
from golf_env.games.base import Rules
from golf_env.plumbing.arrays import Doubles, Indices
from golf_env.positions import Positions
from golf_env.solver import solve
from golf_env.solver.solution import MixedSolution, OpenSolution


def load_optimal(rules: Rules, seed: int) -> Agent:
    solution = solve(rules)
    return OptimalAgent(solution) if isinstance(solution, OpenSolution) else MixedAgent(solution, seed)


class OptimalAgent(Agent):
    """Plays for the best margin in each hole against a perfect opponent. It sets no traps for a weak one."""

    def __init__(self, solution: OpenSolution) -> None:
        super().__init__("optimal", solution.rules)
        self.solution = solution

    def scores(self, positions: Positions) -> Doubles:
        """The exact margin in points after each action, and minus infinity for the illegal ones."""
        return self.solution.scores(positions)

    def values(self, positions: Positions) -> Doubles:
        """The exact margin in points that each observing seat expects from the hole."""
        return self.solution.values(positions)

    def act_batch(self, positions: Positions) -> Indices:
        return self.scores(positions).argmax(axis=1)


class MixedAgent(Agent):
    """With private cards, it draws each move from the solution's strategy, so as to give nothing away."""

    name = "optimal"

    def __init__(self, solution: MixedSolution, seed: int) -> None:
        super().__init__(self.name, solution.rules)
        self.solution, self._generator = solution, np.random.default_rng(seed)

    def seeded(self, seed: int) -> Self:
        return type(self)(self.solution, seed)

    def probabilities(self, positions: Positions) -> Doubles:
        return self.solution.probabilities(positions)

    def scores(self, positions: Positions) -> Doubles:
        """The margin in points after each action, against the solution, whose own moves are mixed."""
        return self.solution.scores(positions)

    def act_batch(self, positions: Positions) -> Indices:
        with np.errstate(divide="ignore"):
            return draw_actions(np.log(self.probabilities(positions)), self._generator)
