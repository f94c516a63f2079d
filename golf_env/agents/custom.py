"""A user's own agent, held to the rules and named in any error."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golf_env.agents.base import Agent, require_turn
from golf_env.arrays import Indices
from golf_env.errors import AgentError, InputError, brief
from golf_env.game import as_action
from golf_env.games.base import Rules, View
from golf_env.positions import Positions


def import_callable(reference: str) -> Any:
    """What `module:name` stands for. The module may be installed, or lie in the working folder."""
    module, _, name = reference.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found = getattr(importlib.import_module(module), name)
    except Exception as error:
        raise InputError(f"Cannot load {reference}: {type(error).__name__}: {error}") from error
    if not callable(found):
        raise InputError(f"{reference} cannot be called.")
    return found


@contextmanager
def blaming(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise AgentError(f"Agent {name} failed: {type(error).__name__}: {error}") from error


class CustomAgent(Agent):
    """Wraps anything with `act(view)`. It uses `act_batch` and `probabilities` too, where they exist."""

    def __init__(self, name: str, rules: Rules, player: Any) -> None:
        super().__init__(name, rules)
        if not callable(getattr(player, "act", None)):
            raise AgentError(f"Agent {name} has no `act` method: it is {brief(player)}.")
        self.player = player

    def act(self, view: View) -> int:
        require_turn(view)
        with blaming(self.name):
            action = as_action(self.player.act(view))
        if action not in view.legal_actions:
            raise self._illegal(action, list(view.legal_actions))
        return action

    def act_batch(self, positions: Positions) -> Indices:
        if not hasattr(self.player, "act_batch"):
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

    def probabilities(self, positions: Positions) -> NDArray[np.float64]:
        if not hasattr(self.player, "probabilities"):
            return super().probabilities(positions)
        with blaming(self.name):
            chances = np.asarray(self.player.probabilities(positions), np.float64)
        masks = positions.action_masks()
        in_range = chances.shape == masks.shape and ((chances >= 0) & (chances <= masks)).all()
        if not in_range or not np.allclose(chances.sum(axis=1), 1, atol=1e-5):
            raise AgentError(f"The probabilities of agent {self.name} must sum to 1 over the legal actions.")
        return chances

    def _illegal(self, action: int, legal: list[int]) -> AgentError:
        return AgentError(
            f"Agent {self.name} chose the illegal action {action}. The legal ones were {legal}."
        )
