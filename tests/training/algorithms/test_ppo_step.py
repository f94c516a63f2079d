"""`ppo` writes out its gradient, and has its own optimiser. Both must do what torch would."""

import copy

import numpy as np
import pytest
import torch

from golf_env import load_rules
from golf_training.algorithms.optimisers import ClippedAdam
from golf_training.algorithms.ppo import PPO, PPOSettings
from golf_training.problems.on_rules import OnRules


@pytest.mark.parametrize("anchor", [0.0, 0.7])
def test_the_gradient_is_that_of_the_loss(anchor):
    settings = PPOSettings(encoding="raw", games=16, rollout=8, hidden=(16,), anchor=anchor)
    learner = PPO(OnRules(load_rules("mini")), settings, 0)
    learner.update(0)
    places, (returns, advantages) = np.arange(128), torch.randn(2, 128)
    played = torch.from_numpy(learner._log_chances).flatten(0, 1)
    logits = (played + 0.3 * torch.randn_like(played)).requires_grad_()
    values = torch.randn(128, requires_grad=True)
    metrics = learner._improve(places, logits, values, returns.numpy(), advantages.numpy(), 0).mean(1)

    chances, changes = logits.softmax(1), logits.log_softmax(1) - played
    ratio = changes[places, learner._played.actions.ravel()].exp()
    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
    loss = (
        anchor * (chances * changes).sum(1).mean() - (ratio * advantages).minimum(clipped * advantages).mean()
    )
    value_loss, entropy = (values - returns).square().mean(), -(chances * logits.log_softmax(1)).sum(1).mean()
    whole = loss + settings.value_weight * value_loss - settings.entropy * entropy
    torch.testing.assert_close((logits.grad, values.grad), torch.autograd.grad(whole, [logits, values]))
    assert metrics[:3] == pytest.approx([loss.item(), value_loss.item(), entropy.item()], abs=1e-5)
    assert 0 < metrics[4] == (ratio != clipped).float().mean() < 1


def test_clipped_adam_goes_on_from_the_state_of_torchs_as_that_would():
    torch.manual_seed(0)
    weights = [torch.nn.Parameter(torch.randn(shape)) for shape in ((3, 4), (4,), (2,))]  # the last is unused
    theirs = torch.optim.Adam(weights)

    def step(weights, optimizer, scale):
        optimizer.zero_grad()
        (scale * (weights[0] @ weights[1]).square().sum()).backward()
        if optimizer is theirs:
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()

    step(weights, theirs, 1)
    ours = ClippedAdam(copies := copy.deepcopy(weights), 1.0)
    ours.load_state_dict(theirs.state_dict())
    for scale in (1e-4, -10, 1e-3):
        step(weights, theirs, scale)
        step(copies, ours, scale)
    torch.testing.assert_close(copies, weights, atol=1e-6, rtol=0)
