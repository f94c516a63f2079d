"""PPO with memory: a GRU, trained through each rollout. The learner has one seat in each game."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from golf_env import Rules
from golf_env.arrays import Indices
from golf_env.games.encoding import Layout
from golf_training.algorithms.base import Width
from golf_training.algorithms.ppo import PPO, PPOSettings
from golf_training.networks import TokenPolicy


@dataclass(frozen=True)
class GRUSettings(PPOSettings):
    memory: Width = 64


class GRUCell(nn.Module):
    """As torch's, but what does not wait for the state can be worked out for all steps at once."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.sizes = [2 * size, size]
        self.of_input, self.of_state = nn.Linear(inputs, 3 * size), nn.Linear(size, 3 * size)
        for weight in self.parameters():
            nn.init.uniform_(weight, -(size**-0.5), size**-0.5)

    def read(self, features: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.of_input(features).split(self.sizes, 1))

    def forward(self, gates: Tensor, offer: Tensor, state: Tensor) -> Tensor:
        own_gates, own_offer = self.of_state(state).split(self.sizes, 1)
        reset, kept = (gates + own_gates).sigmoid().chunk(2, 1)
        offer = offer.addcmul(reset, own_offer).tanh()
        return offer.addcmul(kept, state - offer)


class RecurrentPolicy(TokenPolicy):
    """What it remembers is added to what it sees, so the present need not pass through the memory."""

    def __init__(self, sizes: Indices, actions: int, settings: GRUSettings) -> None:
        super().__init__(sizes, actions, settings.hidden, settings.value_hidden)
        self.cell = GRUCell(settings.hidden[0], settings.memory)
        self.recall = nn.Linear(settings.memory, settings.hidden[0], bias=False)

    def unroll(
        self, observations: Tensor, masks: Tensor, state: Tensor, ends: Tensor
    ) -> tuple[Tensor, Tensor]:
        """As `judge`, for the steps of some games end to end. `ends` is by step and game."""
        seen, states = self.read(observations), []
        by_step = (part.chunk(len(ends)) for part in self.cell.read(seen))
        for gates, offer, goes_on in zip(*by_step, (~ends[..., None]).float(), strict=True):
            states.append(self.cell(gates, offer, state))
            state = states[-1] * goes_on
        return self.heads(seen + self.recall(torch.cat(states)), masks)

    def step(self, observation: Tensor, action_mask: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        seen = self.read(observation)
        state = self.cell(*self.cell.read(seen), state)
        return *self.heads(seen + self.recall(state), action_mask), state

    def forward(self, observation: Tensor, action_mask: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        logits, _, state = self.step(observation, action_mask, state)
        return logits, state


class RecurrentPPO(PPO):
    Settings = GRUSettings
    settings: GRUSettings
    network: RecurrentPolicy

    @staticmethod
    def make_network(rules: Rules, layout: Layout, settings: GRUSettings) -> RecurrentPolicy:  # type: ignore[override]
        assert layout.sizes is not None
        return RecurrentPolicy(layout.sizes, rules.num_actions, settings)

    def __init__(self, rules: Sequence[Rules], settings: GRUSettings, seed: int, device: str = "cpu") -> None:
        super().__init__(rules, settings, seed, device)
        self._state = self._first_state = torch.zeros(settings.games, settings.memory, device=self.device)

    def _judge_now(self, step: int, observation: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        state = self._state * ~self.tensor(self._played.ends[step - 1, :, None])  # the steps lie in a ring
        if step == 0:
            self._first_state = state
        logits, values, self._state = self.network.step(observation, mask, state)
        return logits, values

    def _minibatches(self, known: Indices) -> Iterator[tuple[Indices, Tensor, Tensor]]:
        played, (steps, games) = self._played, self._played.ends.shape
        is_known = np.bincount(known, minlength=steps * games) > 0
        for some in np.array_split(
            self.random.permutation(games), max(1, steps * games // self.settings.minibatch)
        ):
            places = (np.arange(steps)[:, None] * games + some).ravel()
            observations, masks = (self.tensor(array) for array in played.observe(places))
            ends, kept = self.tensor(played.ends[:, some]), self.tensor(np.flatnonzero(is_known[places]))
            logits, values = self.network.unroll(
                observations, masks, self._first_state[self.tensor(some)], ends
            )
            yield places[is_known[places]], logits[kept], values[kept]
