"""Networks that give a policy's logits and a critic's value."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from torch import Tensor, nn

from golf_env.games.encoding import Layout
from golf_training.networks.scorers import ILLEGAL_SCORE, Scorer, first_layer, make_scorer, mlp
from golf_training.networks.sparse_layers import after_relu


class Policy(nn.Module, ABC):
    """`forward` gives the logits that an agent file plays by."""

    @abstractmethod
    def judge(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and the return that the seat to act expects."""

    def forward(self, observation: Tensor, action_mask: Tensor) -> Tensor:
        return self.judge(observation, action_mask)[0]

    def value(self, observation: Tensor) -> Tensor:
        """The critic reads no mask."""
        return self.judge(observation, observation.new_ones(1, 1))[1]


class SharedPolicy(Policy):
    """The actor and the critic read the same features, to which a memory can add."""

    width: int  # of the features
    parts = 1  # of a position, each with features of its own

    @abstractmethod
    def see(self, observation: Tensor) -> tuple[Tensor, ...]:
        """The features, and then whatever else `heads` needs."""

    @abstractmethod
    def heads(self, action_mask: Tensor, features: Tensor, *seen: Tensor) -> tuple[Tensor, Tensor]: ...

    def judge(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.heads(action_mask, *self.see(observation))


class PlainPolicy(SharedPolicy):
    """Two MLPs that share their first layer, which is most of the work."""

    def __init__(self, layout: Layout, actions: int, hidden: Sequence[int], critic: Sequence[int]) -> None:
        super().__init__()
        self.width, self.read = hidden[0], nn.Sequential(first_layer(layout, hidden[0]), nn.ReLU())
        self.actor, self.critic = mlp(*hidden, actions), mlp(hidden[0], *critic, 1)

    def see(self, observation: Tensor) -> tuple[Tensor, ...]:
        return (self.read(observation),)

    def heads(self, action_mask: Tensor, features: Tensor, *seen: Tensor) -> tuple[Tensor, Tensor]:
        return self.actor(features).masked_fill(action_mask == 0, ILLEGAL_SCORE), self.critic(features)[:, 0]

    def judge(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        """With no memory to add to them, most features are 0."""
        features = self.read[0](observation)
        logits, values = after_relu(self.actor, features), after_relu(self.critic, features)
        return logits.masked_fill(action_mask == 0, ILLEGAL_SCORE), values[:, 0]


class ActorCritic(Policy):
    """A policy, and the critic that is saved with it. Only the policy goes into an agent file."""

    def __init__(self, actor: Scorer, critic: Sequence[int]) -> None:
        super().__init__()
        self.actor, self.critic = actor, mlp(actor.summary.stop, *critic, 1)

    def forward(self, observation: Tensor, action_mask: Tensor) -> Tensor:
        return self.actor(observation, action_mask)

    def judge(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.actor(observation, action_mask), self.value(observation)

    def value(self, observation: Tensor) -> Tensor:
        return self.critic(observation[:, self.actor.summary])[:, 0]


def make_policy(layout: Layout, actions: int, hidden: Sequence[int], critic: Sequence[int]) -> Policy:
    if layout.sizes is not None:
        return PlainPolicy(layout, actions, hidden, critic)
    return ActorCritic(make_scorer(layout, actions, hidden), critic)
