"""A live torch module as an agent."""

import inspect

import numpy as np
import torch
from torch import Tensor, nn

from golf_env import Agent, AgentError, Positions, load_rules
from golf_env.arrays import Floats, Indices
from golf_env.games import RulesLike
from golf_env.games.base import DEFAULT_ENCODING
from golf_env.settings import choose
from golf_training.agents.precision import matmul_precision

_CHUNK = 512  # positions per call, which bounds the memory that observations take


def takes_mask(network: nn.Module) -> bool:
    """Whether `forward` wants `(observation, action_mask)`, rather than the observation alone."""
    parameters = list(inspect.signature(network.forward).parameters.values())
    if len(parameters) < 2 or parameters[1].kind in (parameters[1].KEYWORD_ONLY, parameters[1].VAR_KEYWORD):
        return False
    return parameters[1].default is inspect.Parameter.empty or "mask" in parameters[1].name


class TorchAgent(Agent):
    """Plays the legal action with the highest score, by the weights that `network` has at that moment.

    `network` is what `export_agent` takes. It is shared, not copied, and left in the mode that it has.
    """

    self_contained = True

    def __init__(
        self,
        network: nn.Module,
        rules: RulesLike,
        encoding: str = DEFAULT_ENCODING,
        name: str = "network",
        *,
        scores: str = "ranking",
    ) -> None:
        super().__init__(name, load_rules(rules))
        self.network, self.encoding = network, encoding
        self.trained_rules = self.rules
        self.scores_are_points = choose("kind of scores", scores, ("points", "ranking")) == "points"
        self._inputs = 2 if takes_mask(network) else 1

    def scores(self, positions: Positions) -> Floats:
        """A score for each action, and minus infinity for the illegal ones."""
        scores = np.empty((len(positions), self.rules.num_actions), np.float32)
        device = next((weight.device for weight in self.network.parameters()), None)
        for first in range(0, len(positions), _CHUNK):
            observations, masks = positions[first : first + _CHUNK].observe(self.encoding)
            inputs = [torch.from_numpy(array).to(device) for array in (observations, masks)[: self._inputs]]
            # Lower precision is tuned anew for each batch size, which costs more here than it saves.
            with torch.no_grad(), matmul_precision("highest"):
                outputs = self.network(*inputs)
            chunk = (outputs if isinstance(outputs, Tensor) else outputs[0]).float().cpu().numpy()
            if not np.isfinite(chunk[masks != 0]).all():
                raise NotFinite(f"Agent {self.name} gave NaN or infinite scores.")
            scores[first : first + _CHUNK] = np.where(masks != 0, chunk, -np.inf)
        return scores

    def act_batch(self, positions: Positions) -> Indices:
        return self.scores(positions).argmax(axis=1)


class NotFinite(AgentError):
    """A live network gave NaN or infinity. In training, that means that the run has diverged."""
