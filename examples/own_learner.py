"""REINFORCE as a `Learner`, which trains, resumes, exports and is benchmarked like the built-in ones.

golf train --algo own_learner:Reinforce --rules mini --steps 20000 --out runs/reinforce    # in this folder
golf train --algo own_learner:Reinforce --task basic
golf eval runs/reinforce
"""

from dataclasses import dataclass

import torch
from torch.distributions import Categorical

import golf_training


class Reinforce(golf_training.Learner):
    can_shorten = True  # the last update may get a smaller `rollout`, to end on the budget

    @dataclass(frozen=True)
    class Settings:
        """Each can be changed with `--param`, and swept in a benchmark."""

        games: int = 128  # played at once
        rollout: int = 32  # steps of each game per update
        hidden: int = 64
        learning_rate: float = 0.02
        entropy: float = 0.02
        sample: bool = True  # its agent draws its moves, as it does in training

    @staticmethod
    def make_network(rules, layout, settings):
        """Any torch module from (observation, action_mask) to a score for each action will do."""
        return golf_training.make_scorer(layout, rules.num_actions, [settings.hidden])

    def update(self, progress):
        played = []
        for _ in range(self.settings.rollout):
            seen = self.games.observe()
            policy = Categorical(
                logits=self.network(self.tensor(seen.observation), self.tensor(seen.action_mask))
            )
            actions = policy.sample()
            outcome = self.games.step(actions.cpu().numpy())
            played.append((policy.log_prob(actions), policy.entropy(), seen.player, outcome))

        # A reward reaches every seat, and a decision earns its own seat's until the episode ends.
        # Decisions whose episode is still going have no return yet, which NaN marks.
        ahead, rows = torch.full(outcome.rewards.shape, torch.nan, device=self.device), []
        for log_chance, entropy, player, outcome in reversed(played):
            ahead[self.tensor(outcome.done if self.reward == "win" else outcome.hole_ended)] = 0
            ahead += self.tensor(outcome.rewards)
            rows.append(
                torch.stack([log_chance, entropy, ahead.gather(1, self.tensor(player)[:, None])[:, 0]])
            )
        rows = torch.cat(rows, 1)
        log_chances, entropies, returns = rows[:, ~rows[2].isnan()]
        if len(returns) < 2:
            return {}

        advantages = ((returns - returns.mean()) / (returns.std() + 1e-8)).detach()
        loss = -(log_chances * advantages + self.settings.entropy * entropies).mean()
        self.set_learning_rate(progress)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return {"loss": loss.item(), "entropy": entropies.mean().item()}
