"""A fast reinforcement-learning environment for the card game Golf."""

from golf_env import launch, suite  # noqa: F401 (launch acts on being imported)
from golf_env.adapters import GolfVectorEnv, SingleSeatEnv, TableEnv, env, register_presets
from golf_env.agents import Agent, NetworkAgent, load_agent, own_rules
from golf_env.agents.pool import Pool
from golf_env.batch import BatchStep
from golf_env.datasets import Dataset, write_dataset
from golf_env.evaluation.exploitability import Exploitability, exploit
from golf_env.evaluation.match import Evaluation, evaluate
from golf_env.evaluation.standings import Standings
from golf_env.evaluation.statistics import Estimate
from golf_env.evaluation.tournament import tournament
from golf_env.game import Game, encode
from golf_env.games import load_rules, presets
from golf_env.games.base import Rules
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.recipes import RECIPES
from golf_env.games.golf.score import ScoredGrid
from golf_env.games.skipbo.core.view import SkipBoView
from golf_env.openspiel import openspiel_agent, openspiel_bot, openspiel_game, openspiel_policy
from golf_env.parallel.backends import JobFailure, open_backend
from golf_env.play.advice import Advice, advise
from golf_env.play.saved_games import SavedGames
from golf_env.plumbing.errors import AgentError, IllegalAction, InputError
from golf_env.plumbing.version import __version__ as __version__
from golf_env.positions import BatchEnv, Positions
from golf_env.record import Record, Seat
from golf_env.scoring import explain_score, score
from golf_env.solver import Solution, solve

__all__ = [
    "RECIPES",
    "Advice",
    "Agent",
    "AgentError",
    "BatchEnv",
    "BatchStep",
    "Dataset",
    "Estimate",
    "Evaluation",
    "Exploitability",
    "Game",
    "GolfVectorEnv",
    "GolfView",
    "IllegalAction",
    "InputError",
    "JobFailure",
    "NetworkAgent",
    "Pool",
    "Positions",
    "Record",
    "Rules",
    "SavedGames",
    "ScoredGrid",
    "Seat",
    "SingleSeatEnv",
    "SkipBoView",
    "Solution",
    "Standings",
    "TableEnv",
    "advise",
    "encode",
    "env",
    "evaluate",
    "explain_score",
    "exploit",
    "load_agent",
    "load_rules",
    "open_backend",
    "openspiel_agent",
    "openspiel_bot",
    "openspiel_game",
    "openspiel_policy",
    "own_rules",
    "presets",
    "score",
    "solve",
    "suite",
    "tournament",
    "write_dataset",
]

register_presets()
suite.register_tasks()
