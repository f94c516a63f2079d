"""What the three examples share: the mask moved into the observation, and the closing match."""

import sys

import gymnasium
import numpy as np
import torch

import golf_env

RULES = "mini"  # nine-card needs millions of steps


def masked_env(observation_key="observation", mask_key="action_mask"):
    """One seat against `greedy`. Each library looks for the mask in the observation, under its own key."""
    env = gymnasium.make(f"golf/{RULES}-v0", opponents="greedy")
    mask_space = gymnasium.spaces.Box(0, 1, (env.action_space.n,), bool)
    return gymnasium.wrappers.TransformObservation(
        env,
        lambda observation: {observation_key: observation, mask_key: env.unwrapped.action_masks()},
        gymnasium.spaces.Dict({observation_key: env.observation_space, mask_key: mask_space}),
    )


class BestLegalMove(golf_env.Agent):
    """Plays by `network`, which maps a batch of observations to a score for each action."""

    def __init__(self, name, network):
        super().__init__(name, golf_env.load_rules(RULES))
        self.network = network

    @torch.no_grad()
    def act_batch(self, positions):
        observations, masks = positions.observe()
        scores = self.network(torch.from_numpy(observations)).numpy()
        return np.where(masks, scores, -np.inf).argmax(axis=1)


def measure(name, network):
    """Print the margins in points per hole, and fail unless the interval over `random` is above zero."""
    agent, results = BestLegalMove(name, network), {}
    for opponent in ("random", "greedy"):
        results[opponent] = golf_env.evaluate(agent, opponent, RULES, games=2000, seed=1_000_000)
        print(f"{name}'s margin over {opponent}: {results[opponent].margin}")
    if results["random"].verdict != "better":
        sys.exit(f"{name} did not beat random.")
