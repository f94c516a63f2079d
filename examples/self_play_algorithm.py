"""From nothing to a row in the self-play table: a policy gradient whose entropy bonus falls over the run.

python examples/self_play_algorithm.py          # all four tasks, five seeds; then open runs/mine/report.html
python examples/self_play_algorithm.py bluff    # a trial on some tasks
"""

import sys

import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

import golf_training


class Network(nn.Module):
    def __init__(self, layout, actions):
        super().__init__()
        self.register_buffer("offsets", torch.tensor(layout.sizes.cumsum() - layout.sizes))
        self.tokens = nn.EmbeddingBag(layout.width, 64, mode="mean")
        self.body = nn.Sequential(nn.LayerNorm(64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU())
        self.actor, self.critic = nn.Linear(64, actions), nn.Linear(64, 1)
        nn.init.normal_(self.tokens.weight, std=0.1)

    def forward(self, observations, masks):
        hidden = self.body(self.tokens(torch.from_numpy(observations).long() + self.offsets))
        logits = self.actor(hidden).masked_fill(torch.from_numpy(masks == 0), -1e9)
        return Categorical(logits=logits, validate_args=False), self.critic(hidden)[:, 0]

    @torch.no_grad()
    def policy(self, observations, action_masks):
        """What the task measures: each move's probability, for many rows at once."""
        return self(observations, action_masks)[0].probs.numpy()


def train(task, seed, games=1024, rollout=16, minibatch=2048, learning_rate=5e-3, entropy=0.3):
    """The benchmark hands over the task, and measures the policies that this yields."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    batch = task.make_batch(games)
    network = Network(task.layout, task.rules.num_actions)
    optimizer = torch.optim.Adam(network.parameters())
    out = batch.reset()

    while task.spent + games * rollout <= task.steps:
        bonus = entropy + (0.01 - entropy) * task.progress
        optimizer.param_groups[0]["lr"] = learning_rate * (1 - task.progress)

        # One network plays both seats. The batch reuses its arrays, so what is kept is copied.
        played, paid = [], []
        for _ in range(rollout):
            seen = out.observation.copy(), out.action_mask.copy(), out.player.copy()
            with torch.no_grad():
                policy, _ = network(*seen[:2])
            actions = policy.sample()
            played.append((*seen, actions.numpy(), policy.log_prob(actions).numpy()))
            out = batch.step(actions.numpy())
            paid.append((out.rewards / 5, out.done.copy()))
        observations, masks, players, actions, before = map(np.concatenate, zip(*played, strict=True))

        # A decision earns what its own seat is paid at the end. Games still going have no return yet.
        ahead, returns = np.full((games, 2), np.nan, np.float32), []
        for rewards, done in reversed(paid):
            ahead = np.where(done[:, None], rewards, ahead)
            returns.append(ahead)
        returns = np.concatenate(returns[::-1])[np.arange(len(players)), players]
        known = np.flatnonzero(~np.isnan(returns))

        for picks in torch.randperm(len(known)).split(minibatch):
            at = known[picks.numpy()]
            policy, value = network(observations[at], masks[at])
            ratio = (policy.log_prob(torch.from_numpy(actions[at])) - torch.from_numpy(before[at])).exp()
            error = torch.from_numpy(returns[at]) - value
            gain = torch.minimum(ratio * error.detach(), ratio.clamp(0.8, 1.2) * error.detach())
            optimizer.zero_grad()
            (0.5 * error.square() - gain - bonus * policy.entropy()).mean().backward()
            optimizer.step()
        yield network.policy


if __name__ == "__main__":
    config = {"tasks": sys.argv[1:] or "self-play", "algorithms": [{"name": "mine", "algo": train}]}
    print(golf_training.bench(config | {"keep_agents": False}, "runs/mine"))
