"""A fast reinforcement-learning environment for the card game Golf."""

from golf_env.adapters import GolfVectorEnv, SingleSeatEnv, TableEnv, env, register_presets
from golf_env.agents import Agent, load_agent
from golf_env.batch import BatchEnv, BatchStep
from golf_env.errors import AgentError, IllegalAction, InputError
from golf_env.evaluation.backends import open_backend
from golf_env.evaluation.match import Evaluation, evaluate
from golf_env.evaluation.statistics import Estimate
from golf_env.evaluation.tournament import Standings, tournament
from golf_env.game import Game, encode
from golf_env.games import load_rules, presets
from golf_env.games.base import Rules
from golf_env.games.scoring import explain_score, score
from golf_env.positions import Positions
from golf_env.record import Record, Seat

__version__ = "0.1.0"

__all__ = [
    "Agent",
    "AgentError",
    "BatchEnv",
    "BatchStep",
    "Estimate",
    "Evaluation",
    "Game",
    "GolfVectorEnv",
    "IllegalAction",
    "InputError",
    "Positions",
    "Record",
    "Rules",
    "Seat",
    "SingleSeatEnv",
    "Standings",
    "TableEnv",
    "encode",
    "env",
    "evaluate",
    "explain_score",
    "load_agent",
    "load_rules",
    "open_backend",
    "presets",
    "score",
    "tournament",
]

register_presets()
