"""Perfect play, where the game can be solved."""

from golf_env.agents.base import Agent
from golf_env.games.base import Rules
from golf_env.plumbing.arrays import Doubles, Indices
from golf_env.positions import Positions
from golf_env.solver import solve


class OptimalAgent(Agent):
    """Plays for the best margin in each hole against a perfect opponent. It sets no traps for a weak one."""

    def __init__(self, rules: Rules) -> None:
        super().__init__("optimal", rules)
        self.solution = solve(rules)

    def scores(self, positions: Positions) -> Doubles:
        """The exact margin in points after each action, and minus infinity for the illegal ones."""
        return self.solution.scores(positions)

    def values(self, positions: Positions) -> Doubles:
        """The exact margin in points that each observing seat expects from the hole."""
        return self.solution.values(positions)

    def act_batch(self, positions: Positions) -> Indices:
        return self.scores(positions).argmax(axis=1)
