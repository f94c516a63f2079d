"""Solutions of small two-player games: exact values, or with private cards a mixed strategy."""

from golf_env.solver.solution import Solution
from golf_env.solver.store import solve

__all__ = ["Solution", "solve"]
