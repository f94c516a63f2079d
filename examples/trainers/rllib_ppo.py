"""Train RLlib's PPO on `mini`, with masked logits. Needs `pip install 'ray[rllib]' torch`."""

import torch
from shared import masked_env, measure

import golf_env

STEPS, ROLLOUT = 8192, 512


def train():
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.columns import Columns
    from ray.rllib.core.rl_module.apis import ValueFunctionAPI
    from ray.rllib.core.rl_module.rl_module import RLModuleSpec
    from ray.rllib.core.rl_module.torch import TorchRLModule
    from ray.tune import register_env

    class MaskedModule(TorchRLModule, ValueFunctionAPI):
        def setup(self):
            features = self.observation_space["observation"].shape[0]
            self.actor, self.critic = layers(features, self.action_space.n), layers(features, 1)

        def _forward(self, batch, **kwargs):
            seen = batch[Columns.OBS]
            logits = self.actor(seen["observation"]).masked_fill(seen["action_mask"] == 0, -1e9)
            return {Columns.ACTION_DIST_INPUTS: logits}

        def compute_values(self, batch, embeddings=None):
            return self.critic(batch[Columns.OBS]["observation"]).squeeze(-1)

    register_env("golf", lambda config: masked_env())
    ppo = (
        PPOConfig()
        .environment("golf")
        .env_runners(num_env_runners=0, num_envs_per_env_runner=16)
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule))
        .training(train_batch_size_per_learner=ROLLOUT, num_epochs=4, lr=3e-3, gamma=1.0, lambda_=0.9)
        .training(vf_clip_param=1000.0)  # its default of 10 suits smaller rewards
        .debugging(seed=0)
        .build_algo()
    )
    for _ in range(STEPS // ROLLOUT):
        ppo.train()
    actor = ppo.get_module().actor
    ppo.stop()
    return actor


def layers(inputs, outputs):
    return torch.nn.Sequential(torch.nn.Linear(inputs, 64), torch.nn.Tanh(), torch.nn.Linear(64, outputs))


torch.set_num_threads(1)  # a network this small gains nothing from more
# This starts a Ray that stays on loopback and reports nothing. It must be the first to import Ray.
with golf_env.open_backend("ray", workers=1):
    network = train()
measure("RLlib", network)
