"""A learner as a run's settings describe it: with its opponents, held to its budget, and watched for NaNs."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn

from golf_env import BatchEnv, InputError, load_agent
from golf_env.agents import AgentLike
from golf_env.agents.networks.agent_file import Origin
from golf_env.plumbing.settings import differences
from golf_env.suite import BudgetSpent
from golf_training.agents.export import agent_file
from golf_training.agents.torch_agent import NotFinite
from golf_training.algorithms import is_users_own, learner_class
from golf_training.experience.league import BOTS, LEAGUE, League
from golf_training.experience.opponents import Opponents
from golf_training.precision import matmul_precision
from golf_training.problems.base import Figures
from golf_training.runs.checkpoint import Checkpoint
from golf_training.runs.config import FEWEST_UPDATES, SELF, TrainConfig, param_argument
from golf_training.runs.process import find_device
from golf_training.runs.start import start_of


class Diverged(InputError):
    """The loss or the weights are no longer finite. A run keeps its last good checkpoint."""


class Trainee:
    """`find` gives the agent or the file that one of the config's names stands for."""

    def __init__(
        self, config: TrainConfig, find: Callable[[str], AgentLike] = str, resuming: bool = False
    ) -> None:
        self.config, problem = config, config.problem
        kind, device = learner_class(config.algo), find_device(config.device)
        start = partial(self._start_from, find(config.init)) if config.init and not resuming else None
        self.learner = learner = kind(problem, config.learner_settings(), config.seed, device, start)
        learner.threads, learner.limit = config.threads, config.steps if problem.hard_budget else None
        self.agent, learner.agent.name = learner.agent, str(config.algo)
        self._probe = BatchEnv(config.rules, 16, seed=0).positions()
        self._refused = False  # whether its games have refused it a step
        self._exported = (-1, b"")  # with its steps
        names = [name for name in config.opponents if name not in (SELF, LEAGUE)]
        is_league, seed = LEAGUE in config.opponents, problem.seeds(config.seed).opponents
        fixed = [load_agent(find(name), config.rules, seed) for name in [*BOTS * is_league, *names]]
        self.opponents = (
            League(self.agent, fixed, config.league) if is_league else Opponents(config.rules, fixed)
        )
        learner.use_opponents(self.opponents)
        if self.finished:
            fewer = param_argument("games", max(learner.basics.games // FEWEST_UPDATES, 1))
            raise InputError(f"{config.steps:,} steps are too few for one update. Give more, or {fewer}.")

    @property
    def steps(self) -> int:
        return self.learner.steps

    @property
    def finished(self) -> bool:
        return self._refused or self._rollout_that_fits() == 0

    def update(self, progress: float) -> dict[str, float]:
        if rollout := self._rollout_that_fits():
            self.learner.shorten(rollout)
        try:
            with matmul_precision("medium"):  # much faster, and enough for gradients
                self.opponents.follow(progress)
                metrics = {
                    name: float(value) for name, value in (self.learner.update(progress) or {}).items()
                }
        except BudgetSpent:
            self._refused = True
            return {}
        except Exception:
            self.check_scores()  # NaN scores surface as all sorts of errors
            raise
        losses = [value for name, value in metrics.items() if "loss" in name]
        weights = self.learner.network.parameters()
        if not all(map(math.isfinite, losses)) or not all(weight.sum().isfinite() for weight in weights):
            raise self.diverged()
        return metrics

    def _rollout_that_fits(self) -> int | None:
        """None for a whole one. The last is cut short where the run could miss its budget by over 5%."""
        learner, budget = self.learner, self.config.steps
        if not (budget and learner.basics.rollout):
            return None
        left = (budget - self.steps) / learner.most_steps_a_move / learner.basics.games
        slack, rollout = budget / FEWEST_UPDATES / learner.basics.games, learner.basics.rollout
        if not 0 < left < rollout:
            return None
        if learner.limit:
            return math.floor(left) if left > slack and learner.can_shorten else 0
        return math.ceil(left) if rollout > slack and learner.can_shorten else None

    def check_scores(self) -> None:
        """Weights can be finite and yet so large that the scores are not."""
        try:
            self.agent.scores(self._probe)
        except NotFinite:
            raise self.diverged() from None

    def diverged(self) -> Diverged:
        lower = param_argument("learning_rate", float(f"{self.learner.basics.learning_rate / 10:.1g}"))
        return Diverged(
            f"Training diverged after {self.steps:,} steps: the loss or the weights are no longer finite. "
            f"Try {lower}."
        )

    def exported(self) -> bytes:
        """The agent file of the weights as they are."""
        if self._exported[0] != self.steps:
            origin = Origin(str(self.config.algo), self.steps, self.config.seed)
            self._exported = self.steps, agent_file(self.agent, origin)
        return self._exported[1]

    def keep(self, path: Path, seconds: float, figures: Figures | None = None, **parts: Any) -> Checkpoint:
        """Write a checkpoint. That of a user's learner holds its graph, so that opening it runs no code."""
        self.check_scores()
        if is_users_own(self.config.algo):
            parts["agent"] = np.frombuffer(self.exported(), np.uint8)
        checkpoint = Checkpoint(path, self.steps, seconds, self.config, figures or {})
        checkpoint.write(weights=self.learner.network.state_dict(), **parts)
        return checkpoint

    def state_dict(self) -> dict[str, Any]:
        return {"learner": self.learner.state_dict(), "opponents": self.opponents.state_dict()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.opponents.load_state_dict(state["opponents"])
        self.learner.load_state_dict(state["learner"])

    def _start_from(self, source: str, network: nn.Module) -> None:
        start, params = start_of(source, self.config), self.config.params
        with suppress(RuntimeError):
            network.load_state_dict(learner_class(self.config.algo).fitted(start, network, params))
            return
        own = {name: value for name, value in params.items() if name in start.settings}
        raise InputError(
            f"The network of {source} has another shape ({'; '.join(differences(start.settings, own))})."
        )
