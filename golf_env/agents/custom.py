"""A user's own agent, held to the rules and named in any error."""

import importlib
import re
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np

from golf_env.agents.base import Agent, offers, require_turn
from golf_env.agents.copies import parts_of
from golf_env.game import as_action
from golf_env.games.base import Rules, View
from golf_env.plumbing.arrays import Doubles, Indices
from golf_env.plumbing.errors import AgentError, InputError, brief
from golf_env.positions import NoPast, Positions

_NOT_THE_USERS = (str(Path(__file__).parents[1]), sysconfig.get_path("stdlib"), "<frozen")
_DECLARED = (
    "has_scores",
    "scores_are_points",
    "scores_are_chances",
    "has_value",
    "states_probabilities",
    "trained_rules",
    "remembers",
)


def import_callable(reference: str) -> Any:
    """What `module:name` stands for. The module may be installed, or lie in the working folder."""
    module, _, name = reference.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found = getattr(importlib.import_module(module), name)
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot load {reference}: {_described(error)}") from error
    if not callable(found):
        raise InputError(f"{reference} cannot be called.")
    return found


@contextmanager
def blaming(name: str) -> Iterator[None]:
    try:
        yield
    except NoPast:
        raise
    except (Exception, SystemExit) as error:
        raise AgentError(f"Agent {name} failed: {_described(error)}") from error


def _described(error: BaseException) -> str:
    """The error, and the last line of the user's own code that it passed through."""
    what = f"{type(error).__name__}: {error}"
    if isinstance(error, SystemExit):
        what = f"it called sys.exit({brief(error.code)})"
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(_NOT_THE_USERS)]
    # An installed agent has no frame outside the libraries, and then its own comes first.
    own = [frame for frame in theirs if not re.search("(site|dist)-packages", frame.filename)] or theirs[:1]
    return f"{what} ({own[-1].filename}, line {own[-1].lineno})" if own else what


class CustomAgent(Agent):
    """Wraps anything with `act(view)` or `act_batch(positions)`, and passes on all else that it can do."""

    def __init__(self, name: str, rules: Rules, player: Any) -> None:
        super().__init__(name, rules)
        self.player = player
        if not (self.has_own("act") or self.has_own("act_batch")):
            raise AgentError(f"Agent {name} has no `act` method, nor `act_batch`: it is {brief(player)}.")
        if self.has_own("inform") and not self.has_own("act"):
            raise AgentError(f"Agent {name} has `inform`, which is only for an agent with `act(view)`.")
        for attribute in _DECLARED:
            if isinstance(declared := getattr(player, attribute, None), bool | Rules):
                setattr(self, attribute, declared)

    def seeded(self, seed: int) -> Self:
        return self._twin()

    def digests(self) -> list[tuple[str, str]]:
        """With those of the agents that it holds."""
        held = [part for part in parts_of(self.player) if isinstance(part, Agent)]
        return super().digests() + [file for agent in held for file in agent.digests()]

    def has_own(self, method: str) -> bool:
        return offers(self.player, method)

    def act(self, view: View) -> int:
        if not self.has_own("act"):
            return super().act(view)
        require_turn(view)
        with blaming(self.name):
            action = as_action(self.player.act(view))
        if action not in view.legal_actions:
            raise self._illegal(action, list(view.legal_actions))
        return action

    def act_batch(self, positions: Positions) -> Indices:
        if not self.has_own("act_batch"):
            return np.array([self.act(view) for view in positions.views()], np.int64)
        with blaming(self.name):
            actions = np.asarray(self.player.act_batch(positions))
        if actions.shape != (len(positions),) or actions.dtype.kind not in "iu":
            found = f"{actions.dtype} of shape {actions.shape}"
            raise AgentError(f"Agent {self.name} must return {len(positions)} integers, not {found}.")
        masks = positions.action_masks()
        legal = ((actions[:, None] == np.arange(masks.shape[1])) & (masks != 0)).any(axis=1)
        if not legal.all():
            bad = legal.argmin()
            raise self._illegal(int(actions[bad]), np.flatnonzero(masks[bad]).tolist())
        return actions.astype(np.int64)

    def probabilities(self, positions: Positions) -> Doubles:
        if not self.states_probabilities:
            return super().probabilities(positions)
        with blaming(self.name):
            chances = np.asarray(self.player.probabilities(positions), np.float64)
        masks = positions.action_masks()
        in_range = chances.shape == masks.shape and ((chances >= 0) & (chances <= masks)).all()
        if not in_range or not np.allclose(chances.sum(axis=1), 1, atol=1e-5):
            raise AgentError(f"The probabilities of agent {self.name} must sum to 1 over the legal actions.")
        return chances

    def scores(self, positions: Positions) -> Doubles:
        if not self.has_scores:
            raise InputError(f"{self.name} gives no scores.")
        with blaming(self.name):
            scores = np.asarray(self.player.scores(positions), np.float64)
        legal = positions.action_masks() != 0
        # Minus infinity may rule a legal move out.
        if scores.shape != legal.shape or not (scores[legal] < np.inf).all():
            raise AgentError(f"Agent {self.name} must give scores of shape {legal.shape}, without NaN.")
        return np.where(legal, scores, -np.inf)

    def values(self, positions: Positions) -> Doubles:
        if not self.has_value:
            raise InputError(f"{self.name} gives no value.")
        with blaming(self.name):
            values = np.asarray(self.player.values(positions), np.float64)
        if values.shape != (len(positions),) or not np.isfinite(values).all():
            raise AgentError(f"Agent {self.name} must give one finite value for each position.")
        return values

    def _illegal(self, action: int, legal: list[int]) -> AgentError:
        return AgentError(
            f"Agent {self.name} chose the illegal action {action}. The legal ones were {legal}."
        )
