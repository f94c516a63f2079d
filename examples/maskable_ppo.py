"""Train sb3-contrib's MaskablePPO on `mini`, export it as an agent file, and measure it.

It writes maskable_ppo.zip and maskable_ppo.onnx in the working folder.
"""

import torch
from sb3_contrib import MaskablePPO

from golf_env.evaluation.match import evaluate
from golf_training import GolfVecEnv, export_sb3_zip

RULES = "mini"  # nine-card needs millions of steps

torch.set_num_threads(1)  # a network this small gains nothing from more
env = GolfVecEnv(RULES, num_envs=128, opponents="greedy")
model = MaskablePPO("MlpPolicy", env, n_steps=16, batch_size=256, n_epochs=2, learning_rate=3e-3, seed=0)
model.learn(50_000)
model.save("maskable_ppo.zip")

export_sb3_zip("maskable_ppo.zip", RULES, "maskable_ppo.onnx")
for opponent in ("random", "greedy"):
    result = evaluate("maskable_ppo.onnx", opponent, RULES, games=2000, seed=1_000_000)
    print(f"Margin over {opponent}: {result.margin}")
