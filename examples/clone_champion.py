"""Behaviour cloning: write the champion's games as a Minari dataset, and teach a network to copy its moves.

It needs the `datasets` and `train` extras. See docs/datasets.md.
"""

import argparse
import os
import tempfile

import minari
import numpy as np
import torch

import golf_env
import golf_training

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rules", default="six-card")
parser.add_argument("--games", type=int, default=1000, help="of nine holes each")
parser.add_argument("--epochs", type=int, default=8)
arguments = parser.parse_args()
rules = golf_env.load_rules(arguments.rules, holes=9)

with tempfile.TemporaryDirectory() as folder:
    os.environ["MINARI_DATASETS_PATH"] = folder  # without this, it is kept with your other datasets
    print(golf_env.write_dataset("champion", "greedy", rules, id="golf/champion-v0", games=arguments.games))
    episodes = list(minari.load_dataset("golf/champion-v0").iterate_episodes())

# An episode's last observation and mask show its end, where nobody moves.
observations = torch.as_tensor(np.concatenate([each.observations[:-1] for each in episodes]))
masks = torch.as_tensor(np.concatenate([each.infos["action_mask"][:-1] for each in episodes]))
actions = torch.as_tensor(np.concatenate([each.actions for each in episodes]))

torch.manual_seed(0)
network = torch.nn.Sequential(
    torch.nn.Linear(observations.shape[1], 256),
    torch.nn.ReLU(),
    torch.nn.Linear(256, 256),
    torch.nn.ReLU(),
    torch.nn.Linear(256, rules.num_actions),
)
batches = [rows for _ in range(arguments.epochs) for rows in torch.randperm(len(actions)).split(256)]
optimiser = torch.optim.Adam(network.parameters())
schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=len(batches))
for rows in batches:
    scores = network(observations[rows]).masked_fill(masks[rows] == 0, -torch.inf)
    optimiser.zero_grad()
    torch.nn.functional.cross_entropy(scores, actions[rows]).backward()
    optimiser.step()
    schedule.step()

clone = golf_training.TorchAgent(network, rules, name="clone")
print(f"Margin over greedy: {golf_env.evaluate(clone, 'greedy', rules, games=400, luck=False).margin}")
