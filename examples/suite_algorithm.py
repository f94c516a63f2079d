"""From nothing to a row in the suite's table: masked PPO in one file, in the style of CleanRL.

python examples/suite_algorithm.py           # all eight tasks, five seeds; then open runs/mine/report.html
python examples/suite_algorithm.py recall    # a trial on some tasks
"""

import sys

import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

import golf_training


class Agent(nn.Module):
    def __init__(self, layout, actions):
        super().__init__()
        self.layout = layout
        self.body = nn.Sequential(nn.Linear(layout.width, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU())
        self.actor, self.critic = nn.Linear(64, actions), nn.Linear(64, 1)

    def forward(self, observations, masks):
        hidden = self.body(torch.from_numpy(self.layout.one_hot(observations)))
        logits = self.actor(hidden).masked_fill(~torch.from_numpy(masks), -1e9)
        return Categorical(logits=logits, validate_args=False), self.critic(hidden)[:, 0]

    @torch.no_grad()
    def predict(self, observation, state=None, episode_start=None, deterministic=True, action_masks=None):
        """What the task calls to score it. An agent with memory returns its next `state`."""
        return self(observation, action_masks)[0].mode.numpy(), state


def train(task, seed, num_envs=512, num_steps=16, minibatch=512, learning_rate=3e-3, gae_lambda=0.6):
    """The benchmark hands over the task, and scores the last agent that this yields."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    envs = task.make_vec(num_envs)
    agent = Agent(task.layout, task.action_space.n)
    optimizer = torch.optim.Adam(agent.parameters(), lr=learning_rate)
    reward_scale = 1 if task.reward == "win" else 0.1

    shape = (num_steps, num_envs)
    observations = np.zeros((*shape, task.layout.size), np.uint8)
    masks = np.zeros((*shape, task.action_space.n), bool)
    actions = torch.zeros(shape, dtype=torch.long)
    log_probs, values, rewards, dones = torch.zeros((4, *shape))
    observation, _ = envs.reset(seed=seed)

    while task.spent + num_envs * num_steps <= task.steps:
        optimizer.param_groups[0]["lr"] = learning_rate * (1 - task.progress)
        with torch.no_grad():
            for step in range(num_steps):
                observations[step], masks[step] = observation, envs.action_masks()
                policy, values[step] = agent(observations[step], masks[step])
                actions[step] = policy.sample()
                log_probs[step] = policy.log_prob(actions[step])
                observation, reward, done, _, _ = envs.step(actions[step].numpy())
                rewards[step], dones[step] = torch.tensor(reward * reward_scale), torch.tensor(done)

            advantages, ahead, next_value = torch.zeros(shape), 0, agent(observation, envs.action_masks())[1]
            for step in reversed(range(num_steps)):
                goes_on = 1 - dones[step]
                surprise = rewards[step] + goes_on * next_value - values[step]
                advantages[step] = ahead = surprise + gae_lambda * goes_on * ahead
                next_value = values[step]
            returns = advantages + values
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)

        for batch in torch.randperm(num_steps * num_envs).split(minibatch):
            at = np.divmod(batch.numpy(), num_envs)
            policy, value = agent(observations[at], masks[at])
            ratio = (policy.log_prob(actions[at]) - log_probs[at]).exp()
            gain = torch.minimum(ratio * advantages[at], ratio.clamp(0.8, 1.2) * advantages[at])
            loss = 0.5 * (value - returns[at]).square() - gain - 0.02 * policy.entropy()
            optimizer.zero_grad()
            loss.mean().backward()
            nn.utils.clip_grad_norm_(agent.parameters(), 1.0)
            optimizer.step()
        yield agent


if __name__ == "__main__":
    config = {"tasks": sys.argv[1:] or "suite", "algorithms": [{"name": "mine", "algo": train}]}
    print(golf_training.bench(config, "runs/mine"))
