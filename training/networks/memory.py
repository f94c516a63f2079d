"""A memory for any `SharedPolicy`: a GRU, whose state each seat carries through a game."""

import torch
from torch import Tensor, nn

from golf_training.networks.policies import SharedPolicy


class GRUCell(nn.Module):
    """As torch's, but what does not wait for the state can be worked out for all steps at once."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.sizes = [2 * size, size]
        self.of_input, self.of_state = nn.Linear(inputs, 3 * size), nn.Linear(size, 3 * size)
        for weight in self.parameters():
            nn.init.uniform_(weight, -(size**-0.5), size**-0.5)

    def read(self, features: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.of_input(features.flatten(0, -2)).split(self.sizes, 1))

    def forward(self, gates: Tensor, offer: Tensor, state: Tensor) -> Tensor:
        own_gates, own_offer = self.of_state(state).split(self.sizes, 1)
        reset, kept = (gates + own_gates).sigmoid().chunk(2, 1)
        offer = offer.addcmul(reset, own_offer).tanh()
        return offer.addcmul(kept, state - offer)


class Remembering(nn.Module):
    """What it remembers is added to what it sees, so the present need not pass through the memory."""

    def __init__(self, policy: SharedPolicy, size: int) -> None:
        super().__init__()
        self.policy, self.cell = policy, GRUCell(policy.width, size)
        self.recall = nn.Linear(size, policy.width, bias=False)
        self.size, self.state_size = size, size * policy.parts

    def forward(self, observation: Tensor, action_mask: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        logits, _, state = self.step(observation, action_mask, state)
        return logits, state

    def step(self, observation: Tensor, action_mask: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """As a policy's `judge`, and then the next state."""
        seen, *rest = self.policy.see(observation)
        states = self.cell(*self.cell.read(seen), state.reshape(-1, self.size))
        features = seen + self.recall(states).view_as(seen)
        return *self.policy.heads(action_mask, features, *rest), states.view_as(state)

    def unroll(
        self, observations: Tensor, masks: Tensor, memory: Tensor, players: Tensor, done: Tensor
    ) -> tuple[Tensor, Tensor]:
        """As `judge`, for the steps of some games end to end.

        `memory` is by game and seat, as it was before the first. `players` and `done` are by step and game.
        """
        (seen, *rest), states = self.policy.see(observations), []
        by_step = (part.chunk(len(done)) for part in self.cell.read(seen))
        seats = players[..., None, None].expand(-1, -1, 1, memory.shape[2])
        for gates, offer, seat, goes_on in zip(
            *by_step, seats, (~done[..., None, None]).float(), strict=True
        ):
            states.append(self.cell(gates, offer, memory.gather(1, seat).view(-1, self.size)))
            memory = memory.scatter(1, seat, states[-1].view_as(seat)) * goes_on
        return self.policy.heads(masks, seen + self.recall(torch.cat(states)).view_as(seen), *rest)
