"""Train sb3-contrib's MaskablePPO by self-play, against a growing pool of its own snapshots.

It writes self_play.onnx in the working folder.
"""

import argparse
import copy

import torch
from sb3_contrib import MaskablePPO

from golf_env import Pool, evaluate
from golf_training import GolfVecEnv, TorchAgent, export_agent

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rules", default="mini", help="nine-card needs millions of steps")
parser.add_argument("--snapshots", type=int, default=10)
parser.add_argument("--steps", type=int, default=16_384, help="between snapshots")
options = parser.parse_args()

torch.set_num_threads(1)  # a network this small gains nothing from more
pool = Pool(["random"])
env = GolfVecEnv(options.rules, num_envs=128, opponents=pool)
model = MaskablePPO("MlpPolicy", env, n_steps=16, batch_size=256, n_epochs=2, learning_rate=3e-3, seed=0)
actor = torch.nn.Sequential(model.policy.mlp_extractor.policy_net, model.policy.action_net)

for number in range(1, options.snapshots + 1):
    model.learn(options.steps, reset_num_timesteps=False)
    # A copy stays as it is while the learner moves on. It samples its moves, as the learner does.
    snapshot = TorchAgent(copy.deepcopy(actor), options.rules, name=f"snapshot {number}", sample=True)
    result = evaluate(snapshot, pool, options.rules, games=400, luck=False)
    print(f"Snapshot {number}, against the pool of {len(pool.members)}: {result.margin}")
    pool.add(snapshot, weight=number)  # the newer, the more often it is met

export_agent(actor, options.rules, "self_play.onnx")
for opponent in ("random", "greedy"):
    print(f"Margin over {opponent}: {evaluate('self_play.onnx', opponent, luck=False).margin}")
