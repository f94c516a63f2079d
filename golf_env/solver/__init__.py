"""Exact values of small two-player games in which both players know the same."""

from golf_env.solver.solution import Solution, solve

__all__ = ["Solution", "solve"]
