"""Train Tianshou's DQN on `mini`, with masks. Needs `pip install tianshou`.

It plays one seat, because Tianshou's PettingZoo wrapper loses a reward paid on another seat's move.
"""

import numpy as np
import torch
from shared import masked_env, measure
from tianshou.algorithm.modelfree.dqn import DQN, DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

STEPS, GAMES = 24_000, 16

torch.set_num_threads(1)  # a network this small gains nothing from more
torch.manual_seed(0)
np.random.seed(0)  # Tianshou explores with the global generator
envs = DummyVectorEnv([lambda: masked_env("obs", "mask")] * GAMES)
envs.seed(0)

features, actions = envs.observation_space[0], envs.action_space[0]  # of the unwrapped environment
network = Net(state_shape=features.shape, action_shape=actions.n, hidden_sizes=[64, 64])
policy = DiscreteQLearningPolicy(model=network, action_space=actions, eps_training=0.2)
dqn = DQN(
    policy=policy,
    optim=AdamOptimizerFactory(lr=1e-3),
    gamma=1.0,
    n_step_return_horizon=3,
    target_update_freq=50,
)
dqn.run_training(
    OffPolicyTrainerParams(
        training_collector=Collector(dqn, envs, VectorReplayBuffer(STEPS, GAMES), exploration_noise=True),
        max_epochs=1,
        epoch_num_steps=STEPS,
        collection_step_num_env_steps=10 * GAMES,
        update_step_num_gradient_steps_per_sample=0.1,
        batch_size=128,
        show_progress=False,
    )
)

measure("Tianshou", lambda observations: network(observations)[0])
